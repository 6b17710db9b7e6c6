"""Which rows need a token: those of a few articles, and those that give a few away when answers are subtracted."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from newsvoices.indicators.grouping import Grouping
from newsvoices.indicators.periods import PERIODS
from newsvoices.indicators.queries import Dimension
from newsvoices.indicators.selection import CATEGORIES, Axis, Mask, Places, Selected

FEWEST_ARTICLES = 10

_EPOCH = dt.date(1970, 1, 1).toordinal()

Sizes = NDArray[np.float64]


def withheld(
    selected: Selected, axes: Mapping[Dimension, Axis], grouping: Grouping, counted: Places, articles: Sizes
) -> Mask:
    """For each row, whether to keep it from a caller without a token."""

    def sizes(places: Places) -> Sizes:
        return grouping.sum(grouping.rows(places))

    hidden = _few(articles)
    if selected.countable is not selected.readable:  # Then coverage, too, tells whom the articles quote.
        hidden |= _few(sizes(np.flatnonzero(selected.passing(selected.readable))))
    if selected.selection.stories == "once":
        for differing in _differences_in_stories(selected, counted):
            hidden |= _few(sizes(differing)) & (articles > 0)
    for places in _in_closed_cells(selected, axes):
        hidden |= sizes(places) > 0
    if selected.filters.keys() & {"since", "until"} or axes.keys() & PERIODS.keys():
        hidden |= _at_closed_cuts(selected, axes, grouping)
    settled = 0
    while hidden.sum() > settled:
        settled = hidden.sum()
        for summed in range(len(axes)):
            hidden[_cover(grouping, articles, hidden, summed)] = True
    return hidden


def _few(articles: Sizes) -> Mask:
    return (articles > 0) & (articles < FEWEST_ARTICLES)


def _differences_in_stories(selected: Selected, counted: Places) -> Iterator[Places]:
    """The copies that were passed over, and the stories that each value of a filter adds."""
    copies = selected.passing(selected.countable).copy()
    copies[counted] = False
    yield np.flatnonzero(copies)
    for name in CATEGORIES:
        if len(getattr(selected.selection, name)) > 1:
            positions = selected.axis(name).at(counted)
            yield from (counted[positions == value] for value in np.flatnonzero(np.bincount(positions)))


def _cover(grouping: Grouping, articles: Sizes, hidden: Mask, summed: int) -> Places:
    """Rows along an axis add up to an open total. If the hidden ones hold a few articles, the smallest joins them."""
    if not hidden.any():
        return np.zeros(0, np.intp)
    fixed = np.array(grouping.positions())
    fixed[summed] = 0
    _, total = np.unique(np.ravel_multi_index(tuple(fixed), fixed.max(axis=1) + 1), return_inverse=True)
    exposed = _few(np.bincount(total, articles * hidden).astype(float))
    candidates = np.flatnonzero(exposed[total] & ~hidden & (articles > 0))
    candidates = candidates[np.argsort(articles[candidates], kind="stable")]
    return candidates[np.unique(total[candidates], return_index=True)[1]]


def _in_closed_cells(selected: Selected, axes: Mapping[Dimension, Axis]) -> Iterator[Places]:
    """The articles that grouping would hide, and that a filter or an outlet's group must not reveal."""

    def closed(name: Dimension, *within: Axis) -> Places:
        others = [axis for dimension, axis in axes.items() if dimension != name]
        places = np.flatnonzero(selected.passing(selected.countable, without=[name]))
        cells = Grouping([selected.axis(name), *within, *others], places)
        cell = cells.rows(places)
        articles = cells.sum(cell)
        hidden = _few(articles)
        hidden[_cover(cells, articles, hidden, 0)] = True
        return places[hidden[cell] & selected.pages[places]]

    yield from (closed(name) for name in CATEGORIES if name in selected.filters)
    if selected.groups and "outlet" in {*axes, *selected.filters}:
        yield closed("outlet", selected.axis("group"))


def _at_closed_cuts(selected: Selected, axes: Mapping[Dimension, Axis], grouping: Grouping) -> Mask:
    """The rows that start or end at a closed cut. A series is a row's articles over all time, the undated first."""
    lasting = [axis for dimension, axis in axes.items() if dimension not in PERIODS]
    places = np.flatnonzero(selected.passing(selected.readable, without=["since", "until"]))
    days = Grouping([*lasting, selected.axis("day")], places)
    day_of, examples = days.rows(places), np.zeros(len(days), np.intp)
    examples[day_of] = places
    sure = selected.countable[places]
    if selected.selection.stories == "once":  # Which copy counts depends on the dates.
        sure &= selected.summary["story"][places] == 0
    series, day = Grouping(lasting, examples).rows(examples), selected.summary["day"][examples]
    order = np.lexsort((day, series))
    closed = _closed_cuts(series[order], day[order], days.sum(day_of[sure])[order])
    rows = np.where(selected.pages[examples], grouping.rows(examples), len(grouping))[order]
    rows = np.pad(rows, 1, constant_values=len(grouping))
    edges = np.flatnonzero(closed & (rows[:-1] != rows[1:]))
    return np.isin(np.arange(len(grouping)), [rows[edges], rows[edges + 1]])


def _closed_cuts(series: Places, days: NDArray[np.int32], articles: Sizes) -> Mask:
    """For the cut before each day and after the last, whether a period may not start or end there.

    Any two open cuts of a series have enough articles between them. Of two that are too close, the open one is at the
    end of the series, or else between years, months, weeks or days, in that order; and of equals it is the earlier.
    """
    dates = (days - _EPOCH).astype("datetime64[D]")
    units: Sequence[NDArray[np.generic]] = (series, dates.astype("M8[Y]"), dates.astype("M8[M]"), (days - 1) // 7, days)
    ranks = np.zeros(len(days) + 1, np.intp)
    ranks[1:-1] = np.argmax([unit[:-1] != unit[1:] for unit in units], axis=0)
    before, closed = np.append(0, articles.cumsum()), np.zeros(len(ranks), bool)
    for rank in range(1, len(units)):
        cuts, stronger = np.flatnonzero(ranks == rank), np.flatnonzero((ranks < rank) & ~closed)
        rivals = np.union1d(cuts, stronger)
        previous, following = rivals[rivals.searchsorted(cuts) - 1], stronger[stronger.searchsorted(cuts)]
        closed[cuts] = np.minimum(before[cuts] - before[previous], before[following] - before[cuts]) < FEWEST_ARTICLES
    return closed
