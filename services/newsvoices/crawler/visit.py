"""One turn at one host: its robots.txt, then the feeds and pages that are due, with the delay between them."""

import asyncio
import datetime as dt
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, aclosing
from dataclasses import dataclass, field, replace
from typing import TypeVar

import structlog

from newsvoices import urls
from newsvoices.crawler.compression import checksum, deflate
from newsvoices.crawler.discovery import main_url
from newsvoices.crawler.failures import SOON, FetchError
from newsvoices.crawler.fetch import LISTING, PAGE, ROBOTS, Client, Redirect, Response, Wanted, follow
from newsvoices.crawler.frontier import VISIT_SECONDS, Lease, Row, now
from newsvoices.crawler.guard import Guard
from newsvoices.crawler.listings import Listing, parse_listing
from newsvoices.crawler.robots import Robots
from newsvoices.settings import Settings
from newsvoices.telemetry import FETCHES

_ROBOTS_KEPT = dt.timedelta(hours=24)
_ROBOTS_FAILURE_KEPT = dt.timedelta(seconds=40)
_ROBOTS_REDIRECTS = 5
_ROBOTS_PAUSE = 1
_FULL_READ_SECONDS, _FULL_READ_POLLS = 1800, 6  # Some feeds change while their ETag does not.
_LONG_LISTING = 2000
_TOO_MANY_REQUESTS_PAUSE = 5

_T = TypeVar("_T")
_log = structlog.get_logger(__name__)


@dataclass(frozen=True, slots=True)
class Page:
    """A fetched page, under the URL that identifies it."""

    url: str
    compressed: bytes
    content_type: str | None
    checksum: int
    fetched_at: dt.datetime


@dataclass(frozen=True, slots=True)
class Poll:
    """A feed that answered. It has no listing if it has not changed."""

    listing: Listing | None
    etag: str | None = None
    last_modified: str | None = None
    sitemaps: tuple[str, ...] = ()
    """Those that its site's robots.txt names."""


@dataclass(slots=True)
class Findings:
    """What visits have learnt and the store has yet to hear, by the id of each feed and URL."""

    robots: dict[str, Robots] = field(default_factory=dict)
    polls: dict[str, Poll | Redirect | FetchError] = field(default_factory=dict)
    pages: dict[str, Page | Redirect | FetchError] = field(default_factory=dict)
    released: list[Lease] = field(default_factory=list)


class _OutOfTime(Exception):
    """The lease allows no further request. What is left stays due."""


class Visit:
    """Works through one lease. `findings` gives the place for results, and `borrow` leases another host."""

    def __init__(
        self,
        lease: Lease,
        settings: Settings,
        guard: Guard,
        findings: Callable[[], Findings],
        borrow: Callable[[str], AbstractAsyncContextManager[Lease]],
    ) -> None:
        self._lease, self._findings, self._borrow = lease, findings, borrow
        self._host_delay = settings.host_delay
        self._client = Client(settings, guard)
        self._robots = {row.origin: Robots(**row._mapping) for row in lease.robots}
        self._until = min(time.monotonic() + VISIT_SECONDS, lease.deadline)

    async def run(self) -> None:
        """Feeds come first, since their entries expire and a page does not."""
        async with aclosing(self._client):
            try:
                for feed in self._lease.feeds:
                    poll = await self._attempt("feed", self._poll(feed))
                    self._findings().polls[feed.id] = poll
                    if isinstance(poll, Poll) and poll.listing and len(poll.listing.entries) > _LONG_LISTING:
                        return  # Store it before reading the next.
                for row in self._lease.pages:
                    page = await self._attempt("page", self._fetch(row.location))
                    self._findings().pages[row.id] = page
            except _OutOfTime:
                return

    async def _attempt(self, kind: str, work: Awaitable[_T]) -> _T | FetchError:
        try:
            result = await work
        except FetchError as error:
            FETCHES.labels(kind, error.reason).inc()
            return FetchError(error.reason, error.retry_after)  # The original's traceback holds the body.
        except (_OutOfTime, OSError):
            raise
        except Exception:
            _log.exception("A response could not be handled", kind=kind, host=self._lease.host)
            FETCHES.labels(kind, "unreadable").inc()
            return FetchError("unreadable")
        FETCHES.labels(kind, "redirect" if isinstance(result, Redirect) else "ok").inc()
        return result

    async def _poll(self, feed: Row) -> Poll | Redirect:
        trusted = max(_FULL_READ_SECONDS, _FULL_READ_POLLS * (feed.interval or 0))
        recent = feed.read_at and (now() - feed.read_at).total_seconds() < trusted
        conditions = {"If-None-Match": feed.etag, "If-Modified-Since": feed.last_modified} if recent else {}
        answer = await self._get(feed.location, LISTING, {name: value for name, value in conditions.items() if value})
        if isinstance(answer, Redirect):
            return answer
        if answer.status == 304:
            return Poll(None)
        listing = parse_listing(answer.content, answer.url)
        sitemaps = self._robots[urls.origin(answer.url)].sitemaps
        return Poll(listing, _validator(answer, "etag"), _validator(answer, "last-modified"), sitemaps)

    async def _fetch(self, url: str) -> Page | Redirect:
        answer = await self._get(url, PAGE)
        if isinstance(answer, Redirect):
            return answer
        content = answer.content
        compressed = answer.gzipped or deflate(content)
        return Page(main_url(content, url), compressed, answer.content_type, checksum(content), now())

    async def _get(self, url: str, wanted: Wanted, headers: Mapping[str, str] | None = None) -> Response | Redirect:
        origin = urls.origin(url)
        if origin not in self._robots:
            self._check_time()
            self._robots[origin] = self._findings().robots[origin] = await self._read_robots(origin)
        known = self._robots[origin]
        if known.failure:
            raise FetchError(known.failure)
        if not known.allows(url):
            raise FetchError("robots_disallowed")
        self._check_time()
        try:
            return await self._request(self._lease, url, wanted, headers)
        except FetchError as error:
            if error.reason in ("timeout", "connection_failed"):
                # If robots.txt fails too, the host is down, and its other URLs need not each wait to learn that.
                del self._robots[origin]
                self._findings().robots[origin] = replace(known, expires_at=now())
            raise

    def _check_time(self) -> None:
        if max(time.monotonic(), self._lease.ready) > self._until:
            raise _OutOfTime

    async def _request(
        self, lease: Lease, url: str, wanted: Wanted, headers: Mapping[str, str] | None = None
    ) -> Response | Redirect:
        """The delay runs from the end of one answer, so that the host's own log never shows less."""
        while (wait := lease.ready - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        if time.monotonic() > lease.deadline:
            # A chain of redirects that outlasts a lease would do so again.
            raise FetchError("timeout") if wanted is ROBOTS else _OutOfTime
        pause = self._host_delay if wanted is ROBOTS else max(self._host_delay, lease.crawl_delay)
        try:
            return await self._client.get(url, wanted, headers)
        except FetchError as error:
            pause = max(pause, error.retry_after or (_TOO_MANY_REQUESTS_PAUSE if error.reason == "http_429" else 0))
            raise
        finally:
            lease.ready = time.monotonic() + pause

    async def _read_robots(self, origin: str) -> Robots:
        """As RFC 9309 says: a file that is missing allows everything, and one that is out of reach forbids it."""
        lease = self._lease
        answer = await self._ask_robots(origin)
        if isinstance(answer, FetchError) and answer.passing and answer.retry_after < SOON:
            # One bad moment would otherwise put off everything that is due at the host.
            lease.ready = max(lease.ready, time.monotonic() + _ROBOTS_PAUSE)
            answer = await self._ask_robots(origin)
        if isinstance(answer, Response):
            rules = answer.content.decode("utf-8-sig", "replace").replace("\x00", "")
        elif answer.missing:
            rules = ""
        else:
            own_reason = answer.reason == "private_address" or (answer.passing and not answer.brief)
            failure = answer.reason if own_reason else "robots_unreachable"
            return Robots(origin, lease.host, "", failure, now() + _ROBOTS_FAILURE_KEPT)
        robots = Robots(origin, lease.host, rules, None, now() + _ROBOTS_KEPT)
        # One host may have several origins: with and without TLS, or `www.`.
        lease.crawl_delay = max(each.crawl_delay for each in (robots, *self._robots.values()))
        lease.ready = max(lease.ready, time.monotonic() + lease.crawl_delay)
        return robots

    async def _ask_robots(self, origin: str) -> Response | FetchError:
        return await self._attempt("robots", follow(self._robots_hop, f"{origin}/robots.txt", _ROBOTS_REDIRECTS))

    async def _robots_hop(self, url: str) -> Response | Redirect:
        if urls.host(url) == self._lease.host:
            return await self._request(self._lease, url, ROBOTS)
        async with self._borrow(urls.host(url)) as other:
            try:
                return await self._request(other, url, ROBOTS)
            finally:
                other.ready = max(other.ready, time.monotonic() + other.crawl_delay)


def _validator(answer: Response, name: str) -> str | None:
    """An ETag or a time of change, if it can be sent back as it came."""
    value = answer.headers.get(name, "")
    return value if 0 < len(value) <= 500 and value.isascii() and value.isprintable() else None
