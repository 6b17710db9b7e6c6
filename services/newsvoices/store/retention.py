"""Publishers own their text, so raw pages expire, and erasure removes them at once. No figure rests on them."""

import datetime as dt
from collections.abc import Collection

import sqlalchemy as sa

from newsvoices.store.tables.crawl import urls
from newsvoices.store.tables.pages import dead_letters, pages

CHUNK = 500
"""Pages deleted in one transaction, so that other writers never wait long."""


def expire(engine: sa.Engine, days: float) -> int:
    """Drops the pages whose outcome was stored that long ago, and the content of dead letters as old.

    Returns the number of pages. A page without an outcome never expires.
    """
    now = dt.datetime.now(dt.UTC)
    cutoff = now - dt.timedelta(days=min(days, now.toordinal() - 2))
    with engine.begin() as connection:
        kept = dead_letters.c.compressed.is_not(None) | (dead_letters.c.detail != "")
        stale = dead_letters.update().where(dead_letters.c.created_at < cutoff, kept)
        connection.execute(stale.values(compressed=None, detail=""))
    old = (pages.c.state == "done") & (pages.c.changed_at < cutoff)
    chunk = pages.delete().where(old, pages.c.id.in_(sa.select(pages.c.id).where(old).limit(CHUNK)))
    expired = 0
    while True:
        with engine.begin() as connection:
            deleted = connection.execute(chunk).rowcount
        if not deleted:
            return expired
        expired += deleted


def drop_traces(connection: sa.Connection, article_ids: Collection[str], *, unfinished: bool = False) -> None:
    """Removes the raw pages, dead letters and crawled links of articles that hold something erased.

    A page that is still on its way goes when it arrives. A link that redirected to a page has that page's checksum.
    """
    if article_ids:
        raw, own = pages.c.article_id.in_(article_ids), urls.c.id.in_(article_ids)
        connection.execute(pages.delete().where(raw if unfinished else raw & (pages.c.state == "done")))
        connection.execute(dead_letters.delete().where(dead_letters.c.article_id.in_(article_ids)))
        same_page = urls.c.checksum.in_(sa.select(urls.c.checksum).where(own).correlate(None))
        connection.execute(urls.delete().where(own | same_page, urls.c.due_at.is_(None)))
