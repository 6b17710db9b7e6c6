"""Stores what became of each URL: a page for the outbox, a redirect to follow, a retry, or a failure."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal

import sqlalchemy as sa

from newsvoices.crawler.failures import SOON, FetchError
from newsvoices.crawler.fetch import MAX_REDIRECTS, Redirect
from newsvoices.crawler.frontier import add_hosts, now, seconds
from newsvoices.crawler.outlets import Claims, name_outlet
from newsvoices.crawler.visit import Page
from newsvoices.schemas.articles import Capture
from newsvoices.schemas.events import FetchedPage
from newsvoices.store import outbox
from newsvoices.store.tables.crawl import feeds, urls
from newsvoices.urls import article_id, clean, host, is_front_page, site

RETRY_FOR = dt.timedelta(hours=48)

Fate = Literal["fetched", "failed", "duplicates"]
_State = dict[str, Any]

_LEAST_ATTEMPTS = 3
_WALLS = r"(?:log-?in|sign-?in|subscribe|register|paywall|g?consent|guce|cookie-?wall|not-?found)"
_WALL = re.compile(rf"//{_WALLS}\.|(?:/{_WALLS}|//[^/]+/404)(?:\.\w+)?/?$", re.IGNORECASE)
_CHANGING = (
    "location",
    "host",
    "hops",
    "attempts",
    "due_at",
    "deferred_at",
    "fetched_at",
    "revisions",
    "checksum",
    "failure",
)

_URLS = sa.select(urls).where(urls.c.id.in_(sa.bindparam("ids")))
_FEEDS = sa.select(*feeds.c["id", "outlet", "group", "language", "timezone", "last_outlet"]).where(
    feeds.c.id.in_(sa.bindparam("ids"))
)
_UPDATE_URL = urls.update().where(urls.c.id == sa.bindparam("key"))
_UPDATE_FEED = feeds.update().where(feeds.c.id == sa.bindparam("key"))


def save_pages(connection: sa.Connection, results: Mapping[str, Page | Redirect | FetchError]) -> Counter[Fate]:
    """Settles each URL, by its id, in the transaction that puts its page in the outbox."""
    return _Batch(connection, results).save() if results else Counter()


class _Batch:
    def __init__(self, connection: sa.Connection, results: Mapping[str, Page | Redirect | FetchError]) -> None:
        self._connection, self._results = connection, results
        self._targets = {
            key: article_id(result.url if isinstance(result, Page) else result.location)
            for key, result in results.items()
            if not isinstance(result, FetchError)
        }
        known = connection.execute(_URLS, {"ids": list({*results, *self._targets.values()})})
        self._rows: dict[str, _State] = {row.id: row._asdict() for row in known}
        self._stored = set(self._rows)
        listers = connection.execute(_FEEDS, {"ids": list({row["feed_id"] for row in self._rows.values()})})
        self._feeds: dict[str, _State] = {row.id: row._asdict() for row in listers}
        self._claims = Claims(connection, (site(row["location"]) for row in self._rows.values()))
        self._changed: dict[str, _State] = {}
        self._events: list[FetchedPage] = []
        self._fates: Counter[Fate] = Counter()

    def save(self) -> Counter[Fate]:
        for key, result in self._results.items():
            row = self._rows.get(key)
            if row is None or row["due_at"] is None:
                continue  # Removed, or settled under another of its URLs, while it was being fetched.
            if isinstance(result, Page):
                self._fetched(row, result)
            elif isinstance(result, Redirect):
                self._redirected(row, result.location)
            else:
                self._failed(row, result)
            self._changed[key] = row
        changed = self._changed.values()
        add_hosts(self._connection, (row["host"] for row in changed if row["hops"]))
        if new := [row for row in changed if row["id"] not in self._stored]:
            self._connection.execute(urls.insert(), new)
        if old := [row for row in changed if row["id"] in self._stored]:
            self._connection.execute(
                _UPDATE_URL, [{"key": row["id"]} | {name: row[name] for name in _CHANGING} for row in old]
            )
        outbox.put(self._connection, self._events)
        return self._fates

    def _fetched(self, row: _State, page: Page) -> None:
        identity = self._targets[row["id"]]
        article = self._rows.setdefault(identity, row | {"id": identity, "url": page.url, "due_at": None})
        updated = row["fetched_at"] and article["checksum"] != page.checksum
        fresh = article["fetched_at"] is None or updated
        if fresh:
            capture = self._capture(row, identity, page.url, page.fetched_at)
            self._events.append(
                FetchedPage(capture=capture, compressed=page.compressed, content_type=page.content_type)
            )
            self._note_outlet(row, capture.outlet)
        if article is not row:
            article |= {"fetched_at": page.fetched_at, "checksum": page.checksum, "failure": None}
            self._settle(article, "duplicates" if article["due_at"] else None)
            self._changed[identity] = article
        row |= {"fetched_at": page.fetched_at, "checksum": page.checksum, "failure": None}
        self._settle(row, "fetched" if fresh else "duplicates")

    def _redirected(self, row: _State, location: str) -> None:
        """The next request waits for its own host's turn, so a redirect never breaks a delay or holds up a host."""
        target = self._rows.get(self._targets[row["id"]])
        if row["hops"] >= MAX_REDIRECTS:
            self._failed(row, FetchError("redirect_loop"))
        elif _is_dead_end(location) and not _is_dead_end(row["url"]):
            self._failed(row, FetchError("redirected_away"))
        elif target and target["fetched_at"] and not row["fetched_at"]:
            row["fetched_at"] = now()
            self._settle(row, "duplicates")
        else:
            row |= {"location": location, "host": host(location), "hops": row["hops"] + 1}

    def _failed(self, row: _State, error: FetchError) -> None:
        row["attempts"] += 1
        if error.passing and (row["attempts"] < _LEAST_ATTEMPTS or now() < row["queued_at"] + RETRY_FOR):
            wait = error.backoff(row["attempts"])
            row |= {"due_at": now() + seconds(wait), "deferred_at": None if wait < SOON else now()}
        elif row["fetched_at"]:
            self._settle(row, "duplicates")  # The earlier revision stands.
        else:
            capture = self._capture(row, row["id"], row["location"], now())
            self._events.append(FetchedPage(capture=capture, failure=error.reason))
            row["failure"] = error.reason
            self._settle(row, "failed")

    def _settle(self, row: _State, fate: Fate | None) -> None:
        row |= {"due_at": None, "location": row["url"], "host": host(row["url"]), "hops": 0, "attempts": 0}
        row["revisions"] += 1
        if fate:
            self._fates[fate] += 1

    def _capture(self, row: _State, identity: str, url: str, moment: dt.datetime) -> Capture:
        feed = self._feeds.get(row["feed_id"], {})
        outlet = self._claims.outlet(site(row["location"]), feed.get("outlet"), site(row["url"]))
        own = feed if feed.get("outlet") in (None, outlet) else {}
        return Capture(
            article_id=identity,
            url=clean(url),
            outlet=outlet,
            captured_at=moment,
            feed_date=row["feed_date"],
            categories=row["categories"],
            language=own.get("language"),
            timezone=own.get("timezone"),
        )

    def _note_outlet(self, row: _State, outlet: str) -> None:
        """A feed with no name learns its outlet from its pages, for its group and its gaps."""
        feed = self._feeds.get(row["feed_id"])
        if feed and not feed["outlet"] and feed["last_outlet"] != outlet:
            feed["last_outlet"] = outlet
            self._connection.execute(_UPDATE_FEED, {"key": feed["id"], "last_outlet": outlet})
            if feed["group"]:
                name_outlet(self._connection, outlet, feed["group"])


def _is_dead_end(url: str) -> bool:
    """Many articles may redirect to one such page, and would then count as one."""
    return bool(_WALL.search(url.partition("?")[0])) or is_front_page(url)
