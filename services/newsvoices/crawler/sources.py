"""Adds and removes the feeds that the user follows."""

from collections.abc import Iterable

import sqlalchemy as sa

from newsvoices.crawler.branches import new_feed
from newsvoices.crawler.frontier import add_hosts, crawl_transaction, now
from newsvoices.crawler.lists import Source, source_url
from newsvoices.crawler.outlets import claim_sites, name_outlet
from newsvoices.errors import UsageError
from newsvoices.store.tables.crawl import feeds, outlet_sites, urls
from newsvoices.urls import digest, site, without_password

_DETAILS = ("outlet", "group", "language", "timezone")


def add_feeds(engine: sa.Engine, sources: Iterable[Source]) -> dict[str, bool]:
    """Stores the sources, due at once. Says of each id whether it is new. A known one keeps what is not given anew."""
    added: dict[str, bool] = {}
    with crawl_transaction(engine) as connection:
        # A feed that has moved is known by the URL that it was added under, and by its present one.
        known = {digest(row.url): row.id for row in connection.execute(sa.select(feeds.c.id, feeds.c.url))}
        known |= {key: key for key in connection.scalars(sa.select(feeds.c.id))}
        for source in sources:
            details = {name: value for name in _DETAILS if (value := getattr(source, name))}
            if key := known.get(digest(source.url)):
                _amend(connection, key, details)
                added.setdefault(key, False)
            else:
                row = new_feed(source.url, source_id=digest(source.url), **details)
                add_hosts(connection, [row["host"]])
                connection.execute(feeds.insert(), row)
                known[row["id"]], added[row["id"]] = row["id"], True
            if source.outlet:
                name_outlet(connection, source.outlet, source.group)
                claim_sites(connection, source.outlet, [site(source.url)])
    return added


def _amend(connection: sa.Connection, key: str, details: dict[str, str]) -> None:
    """A feed that was discovered becomes the user's own, and what was found through a source follows that source."""
    own = {"parent_id": None, "source_id": key, "depth": 0, "discovered": False, "due_at": now()}
    amended = feeds.update().where(feeds.c.id == key).values(own).returning(feeds.c.outlet, feeds.c.last_outlet)
    before = connection.execute(amended).one()
    if details:
        connection.execute(feeds.update().where(feeds.c.source_id == key).values(details))
    if before.outlet and details.get("outlet", before.outlet) != before.outlet:
        _drop_claims(connection)
    if "group" in details and (outlet := details.get("outlet") or before.outlet or before.last_outlet):
        name_outlet(connection, outlet, details["group"])


def remove_feeds(engine: sa.Engine, names: Iterable[str]) -> int:
    """Stops following sources, each named by its URL or its outlet. Their waiting URLs go, and their articles stay."""
    with crawl_transaction(engine) as connection:
        rows = connection.execute(sa.select(*feeds.c["id", "url", "source_id", "outlet", "last_outlet"])).all()
        chosen: set[str] = set()
        for name in names:
            url = source_url(name) or name
            named = {
                row.id
                for row in rows
                if row.id == digest(url)
                or url in (row.url, without_password(row.url))
                or name == (row.outlet or row.last_outlet)
            }
            if not named:
                raise UsageError(f"{name}: no such feed or outlet; `newsvoices feeds list` shows them")
            chosen |= named
        family = [{"feed": row.id} for row in rows if row.id in chosen or row.source_id in chosen]
        connection.execute(feeds.delete().where(feeds.c.id == sa.bindparam("feed")), family)
        orphaned = ~sa.exists().where(feeds.c.id == urls.c.feed_id)
        connection.execute(urls.delete().where(urls.c.due_at.is_not(None), urls.c.revisions == 0, orphaned))
        _drop_claims(connection)
    return len(family)


def _drop_claims(connection: sa.Connection) -> None:
    """A name that no feed bears any more takes no new pages."""
    connection.execute(outlet_sites.delete().where(~sa.exists().where(feeds.c.outlet == outlet_sites.c.outlet)))
