"""The listings to which a home page or a sitemap index leads. They are stored and polled as feeds of their own."""

import dataclasses
import datetime as dt
import re
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from newsvoices.crawler.discovery import MAX_FEEDS, USUAL_PLACES
from newsvoices.crawler.frontier import Row, add_hosts, now
from newsvoices.crawler.listings import Entry, Listing
from newsvoices.store.database import upsert
from newsvoices.store.tables.crawl import feeds
from newsvoices.urls import absolute, digest, host

MAX_DEPTH = 4
MAX_LISTINGS_PER_SOURCE = 10_000

_RECENT = dt.timedelta(days=2)
_NEWS = re.compile(r"news(?!letter)", re.IGNORECASE)
_INHERITED = ("source_id", "outlet", "group", "language", "timezone")


def new_feed(url: str, **columns: Any) -> dict[str, Any]:
    """The row of a feed that is due at once."""
    return {"id": digest(url), "url": url, "location": url, "host": host(url), "due_at": now(), **columns}


def found_at_home(url: str, home: Listing, sitemaps: Iterable[str]) -> list[str]:
    """The page's own feeds, or else the usual places for one, and the sitemaps that robots.txt names."""
    links = [entry.url for entry in home.entries] or USUAL_PLACES
    likeliest = sorted(sitemaps, key=lambda link: not _named_news(link))[:MAX_FEEDS]
    return [found for link in (*links, *likeliest) if (found := absolute(link, url))]


def news_in(url: str, listing: Listing) -> Listing | None:
    """The part of a discovered listing that is news, so that a home page never starts a crawl of its archive.

    None if it is a sitemap or index that shows no sign of holding news.
    """
    if listing.kind == "feed" or _named_news(url):
        return listing
    if listing.kind == "index":
        named = [entry for entry in listing.entries if _named_news(entry.url)]
        entries = (named or list(filter(_is_recent, listing.entries)))[:MAX_FEEDS]
    else:
        entries = [entry for entry in listing.entries if entry.news or _is_recent(entry)]
    return dataclasses.replace(listing, entries=entries) if entries else None


def add_children(connection: sa.Connection, feed: Row, links: Sequence[str], discovered: bool) -> list[str]:
    """Stores the listings and gives their ids. One that is already stored stays as it is, which ends any cycle."""
    inherited = {name: getattr(feed, name) for name in _INHERITED}
    inherited |= {"parent_id": feed.id, "depth": feed.depth + 1, "discovered": discovered}
    rows = {digest(link): new_feed(link, **inherited) for link in links}
    family = connection.execute(sa.select(*feeds.c["id", "parent_id"]).where(feeds.c.source_id == feed.source_id))
    parents = {row.id: row.parent_id for row in family}
    dropped = [{"feed": key} for key, parent in parents.items() if parent == feed.id and key not in rows]
    if dropped and rows and feed.kind == "index":
        connection.execute(feeds.delete().where(feeds.c.id == sa.bindparam("feed")), dropped)
    room = max(MAX_LISTINGS_PER_SOURCE - len(parents), 0) if feed.depth < MAX_DEPTH else 0
    if new := [row for key, row in rows.items() if key not in parents][:room]:
        add_hosts(connection, (row["host"] for row in new))
        connection.execute(upsert(connection, feeds).on_conflict_do_nothing(), new)
    return list(rows)


def _named_news(url: str) -> bool:
    return bool(_NEWS.search(url.split("/", 3)[-1]))


def _is_recent(entry: Entry) -> bool:
    return entry.time is not None and now() - entry.time < _RECENT
