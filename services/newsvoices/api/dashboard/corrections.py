"""The forms that correct and erase, and the history of corrections."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from newsvoices.aggregator import edits, erasure
from newsvoices.api.context import Store
from newsvoices.api.dashboard.render import redirect, render
from newsvoices.api.params import ArticleId, Number, PersonToErase
from newsvoices.indicators import queries
from newsvoices.indicators.queries import Correction, parse
from newsvoices.indicators.report import choices

router = APIRouter()


class CorrectionForm(queries.Request):
    """One menu gives the verdict, and another its scope."""

    name: str
    verdict: Literal["F", "M", "X", "unknown", "not_person", "merge"]
    into: str = ""
    scope: str = ""
    """`article_id:ID`, `outlet:NAME`, or empty for everywhere."""
    note: str = ""
    back: str = "/corrections"

    def correction(self) -> Correction:
        """Raises `UsageError` when the fields do not make one."""
        kind, _, place = self.scope.partition(":")
        return parse(
            Correction,
            name=self.name,
            action=self.verdict if self.verdict in ("not_person", "merge") else "gender",
            gender=self.verdict if self.verdict in ("F", "M", "X") else None,
            into=self.into if self.verdict == "merge" else None,
            article_id=place if kind == "article_id" else None,
            outlet=place if kind == "outlet" else None,
            note=self.note,
        )


@router.get("/corrections")
def corrections_page(request: Request, engine: Store, erased: int | None = None) -> Response:
    return render(request, "corrections.html", history=edits.history(engine), choices=choices(engine), erased=erased)


@router.post("/corrections")
def correction_form(engine: Store, form: Annotated[CorrectionForm, Form()]) -> Response:
    edits.correct(engine, form.correction())
    return redirect(f"{form.back}#saved")


@router.post("/corrections/{correction_id}/undo")
def undo_form(engine: Store, correction_id: Number) -> Response:
    edits.undo(engine, correction_id)
    return redirect("/corrections#saved")


@router.post("/articles/{article_id}/erase")
def erase_article_form(engine: Store, article_id: ArticleId) -> Response:
    return redirect(f"/corrections?erased={erasure.erase_article(engine, article_id).articles}")


@router.post("/people/erase")
def erase_person_form(engine: Store, person: Annotated[PersonToErase, Form()]) -> Response:
    return redirect(f"/corrections?erased={erasure.erase_person(engine, person.name).articles}")
