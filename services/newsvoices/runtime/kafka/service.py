"""Runs one service until SIGTERM."""

import asyncio
import contextlib
import logging
import os
from collections.abc import AsyncIterator

import sqlalchemy as sa
import structlog

from newsvoices.errors import UsageError
from newsvoices.runtime.host import Host, StageHost
from newsvoices.runtime.kafka.connection import client_options, with_broker
from newsvoices.runtime.kafka.health import Health
from newsvoices.runtime.kafka.publisher import Publisher, open_publisher
from newsvoices.runtime.kafka.relay import relay, republish
from newsvoices.runtime.outages import with_store
from newsvoices.runtime.pool import Pool
from newsvoices.runtime.tasks import race, stop_on_signal, together
from newsvoices.runtime.upkeep import expire_hourly
from newsvoices.settings import Settings
from newsvoices.store.database import open_store
from newsvoices.store.lock import hold
from newsvoices.telemetry import configure_logging
from newsvoices.topology import AGGREGATOR, CONSUMERS, CRAWLER, Service

log = structlog.get_logger(__name__)

DRAIN_SECONDS = 25
"""Just under the 30 s after which Kubernetes kills a pod."""


class KafkaService:
    """Each service imports only what it runs, since start-up time and memory are paid by every replica."""

    def __init__(self, service: Service, settings: Settings) -> None:
        if not service.stage and "://" not in settings.db:
            raise UsageError(f"the {service.name} needs the shared store; set NEWSVOICES_DB to a postgresql:// URL")
        client_options(settings)  # Refuses bad settings now, rather than as an outage.
        self._service, self._settings, self._stop = service, settings, asyncio.Event()
        self._health = Health(settings, self._stop)

    def run(self) -> None:
        configure_logging(self._settings.log_format)
        # Each of these repeats, several times a second, an outage that the probes report once.
        logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
        for name in ("faust", "mode"):
            logging.getLogger(name).setLevel(logging.ERROR)
        asyncio.run(self._run())

    async def _run(self) -> None:
        stop_on_signal(self._stop)
        work = {CRAWLER: self._crawl, AGGREGATOR: self._aggregate}.get(self._service, self._host_stage)
        # The crawler reports every service's lag, so that it shows even for one that has no replica.
        watched = CONSUMERS if self._service is CRAWLER else [self._service]
        async with self._health.serve():
            await race(self._health.watch_broker(watched), work(), self._limit_drain())
        log.info("stopped")

    async def _limit_drain(self) -> None:
        """A drain cannot finish during an outage. What it leaves is uncommitted, and is delivered again."""
        await self._stop.wait()
        if self._health.working:
            await asyncio.sleep(DRAIN_SECONDS)
            log.warning("stopped before the work in hand was confirmed; it will be done again")
            os._exit(1)  # An orderly end would wait for the same broker or store.

    async def _host_stage(self) -> None:
        async with Pool([self._service], self._settings, self._settings.workers or 1) as pool:
            await self._consume(StageHost(self._service, pool))

    async def _aggregate(self) -> None:
        from newsvoices.runtime.sink import Sink

        engine = await self._open_store()
        sink = Sink(engine, self._settings)
        await race(self._health.watch_store(engine), expire_hourly(engine, self._settings), self._consume(sink))

    async def _consume(self, host: Host) -> None:
        from newsvoices.runtime.kafka.worker import Worker

        async with self._publisher() as publisher:
            await with_broker(lambda: Worker(self._service, self._settings, host, publisher).run(self._stop))

    async def _crawl(self) -> None:
        from newsvoices.crawler.crawl import Crawler

        engine = await self._open_store()
        crawler = Crawler(engine, self._settings)

        async def crawl() -> None:
            with hold(engine, shared=True):
                await crawler.run(once=False, stop=self._stop, sole=False)

        async def publish() -> None:
            async with self._publisher() as publisher:
                await race(relay(engine, publisher, self._stop), republish(engine, self._settings))

        await race(self._health.watch_store(engine), together(with_store(crawl), publish()))

    async def _open_store(self) -> sa.Engine:
        return await with_store(lambda: asyncio.to_thread(open_store, self._settings.db))

    @contextlib.asynccontextmanager
    async def _publisher(self) -> AsyncIterator[Publisher]:
        await self._health.broker_found.wait()
        async with open_publisher(self._service, self._settings) as publisher:
            self._health.working = True
            yield publisher
