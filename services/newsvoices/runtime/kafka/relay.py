"""Publishes the outbox, which the crawler, imports and replays fill."""

import asyncio

import sqlalchemy as sa
import structlog

from newsvoices.runtime.kafka.connection import with_broker
from newsvoices.runtime.kafka.publisher import Publisher
from newsvoices.runtime.kafka.topics import open_cluster
from newsvoices.runtime.messages import Message
from newsvoices.runtime.outages import in_transaction, with_store
from newsvoices.runtime.tasks import pause
from newsvoices.settings import Settings
from newsvoices.store import outbox
from newsvoices.topology import FETCHED

log = structlog.get_logger(__name__)

BATCH = 32
WINDOW = 5000
"""The most pages on their way at once. A large import waits in the store, where it cannot expire."""
POLL_SECONDS = 0.5


async def relay(engine: sa.Engine, publisher: Publisher, stop: asyncio.Event) -> None:
    """Runs until a stop. Any number may run at once, and each takes other pages."""
    while not stop.is_set():
        if not await with_store(lambda: _publish_batch(engine, publisher)):
            await pause(stop, POLL_SECONDS)


async def _publish_batch(engine: sa.Engine, publisher: Publisher) -> int:
    with await asyncio.to_thread(engine.connect) as connection:
        pages = await asyncio.to_thread(_take, connection)
        await publisher.send([Message(FETCHED, key, value) for key, value in pages])
        await asyncio.to_thread(connection.commit)
    return len(pages)


def _take(connection: sa.Connection) -> list[tuple[str, bytes]]:
    return outbox.take(connection, BATCH) if outbox.count(connection, "published") < WINDOW else []


async def republish(engine: sa.Engine, settings: Settings) -> None:
    """Makes a page wait again when it has had no outcome in time.

    Each published page is one event in one topic. While the topics hold as many as were published, the
    services are only slow or stopped, and copies would slow them more.
    """

    async def backlog() -> int:
        async with open_cluster(settings) as cluster:
            return sum((await cluster.backlog()).values())

    while True:
        await asyncio.sleep(min(settings.republish_seconds, 60))
        missing = await with_broker(backlog) < await in_transaction(engine, outbox.count, "published")
        if missing and (pages := await in_transaction(engine, outbox.release, settings.republish_seconds)):
            log.warning("publishing pages again, since they had no outcome in time", pages=pages)
