"""Counts once an article that one outlet serves at several addresses, which only its canonical link reveals."""

from collections.abc import Collection

import sqlalchemy as sa

from newsvoices import urls
from newsvoices.schemas.events import TaggedArticle
from newsvoices.store.results import digest
from newsvoices.store.tables.results import articles


def alias(event: TaggedArticle) -> int | None:
    """Equal for twins. The headline is part of it, since some sites give one canonical link for every page."""
    url, canonical = (urls.absolute(link or "") for link in (event.capture.url, event.article.canonical_url))
    if not url or not event.article.title:
        return None
    if canonical and urls.site(canonical) == urls.site(url) and not urls.is_front_page(canonical):
        url = canonical
    return digest("\n".join((event.capture.outlet, urls.normalise(url), event.article.title)))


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
