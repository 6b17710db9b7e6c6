"""Corrections and erasure."""

from fastapi import APIRouter

from newsvoices.aggregator import edits, erasure
from newsvoices.api.context import Store
from newsvoices.api.params import ArticleId, Number, PersonToErase
from newsvoices.api.rest.paging import Page, PagingParams, page_of
from newsvoices.indicators.answers import CorrectionRecord, Erased
from newsvoices.indicators.queries import Correction

router = APIRouter(tags=["Corrections"])


@router.get("/corrections")
def list_corrections(engine: Store, paging: PagingParams) -> Page[CorrectionRecord]:
    """Corrections, newest first, with those that were undone."""
    return page_of(edits.history(engine), paging)


@router.post("/corrections", status_code=201)
def correct(engine: Store, correction: Correction) -> CorrectionRecord:
    """Sets a gender, merges two names, or marks one as not a person. Figures change at once."""
    return edits.correct(engine, correction)


@router.delete("/corrections/{correction_id}")
def undo_correction(engine: Store, correction_id: Number) -> CorrectionRecord:
    """Undoes a correction. It stays in the history."""
    return edits.undo(engine, correction_id)


@router.delete("/articles/{article_id}")
def erase_article(engine: Store, article_id: ArticleId) -> Erased:
    """Removes an article for good."""
    return erasure.erase_article(engine, article_id)


@router.post("/people/erase")
def erase_person(engine: Store, person: PersonToErase) -> Erased:
    """Removes a person's name from the store for good."""
    return erasure.erase_person(engine, person.name)
