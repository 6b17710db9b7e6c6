"""Sends stored articles through the pipeline again, by way of the outbox, so that either runtime serves it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from newsvoices.aggregator import rows
from newsvoices.aggregator.writer import Aggregator
from newsvoices.indicators.queries import Selection
from newsvoices.indicators.selection import Selected, listings
from newsvoices.schemas.events import FetchedPage
from newsvoices.settings import Settings
from newsvoices.store import outbox, summaries
from newsvoices.store.database import writing
from newsvoices.store.results import chunks, load
from newsvoices.store.tables.results import Standing, articles


@dataclass(slots=True)
class Queued:
    """How many pages were queued from what."""

    raw_pages: int = 0
    texts: int = 0
    """Articles whose raw page has expired. Only the tagger runs on them again."""
    unavailable: int = 0
    """Pages that gave no article, and were never fetched or have expired."""


def queue(engine: sa.Engine, selection: Selection) -> Queued:
    """Queues the next generation of each selected page. Its old figures stand until the new ones arrive."""
    queued = Queued()
    for numbers in chunks(_numbers(engine, selection), 50):
        with writing(engine) as connection:
            present = articles.c.number.in_(numbers) & (articles.c.standing != Standing.ERASED)
            for row in connection.execute(articles.select().where(present).order_by("number")).all():
                page = outbox.find(connection, row.article_id, row.captured_at)
                from_text = row.from_text or (page is None and row.standing == Standing.ARTICLE)
                generation = max(row.generation, page.capture.generation if page else 0) + 1
                if from_text:
                    event = next(load(connection, [row.number])).event
                    page = FetchedPage(capture=event.capture, article=event.article)
                    connection.execute(articles.update().where(articles.c.number == row.number).values(from_text=True))
                if page is None or page.failure:
                    queued.unavailable += 1
                    continue
                was_counted = row.standing in (Standing.ARTICLE, Standing.WITHDRAWN) and not from_text
                capture = page.capture.model_copy(update={"generation": generation, "was_counted": was_counted})
                outbox.put(connection, [page.model_copy(update={"capture": capture})])
                queued.texts += from_text
                queued.raw_pages += not from_text
    return queued


def assign_sections(engine: sa.Engine, settings: Settings, selection: Selection) -> int:
    """Applies the present list of sections to the selected articles, and returns how many changed section."""
    aggregator, changed = Aggregator(engine, settings), 0
    for numbers in chunks(_numbers(engine, selection)):
        with writing(engine) as connection:
            entries = [
                rows.Entry(stored.row.number, stored.event, Standing.ARTICLE, section, stored.row.from_text)
                for stored in load(connection, numbers)
                if (section := aggregator.section(stored.event)) != stored.row.section
            ]
            rows.replace(connection, entries)
        changed += len(entries)
    return changed


def _numbers(engine: sa.Engine, selection: Selection) -> Iterator[int]:
    with engine.connect() as connection, summaries.current(connection, *listings(selection)) as summary:
        numbers = np.flatnonzero(Selected(connection, summary, selection).pages)
    return map(int, numbers)
