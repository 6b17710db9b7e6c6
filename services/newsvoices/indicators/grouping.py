"""The rows of a report, as sums over the articles in each."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsvoices.indicators.selection import Axis, Places


class Grouping:
    """One row for each combination of labels among some articles, in the order of the labels."""

    def __init__(self, axes: Sequence[Axis], places: Places) -> None:
        self._axes = axes
        self._shape = [len(axis.labels) for axis in axes]
        cells, size = self._cells(places), math.prod(self._shape)
        self._table: Places | None = None
        if size > 4 * len(places) + 1:
            self._present = np.unique(cells)
        else:  # A table of every combination is faster than a search.
            self._present = np.flatnonzero(np.bincount(cells)) if axes else np.zeros(1, np.intp)
            self._table = np.full(size, len(self))
            self._table[self._present] = np.arange(len(self))

    def __len__(self) -> int:
        return len(self._present)

    def _cells(self, places: Places) -> Places:
        cells = self._axes[0].at(places) if self._axes else np.zeros(len(places), np.intp)
        for axis in self._axes[1:]:
            cells *= len(axis.labels)
            cells += axis.at(places)
        return cells

    def rows(self, places: Places) -> Places:
        """The row of each article, or the number of rows for one that fits none."""
        cells = self._cells(places)
        if self._table is not None:
            return self._table.take(cells)
        found = np.searchsorted(self._present, cells)
        return np.where(np.append(self._present, -1)[found] == cells, found, len(self))

    def sum(self, rows: Places, values: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
        """For each row, the sum of its articles' values, or their number."""
        if not self._axes:
            return np.array([len(rows) if values is None else values.sum()], float)
        return np.bincount(rows, values, minlength=len(self))[: len(self)].astype(float)

    def positions(self) -> list[Places]:
        """For each axis, every row's place along it."""
        return list(np.unravel_index(self._present, self._shape)) if self._axes and len(self) else []

    def labels(self) -> list[tuple[str, ...]]:
        """Each row's labels."""
        labels = (
            [axis.labels[place] for place in places.tolist()]
            for axis, places in zip(self._axes, self.positions(), strict=False)
        )
        return list(zip(*labels, strict=True)) if self._axes else [()]
