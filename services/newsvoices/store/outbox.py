"""A page waits here from its fetch until its outcome is stored."""

import datetime as dt
from collections.abc import Sequence

import sqlalchemy as sa

from newsvoices.schemas.articles import Capture
from newsvoices.schemas.events import FetchedPage
from newsvoices.store.database import upsert
from newsvoices.store.tables.pages import pages


def put(connection: sa.Connection, fetched: Sequence[FetchedPage]) -> None:
    """Adds pages. A revision that is already there stays, unless this is a later generation of it."""
    now = dt.datetime.now(dt.UTC)
    rows = {
        (page.capture.article_id, page.capture.captured_at): {
            "article_id": page.capture.article_id,
            "captured_at": page.capture.captured_at,
            "generation": page.capture.generation,
            "state": "waiting",
            "changed_at": now,
            "event": page.model_dump_json().encode(),
        }
        for page in fetched
    }
    if rows:
        insert = upsert(connection, pages)
        renewed = {name: insert.excluded[name] for name in ("generation", "state", "changed_at", "event")}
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


def unfinished(connection: sa.Connection) -> int:
    """How many pages have no stored outcome."""
    return connection.scalar(sa.select(sa.func.count()).where(pages.c.state.in_(("waiting", "published")))) or 0
