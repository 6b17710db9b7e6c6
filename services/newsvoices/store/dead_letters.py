"""The inputs that a stage refused. A letter is open until it is replayed or discarded."""

import datetime as dt
import hashlib
import zlib
from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa
from pydantic import Field

from newsvoices.errors import InputError
from newsvoices.schemas.base import Frozen
from newsvoices.schemas.faults import DeadLetter
from newsvoices.store import outbox
from newsvoices.store.database import upsert
from newsvoices.store.tables.pages import dead_letters

_OPEN = dead_letters.c.closed_at.is_(None)


class StoredLetter(Frozen):
    """An open dead letter, without its input."""

    id: str
    created_at: dt.datetime
    stage: str
    reason: str
    detail: str
    url: str | None
    article_id: str | None = Field(description="Null when the input does not say which article it is.")
    captured_at: dt.datetime | None


def put(connection: sa.Connection, letters: Sequence[DeadLetter]) -> None:
    """Adds letters. One that is delivered again changes nothing, even after it was closed."""
    if letters:
        connection.execute(upsert(connection, dead_letters).on_conflict_do_nothing(), list(map(_row, letters)))


def _row(letter: DeadLetter) -> dict[str, Any]:
    capture = letter.capture
    identity = capture.model_dump_json().encode() if capture else letter.compressed
    return {
        "id": hashlib.sha256(letter.stage.encode() + identity).hexdigest()[:16],
        "created_at": dt.datetime.now(dt.UTC),
        "compressed": letter.compressed or None,
        **letter.model_dump(include={"stage", "reason", "detail"}),
        **{name: getattr(capture, name, None) for name in ("article_id", "captured_at", "url")},
    }


def find(
    connection: sa.Connection, ids: Collection[str] = (), stage: str | None = None, reason: str | None = None
) -> list[StoredLetter]:
    """The open letters that match whatever is given, oldest first."""
    query = sa.select(*(dead_letters.c[name] for name in StoredLetter.model_fields)).where(_OPEN)
    if ids:
        query = query.where(dead_letters.c.id.in_(ids))
    if stage:
        query = query.where(dead_letters.c.stage == stage)
    if reason:
        query = query.where(dead_letters.c.reason == reason)
    rows = connection.execute(query.order_by(dead_letters.c.created_at, dead_letters.c.id))
    return [StoredLetter(**row) for row in rows.mappings()]


def count(connection: sa.Connection) -> dict[str, int]:
    """How many letters are open, by stage."""
    query = sa.select(dead_letters.c.stage, sa.func.count()).where(_OPEN).group_by(dead_letters.c.stage)
    return dict(connection.execute(query).all())


def content(connection: sa.Connection, letter: StoredLetter) -> bytes | None:
    """The input as the stage received it, unless it has expired or was too large to send."""
    compressed = connection.scalar(sa.select(dead_letters.c.compressed).where(dead_letters.c.id == letter.id))
    return None if compressed is None else zlib.decompress(compressed)


def replay(connection: sa.Connection, letter: StoredLetter) -> None:
    """Sends the page through every stage again, since the fault may lie in what an earlier stage made of it.

    Its new generation outranks the failure, whatever the order in which the two reach the store.
    """
    if letter.article_id is None or letter.captured_at is None:
        raise InputError(f"{letter.id}: its input names no article, so it can only be discarded")
    page = outbox.find(connection, letter.article_id, letter.captured_at)
    if page is None:
        raise InputError(f"{letter.id}: its page is no longer in the store, so it can only be discarded")
    capture = page.capture.model_copy(update={"generation": page.capture.generation + 1})
    outbox.put(connection, [page.model_copy(update={"capture": capture})])
    discard(connection, letter)


def discard(connection: sa.Connection, letter: StoredLetter) -> None:
    """Closes a letter and drops its input. Its page stays in coverage, as failed."""
    closed = {"closed_at": dt.datetime.now(dt.UTC), "compressed": None, "detail": ""}
    connection.execute(dead_letters.update().where(dead_letters.c.id == letter.id).values(closed))
