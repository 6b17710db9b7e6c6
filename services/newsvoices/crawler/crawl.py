"""The crawler: leases the hosts that have work due, visits them side by side, and stores what the visits find."""

import asyncio
import dataclasses
import time
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager

import sqlalchemy as sa

from newsvoices.crawler.failures import FetchError
from newsvoices.crawler.fetch import proxy
from newsvoices.crawler.frontier import VISIT_SECONDS, Frontier, Lease, count_waiting, crawl_transaction
from newsvoices.crawler.guard import Guard
from newsvoices.crawler.lists import read_sources
from newsvoices.crawler.pages import save_pages
from newsvoices.crawler.polls import PollReport, save_polls
from newsvoices.crawler.sources import add_feeds
from newsvoices.crawler.summary import CrawlSummary
from newsvoices.crawler.visit import Findings, Visit
from newsvoices.settings import Settings
from newsvoices.store import outbox
from newsvoices.store.database import upsert
from newsvoices.store.tables.crawl import robots
from newsvoices.urls import without_password

__all__ = ["CrawlSummary", "Crawler"]

BACKLOG = 2000
"""While this many pages await their outcome, feeds are polled but no page is fetched."""

_SHORTEST_TICK, _LONGEST_TICK = 0.1, 1.0
_RECOUNT_SECONDS = 1
_PAUSED = "its host asked for a long pause, by Retry-After or Crawl-delay; run again later"


class Crawler:
    """Fills the outbox. All its state is in the store, so it may be killed at any moment, and several may run."""

    def __init__(
        self, engine: sa.Engine, settings: Settings, *, guard: Guard | None = None, backlog: int = BACKLOG
    ) -> None:
        proxy(settings)  # A bad one is refused before any work starts.
        self.summary = CrawlSummary()
        self._engine, self._settings, self._backlog = engine, settings, backlog
        self._guard = guard or Guard.of(settings)
        self._frontier = Frontier(settings)
        self._findings = Findings()
        self._borrowers: list[tuple[str, asyncio.Future[Lease]]] = []
        self._given: set[str] = set()
        self._read: set[str] = set()
        self._counted_at = 0.0

    def add_sources(self, sources: Sequence[str]) -> list[str]:
        """Stores feeds, sitemaps and home pages, given as URLs or paths of lists. Gives a message for each bad row."""
        found, problems = read_sources(sources)
        self._given.update(add_feeds(self._engine, found))
        return problems

    async def run(self, once: bool, stop: asyncio.Event, sole: bool) -> CrawlSummary:
        """Crawls until `stop` is set or, if `once`, until every feed was polled and nothing is due soon.

        `sole` says that no other crawler uses the store, so that every lease in it is void. If the store fails, the
        error is raised, and a new call goes on from what was stored.
        """
        await asyncio.to_thread(self._start, once, sole)
        visits: set[asyncio.Task[None]] = set()
        stopped = asyncio.create_task(stop.wait())
        tick = _SHORTEST_TICK
        try:
            while not stop.is_set():
                visits |= {
                    self._begin(lease) for lease in await self._exchange(self._settings.connections - len(visits))
                }
                if once and not visits and not await asyncio.to_thread(self._has_work_soon):
                    break
                done, _ = await asyncio.wait({stopped, *visits}, timeout=tick, return_when=asyncio.FIRST_COMPLETED)
                tick = _SHORTEST_TICK if done else min(2 * tick, _LONGEST_TICK)
                for visit in visits & done:
                    visits.remove(visit)
                    visit.result()
        finally:
            for task in (stopped, *visits):
                task.cancel()
            await asyncio.gather(stopped, *visits, return_exceptions=True)
            last, self._findings = self._findings, Findings()
        self._counted_at = 0
        await asyncio.to_thread(self._store, last, (), 0)
        return self.summary

    def _begin(self, lease: Lease) -> asyncio.Task[None]:
        visit = Visit(lease, self._settings, self._guard, lambda: self._findings, self._borrow)
        task = asyncio.create_task(visit.run())
        task.add_done_callback(lambda _: self._findings.released.append(lease))
        return task

    @asynccontextmanager
    async def _borrow(self, host: str) -> AsyncIterator[Lease]:
        """Leases a host to which a robots.txt redirects, ahead of that host's own work."""
        lent: asyncio.Future[Lease] = asyncio.get_running_loop().create_future()
        self._borrowers.append((host, lent))
        try:
            lease = await asyncio.wait_for(lent, 2 * VISIT_SECONDS)
        except TimeoutError:
            raise FetchError("robots_unreachable") from None
        try:
            yield lease
        finally:
            self._findings.released.append(lease)

    async def _exchange(self, slots: int) -> list[Lease]:
        """Hands the findings to the store, and gets new leases for them."""
        findings, self._findings = self._findings, Findings()
        self._borrowers = [(host, lent) for host, lent in self._borrowers if not lent.done()]
        borrowed, leases = await asyncio.to_thread(self._store, findings, {host for host, _ in self._borrowers}, slots)
        for lease in borrowed:
            if lent := next((lent for host, lent in self._borrowers if host == lease.host and not lent.done()), None):
                lent.set_result(lease)
            else:
                self._findings.released.append(lease)
        return leases

    def _start(self, once: bool, sole: bool) -> None:
        with crawl_transaction(self._engine) as connection:
            self._frontier.start(connection, once, sole)

    def _has_work_soon(self) -> bool:
        with self._engine.connect() as connection:
            if self._frontier.has_work_soon(connection):
                return True
            self._note(PollReport(errors=dict.fromkeys(self._frontier.passed_over(connection), _PAUSED)))
            return False

    def _store(self, findings: Findings, wanted: Collection[str], slots: int) -> tuple[list[Lease], list[Lease]]:
        """One transaction, so that a host is free only once all that was learnt there is stored."""
        waiting = self.summary.waiting
        with crawl_transaction(self._engine) as connection:
            if findings.robots:
                insert = upsert(connection, robots)
                statement = insert.on_conflict_do_update(index_elements=["origin"], set_=dict(insert.excluded))
                connection.execute(statement, [dataclasses.asdict(found) for found in findings.robots.values()])
            report = save_polls(connection, findings.polls)
            fates = save_pages(connection, findings.pages)
            self._frontier.release(connection, findings.released)
            borrowed = self._frontier.borrow(connection, wanted) if wanted else []
            with_pages = slots > 0 and outbox.unfinished(connection) < self._backlog
            leases = self._frontier.lease(connection, slots, with_pages) if slots else []
            if time.monotonic() > self._counted_at + _RECOUNT_SECONDS:
                waiting, self._counted_at = count_waiting(connection) + fates.total(), time.monotonic()
        self.summary.fetched += fates["fetched"]
        self.summary.failed += fates["failed"]
        self.summary.duplicates += fates["duplicates"]
        self.summary.waiting = max(waiting - fates.total(), 0)
        self._note(report)
        return borrowed, leases

    def _note(self, report: PollReport) -> None:
        summary = self.summary
        summary.feeds_read += len(report.read)
        if report.errors:
            errors = summary.feed_errors | {without_password(url): error for url, error in report.errors.items()}
            summary.feed_errors = {url: error for url, error in errors.items() if error}
        if not summary.source_read:
            self._given.update(*(found for key, found in report.led_to.items() if key in self._given))
            self._read.update(*report.read)
            summary.source_read = bool(self._read & self._given if self._given else self._read)
