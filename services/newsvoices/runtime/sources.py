"""What fills the outbox in a local run: a crawl or an import."""

import asyncio
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import sqlalchemy as sa

from newsvoices.crawler.imports import ImportOptions, ImportSummary, import_paths
from newsvoices.runtime.outages import with_store
from newsvoices.runtime.tasks import race
from newsvoices.settings import Settings
from newsvoices.store import outbox


class Source(Protocol):
    """Puts pages in the outbox, and accounts for those that it does not put there."""

    async def run(self, stop: asyncio.Event) -> None:
        """Returns when there is no more, or soon after a stop."""

    @property
    def skipped(self) -> dict[str, int]:
        """By reason."""

    @property
    def failed(self) -> dict[str, int]:
        """By reason."""

    @property
    def waiting(self) -> int:
        """Pages that it knows of and has yet to put."""


class Crawl:
    """The stored feeds, read once or until a stop."""

    def __init__(self, engine: sa.Engine, settings: Settings, *, once: bool) -> None:
        from newsvoices.crawler.crawl import Crawler  # An import does without its HTTP client, which loads slowly.

        self.crawler, self._once = Crawler(engine, settings), once

    async def run(self, stop: asyncio.Event) -> None:
        await with_store(lambda: self.crawler.run(self._once, stop, sole=True))

    @property
    def skipped(self) -> dict[str, int]:
        return {"duplicate": self.crawler.summary.duplicates}

    @property
    def failed(self) -> dict[str, int]:
        return {}  # A URL that is given up goes through the outbox, with its reason.

    @property
    def waiting(self) -> int:
        return self.crawler.summary.waiting


class Import:
    """Files and folders."""

    waiting = 0

    def __init__(self, engine: sa.Engine, paths: Sequence[Path], options: ImportOptions) -> None:
        self._arguments = engine, paths, options
        self.summary = ImportSummary()
        with engine.connect() as connection:
            self._resumed = outbox.unfinished(connection)

    async def run(self, stop: asyncio.Event) -> None:
        halt = threading.Event()

        def read() -> None:
            import_paths(*self._arguments, summary=self.summary, stop=halt)

        try:
            await race(with_store(lambda: asyncio.to_thread(read)), stop.wait())
        finally:
            halt.set()

    @property
    def skipped(self) -> dict[str, int]:
        # What an interrupted import left in the outbox is known too, but gets its own ending in this run.
        return {"already_imported": max(0, self.summary.known - self._resumed), "not_a_page": self.summary.skipped}

    @property
    def failed(self) -> dict[str, int]:
        return {"unreadable": self.summary.problems}
