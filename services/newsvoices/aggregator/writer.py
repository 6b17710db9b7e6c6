"""The last service. Whatever is delivered twice or out of order, the store ends up the same."""

import datetime as dt
import itertools
from collections.abc import Sequence

import sqlalchemy as sa

from newsvoices.aggregator import rows
from newsvoices.aggregator.redaction import Redactor
from newsvoices.aggregator.rows import Entry, Result
from newsvoices.aggregator.sections import Sections
from newsvoices.schemas.events import TaggedArticle
from newsvoices.settings import Settings
from newsvoices.store import outbox
from newsvoices.store.database import writing
from newsvoices.store.results import chunks, load
from newsvoices.store.retention import drop_traces
from newsvoices.store.tables.results import Standing, articles


class Aggregator:
    """Keeps the best and newest result for each article."""

    def __init__(self, engine: sa.Engine, settings: Settings) -> None:
        self._engine = engine
        self._sections = Sections(settings.sections)

    def write(self, events: Sequence[Result]) -> None:
        """Stores the results and marks their pages done, in one transaction."""
        if not events:
            return
        best = {event.capture.article_id: event for event in sorted(events, key=_precedence)}
        with writing(self._engine) as connection:
            outbox.mark_done(connection, [event.capture for event in events])
            for chunk in chunks(best.values()):
                self._write(connection, chunk)

    def _write(self, connection: sa.Connection, events: Sequence[Result]) -> None:
        ids = [event.capture.article_id for event in events]
        stored = {
            row.article_id: row for row in connection.execute(articles.select().where(articles.c.article_id.in_(ids)))
        }
        unused = itertools.count(connection.scalar(sa.select(sa.func.max(articles.c.number) + 1)) or 1)
        redactor = Redactor(connection)
        entries, erased = [], []
        for article_id, given in zip(ids, events, strict=True):
            old = stored.get(article_id)
            event = redactor.redact(given) if isinstance(given, TaggedArticle) else given
            if event is not given or (old and old.standing == Standing.ERASED):
                erased.append(article_id)
            if old and _precedence(event) <= (Standing(old.standing).rank, old.captured_at, old.generation):
                continue
            number = old.number if old else next(unused)
            from_text, same_revision = False, old is not None and old.captured_at == event.capture.captured_at
            if isinstance(event, TaggedArticle) and old and old.from_text and same_revision:
                event, from_text = _with_page_findings(event, next(load(connection, [number])).event), True
            entries.append(Entry(number, event, _standing(event), self.section(event), from_text))
        rows.replace(connection, entries)
        drop_traces(connection, erased)

    def section(self, event: Result) -> str | None:
        """Its section in the common list."""
        given = event.article.section if isinstance(event, TaggedArticle) else None
        return self._sections.of(event.capture, given, rows.language(event))


def _standing(event: Result) -> Standing:
    if isinstance(event, TaggedArticle):
        return Standing.ARTICLE
    if event.failed:
        return Standing.FAILED
    return Standing.WITHDRAWN if event.capture.was_counted else Standing.SKIPPED


def _precedence(event: Result) -> tuple[int, dt.datetime, int]:
    return _standing(event).rank, event.capture.captured_at, event.capture.generation


def _with_page_findings(retagged: TaggedArticle, old: TaggedArticle) -> TaggedArticle:
    """Only the tagger can do its work again on a stored text. What the others found in the page is kept."""
    models = old.models | {name: version for name, version in retagged.models.items() if name == "tagger"}
    return old.model_copy(
        update={"capture": retagged.capture, "article": retagged.article, "voices": retagged.voices, "models": models}
    )
