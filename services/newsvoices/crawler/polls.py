"""Stores what a poll of a feed revealed, with the ETag that goes with it, and plans the next poll."""

import datetime as dt
import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import sqlalchemy as sa

from newsvoices.crawler import branches, gaps
from newsvoices.crawler.compression import checksum
from newsvoices.crawler.failures import SOON, FetchError
from newsvoices.crawler.fetch import MAX_REDIRECTS, Redirect
from newsvoices.crawler.frontier import Row, add_hosts, now, seconds
from newsvoices.crawler.listings import Entry, Listing
from newsvoices.crawler.outlets import claim_sites
from newsvoices.crawler.visit import Poll
from newsvoices.dates import local_day, zoned
from newsvoices.store.database import upsert
from newsvoices.store.tables.crawl import feeds, urls
from newsvoices.urls import article_id, host, site

SHORTEST_INTERVAL = 60
LONGEST_INTERVAL = {"feed": 4 * 3600, "sitemap": 12 * 3600, "index": 4 * 3600, "home": 7 * 86_400}

_PROMPT_REVISIONS = 3
_ROLLED_OVER = 0.9  # The share of new entries. Not all, since a feed may keep a few pinned.
_TRIES_OF_A_GUESS = 10
_NO_FEEDS_WAIT = 3600


@dataclass(slots=True)
class PollReport:
    """What some polls came to."""

    read: list[tuple[str, str]] = field(default_factory=list)
    """The id of each feed or sitemap that was read, and that of its source."""
    led_to: dict[str, list[str]] = field(default_factory=dict)
    """The ids of the listings that each index or home page named."""
    errors: dict[str, str | None] = field(default_factory=dict)
    """By URL; None after a success."""


def save_polls(connection: sa.Connection, results: Mapping[str, Poll | Redirect | FetchError]) -> PollReport:
    """Stores the outcome for each feed, by its id."""
    report = PollReport()
    for key, result in results.items():
        if feed := connection.execute(_FEED, {"feed": key}).first():
            _Save(connection, feed, report).save(result)
    return report


@dataclass(frozen=True, slots=True)
class _Save:
    connection: sa.Connection
    feed: Row
    report: PollReport

    def save(self, result: Poll | Redirect | FetchError) -> None:
        if isinstance(result, Redirect):
            self._redirected(result)
        elif isinstance(result, FetchError):
            self._failed(result)
        elif result.listing is None and self.feed.kind is None:
            self._failed(FetchError("http_304"))
        elif result.listing and result.listing.kind == "home" and not self._may_be_home():
            self._failed(FetchError("not_a_feed"))
        elif result.listing and self.feed.discovered:
            news = branches.news_in(self.feed.url, result.listing)
            if news is None and self.feed.kind is None:
                self._forget()
            else:
                self._read(replace(result, listing=news or replace(result.listing, entries=[])))
        else:
            self._read(result)

    def _may_be_home(self) -> bool:
        return self.feed.parent_id is None and self.feed.kind in (None, "home")

    def _update(self, **values: Any) -> None:
        self.connection.execute(_UPDATE, {"feed": self.feed.id, **values})

    def _finish(self, url: str, wait: float, **values: Any) -> None:
        add_hosts(self.connection, [host(url)] if url != self.feed.url else [])
        values |= {"url": url, "location": url, "host": host(url), "hops": 0, "moved_to": None}
        self._update(due_at=now() + seconds(wait), **values)

    def _redirected(self, redirect: Redirect) -> None:
        feed, location = self.feed, redirect.location
        if feed.hops >= MAX_REDIRECTS:
            return self._failed(FetchError("redirect_loop"))
        permanent = redirect.permanent and feed.location == (feed.moved_to or feed.url)
        add_hosts(self.connection, [host(location)])
        moved_to = location if permanent else feed.moved_to
        return self._update(location=location, host=host(location), hops=feed.hops + 1, moved_to=moved_to)

    def _failed(self, error: FetchError) -> None:
        feed = self.feed
        if feed.discovered and feed.kind is None and (not error.passing or feed.attempts >= _TRIES_OF_A_GUESS):
            return self._forget()
        wait = error.backoff(feed.attempts + 1)
        polled_at = feed.polled_at if wait < SOON and feed.attempts < 2 else now()
        self._finish(feed.url, wait, attempts=feed.attempts + 1, error=str(error), polled_at=polled_at)
        self.report.errors[feed.url] = str(error)
        return gaps.extend(self.connection, feed)

    def _forget(self) -> None:
        """Drops a guess that proved wrong. If it was its home page's last, that page has failed."""
        self.connection.execute(feeds.delete().where(feeds.c.id == self.feed.id))
        self.report.errors[self.feed.url] = None
        if not self.connection.scalar(sa.select(sa.exists().where(feeds.c.parent_id == self.feed.parent_id))):
            error = str(FetchError("no_feeds"))
            home = feeds.update().where(feeds.c.id == self.feed.parent_id, feeds.c.kind == "home")
            failed = home.values(error=error, read_at=None, due_at=now() + seconds(_NO_FEEDS_WAIT))
            for url in self.connection.scalars(failed.returning(feeds.c.url)):
                self.report.errors[url] = error

    def _read(self, poll: Poll) -> None:
        feed, listing, moment = self.feed, poll.listing, now()
        kind = listing.kind if listing else feed.kind
        values: dict[str, Any] = {"kind": kind, "attempts": 0, "error": None, "polled_at": moment}
        interval = (feed.interval or SHORTEST_INTERVAL) * 1.5
        if listing:
            values |= {"etag": poll.etag, "last_modified": poll.last_modified, "read_at": moment}
        if listing is None:
            gaps.close(self.connection, feed)
        elif kind == "home":
            links = branches.found_at_home(feed.location, listing, poll.sitemaps)
            self.report.led_to[feed.id] = branches.add_children(self.connection, feed, links, discovered=True)
        elif kind == "index":
            links = [entry.url for entry in listing.entries]
            self.report.led_to[feed.id] = branches.add_children(self.connection, feed, links, feed.discovered)
        else:
            values["listed"], new = self._queue(listing)
            if new:
                values |= self._pace(listing, moment)
                interval = self._quickened(new, len(values["listed"]))
        longest = LONGEST_INTERVAL[kind]
        interval = longest if kind == "home" else min(max(interval, SHORTEST_INTERVAL), longest)
        wait = interval * random.uniform(0.9, 1.1)
        self._finish(feed.moved_to or feed.url, wait, interval=interval, last_success=moment, **values)
        self.report.errors[feed.url] = None
        if kind in ("feed", "sitemap"):
            self.report.read.append((feed.id, feed.source_id))

    def _pace(self, listing: Listing, moment: dt.datetime) -> dict[str, Any]:
        """When the feed last brought news, and how often it does. At first only the entries' own dates can tell."""
        if self.feed.last_new_article:
            pause = (moment - self.feed.last_new_article).total_seconds()
            return {"last_new_article": moment, "pace": 0.8 * (self.feed.pace or pause) + 0.2 * pause}
        times = sorted(min(time, moment) for entry in listing.entries if (time := entry.time))[-10:] or [moment]
        return {"last_new_article": times[-1], "pace": (times[-1] - times[0]).total_seconds() / len(times)}

    def _quickened(self, new: int, listed: int) -> float:
        """Aims at two new entries a poll, or at a quarter of a feed so short that two could push others out."""
        return float((self.feed.interval or 0) * min(max(min(2, listed / 4) / new, 0.25), 1.5))

    def _queue(self, listing: Listing) -> tuple[dict[str, int], int]:
        """Queues new and updated articles. Gives the marks of all entries, and the number of new ones."""
        feed, before = self.feed, self.feed.listed or {}
        entries: dict[str, Entry] = {}
        for entry in listing.entries:
            entries.setdefault(article_id(entry.original or entry.url), entry)
        marks = {key[:12]: _mark(entry) for key, entry in entries.items()}
        changed = [key for key in entries if before.get(key[:12]) != marks[key[:12]]]
        for start in range(0, len(changed), 1000):
            self._queue_changed({key: entries[key] for key in changed[start : start + 1000]}, before)
        if feed.outlet and changed:
            claim_sites(self.connection, feed.outlet, _own_sites(feed.url, listing))
        new = [entries[key].time for key in changed if key[:12] not in before]
        rolled_over = (marks or before) and len(new) >= _ROLLED_OVER * len(marks)
        gaps.close(self.connection, feed, new if rolled_over else None)
        return marks, len(new)

    def _queue_changed(self, entries: dict[str, Entry], before: Mapping[str, int]) -> None:
        moment = now()
        for row in self.connection.execute(_KNOWN, {"ids": list(entries)}).all():
            entry = entries.pop(row.id)
            updated = zoned(entry.updated or entry.published)
            since_fetch = updated and row.fetched_at and row.fetched_at < updated <= moment
            if row.due_at is None and (row.id[:12] in before or since_fetch):
                # Some feeds restamp every entry at every poll, so refetches grow rarer.
                rest = 0 if row.revisions < _PROMPT_REVISIONS else 3600 << min(row.revisions - _PROMPT_REVISIONS, 10)
                due = max(moment, (row.fetched_at or moment) + seconds(rest))
                self.connection.execute(urls.update().where(urls.c.id == row.id).values(due_at=due, queued_at=due))
        rows = [self._new_url(key, entry, moment) for key, entry in entries.items()]
        if rows:
            add_hosts(self.connection, {row["host"] for row in rows} - {self.feed.host})
            self.connection.execute(upsert(self.connection, urls).on_conflict_do_nothing(), rows)

    def _new_url(self, key: str, entry: Entry, moment: dt.datetime) -> dict[str, Any]:
        url, date = entry.original or entry.url, entry.published or entry.updated
        return {
            "id": key,
            "url": url,
            "location": url,
            "host": host(url),
            "feed_id": self.feed.id,
            "feed_date": date and local_day(date, self.feed.timezone),
            "categories": entry.categories,
            "queued_at": moment,
            "due_at": moment,
        }


def _mark(entry: Entry) -> int:
    return checksum(f"{entry.title} {entry.published} {entry.updated}".encode())


def _own_sites(feed_url: str, listing: Listing) -> list[str]:
    """The site that a feed is on, the one that it says it is of, and the one that most of its links are on."""
    linked = Counter(site(entry.original or entry.url) for entry in listing.entries[:100])
    most = [name for name, count in linked.items() if count > linked.total() / 2]
    return [site(feed_url), site(listing.home or feed_url), *most]


_FEED = sa.select(feeds).where(feeds.c.id == sa.bindparam("feed"))
_UPDATE = feeds.update().where(feeds.c.id == sa.bindparam("feed"))
_KNOWN = sa.select(*urls.c["id", "due_at", "fetched_at", "revisions"]).where(
    urls.c.id.in_(sa.bindparam("ids", expanding=True))
)
