"""Counts once an article that one outlet serves at several addresses, which only its canonical link reveals."""

import re
from collections.abc import Collection

import sqlalchemy as sa

from newsvoices.schemas.events import TaggedArticle
from newsvoices.store.results import digest
from newsvoices.store.tables.results import articles

_ADDRESS = re.compile(r"(?:\w+://)?(?:(?:www|m|amp|mobile)\.)*(?P<site>[^/?#]*)(?P<page>[^#]*)", re.IGNORECASE)


def alias(event: TaggedArticle) -> int | None:
    """Equal for twins. The headline is part of it, since some sites give one canonical link for every page."""
    if not event.capture.url or not event.article.title:
        return None
    site, page = _split(event.capture.url)
    canonical_site, canonical_page = _split(event.article.canonical_url or "")
    if canonical_site == site and canonical_page:
        page = canonical_page
    return digest("\n".join((event.capture.outlet, site, page, event.article.title)))


def _split(url: str) -> tuple[str, str]:
    parts = _ADDRESS.match(url)
    return (parts["site"].lower(), parts["page"].rstrip("/")) if parts else ("", "")


def settle(connection: sa.Connection, aliases: Collection[int | None]) -> list[int]:
    """Lets the shortest address of each alias count, and returns the articles whose mark changed."""
    rows = connection.execute(
        sa.select(articles.c.number, articles.c.alias, articles.c.twin, articles.c.url).where(
            articles.c.alias.in_([alias for alias in aliases if alias is not None])
        )
    ).all()
    counted = {row.alias: row.number for row in sorted(rows, key=lambda row: (len(row.url), row.url), reverse=True)}
    wrong = [row.number for row in rows if row.twin == (counted[row.alias] == row.number)]
    if wrong:
        connection.execute(articles.update().where(articles.c.number.in_(wrong)).values(twin=~articles.c.twin))
    return wrong
