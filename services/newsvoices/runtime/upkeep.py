"""What either runtime does for the store besides writing outcomes."""

import asyncio
from dataclasses import dataclass

import sqlalchemy as sa
import structlog

from newsvoices.runtime.outages import with_store
from newsvoices.settings import Settings
from newsvoices.store import dead_letters, outbox, retention
from newsvoices.telemetry import DEAD_LETTERS, OUTBOX_PAGES

log = structlog.get_logger(__name__)


@dataclass(frozen=True, slots=True)
class Held:
    """Pages without an outcome, and open dead letters by stage."""

    waiting: int
    published: int
    dead_letters: dict[str, int]


def measure_store(connection: sa.Connection) -> Held:
    """Counts what the store holds back, and sets the gauges."""
    held = Held(
        outbox.count(connection, "waiting"), outbox.count(connection, "published"), dead_letters.count(connection)
    )
    OUTBOX_PAGES.labels("waiting").set(held.waiting)
    OUTBOX_PAGES.labels("published").set(held.published)
    DEAD_LETTERS.set(sum(held.dead_letters.values()))
    return held


async def expire_hourly(engine: sa.Engine, settings: Settings) -> None:
    """Applies the retention now, and then for as long as the process runs."""
    while True:
        if pages := await with_store(lambda: asyncio.to_thread(retention.expire, engine, settings.retention_days)):
            log.info("raw pages expired", pages=pages)
        await asyncio.sleep(3600)
