"""The open pages: the figure with its trend and groups, and what was left out of it."""

import datetime as dt
from collections import Counter
from typing import Annotated, Literal

import fastapi
from fastapi import APIRouter, Request, Response

from newsvoices.api.access import Trusted
from newsvoices.api.context import Store
from newsvoices.api.dashboard.render import link, render
from newsvoices.api.dashboard.trend import STYLES, trend_figure
from newsvoices.api.params import narrow
from newsvoices.indicators.answers import Report, Row
from newsvoices.indicators.method import method_paragraph
from newsvoices.indicators.queries import Counted, Dimension, Period, Query, Selection
from newsvoices.indicators.report import choices, report
from newsvoices.store.feeds import feed_health

router = APIRouter()

_LONGEST_SPAN: dict[Period, int] = {"day": 31, "week": 2 * 366, "month": 20 * 366}
"""The most days that the trend draws in each period, unless asked."""


class OverviewParams(Counted):
    """The filters, and the trend's period."""

    period: Period | None = None


@router.get("/")
def overview(
    request: Request, engine: Store, trusted: Trusted, filters: Annotated[OverviewParams, fastapi.Query()]
) -> Response:
    def ask(*by: Dimension) -> Report:
        return report(engine, narrow(Query, filters, by=by), trusted=trusted)

    def address(row: Row) -> str:
        keys = row.model_dump(include={"outlet", "group"})
        return link("/compare", filters, since=row.start, until=row.end, **keys)

    total = ask()
    period = filters.period or _suitable_period(total)
    split = _split(filters)
    overall = ask(period)
    trend = ask(split, period) if split else overall
    series: dict[str, list[Row]] = {}
    for row in trend.rows:
        series.setdefault(getattr(row, split) if split else "All", []).append(row)
    offered = choices(engine)
    dimensions: list[Dimension] = ["outlet", "section", "byline"]
    if len(offered.groups) > 1:
        dimensions.insert(1, "group")
    return render(
        request,
        "overview.html",
        filters=filters,
        choices=offered,
        total=total,
        period=period,
        split=split,
        trend=trend,
        figure=trend_figure(series, period, address),
        address=address,
        latest=_last_two_whole_periods(overall),
        groups={dimension: ask(dimension) for dimension in dimensions},
        method_paragraph=method_paragraph(total) if total.rows else None,
    )


@router.get("/coverage")
def coverage(
    request: Request, engine: Store, trusted: Trusted, filters: Annotated[Counted, fastapi.Query()]
) -> Response:
    feeds = feed_health(engine)
    return render(
        request,
        "coverage.html",
        filters=filters,
        choices=choices(engine),
        total=report(engine, narrow(Query, filters), trusted=trusted),
        outlets=report(engine, narrow(Query, filters, by="outlet"), trusted=trusted),
        statuses=Counter(feed.status for feed in feeds),
        feeds=sorted(feeds, key=lambda feed: ("failing", "quiet", "new", "ok").index(feed.status)) if trusted else [],
    )


def _suitable_period(total: Report) -> Period:
    days = (total.last_day - total.first_day).days if total.first_day and total.last_day else 0
    return next((period for period, longest in _LONGEST_SPAN.items() if days < longest), "year")


def _split(filters: Selection) -> Literal["outlet", "group"] | None:
    """A few chosen outlets or groups get a line each."""
    if 1 < len(filters.outlet) <= len(STYLES):
        return "outlet"
    return "group" if 1 < len(filters.group) <= len(STYLES) else None


def _last_two_whole_periods(trend: Report) -> list[Row]:
    """A period that is still running, or that the filters cut short, would not compare fairly."""
    yesterday = dt.datetime.now(dt.UTC).date() - dt.timedelta(1)
    since, until = trend.query.since or dt.date.min, min(trend.query.until or yesterday, yesterday)
    whole = [row for row in trend.rows if row.start and row.end and since <= row.start and row.end <= until]
    return [row for row in whole if row.share_women is not None][-2:]
