"""The Python API: `extract` a page, `tag` a text, and query a `Store`."""

import datetime as dt
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

from newsvoices.errors import UsageError
from newsvoices.indicators import evidence, report
from newsvoices.indicators.answers import ArticleEvidence, ArticleRow, Comparison, MostQuoted, QuoteRow, Report
from newsvoices.indicators.method import method_paragraph
from newsvoices.indicators.queries import Query, Rule, parse
from newsvoices.indicators.spelling import check_filters
from newsvoices.schemas.articles import Voices
from newsvoices.settings import Settings
from newsvoices.store.database import open_store

if TYPE_CHECKING:
    from newsvoices.reading import PageReader, Reading
    from newsvoices.tagger.stage import Tagger


def extract(page: bytes | Path, url: str | None = None, fetched_at: dt.datetime | None = None) -> "Reading":
    """The article, authors and posts of a web page, given as its bytes or its file."""
    if isinstance(page, str):
        raise UsageError("extract: give the page's bytes, since it declares its own encoding, or a pathlib.Path")
    return _reader().read(page.read_bytes() if isinstance(page, Path) else page, url, fetched_at)


def tag(text: str, lang: str | None = None) -> Voices:
    """The quotes, sources and people of a text. Its language is detected unless it is given."""
    from newsvoices.tagger.language import text_language

    return _tagger().voices(text, text_language(text, lang))


@cache
def _reader() -> "PageReader":
    from newsvoices.reading import PageReader

    return PageReader(Settings())


@cache
def _tagger() -> "Tagger":
    from newsvoices.tagger.stage import Tagger

    return Tagger(Settings())


class Filters(TypedDict, total=False):
    """The fields of `Selection`."""

    outlet: str | Sequence[str]
    group: str | Sequence[str]
    language: str | Sequence[str]
    section: str | Sequence[str]
    byline: str | Sequence[str]
    since: dt.date | str
    until: dt.date | str
    headline: str
    author: str
    source: str
    stories: Literal["copies", "once"]


class Store:
    """The figures and evidence in a SQLite file or a PostgreSQL database. A bad question raises `UsageError`."""

    def __init__(self, db: str | Path | None = None) -> None:
        self._engine = open_store(db or Settings().db, create=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes its connections."""
        self._engine.dispose()

    def report(self, rule: Rule = "sources", by: str | Sequence[str] = (), **filters: Unpack[Filters]) -> Report:
        """What `newsvoices report` prints."""
        return report.report(self._engine, self._query(rule=rule, by=by, **filters), trusted=True)

    def compare(self, first: Filters, second: Filters, rule: Rule = "sources") -> Comparison:
        """The share of women in the second selection minus that in the first."""
        one, other = (self._query(rule=rule, **side) for side in (first, second))
        return report.compare(self._engine, one, other, one.rule, trusted=True)

    def method(self, rule: Rule = "sources", by: str | Sequence[str] = (), **filters: Unpack[Filters]) -> str:
        """The paragraph that describes that report in a paper."""
        return method_paragraph(self.report(rule, by, **filters))

    def articles(self, rule: Rule = "sources", **filters: Unpack[Filters]) -> Iterator[ArticleRow]:
        """The articles that count, streamed in order of arrival."""
        query = self._query(rule=rule, **filters)
        return (row for row, _ in evidence.stream(self._engine, query, query.rule))

    def quotes(self, **filters: Unpack[Filters]) -> Iterator[QuoteRow]:
        """The quotes in those articles."""
        found = evidence.stream(self._engine, self._query(**filters), "sources")
        return (quote for _, event in found for quote in evidence.quote_rows(event))

    def article(self, article: str) -> ArticleEvidence:
        """One article with its text, quotes and people, by its id or URL."""
        return evidence.article(self._engine, article)

    def most_quoted(self, limit: int = 20, **filters: Unpack[Filters]) -> MostQuoted:
        """The people whom most articles quote."""
        return evidence.most_quoted(self._engine, self._query(**filters), limit)

    def _query(self, **given: Any) -> Query:
        query = parse(Query, **given)
        check_filters(self._engine, query)
        return query
