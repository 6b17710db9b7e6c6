"""Why a figure moved: a selection against a baseline, with the part that each section and outlet played."""

import calendar
import datetime as dt
from dataclasses import dataclass
from typing import Annotated

import fastapi
from fastapi import APIRouter, Request, Response

from newsvoices.api.access import Trusted
from newsvoices.api.context import Store
from newsvoices.api.dashboard.render import render
from newsvoices.api.params import Baseline, narrow
from newsvoices.indicators.answers import Comparison, Report, Row
from newsvoices.indicators.queries import Dimension, Query, Selection, TokenNeeded
from newsvoices.indicators.report import choices, compare, report

router = APIRouter()


@dataclass(frozen=True, slots=True)
class Part:
    """One group on both sides, and how much of the difference between the sides is its doing."""

    name: str
    before: Row | None
    after: Row | None
    effect: float


@router.get("/compare")
def changes(
    request: Request, engine: Store, trusted: Trusted, filters: Annotated[Baseline, fastapi.Query()]
) -> Response:
    offered = choices(engine)
    if filters.baseline() == narrow(Selection, filters) and offered.last_day:
        filters = filters.model_copy(update=_period(filters, offered.last_day))
    sides = filters.baseline(), narrow(Selection, filters)

    def parts_by(dimension: Dimension, comparison: Comparison) -> list[Part]:
        queries = (narrow(Query, side, rule=filters.rule, by=dimension) for side in sides)
        before, after = (report(engine, query, trusted=trusted) for query in queries)
        return [] if before.withheld or after.withheld else parts(comparison, before, after)

    try:
        comparison = compare(engine, *sides, filters.rule, trusted=trusted)
    except TokenNeeded:
        if filters.needs_token:
            raise
        comparison = None
    dimensions: tuple[Dimension, ...] = ("section", "outlet")
    return render(
        request,
        "compare.html",
        filters=filters,
        choices=offered,
        baseline=sides[0],
        comparison=comparison,
        parts={dimension: parts_by(dimension, comparison) for dimension in dimensions} if comparison else {},
    )


def parts(comparison: Comparison, before: Report, after: Report) -> list[Part]:
    """Splits a difference among groups, largest effect first.

    A group pulls a side away from the baseline's share by its weight times its own distance from that share, and
    its effect is the change in that pull. So a low group that merely grows has an effect, and the effects add up.
    """
    reference = comparison.first.share_women
    if reference is None or comparison.difference is None:
        return []

    def weight(row: Row) -> int:
        return row.articles if comparison.rule == "fq" else row.women + row.men + row.other

    def pull(row: Row | None, side: Row) -> float:
        if row is None or row.share_women is None:
            return 0
        return weight(row) / weight(side) * (row.share_women - reference)

    [dimension] = before.query.by
    old, new = ({getattr(row, dimension): row for row in side.rows if row.articles} for side in (before, after))
    found = [
        Part(
            name,
            old.get(name),
            new.get(name),
            pull(new.get(name), comparison.second) - pull(old.get(name), comparison.first),
        )
        for name in old | new
    ]
    return sorted(found, key=lambda part: -abs(part.effect))


def _period(given: Selection, last_day: dt.date) -> dict[str, dt.date]:
    """The given days, with an end if they lack one; or else the week up to the given end, or the last whole week."""
    if given.since:
        return {"until": given.until or max(given.since, last_day)}
    day = max(min(last_day, dt.datetime.now(dt.UTC).date() - dt.timedelta(1)), dt.date(1, 2, 1))
    until = given.until or day - dt.timedelta((day.weekday() - calendar.SUNDAY) % 7)
    return {"since": dt.date.fromordinal(max(until.toordinal() - 6, 1)), "until": until}
