"""What a report leaves out: pages that were not counted, and times in which nothing was crawled."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Mapping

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
        selection, self._groups = selected.selection, selected.groups
        since, until = selection.since or dt.date.min, selection.until or dt.date.max
        spans: defaultdict[str, list[list[dt.datetime]]] = defaultdict(list)
        query = sa.select(crawl_gaps.c.outlet, crawl_gaps.c.start, crawl_gaps.c.end).order_by(crawl_gaps.c.start)
        for outlet, start, end in connection.execute(query):
            if spans[outlet] and start <= spans[outlet][-1][1]:
                spans[outlet][-1][1] = max(end, spans[outlet][-1][1])
            else:
                spans[outlet].append([start, end])
        self._of_outlet = {
            outlet: [
                Gap(outlet=outlet, start=start, end=end)
                for start, end in spans[outlet]
                if start.date() <= until and end.date() >= since
            ]
            for outlet in sorted(spans)
            if (not selection.outlet or all(among([outlet], selection.outlet)))
            and (not selection.group or all(among([self._groups.get(outlet, UNKNOWN)], selection.group)))
        }
        self.all = [gap for gaps in self._of_outlet.values() for gap in gaps]
        self._days: dict[tuple[str | None, str | None], set[Days]] = defaultdict(set)
        for gap in self.all:
            for outlet in (None, gap.outlet):
                for group in (None, self._groups.get(gap.outlet, UNKNOWN)):
                    self._days[outlet, group].add((gap.start.date(), gap.end.date()))

    def touch(self, keys: Mapping[str, str], days: Days | None) -> bool:
        """Whether a gap falls in a row's outlets and days."""
        first, last = days or (dt.date.min, dt.date.max)
        gaps = self._days.get((keys.get("outlet"), keys.get("group")), ())
        return any(start <= last and end >= first for start, end in gaps)
