"""Which articles of a summary a query means, what its rule counts in each, and in which row each falls."""

import datetime as dt
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from newsvoices.indicators.counting import key, words
from newsvoices.indicators.periods import PERIODS
from newsvoices.indicators.queries import Dimension, Rule, Selection
from newsvoices.store.summaries import UNKNOWN, Listing, Summary
from newsvoices.store.tables.crawl import outlets
from newsvoices.store.tables.results import GENDER_COUNTS, Standing, appearances

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]

CATEGORIES: tuple[Dimension, ...] = ("outlet", "group", "language", "section", "byline")
"""The filters that list values."""


def listings(*selections: Selection) -> list[Listing]:
    """Those that the filters read."""
    return ["headline"] if any(selection.headline for selection in selections) else []


def outlet_groups(connection: sa.Connection) -> dict[str, str]:
    """The group of each outlet that has one."""
    return dict(connection.execute(sa.select(outlets.c.name, outlets.c.group).where(outlets.c.group != "")).all())


@dataclass(frozen=True)
class Axis:
    """A dimension: a column of the summary, and for each of its values a place among the sorted labels."""

    column: NDArray[np.int32]
    positions: Places
    labels: list[str]

    def at(self, places: Places) -> Places:
        """Where these articles are along it."""
        return self.positions.take(self.column.take(places))


class Selected:
    """A selection laid over a summary. It is good only while the summary is lent."""

    def __init__(
        self, connection: sa.Connection, summary: Summary, selection: Selection, rule: Rule = "sources"
    ) -> None:
        self.summary, self.selection, self.rule = summary, selection, rule
        self.groups = outlet_groups(connection)
        self.filters: dict[str, Mask] = {}
        """The pages that pass each filter."""
        for name in CATEGORIES:
            if values := getattr(selection, name):
                self.filters[name] = self._among(name, values)
        if selection.since:
            self.filters["since"] = summary["day"] >= selection.since.toordinal()
        if selection.until:
            self.filters["until"] = (summary["day"] <= selection.until.toordinal()) & (summary["day"] > 0)
        for word in set(words(selection.headline or "")):
            wanted = key(word)
            found = [block["number"][block["key"] == wanted] for block in summary.entries("headline")]
            self.filters[f"headline {word}"] = self._numbered(np.concatenate([np.zeros(0, np.intp), *found]))
        for role, person in ((appearances.c.wrote, selection.author), (appearances.c.quoted, selection.source)):
            if person:
                lent = appearances.c.number.between(summary.first, summary.first + len(summary) - 1)
                query = sa.select(appearances.c.number).where(appearances.c.person == key(person), role, lent)
                self.filters[role.name] = self._numbered(np.array(connection.scalars(query).all(), np.intp))

    def _labelled(self, name: str) -> tuple[NDArray[np.int32], list[str]]:
        if name == "group":
            return self.summary["outlet"], [self.groups.get(label, UNKNOWN) for label in self.summary.labels("outlet")]
        return self.summary[name], self.summary.labels(name)

    def _among(self, name: str, values: Collection[str]) -> Mask:
        column, labels = self._labelled(name)
        return np.array(among(labels, values)).take(column)

    def _numbered(self, numbers: Places) -> Mask:
        mask = np.zeros(len(self.summary), bool)
        mask[numbers - self.summary.first] = True
        return mask

    def passing(self, mask: Mask, without: Collection[str] = ()) -> Mask:
        """Those of the mask that pass the filters."""
        return reduce(np.logical_and, (passed for name, passed in self.filters.items() if name not in without), mask)

    @cached_property
    def pages(self) -> Mask:
        """Every page in the selection, counted or not."""
        return self.passing(self.summary["standing"] > 0)

    @cached_property
    def readable(self) -> Mask:
        """The store's articles that have what the rule needs: voices, or for `authors` a text."""
        mask: Mask = (self.summary["standing"] == Standing.ARTICLE.value) & (self.summary["twin"] == 0)
        return mask if self.rule == "authors" else mask & (self.summary["reason"] == 0)

    @cached_property
    def countable(self) -> Mask:
        """The store's articles that the rule can be applied to."""
        needed = {"fq": ("fq_women", "fq_men"), "no_women": [f"sources_{gender}" for gender in GENDER_COUNTS]}
        if self.rule not in needed:
            return self.readable
        return self.readable & (reduce(np.bitwise_or, (self.summary[name] for name in needed[self.rule])) > 0)

    def counted(self, axes: Sequence[Axis] = ()) -> Places:
        """The articles that count. Where a story counts once in each row, its earliest copy in that row does."""
        mask = self.passing(self.countable)
        if self.selection.stories == "once":
            copies = np.flatnonzero(mask & (self.summary["story"] > 0))
            _, same = np.unique(self.summary["story"].take(copies), return_inverse=True)
            for axis in axes:
                _, same = np.unique(same * len(axis.labels) + axis.at(copies), return_inverse=True)
            order, earliest = self.order(copies), np.full(len(copies), np.iinfo(np.int64).max)
            np.minimum.at(earliest, same, order)
            mask = mask.copy()
            mask[copies] = order == earliest[same]
        return np.flatnonzero(mask)

    def order(self, places: Places) -> NDArray[np.int64]:
        """Rises with the day of publication, and does not depend on the order of arrival."""
        return (self.summary["day"].take(places).astype(np.int64) << 32) + self.summary["rank"].take(places)

    def counts(self, places: Places) -> list[NDArray[np.float64]]:
        """Women, men, other and unknown in each of these articles."""

        def columns(names: Iterable[str]) -> list[NDArray[np.float64]]:
            return [self.summary[name].take(places).astype(float) for name in names]

        if self.rule == "fq":
            return [*columns(("fq_women", "fq_men")), np.zeros(len(places)), np.zeros(len(places))]
        if self.rule != "no_women":
            return columns(f"{self.rule}_{gender}" for gender in GENDER_COUNTS)
        women, men, other, unknown = (self.summary[f"sources_{gender}"].take(places) > 0 for gender in GENDER_COUNTS)
        no_woman = ~(women | unknown)
        return [kind.astype(float) for kind in (women, no_woman & men & ~other, no_woman & other, unknown & ~women)]

    def axis(self, dimension: Dimension) -> Axis:
        """Its labels are sorted, with `unknown` last."""
        if dimension in PERIODS:
            column = self.summary["day"]
            values = np.flatnonzero(np.bincount(column, minlength=1))
            labels = [PERIODS[dimension](dt.date.fromordinal(day)) if day else UNKNOWN for day in values.tolist()]
        else:
            column, labels = self._labelled(dimension)
            values = np.arange(len(labels))
        ordered = sorted(set(labels), key=lambda label: (label == UNKNOWN, label.casefold(), label))
        position = {label: place for place, label in enumerate(ordered)}
        positions = np.zeros(values.max(initial=0) + 1, np.intp)
        positions[values] = [position[label] for label in labels]
        return Axis(column, positions, ordered)


def among(labels: Iterable[str], values: Collection[str]) -> list[bool]:
    """Whether each label is one of a filter's values, in any letter case."""
    wanted = {value.strip().casefold() for value in values}
    return [label.casefold() in wanted for label in labels]
