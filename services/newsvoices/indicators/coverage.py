"""What a report leaves out: pages that were not counted, and times in which nothing was crawled."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby, product

import numpy as np
import sqlalchemy as sa

from newsvoices.indicators.answers import Gap
from newsvoices.indicators.grouping import Grouping
from newsvoices.indicators.periods import PERIODS, Days, days_of
from newsvoices.indicators.selection import Places, Selected, among
from newsvoices.store.summaries import UNKNOWN
from newsvoices.store.tables.crawl import crawl_gaps
from newsvoices.store.tables.results import Standing


def left_out(selected: Selected, grouping: Grouping, counted: Places) -> tuple[list[Counter[str]], dict[str, int]]:
    """The uncounted pages of each row and then of no row, by reason; and the failed ones by their cause."""
    summary, mask = selected.summary, selected.pages.copy()
    mask[counted] = False
    places = np.flatnonzero(mask)
    labels = summary.labels("reason")
    failed = summary["standing"].take(places) == Standing.FAILED.value
    causes = {
        "failed": failed,
        "duplicate": summary["twin"].take(places) > 0,
        "wire_copy": selected.countable.take(places),
        "no_gendered_quote" if selected.rule == "fq" else "quotes_nobody": selected.readable.take(places),
    }
    given = summary["reason"].take(places)
    reasons = np.select(list(causes.values()), range(len(labels), len(labels) + len(causes)), given)
    labels += causes
    rows = [Counter[str]() for _ in range(len(grouping) + 1)]
    cells, pages = np.unique(grouping.rows(places) * len(labels) + reasons, return_counts=True)
    for cell, number in zip(cells.tolist(), pages.tolist(), strict=True):
        rows[cell // len(labels)][labels[cell % len(labels)]] += number
    return rows, {labels[code]: number for code, number in enumerate(np.bincount(given[failed]).tolist()) if number}


def period(keys: Mapping[str, str]) -> Days | None:
    """The days that a row's keys span, if they name any."""
    spans = [days for name, label in keys.items() if name in PERIODS and (days := days_of(label))]
    return (max(first for first, _ in spans), min(last for _, last in spans)) if spans else None


class Gaps:
    """The gaps in crawling that touch a selection. Overlapping gaps of an outlet's feeds are joined."""

    def __init__(self, connection: sa.Connection, selected: Selected) -> None:
        self.all: list[Gap] = []
        self._days = defaultdict[tuple[str | None, str | None], set[Days]](set)
        for outlet, start, end in _joined(connection, selected):
            self.all.append(Gap(outlet=outlet, start=start, end=end))
            for keys in product((None, outlet), (None, selected.groups.get(outlet, UNKNOWN))):
                self._days[keys].add((start.date(), end.date()))

    def touch(self, keys: Mapping[str, str], days: Days | None) -> bool:
        """Whether a gap falls in a row's outlets and days."""
        first, last = days or (dt.date.min, dt.date.max)
        gaps = self._days.get((keys.get("outlet"), keys.get("group")), ())
        return any(start <= last and end >= first for start, end in gaps)


def _joined(connection: sa.Connection, selected: Selected) -> Iterator[tuple[str, dt.datetime, dt.datetime]]:
    selection = selected.selection
    query = sa.select(crawl_gaps.c.outlet, crawl_gaps.c.start, crawl_gaps.c.end).where(
        crawl_gaps.c.start <= dt.datetime.combine(selection.until or dt.date.max, dt.time.max, dt.UTC),
        crawl_gaps.c.end >= dt.datetime.combine(selection.since or dt.date.min, dt.time.min, dt.UTC),
    )
    for outlet, gaps in groupby(sorted(map(tuple, connection.execute(query))), key=lambda gap: gap[0]):
        filters = ((outlet, selection.outlet), (selected.groups.get(outlet, UNKNOWN), selection.group))
        if all(among([label], values)[0] for label, values in filters if values):
            _, start, end = next(gaps)
            for _, next_start, next_end in gaps:
                if next_start > end:
                    yield outlet, start, end
                    start = next_start
                end = max(end, next_end)
            yield outlet, start, end
