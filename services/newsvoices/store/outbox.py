"""A page waits here from its fetch until its outcome is stored.

It is `waiting`, then `published` once a runtime has taken it, then `done` until it expires.
"""

import datetime as dt
from collections.abc import Sequence
from typing import Literal

import sqlalchemy as sa

from newsvoices.schemas.articles import Capture
from newsvoices.schemas.events import FetchedPage
from newsvoices.store.database import upsert
from newsvoices.store.tables.pages import pages

_UNFINISHED = pages.c.state.in_(("waiting", "published"))


def put(connection: sa.Connection, fetched: Sequence[FetchedPage]) -> None:
    """Adds pages. A revision that is already there stays, unless this is a later generation of it."""
    now = dt.datetime.now(dt.UTC)
    rows = {
        (page.capture.article_id, page.capture.captured_at): {
            "article_id": page.capture.article_id,
            "captured_at": page.capture.captured_at,
            "generation": page.capture.generation,
            "state": "waiting",
            "queued_at": now,
            "changed_at": now,
            "event": page.model_dump_json().encode(),
        }
        for page in fetched
    }
    if rows:
        insert = upsert(connection, pages)
        renewed = {name: insert.excluded[name] for name in ("generation", "state", "queued_at", "changed_at", "event")}
        later = insert.excluded.generation > pages.c.generation
        statement = insert.on_conflict_do_update(
            index_elements=["article_id", "captured_at"], set_=renewed, where=later
        )
        connection.execute(statement, list(rows.values()))


def mark_done(connection: sa.Connection, captures: Sequence[Capture]) -> None:
    """Call it in the transaction that stores the outcomes."""
    if captures:
        same = (pages.c.article_id == sa.bindparam("article")) & (pages.c.captured_at == sa.bindparam("revision"))
        connection.execute(
            pages.update()
            .where(same, pages.c.generation <= sa.bindparam("processed"))
            .values(state="done", changed_at=dt.datetime.now(dt.UTC)),
            [{"article": c.article_id, "revision": c.captured_at, "processed": c.generation} for c in captures],
        )


def take(connection: sa.Connection, limit: int) -> list[tuple[str, bytes]]:
    """Marks the oldest waiting pages as published, and returns the article id and JSON of each.

    Commit once they are safely on their way. Until then no other taker sees them.
    """
    oldest = sa.select(pages.c.id).where(pages.c.state == "waiting").order_by(pages.c.changed_at).limit(limit)
    ids = connection.scalars(oldest.with_for_update(skip_locked=True)).all()
    if not ids:
        return []
    taken = pages.update().where(pages.c.id.in_(ids)).values(state="published", changed_at=dt.datetime.now(dt.UTC))
    return [(row.article_id, row.event) for row in connection.execute(taken.returning(*pages.c["article_id", "event"]))]


def release(connection: sa.Connection, seconds: float | None = None) -> int:
    """Makes published pages wait again: all, or those that have gone that long without an outcome."""
    statement = pages.update().where(pages.c.state == "published").values(state="waiting")
    if seconds is not None:
        statement = statement.where(pages.c.changed_at < dt.datetime.now(dt.UTC) - dt.timedelta(seconds=seconds))
    return connection.execute(statement).rowcount


def count(connection: sa.Connection, state: Literal["waiting", "published"]) -> int:
    """How many pages are in a state."""
    return connection.scalar(sa.select(sa.func.count()).where(pages.c.state == state)) or 0


def unfinished(connection: sa.Connection) -> int:
    """How many pages have no stored outcome."""
    return connection.scalar(sa.select(sa.func.count()).where(_UNFINISHED)) or 0


def queued_at(connection: sa.Connection, captures: Sequence[Capture]) -> list[dt.datetime]:
    """When each of these pages arrived, leaving out those that are done."""
    revisions = {(capture.article_id, capture.captured_at) for capture in captures}
    query = sa.select(*pages.c["article_id", "captured_at", "state", "queued_at"])
    rows = connection.execute(query.where(pages.c.article_id.in_([article for article, _ in revisions])))
    return [row.queued_at for row in rows if row.state != "done" and (row.article_id, row.captured_at) in revisions]


def find(connection: sa.Connection, article_id: str, captured_at: dt.datetime) -> FetchedPage | None:
    """One revision, unless it has expired."""
    query = sa.select(pages.c.event).where(pages.c.article_id == article_id, pages.c.captured_at == captured_at)
    event = connection.scalar(query)
    return None if event is None else FetchedPage.model_validate_json(event)
