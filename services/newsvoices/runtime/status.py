"""What waits at each stage."""

from typing import NamedTuple

import sqlalchemy as sa

from newsvoices.runtime.upkeep import measure_store
from newsvoices.settings import Settings
from newsvoices.store.tables.crawl import urls
from newsvoices.topology import CONSUMERS, CRAWLER


class StageStatus(NamedTuple):
    """`waiting` is None for a local run's stages, whose few pages count under `outbox`."""

    waiting: int | None
    dead_letters: int


def read_status(engine: sa.Engine, settings: Settings, *, kafka: bool) -> dict[str, StageStatus]:
    """URLs to fetch, pages in the store without an outcome, and events in each service's topics."""
    with engine.connect() as connection:
        held = measure_store(connection)
        due = connection.scalar(sa.select(sa.func.count()).where(urls.c.due_at.is_not(None)))
    waiting = {CRAWLER.name: due, "outbox": held.waiting + held.published}
    if kafka:
        from newsvoices.runtime.kafka.topics import Cluster, ask

        waiting |= ask(settings, Cluster.backlog)
    names = [CRAWLER.name, "outbox", *(service.name for service in CONSUMERS)]
    return {name: StageStatus(waiting.get(name), held.dead_letters.get(name, 0)) for name in names}
