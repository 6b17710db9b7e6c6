"""The articles' counts in columns, so that any filter and grouping is a few passes over arrays.

A block holds `BLOCK` consecutive articles. The transaction that changes an article copies its row to its
block, and a reader fetches again only the blocks whose stamp has changed.
"""

import secrets
import threading
import weakref
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, groupby
from typing import Any, Literal

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from newsvoices.store.results import chunks
from newsvoices.store.tables.results import COUNTS, Standing, articles, summaries

BLOCK = 1024
UNKNOWN = "unknown"

Listing = Literal["quoted", "headline"]
"""What an article has several of. An entry's `number` is 0 in its article's row, and the article's in a block."""

ENTRIES: dict[Listing, np.dtype[np.void]] = {
    "quoted": np.dtype([("key", "<i8"), ("number", "<i4"), ("quotes", "<u2"), ("gender", "<u2")]),
    "headline": np.dtype([("key", "<i8"), ("number", "<i4")]),
}

_LABELLED = ("reason", "outlet", "language", "section", "byline", "models")
_NUMERIC = ("standing", "twin", "rank", *COUNTS)
_COLUMNS = {name: place for place, name in enumerate((*_LABELLED, *_NUMERIC, "day", "story"))}
_ROWS = sa.select(*(articles.c[name] for name in ("number", *_COLUMNS, *ENTRIES))).where(
    articles.c.number.in_(sa.bindparam("numbers", expanding=True))
)

_Columns = dict[str, tuple[Any, ...]]


def recompute(connection: sa.Connection, numbers: Iterable[int]) -> None:
    """Copies these articles from their rows to their blocks. Call it inside `writing`."""
    for block, own in groupby(sorted(numbers), lambda number: number // BLOCK):
        rows = connection.execute(_ROWS, {"numbers": list(own)})
        columns = dict(zip(rows.keys(), zip(*rows.all(), strict=True), strict=True))
        this = summaries.c.block == block
        old = connection.execute(summaries.select().where(this)).first()
        values = {"block": block, "stamp": secrets.randbits(63), **_cells(old, columns)}
        values |= {name: _listing(name, old, columns) for name in ENTRIES}
        connection.execute(summaries.update().where(this) if old else summaries.insert(), values)


def _cells(old: sa.Row[Any] | None, columns: _Columns) -> dict[str, Any]:
    """A block's cells with these articles in their places, and the labels that they then use."""
    cells = _unpacked(old).copy() if old else np.zeros((len(_COLUMNS), BLOCK), "<i4")
    codes = {label: code for code, label in enumerate(old.labels if old else [None])}
    cells[:, np.array(columns["number"]) % BLOCK] = [
        *([codes.setdefault(label, len(codes)) for label in columns[name]] for name in _LABELLED),
        *(columns[name] for name in _NUMERIC),
        [day.toordinal() if day else 0 for day in columns["day"]],
        [story or 0 for story in columns["story"]],
    ]
    cells[:, cells[_COLUMNS["standing"]] == Standing.ERASED] = 0
    labelled, used = cells[: len(_LABELLED)], np.zeros(len(codes), bool)
    used[0] = used[labelled] = True
    labelled[:] = (used.cumsum() - 1)[labelled]
    return {"labels": list(compress(codes, used)), "cells": zlib.compress(cells.data, 1)}


def _unpacked(block: sa.Row[Any]) -> NDArray[np.int32]:
    return np.frombuffer(zlib.decompress(block.cells), "<i4").reshape(len(_COLUMNS), BLOCK)


def _listing(name: Listing, old: sa.Row[Any] | None, columns: _Columns) -> bytes:
    """A block's entries, with those of these articles replaced."""
    kind, numbers = ENTRIES[name], columns["number"]
    others = np.frombuffer(getattr(old, name, b""), kind)
    theirs = np.frombuffer(bytearray().join(columns[name]), kind)
    theirs["number"] = np.repeat(numbers, [len(packed) // kind.itemsize for packed in columns[name]])
    return others.compress(np.isin(others["number"], numbers, invert=True)).tobytes() + theirs.tobytes()


class Summary:
    """Columns in which place `n` is article `first + n`. A place without a page, and a missing value, hold 0.

    A column of text holds indices into its `labels`.
    """

    def __init__(self, first_block: int = 0) -> None:
        self.first = first_block * BLOCK
        self._cells = np.zeros((len(_COLUMNS), BLOCK), np.int32)
        self._size = 0
        self._codes: dict[str, dict[str, int]] = {name: {UNKNOWN: 0} for name in _LABELLED}
        self._listings: dict[Listing, dict[int, NDArray[np.void]]] = {}
        self._stamps: dict[int, int] = {}

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, column: str) -> NDArray[np.int32]:
        return self._cells[_COLUMNS[column], : self._size]

    def labels(self, column: str) -> list[str]:
        """Every text that the column has held."""
        return list(self._codes[column])

    def entries(self, listing: Listing) -> Iterable[NDArray[np.void]]:
        """Block by block. The listing must have been asked for."""
        return self._listings[listing].values()

    def refresh(self, connection: sa.Connection, stamps: dict[int, int], listings: Sequence[Listing]) -> bool:
        """Fetches the blocks that do not yet have these stamps. False if a writer has changed one meanwhile."""
        if not self._listings.keys() >= set(listings) or not stamps.keys() >= self._stamps.keys():
            self._listings = {name: {} for name in (*self._listings, *listings)}
            self._stamps = {}
        self._resize((max(stamps) + 1) * BLOCK - self.first if stamps else 0)
        wanted = sa.select(*(summaries.c[name] for name in ("block", "stamp", "labels", "cells", *self._listings)))
        for blocks in chunks((block for block, stamp in stamps.items() if self._stamps.get(block) != stamp), 50):
            for row in connection.execute(wanted.where(summaries.c.block.in_(blocks))).all():
                self._place(row)
        return self._stamps == stamps

    def _resize(self, size: int) -> None:
        if size > self._cells.shape[1]:
            grown = np.zeros((len(_COLUMNS), size + size // 4), np.int32)
            grown[:, : self._size] = self._cells[:, : self._size]
            self._cells = grown
        self._size = size

    def _place(self, row: sa.Row[Any]) -> None:
        start = row.block * BLOCK - self.first
        cells = self._cells[:, start : start + BLOCK]
        cells[:] = _unpacked(row)
        for column, codes in zip(cells, self._codes.values(), strict=False):
            recoded = np.zeros(len(row.labels), np.int32)
            for used in np.flatnonzero(np.bincount(column)).tolist():
                recoded[used] = codes.setdefault(row.labels[used] or UNKNOWN, len(codes))
            column[:] = recoded[column]
        for name, blocks in self._listings.items():
            blocks[row.block] = np.frombuffer(getattr(row, name), ENTRIES[name])
        self._stamps[row.block] = row.stamp


_cache: weakref.WeakKeyDictionary[sa.Engine, tuple[Summary, threading.Lock]] = weakref.WeakKeyDictionary()


def _stamps(connection: sa.Connection) -> dict[int, int]:
    return dict(connection.execute(sa.select(summaries.c.block, summaries.c.stamp).order_by("block")).all())


@contextmanager
def current(connection: sa.Connection, *listings: Listing) -> Iterator[Summary]:
    """The whole store's summary, as of now. It is kept for the life of the engine, and lent to one thread at a time."""
    summary, lock = _cache.setdefault(connection.engine, (Summary(), threading.Lock()))
    with lock:
        while not summary.refresh(connection, _stamps(connection), listings):
            pass  # It would show only a part of that writer's transaction.
        yield summary


def each_block(connection: sa.Connection, *listings: Listing) -> Iterator[Summary]:
    """The same, a block at a time, in constant memory."""
    for block, stamp in _stamps(connection).items():
        summary = Summary(block)
        summary.refresh(connection, {block: stamp}, listings)
        yield summary
