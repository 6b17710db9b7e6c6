"""Derives an article's rows from its event. Everything here runs inside `store.database.writing`."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from newsvoices.aggregator import stories, twins
from newsvoices.indicators.corrections import Corrections, names
from newsvoices.indicators.counting import GENDERS, byline_gender, count, key, quotes_of_sources, words
from newsvoices.schemas.articles import Voices
from newsvoices.schemas.events import TaggedArticle, UncountedPage
from newsvoices.store import summaries
from newsvoices.store.results import chunks, digest, load, pack
from newsvoices.store.tables.results import COUNTS, Standing, appearances, articles, documents

Result = TaggedArticle | UncountedPage

_ALIASES = sa.select(articles.c.number, articles.c.alias).where(
    articles.c.number.in_(sa.bindparam("numbers", expanding=True))
)
_UPDATE = articles.update().where(articles.c.number == sa.bindparam("which"))


@dataclass(frozen=True, slots=True)
class Entry:
    """A result and what the store adds to it."""

    number: int
    event: Result
    standing: Standing
    section: str | None = None
    from_text: bool = False


def replace(connection: sa.Connection, entries: Sequence[Entry]) -> None:
    """Stores up to 500 entries in place of whatever their numbers held."""
    if not entries:
        return
    numbers = [entry.number for entry in entries]
    tagged = {entry.number: entry.event for entry in entries if isinstance(entry.event, TaggedArticle)}
    corrections = Corrections(connection)
    corrected = {number: corrections.apply(event) for number, event in tagged.items()}
    rows = {entry.number: _row(entry, corrected.get(entry.number)) for entry in entries}
    signatures = {number: stories.signature(event.article.text) for number, event in tagged.items()}
    prints = {number: stories.Print.of(signature, rows[number]["day"]) for number, signature in signatures.items()}
    old = dict(connection.execute(_ALIASES, {"numbers": numbers}).all())
    old_prints = stories.prints(connection, old)

    if old:
        connection.execute(_UPDATE, [rows[number] | {"which": number} for number in old])
        for table in (documents, appearances):
            connection.execute(table.delete().where(table.c.number.in_(old)))
    if new := [row for number, row in rows.items() if number not in old]:
        connection.execute(articles.insert(), new)
    if tagged:
        packed = [
            {"number": number, "signature": signatures[number], "event": pack(tagged[number])} for number in tagged
        ]
        connection.execute(documents.insert(), packed)
    _index_people(connection, tagged, corrected)

    regrouped = stories.regroup(connection, old_prints, {number: one for number, one in prints.items() if one})
    settled = twins.settle(connection, {*old.values(), *(row["alias"] for row in rows.values())})
    summaries.recompute(connection, {*numbers, *regrouped, *settled})


def recount(connection: sa.Connection, numbers: Collection[int]) -> None:
    """Counts articles again, under the corrections now in force."""
    corrections = Corrections(connection)
    for chunk in chunks(load(connection, numbers)):
        tagged = {stored.row.number: stored.event for stored in chunk}
        corrected = {number: corrections.apply(event) for number, event in tagged.items()}
        rows = [{"which": number, **_counts(event)} for number, event in corrected.items()]
        connection.execute(_UPDATE, rows)
        connection.execute(appearances.delete().where(appearances.c.number.in_(tagged)))
        _index_people(connection, tagged, corrected)
    summaries.recompute(connection, numbers)


def _row(entry: Entry, corrected: TaggedArticle | None) -> dict[str, Any]:
    event, capture = entry.event, entry.event.capture
    row = {
        "number": entry.number,
        "article_id": capture.article_id,
        "standing": entry.standing,
        "captured_at": capture.captured_at,
        "generation": capture.generation,
        "from_text": entry.from_text,
        "url": _storable(capture.url),
        "outlet": _storable(capture.outlet),
        "language": _storable(language(event)),
        "section": entry.section,
        "twin": False,
        "rank": digest(capture.article_id) >> 32,
        **_counts(corrected),
    }
    if isinstance(event, UncountedPage):
        day = event.date or capture.feed_date
        return row | {"day": day, "reason": _storable(event.reason), "models": None, "alias": None, "headline": b""}
    headline = [(key(word), 0) for word in dict.fromkeys(words(event.article.title or ""))]
    return row | {
        "day": event.article.date or capture.feed_date,
        "reason": None if event.voices else "unsupported_language",
        "models": json.dumps(event.models, sort_keys=True),
        "alias": twins.alias(event),
        "headline": np.array(headline, summaries.ENTRIES["headline"]).tobytes(),
    }


def language(event: Result) -> str | None:
    """That of the text or, failing that, the one that the user gave."""
    return (event.lang if isinstance(event, UncountedPage) else event.article.lang) or event.capture.language


def _storable(text: str | None) -> str | None:
    """PostgreSQL refuses NUL in text."""
    return text.replace("\0", "") if text else None


def _counts(corrected: TaggedArticle | None) -> dict[str, Any]:
    """The columns that a correction can change."""
    if corrected is None:
        return {**dict.fromkeys(COUNTS, 0), "byline": None, "quoted": b""}
    voices = corrected.voices or Voices()
    quotes = quotes_of_sources(voices)
    quoted = [
        (key(source.name), 0, min(quotes[place], 0xFFFF), GENDERS.index(source.gender))
        for place, source in enumerate(voices.sources)
        if source.name
    ]
    packed = np.array(quoted, summaries.ENTRIES["quoted"]).tobytes()
    return {**count(corrected), "byline": byline_gender(corrected.authors), "quoted": packed}


def _index_people(
    connection: sa.Connection, tagged: Mapping[int, TaggedArticle], corrected: Mapping[int, TaggedArticle]
) -> None:
    """Names are listed as tagged too, so that undoing a merge finds its articles."""
    rows = []
    for number, event in corrected.items():
        wrote = {key(author.name) for author in event.authors}
        quoted = {key(source.name) for source in (event.voices or Voices()).sources if source.name}
        rows += [
            {"number": number, "person": person, "wrote": person in wrote, "quoted": person in quoted}
            for person in set(map(key, names(event) | names(tagged[number])))
        ]
    if rows:
        connection.execute(appearances.insert(), rows)
