"""All five services in one command. Bounded queues stand in for topics, and the outbox makes them safe to lose."""

import asyncio
import contextlib
from collections import Counter

import sqlalchemy as sa

from newsvoices.cores import available_cores
from newsvoices.errors import UsageError
from newsvoices.runtime.host import CPU_BATCH, GPU_BATCH, Host, StageHost
from newsvoices.runtime.messages import Message
from newsvoices.runtime.outages import in_transaction
from newsvoices.runtime.pool import Pool
from newsvoices.runtime.progress import show_progress
from newsvoices.runtime.sink import Sink
from newsvoices.runtime.sources import Source
from newsvoices.runtime.summary import Summary
from newsvoices.runtime.tasks import pause, race, stop_on_signal, together
from newsvoices.runtime.upkeep import expire_hourly, measure_store
from newsvoices.settings import Settings
from newsvoices.store import outbox
from newsvoices.telemetry import configure_logging
from newsvoices.topology import AGGREGATOR, CONSUMERS, EXTRACTOR, FETCHED, STAGES, TAGGER, Service

POLL_SECONDS = 0.2
LINGER_SECONDS = 0.25
"""How long outcomes gather before they are written, since one transaction for many is cheaper than one for each."""
READERS = {topic: service for service in CONSUMERS for topic in service.reads}


class LocalRun:
    """Processes what a source puts in the outbox, and whatever an earlier run left there. Hold the store first."""

    def __init__(self, engine: sa.Engine, settings: Settings, source: Source) -> None:
        self._engine, self._settings, self._source = engine, settings, source
        self._workers = settings.workers or max(1, available_cores() // settings.threads)
        self._sink = Sink(engine, settings)
        self._queues = {
            service: asyncio.Queue[Message](CPU_BATCH * self._workers if service is EXTRACTOR else GPU_BATCH)
            for service in CONSUMERS
        }
        self._stop, self._no_more = asyncio.Event(), asyncio.Event()

    def run(self, *, process: bool = True) -> Summary:
        """Returns when the source and the outbox are both empty, or on Ctrl-C.

        Without `process` it only fills the outbox, and the store need not be held.
        """
        configure_logging(self._settings.log_format)
        asyncio.run(self._run(process))
        with self._engine.connect() as connection:
            return self._summarise(connection)

    async def _run(self, process: bool) -> None:
        stop_on_signal(self._stop)
        await race(
            self._process() if process else self._source.run(self._stop),
            show_progress(lambda: in_transaction(self._engine, self._summarise)),
        )

    async def _process(self) -> None:
        await in_transaction(self._engine, outbox.release)  # What an earlier run had in its queues.
        await race(
            self._host_stages(),
            self._feed(),
            self._consume(AGGREGATOR, self._sink),
            expire_hourly(self._engine, self._settings),
        )

    async def _feed(self) -> None:
        exhausted = asyncio.Event()

        async def fill() -> None:
            await self._source.run(self._stop)
            exhausted.set()

        await together(fill(), race(self._empty_outbox(exhausted), self._stop.wait()))

    async def _empty_outbox(self, exhausted: asyncio.Event) -> None:
        first = self._queues[EXTRACTOR]
        while True:
            last_look = exhausted.is_set()
            pages = await in_transaction(self._engine, outbox.take, first.maxsize)
            for key, value in pages:
                await first.put(Message(FETCHED, key, value))
            if not pages:
                if last_look:
                    break
                await pause(exhausted, POLL_SECONDS)
        for service in STAGES:
            await self._queues[service].join()
        self._no_more.set()
        await self._queues[AGGREGATOR].join()

    async def _host_stages(self) -> None:
        async with contextlib.AsyncExitStack() as stack:
            tagging = parsing = await stack.enter_async_context(Pool(STAGES, self._settings, self._workers))
            if tagging.first.on_gpu:
                parsers = [service for service in STAGES if service is not TAGGER]
                parsing = await stack.enter_async_context(Pool(parsers, self._settings, self._workers))
            hosts = {service: StageHost(service, tagging if service is TAGGER else parsing) for service in STAGES}
            consumers = [self._consume(service, host) for service, host in hosts.items() for _ in range(host.workers)]
            try:
                await together(*consumers)
            except UsageError:  # The dead letters that stopped a stage are stored, so that the next run gets further.
                await self._queues[AGGREGATOR].join()
                raise

    async def _consume(self, service: Service, host: Host) -> None:
        queue = self._queues[service]
        while True:
            batch = [await queue.get()]
            if service is AGGREGATOR and queue.qsize() < host.batch:
                await pause(self._no_more, LINGER_SECONDS)
            batch += (queue.get_nowait() for _ in range(min(host.batch - 1, queue.qsize())))
            for message in await host.process(batch):
                await self._queues[READERS[message.topic]].put(message)
            for _ in batch:
                queue.task_done()

    def _summarise(self, connection: sa.Connection) -> Summary:
        endings = Counter(dict(self._sink.endings))
        endings.update({("skipped", reason): pages for reason, pages in self._source.skipped.items()})
        endings.update({("failed", reason): pages for reason, pages in self._source.failed.items()})
        held = measure_store(connection)
        waiting = held.waiting + held.published + self._source.waiting
        return Summary(endings, waiting, sum(held.dead_letters.values()), self._stop.is_set())
