"""Removes an article or a person, and leaves a tombstone that later deliveries respect."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sa

from newsvoices.aggregator import rows
from newsvoices.aggregator.redaction import Redactor
from newsvoices.errors import UsageError
from newsvoices.indicators.answers import Erased
from newsvoices.indicators.corrections import Corrections
from newsvoices.indicators.counting import key, words
from newsvoices.people.lexicon import fold
from newsvoices.schemas.articles import Capture
from newsvoices.schemas.events import UncountedPage
from newsvoices.store.database import upsert, writing
from newsvoices.store.results import chunks, load, number_of
from newsvoices.store.retention import drop_traces
from newsvoices.store.tables.results import (
    Standing,
    appearances,
    articles,
    audit_items,
    audits,
    corrections,
    documents,
    erased_people,
)


def erase_article(engine: sa.Engine, article: str) -> Erased:
    """By its id or URL, with its twins, raw pages, dead letters, corrections and audit labels."""
    with writing(engine) as connection:
        number = number_of(connection, article)
        alias = sa.select(articles.c.alias).where(articles.c.number == number).scalar_subquery()
        found = connection.execute(
            articles.select().where((articles.c.number == number) | (articles.c.alias == alias))
        ).all()
        for chunk in chunks(found):
            rows.replace(connection, [_tombstone(row) for row in chunk])
            ids = [row.article_id for row in chunk]
            drop_traces(connection, ids, unfinished=True)
            connection.execute(corrections.delete().where(corrections.c.article_id.in_(ids)))
            connection.execute(audit_items.delete().where(audit_items.c.number.in_([row.number for row in chunk])))
    _forget(engine)
    return Erased(articles=len(found))


def _tombstone(row: sa.Row[Any]) -> rows.Entry:
    capture = Capture(article_id=row.article_id, url=None, outlet="", captured_at=row.captured_at)
    return rows.Entry(row.number, UncountedPage(capture=capture, stage="", reason=""), Standing.ERASED)


def erase_person(engine: sa.Engine, name: str) -> Erased:
    """Their name, quotes and counts leave every article, also under the names merged with theirs everywhere.

    It reads every stored text. If it is interrupted, running it again finishes the work.
    """
    if not words(name):
        raise UsageError(f"{name!r} is no name")
    with writing(engine) as connection:
        spellings = Corrections(connection).spellings(name)
        tombstones = [{"person": key(spelling), "words": len(words(spelling))} for spelling in spellings]
        connection.execute(upsert(connection, erased_people).on_conflict_do_nothing(), tombstones)
    changed = sum(_redact(engine, chunk) for chunk in chunks(_suspects(engine, spellings), 200))
    with writing(engine) as connection:
        _scrub(connection, spellings)
    _forget(engine)
    return Erased(articles=changed)


def _suspects(engine: sa.Engine, spellings: set[str]) -> Iterator[int]:
    """The articles that hold every word of a name somewhere. Looking for them holds up no writer."""
    wanted = [words(spelling) for spelling in spellings]
    with engine.connect() as connection:
        last = connection.scalar(sa.select(sa.func.max(documents.c.number))) or 0
    for numbers in chunks(range(last + 1), 200):
        with engine.connect() as connection:
            found = list(load(connection, numbers))
        for stored in found:
            everything = " ".join(map(fold, set(unquote(stored.event.model_dump_json()).split())))
            if any(all(word in everything for word in name) for name in wanted):
                yield stored.row.number


def _redact(engine: sa.Engine, numbers: list[int]) -> int:
    with writing(engine) as connection:
        redactor = Redactor(connection)
        entries = [
            rows.Entry(stored.row.number, event, Standing.ARTICLE, stored.row.section, stored.row.from_text)
            for stored in load(connection, numbers)
            if (event := redactor.redact(stored.event)) is not stored.event
        ]
        rows.replace(connection, entries)
        drop_traces(connection, [entry.event.capture.article_id for entry in entries])
    return len(entries)


def _scrub(connection: sa.Connection, spellings: set[str]) -> None:
    """Removes them from what editors and auditors wrote."""
    people = set(map(key, spellings))

    def theirs(*names: str | None) -> bool:
        return any(
            f" {' '.join(words(one))} " in f" {' '.join(words(name or ''))} " for name in names for one in spellings
        )

    for row in connection.execute(corrections.select()).all():
        this = corrections.c.id == row.id
        if people & {key(row.name), key(row.into or "")}:
            connection.execute(corrections.delete().where(this))
        elif theirs(row.note):
            connection.execute(corrections.update().where(this).values(note=None))
    for row in connection.execute(audits.select()).all():
        if theirs(*map(row.selection.get, ("author", "source", "headline"))):
            connection.execute(audits.delete().where(audits.c.id == row.id))
    for row in connection.execute(audit_items.select().where(audit_items.c.labels.is_not(None))).all():
        if (kept := [source for source in row.labels if not theirs(source["name"])]) != row.labels:
            this = (audit_items.c.audit == row.audit) & (audit_items.c.item == row.item)
            connection.execute(audit_items.update().where(this).values(labels=kept))
    rows.recount(
        connection, set(connection.scalars(sa.select(appearances.c.number).where(appearances.c.person.in_(people))))
    )


def _forget(engine: sa.Engine) -> None:
    """SQLite's log would keep the old pages."""
    if engine.dialect.name == "sqlite":
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
