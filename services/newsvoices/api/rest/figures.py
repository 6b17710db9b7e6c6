"""Aggregates. They are open, and the query layer withholds what could single out a person or an article."""

from typing import Annotated

import fastapi
from fastapi import APIRouter, Request, Response

from newsvoices.api.access import Trusted
from newsvoices.api.context import Store
from newsvoices.api.params import Baseline, ReportParams, narrow
from newsvoices.api.rest.downloads import FILES, download
from newsvoices.errors import UsageError
from newsvoices.indicators import exports, report
from newsvoices.indicators.answers import Choices, Comparison, Report
from newsvoices.indicators.queries import Query, Selection

router = APIRouter(tags=["Figures"])


@router.get("/indicators", response_model=Report, responses=FILES)
def indicators(
    request: Request, engine: Store, trusted: Trusted, params: Annotated[ReportParams, fastapi.Query()]
) -> Report | Response:
    """The figures of `newsvoices report`. Without the token, rows that give away a few articles are withheld."""
    answer = report.report(engine, narrow(Query, params), trusted=trusted)
    return (
        answer if params.format == "json" else download(request, exports.figures(answer), "indicators", params.format)
    )


@router.get("/comparison")
def comparison(engine: Store, trusted: Trusted, params: Annotated[Baseline, fastapi.Query()]) -> Comparison:
    """A selection (`second`) against a baseline (`first`).

    The baseline is the same selection with each `base_` filter in place of its namesake. With none, it is the
    period of the same length just before `since`.
    """
    sides = params.baseline(), narrow(Selection, params)
    if sides[0] == sides[1]:
        raise UsageError("there is nothing to compare with; give since and until, or a base_ filter that differs")
    return report.compare(engine, *sides, params.rule, trusted=trusted)


@router.get("/choices")
def choices(engine: Store) -> Choices:
    """The values that the filters can take."""
    return report.choices(engine)
