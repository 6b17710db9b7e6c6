"""Which rows need a token: those of a few articles, and those that give a few away by one subtraction."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from newsvoices.indicators.grouping import Grouping
from newsvoices.indicators.selection import CATEGORIES, Mask, Places, Selected

FEWEST_ARTICLES = 10


def withheld(selected: Selected, grouping: Grouping, counted: Places, articles: NDArray[np.float64]) -> Mask:
    """For each row, whether to keep it from a caller without a token."""
    hidden = _few(articles)
    if selected.countable is not selected.readable:  # Then coverage, too, tells whom the articles quote.
        hidden |= _few(grouping.sum(grouping.rows(np.flatnonzero(selected.passing(selected.readable)))))
    for differing in _differences(selected, counted):
        hidden |= _few(grouping.sum(grouping.rows(differing))) & (articles > 0)
    while (more := _cover(grouping, articles, hidden)).any():
        hidden |= more
    return hidden


def _few(articles: NDArray[np.float64]) -> Mask:
    return (articles > 0) & (articles < FEWEST_ARTICLES)


def _differences(selected: Selected, counted: Places) -> Iterator[Places]:
    """The articles by which this query differs from each of its nearest neighbours."""
    for name, passed in selected.filters.items():
        yield np.flatnonzero(selected.passing(selected.countable & ~passed, without=name))
    for name in CATEGORIES:
        if len(getattr(selected.selection, name)) > 1:
            positions = selected.axis(name).at(counted)
            yield from (counted[positions == value] for value in np.flatnonzero(np.bincount(positions)))
    if selected.selection.stories == "once":
        copies = selected.passing(selected.countable).copy()
        copies[counted] = False
        yield np.flatnonzero(copies)


def _cover(grouping: Grouping, articles: NDArray[np.float64], hidden: Mask) -> Mask:
    """Rows add up to an open total. Where the hidden ones hold only a few articles, the smallest other joins them."""
    more, positions = np.zeros(len(grouping), bool), grouping.positions()
    if not hidden.any():
        return more
    for summed in range(len(positions)):
        fixed = np.array([np.zeros_like(positions[0]), *positions[:summed], *positions[summed + 1 :]])
        _, total = np.unique(np.ravel_multi_index(tuple(fixed), fixed.max(axis=1) + 1), return_inverse=True)
        exposed = _few(np.bincount(total, articles * hidden).astype(float))
        candidates = np.flatnonzero(exposed[total] & ~hidden & (articles > 0))
        candidates = candidates[np.argsort(articles[candidates], kind="stable")]
        more[candidates[np.unique(total[candidates], return_index=True)[1]]] = True
        if more.any():
            break
    return more
