"""Audits: a random sample of articles, labelled by a person, shows how far the figure is off."""

from typing import Annotated

from fastapi import APIRouter, Body, Request, Response, UploadFile

from newsvoices.api.context import Store
from newsvoices.api.params import NewAudit, Number
from newsvoices.api.rest.downloads import download
from newsvoices.api.rest.paging import Page, PagingParams, page_of
from newsvoices.indicators import audit_sheet, audits
from newsvoices.indicators.answers import Audit, AuditItem, AuditResult
from newsvoices.indicators.queries import TrueSource
from newsvoices.indicators.spelling import check_filters

router = APIRouter(prefix="/audits", tags=["Audits"])


@router.get("")
def list_audits(engine: Store, paging: PagingParams) -> Page[Audit]:
    """Audits, newest first."""
    return page_of(audits.audits(engine), paging)


@router.post("", status_code=201)
def draw_audit(engine: Store, audit: NewAudit) -> Audit:
    """Draws a random sample of a selection."""
    check_filters(engine, audit.selection)
    return audits.draw(engine, audit.selection, audit.size, audit.seed)


@router.get("/{audit_id}")
def audit_result(engine: Store, audit_id: Number) -> AuditResult:
    """Precision and recall for women and men, and the corrected share, from the articles labelled so far."""
    return audits.result(engine, audit_id)


@router.get("/{audit_id}/items")
def list_audit_items(engine: Store, audit_id: Number, paging: PagingParams) -> Page[AuditItem]:
    """The articles of the sample."""
    return page_of(audits.items(engine, audit_id), paging)


@router.put("/{audit_id}/items/{item}")
def label_audit_item(
    engine: Store,
    audit_id: Number,
    item: Number,
    sources: Annotated[list[TrueSource], Body(max_length=audits.MOST_SOURCES)],
) -> Audit:
    """Sets all the individuals whom one article truly quotes. An empty list says that it quotes nobody."""
    return audits.label(engine, audit_id, {item: sources})


@router.get("/{audit_id}/sheet", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def download_audit_sheet(request: Request, engine: Store, audit_id: Number) -> Response:
    """The sample as CSV, to be labelled in a spreadsheet."""
    return download(request, audit_sheet.sheet(engine, audit_id), f"audit-{audit_id}", "csv")


@router.put("/{audit_id}/sheet", max_body_size=audit_sheet.LARGEST_SHEET)
def upload_audit_sheet(engine: Store, audit_id: Number, sheet: UploadFile) -> Audit:
    """Takes the labels of a filled sheet."""
    return audit_sheet.read_sheet(engine, audit_id, sheet.file.read())
