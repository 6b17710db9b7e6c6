"""Draws an audit, leads through its articles one by one, and shows its result."""

from typing import Annotated, Literal

import fastapi
from fastapi import APIRouter, Form, Request, Response, UploadFile

from newsvoices.api.context import Store
from newsvoices.api.dashboard.render import redirect, render
from newsvoices.api.params import Number, narrow
from newsvoices.errors import NotFound
from newsvoices.indicators import audit_sheet, audits
from newsvoices.indicators.method import method_paragraph
from newsvoices.indicators.queries import Counted, Query, Selection, TrueSource, parse
from newsvoices.indicators.report import choices, report

router = APIRouter(prefix="/audits")

Verdict = Literal["F", "M", "X", "unknown", "not_source"]


@router.get("")
def audits_page(request: Request, engine: Store, filters: Annotated[Counted, fastapi.Query()]) -> Response:
    drawn, largest = audits.audits(engine), audits.LARGEST_SAMPLE
    return render(request, "audits.html", filters=filters, choices=choices(engine), audits=drawn, largest=largest)


@router.post("")
def draw_form(
    engine: Store, selection: Annotated[Selection, fastapi.Query()], size: Annotated[int, Form()]
) -> Response:
    return redirect(f"/audits/{audits.draw(engine, selection, size).id}")


@router.get("/{audit_id}")
def audit_page(request: Request, engine: Store, audit_id: Number) -> Response:
    result = audits.result(engine, audit_id)
    figure = report(engine, narrow(Query, result.audit.selection), trusted=True)
    paragraph = method_paragraph(figure, result)
    return render(
        request, "audit.html", result=result, items=audits.items(engine, audit_id), method_paragraph=paragraph
    )


@router.post("/{audit_id}/sheet", max_body_size=audit_sheet.LARGEST_SHEET)
def sheet_form(engine: Store, audit_id: Number, sheet: UploadFile) -> Response:
    audit_sheet.read_sheet(engine, audit_id, sheet.file.read())
    return redirect(f"/audits/{audit_id}#saved")


@router.get("/{audit_id}/items/{item}")
def label_page(request: Request, engine: Store, audit_id: Number, item: Number) -> Response:
    items = {found.item: found for found in audits.items(engine, audit_id)}
    if item not in items:
        raise NotFound(f"audit {audit_id} has no article {item}")
    return render(request, "label.html", audit_id=audit_id, item=items[item], items=items.values())


@router.post("/{audit_id}/items/{item}")
def label_form(
    engine: Store,
    audit_id: Number,
    item: Number,
    name: Annotated[list[str], Form()],
    verdict: Annotated[list[Verdict], Form()],
) -> Response:
    sources = [
        parse(TrueSource, name=given, gender=None if gender == "unknown" else gender)
        for given, gender in zip(name, verdict, strict=False)
        if gender != "not_source"
    ]
    audits.label(engine, audit_id, {item: sources})
    waiting = [found.item for found in audits.items(engine, audit_id) if found.labels is None]
    following = min(waiting, key=lambda other: (other < item, other), default=None)
    return redirect(f"/audits/{audit_id}/items/{following}" if following else f"/audits/{audit_id}#saved")
