"""From a figure to the articles, quotes and people behind it. All of this needs a token."""

from collections.abc import Iterator

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from newsvoices.errors import NotFound
from newsvoices.indicators.answers import (
    ArticleEvidence,
    ArticlePage,
    ArticleRow,
    MostQuoted,
    QuotedPerson,
    QuoteRow,
)
from newsvoices.indicators.corrections import Corrections
from newsvoices.indicators.counting import GENDERS, key
from newsvoices.indicators.queries import Paging, Query, Rule, Selection
from newsvoices.indicators.selection import Mask, Places, Selected, listings
from newsvoices.schemas.articles import Voices
from newsvoices.schemas.events import TaggedArticle
from newsvoices.store import summaries
from newsvoices.store.results import Stored, load, number_of
from newsvoices.store.summaries import UNKNOWN
from newsvoices.store.tables.results import GENDER_COUNTS

LONGEST_QUOTE = 300

Counts = dict[int, tuple[float, ...]]
"""Women, men, other and unknown, by the number of the article."""


def articles(engine: sa.Engine, query: Query, paging: Paging = Paging()) -> ArticlePage:  # noqa: B008
    """The articles that count in a figure, newest first."""
    with engine.connect() as connection:
        with summaries.current(connection, *listings(query)) as summary:
            selected = Selected(connection, summary, query, query.rule)
            counted = selected.counted()
            page = counted[_least(-selected.order(counted), paging.offset + paging.limit)[paging.offset :]]
            counts = _counts(selected, page)
        return ArticlePage(total=len(counted), items=[row for row, _ in _article_rows(connection, counts)])


def article(engine: sa.Engine, article_id: str, rule: Rule = "sources") -> ArticleEvidence:
    """One article, by its id or its URL, with each quote's speaker, their gender and the reason for it."""
    with engine.connect() as connection:
        number = number_of(connection, article_id)
        with summaries.current(connection) as summary:
            counts = _counts(Selected(connection, summary, Selection(), rule), np.array([number], np.intp))
        for row, event in _article_rows(connection, counts):
            voices = event.voices or Voices()
            return ArticleEvidence(
                **dict(row),
                text=event.article.text,
                quotes=quote_rows(event),
                sources=list(voices.sources),
                people=list(voices.people),
            )
    raise NotFound(f"the page {article_id!r} was not counted, or has been erased")


def stream(engine: sa.Engine, selection: Selection, rule: Rule) -> Iterator[tuple[ArticleRow, TaggedArticle]]:
    """Every article that counts, with its corrected event, a block at a time."""
    with engine.connect() as connection:
        if selection.stories == "once":  # Which copy counts can be told only from the whole selection.
            with summaries.current(connection, *listings(selection)) as summary:
                chosen = np.zeros(len(summary), bool)
                chosen[Selected(connection, summary, selection, rule).counted()] = True
            selection = selection.model_copy(update={"stories": "copies"})
        else:
            chosen = None
        for block in summaries.each_block(connection, *listings(selection)):
            selected = Selected(connection, block, selection, rule)
            places = selected.counted()
            if chosen is not None:
                places = np.intersect1d(places, np.flatnonzero(chosen[block.first : block.first + len(block)]))
            yield from _article_rows(connection, _counts(selected, places))


def most_quoted(engine: sa.Engine, selection: Selection, limit: int = 20) -> MostQuoted:
    """The named people whom most articles quote, and how much of all the sources they hold."""
    with engine.connect() as connection:
        with summaries.current(connection, "quoted", *listings(selection)) as summary:
            selected = Selected(connection, summary, selection)
            counted, mask = selected.counted(), np.zeros(len(summary), bool)
            mask[counted] = True
            total = int(sum(summary[f"sources_{gender}"].sum(where=mask) for gender in GENDER_COUNTS))
            leaders = _leaders(summary, mask, limit)
            latest = [int(entries["number"][selected.order(entries["number"]).argmax()]) for entries in leaders]
        corrections = Corrections(connection)
        names = {
            (stored.row.number, key(source.name)): source.name
            for stored in load(connection, set(latest))
            for source in (corrections.apply(stored.event).voices or Voices()).sources
            if source.name
        }
    people = [
        QuotedPerson(
            name=name,
            gender=GENDERS[np.bincount(entries["gender"]).argmax()],
            articles=len(entries),
            quotes=entries["quotes"].sum(),
            share=len(entries) / total,
        )
        for entries, number in zip(leaders, latest, strict=True)
        if (name := names.get((number, int(entries["key"][0]))))
    ]
    people.sort(key=lambda person: (-person.articles, -person.quotes, person.name))
    held = sum(person.articles for person in people)
    return MostQuoted(people=people, sources=total, share=held / total if total else None)


def _leaders(summary: summaries.Summary, mask: Mask, limit: int) -> list[NDArray[np.void]]:
    """The entries of each of the most frequent people."""
    kind = summaries.ENTRIES["quoted"]
    entries = np.frombuffer(b"".join(block.data for block in summary.entries("quoted")), kind)
    chosen = mask.take(entries["number"])
    keys, articles = np.unique(entries["key"][chosen], return_counts=True)
    top = keys[_least((-articles << 32) + np.arange(len(keys)), limit)]
    likely = np.zeros(1 << 16, bool)  # A table of the keys' last bits rules out nearly all entries at once.
    likely[top & 0xFFFF] = True
    entries = entries.take(np.flatnonzero(chosen & likely.take(entries["key"] & 0xFFFF)))
    return [entries.take(np.flatnonzero(entries["key"] == person)) for person in top]


def _least(values: NDArray[np.int64], wanted: int) -> Places:
    """The places of the least values, in order, without sorting them all."""
    places = np.argpartition(values, wanted)[:wanted] if wanted < len(values) else np.arange(len(values))
    return places[np.argsort(values[places], kind="stable")]


def _counts(selected: Selected, places: Places) -> Counts:
    """What the rule counts in each of these articles, in their order."""
    counts = zip(*(column.tolist() for column in selected.counts(places)), strict=True)
    return dict(zip((places + selected.summary.first).tolist(), counts, strict=True))


def _article_rows(connection: sa.Connection, counts: Counts) -> Iterator[tuple[ArticleRow, TaggedArticle]]:
    """Each article's row, and its event after corrections."""
    corrections = Corrections(connection)
    for stored in load(connection, counts):
        event = corrections.apply(stored.event)
        yield _article_row(stored, event, counts[stored.row.number]), event


def _article_row(stored: Stored, event: TaggedArticle, counts: tuple[float, ...]) -> ArticleRow:
    row = stored.row
    return ArticleRow.model_validate(
        {
            **{name: getattr(row, name) for name in ("article_id", "url", "day", "posts", "commenters")},
            **{name: getattr(row, name) or UNKNOWN for name in ("outlet", "language", "section", "byline")},
            **dict(zip(GENDER_COUNTS, counts, strict=True)),
            "title": event.article.title,
            "authors": event.authors,
            "story": row.story and str(row.story),
            "models": event.models,
        }
    )


def quote_rows(event: TaggedArticle) -> list[QuoteRow]:
    """Every fragment, whoever speaks it."""
    voices, rows = event.voices or Voices(), []
    for quote in voices.quotes:
        text = event.article.text[quote.start : quote.end]
        source = None if quote.source is None else voices.sources[quote.source]
        rows.append(
            QuoteRow(
                **quote.model_dump(include={"start", "end", "kind", "statement", "speaker", "speaker_type"}),
                article_id=event.capture.article_id,
                text=text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…",
                gender=source and source.gender,
                evidence=source and source.evidence,
            )
        )
    return rows
