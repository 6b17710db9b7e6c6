"""Groups the copies of a wire story.

Two articles are copies when they share a band of their MinHash signatures, the signatures mostly agree, and their
days are close. A story is a connected set of copies. Being a copy depends on the pair alone, so the stories do not
depend on the order of arrival.
"""

import datetime as dt
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from newsvoices.indicators.counting import words
from newsvoices.store.results import chunks, digest
from newsvoices.store.tables.results import articles, documents, story_bands

_SHINGLE = 4
_FEWEST_WORDS, _MOST_WORDS = 30, 5000
_HASHES = 128
_BANDS, _BAND_WIDTH = 12, 4
_LEAST_AGREEMENT = 0.6
_MOST_DAYS_APART = 14
"""Also keeps the cost of a new article from growing with the store."""

_FACTORS = np.array([digest(f"factor {place}") | 1 for place in range(_HASHES + _SHINGLE)], np.int64).view(np.uint64)


def signature(text: str) -> bytes | None:
    """The MinHash of a text's runs of words. A text too short to be told from a standard notice has none."""
    hashed = np.array([zlib.crc32(word.encode()) for word in words(text)[:_MOST_WORDS]], np.uint64)
    if len(hashed) < _FEWEST_WORDS:
        return None
    shingles = np.lib.stride_tricks.sliding_window_view(hashed, _SHINGLE) @ _FACTORS[_HASHES:]
    least: NDArray[np.uint64] = np.multiply.outer(_FACTORS[:_HASHES], shingles ^ (shingles >> 32)).min(axis=1)
    return (least >> 24).astype("<u2").tobytes()


@dataclass(frozen=True, slots=True)
class Print:
    """All that decides which articles are copies of this one. Undated articles share the day 0."""

    signature: bytes
    day: int

    @staticmethod
    def of(signature: bytes | None, day: dt.date | None) -> "Print | None":
        """None for an article without a signature."""
        return Print(signature, day.toordinal() if day else 0) if signature else None

    def bands(self) -> set[int]:
        """Four hashes of 16 bits make one key."""
        return set(np.frombuffer(self.signature, "<i8", _BANDS).tolist())


def prints(connection: sa.Connection, numbers: Collection[int]) -> dict[int, Print]:
    """Of the stored articles that have one."""
    wanted = sa.select(articles.c.number, documents.c.signature, articles.c.day).join(documents)
    rows = (row for chunk in chunks(numbers) for row in connection.execute(wanted.where(articles.c.number.in_(chunk))))
    return {row.number: found for row in rows if (found := Print.of(row.signature, row.day))}


def regroup(connection: sa.Connection, before: Mapping[int, Print], after: Mapping[int, Print]) -> set[int]:
    """Updates the stories once articles are stored with other prints, and returns those whose story was touched."""
    gone = {number: old for number, old in before.items() if after.get(number) != old}
    new = {number: now for number, now in after.items() if before.get(number) != now}
    if gone:
        same = [column == sa.bindparam(column.name) for column in story_bands.c]
        connection.execute(story_bands.delete().where(*same), _band_rows(gone))
    if new:
        connection.execute(story_bands.insert(), _band_rows(new))
    # An article that changes may have been all that held its story together.
    touched = set[int]()
    for chunk in chunks(gone):
        theirs = sa.select(articles.c.story).where(articles.c.number.in_(chunk))
        dissolve = articles.update().where(articles.c.story.in_(theirs)).values(story=None)
        touched.update(connection.scalars(dissolve.returning(articles.c.number)))
    loose = new | prints(connection, touched - new.keys())
    for chunk in chunks(sorted(loose, key=lambda number: loose[number].day), 100):
        for stories in _connected(_copies(connection, {number: loose[number] for number in chunk})):
            story = min(stories)
            members = articles.c.story.in_(stories - {story}) | articles.c.number.in_(stories)
            join = articles.update().where(members, articles.c.story.is_distinct_from(story)).values(story=story)
            touched.update(connection.scalars(join.returning(articles.c.number)))
    return touched


def _band_rows(of: Mapping[int, Print]) -> list[dict[str, int]]:
    return [{"band": band, "day": one.day, "number": number} for number, one in of.items() for band in one.bands()]


def _copies(connection: sa.Connection, of: Mapping[int, Print]) -> Iterator[set[int]]:
    """For each article, the stories of its copies and of itself. An article that is in none stands for its own."""
    days = [one.day for one in of.values()]
    near = sa.select(story_bands.c.number).where(
        story_bands.c.band.in_({band for one in of.values() for band in one.bands()}),
        story_bands.c.day.between(min(days) - _MOST_DAYS_APART, max(days) + _MOST_DAYS_APART),
    )
    story = sa.func.coalesce(articles.c.story, articles.c.number)
    wanted = sa.select(story, articles.c.day, documents.c.signature).join_from(articles, documents)
    candidates = set(connection.scalars(near))
    rows: list[sa.Row[Any]] = [
        row for chunk in chunks(candidates) for row in connection.execute(wanted.where(articles.c.number.in_(chunk)))
    ]
    stories = np.array([row[0] for row in rows])
    their_days = np.array([row.day.toordinal() if row.day else 0 for row in rows])
    signatures = np.frombuffer(b"".join(row.signature for row in rows), "<u2").reshape(-1, _HASHES)
    for one in of.values():
        agree = signatures == np.frombuffer(one.signature, "<u2")
        share_a_band = agree[:, : _BANDS * _BAND_WIDTH].reshape(-1, _BANDS, _BAND_WIDTH).all(axis=2).any(axis=1)
        alike = agree.sum(axis=1) >= _LEAST_AGREEMENT * _HASHES
        yield set(stories[share_a_band & alike & (abs(their_days - one.day) <= _MOST_DAYS_APART)].tolist())


def _connected(groups: Iterator[set[int]]) -> list[set[int]]:
    """The unions of the groups that overlap, leaving out those of one."""
    unions: list[set[int]] = []
    for group in groups:
        if len(group) > 1:
            unions = [
                *(union for union in unions if not union & group),
                group.union(*filter(group.intersection, unions)),
            ]
    return unions
