"""Reading and writing stored articles."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa

from newsvoices import urls
from newsvoices.errors import NotFound
from newsvoices.printable import printable
from newsvoices.schemas.events import TaggedArticle
from newsvoices.store.tables.results import articles, documents

T = TypeVar("T")


def chunks(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Lists that are short enough for one statement."""
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def digest(text: str) -> int:
    """A hash that fits a BIGINT and is the same in every process."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def pack(event: TaggedArticle) -> bytes:
    """An event as `documents` holds it."""
    return zlib.compress(event.model_dump_json().encode(), 1)


def unpack(stored: bytes) -> TaggedArticle:
    """The reverse of `pack`."""
    return TaggedArticle.model_validate_json(zlib.decompress(stored))


@dataclass(frozen=True, slots=True)
class Stored:
    """An article's row, and the event that it was counted from."""

    row: sa.Row[Any]
    event: TaggedArticle


def load(connection: sa.Connection, numbers: Iterable[int]) -> Iterator[Stored]:
    """Those of the numbers that are articles, in the order given."""
    for chunk in chunks(numbers, 200):
        rows = connection.execute(
            sa.select(articles, documents.c.event).join(documents).where(articles.c.number.in_(chunk))
        )
        found = {row.number: row for row in rows}
        yield from (Stored(found[number], unpack(found[number].event)) for number in chunk if number in found)


def number_of(connection: sa.Connection, article: str) -> int:
    """The number of the page with that id, or at that URL."""
    url = urls.absolute(article)
    article_id = urls.article_id(url) if url else printable(article)
    number: int | None = connection.scalar(sa.select(articles.c.number).where(articles.c.article_id == article_id))
    if number is None:
        raise NotFound(f"no article has the id or URL {article!r}; see `newsvoices export articles`")
    return number
