"""What is answered."""

import datetime as dt
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from newsvoices.indicators.queries import Correction, Query, Rule, Selection, TrueSource
from newsvoices.schemas.articles import Author, Person
from newsvoices.schemas.base import Gender

Versions = dict[str, dict[str, int]]
"""Articles, by model and version."""


class Answer(BaseModel):
    """Immutable."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


def _absent() -> Any:
    return Field(None, exclude_if=lambda value: value is None)


class Row(Answer):
    """One group's figures. It holds only the keys that the query groups by; a missing value is `unknown`."""

    outlet: str | None = _absent()
    group: str | None = _absent()
    language: str | None = _absent()
    lang: str | None = _absent()
    section: str | None = _absent()
    byline: str | None = _absent()
    day: str | None = _absent()
    week: str | None = _absent()
    """An ISO week, such as 2025-W14."""
    month: str | None = _absent()
    year: str | None = _absent()
    start: dt.date | None = _absent()
    """The first day of the row's period."""
    end: dt.date | None = _absent()
    """The last day of the row's period."""
    articles: int
    """Those that the rule could be applied to."""
    women: int
    men: int
    other: int
    """Gender X."""
    unknown: int
    share_women: float | None
    """women / (women + men + other). Under `fq`, the mean over articles."""
    ci_low: float | None
    """The 95% interval, with the article as the unit."""
    ci_high: float | None
    share_low: float | None
    """The share if no unknown is a woman."""
    share_high: float | None
    """The share if every unknown is a woman."""
    share_no_women: float | None = _absent()
    """Under `no_women`: 1 - share_women."""
    small_sample: bool
    """Whether fewer than 30 articles stand behind the share."""
    posts: int
    """Readers' posts below the articles."""
    commenters: int
    """Distinct commenters of each article, added up."""
    coverage: dict[str, int]
    """The pages that were left out, by reason."""
    crawl_gap: bool
    """Whether crawling was interrupted for the row's outlets in the row's period."""


class Gap(Answer):
    """A time in which an outlet's feeds were not read."""

    outlet: str
    start: dt.datetime
    end: dt.datetime


class Report(Answer):
    """The answer to a query. Rows are in the order of their keys, with `unknown` last."""

    rule: Rule
    rows: list[Row]
    withheld: int
    """Rows that need a token and are not in `rows`."""
    coverage: dict[str, int]
    """The pages that were left out, by reason."""
    failures: dict[str, int]
    """The causes of those that `failed`."""
    gaps: list[Gap]
    stories: Literal["copies", "once"]
    """How wire copy was counted."""
    models: dict[str, list[str]]
    """The versions of each model behind the figures."""
    mixed_models: Versions
    """Empty, unless the model that the rule rests on has several versions: then the articles of each."""
    first_day: dt.date | None
    """Of the counted articles."""
    last_day: dt.date | None
    query: Query


class Comparison(Answer):
    """The share of women in the second selection minus that in the first."""

    rule: Rule
    period: str | None = _absent()
    first: Row
    second: Row
    difference: float | None
    ci_low: float | None
    ci_high: float | None
    shared_articles: int
    """Articles on both sides, for which the interval allows."""
    mixed_models: Versions
    """As in a report, over the articles of both sides."""


class Choices(Answer):
    """The values that the filters can take."""

    outlets: list[str]
    groups: list[str]
    languages: list[str]
    sections: list[str]
    first_day: dt.date | None
    last_day: dt.date | None


class ArticleRow(Answer):
    """One article, with its counts under a rule."""

    article_id: str
    url: str | None
    """As the publisher gave it: check the scheme before linking."""
    title: str | None
    outlet: str
    day: dt.date | None
    language: str
    section: str
    byline: str
    authors: list[Author]
    story: str | None
    """Shared by the copies of a wire story."""
    women: int
    men: int
    other: int
    unknown: int
    posts: int
    commenters: int
    models: dict[str, str]


class ArticlePage(Answer):
    """Articles, newest first."""

    total: int
    items: list[ArticleRow]


class QuoteRow(Answer):
    """One fragment of a quote, after corrections."""

    article_id: str
    start: int
    end: int
    text: str
    """Cut to 300 characters."""
    kind: Literal["direct", "indirect", "mixed"]
    statement: int
    """The fragments of one interrupted quote share this number."""
    speaker: str | None
    speaker_type: Literal["person", "org"] | None
    gender: Gender | None
    evidence: str | None
    """The reason for the gender."""


class ArticleEvidence(ArticleRow):
    """All that stands behind one article's counts, after corrections."""

    text: str
    quotes: list[QuoteRow]
    sources: list[Person]
    people: list[Person]


class QuotedPerson(Answer):
    """A named source."""

    name: str
    gender: Gender | None
    """The one that most of the articles give."""
    articles: int
    quotes: int
    share: float
    """Of all sources in the selection."""


class MostQuoted(Answer):
    """The people whom most articles quote."""

    people: list[QuotedPerson]
    sources: int
    """All sources in the selection, each once per article."""
    share: float | None
    """How much of that total the listed people hold."""


class CorrectionRecord(Correction):
    """A correction in the history."""

    id: int
    made_at: dt.datetime
    undone_at: dt.datetime | None = None


class Erased(Answer):
    """What an erasure touched."""

    articles: int


class Audit(Answer):
    """A random sample of articles, to be labelled."""

    id: int
    drawn_at: dt.datetime
    selection: Selection
    seed: int
    size: int
    labelled: int


class AuditItem(Answer):
    """One article of an audit."""

    item: int
    """Its place in the sample, from 1."""
    article_id: str
    url: str | None
    title: str | None
    text: str
    tagged: list[Person]
    """The sources that the tagger found."""
    labels: list[TrueSource] | None
    """The sources that the labeller found; null until the article is labelled."""


class Accuracy(Answer):
    """How well the sources of one gender were found."""

    tagged: int
    actual: int
    correct: int
    precision: float | None
    recall: float | None


class AuditResult(Answer):
    """The tagger's errors in the labelled articles, and the share of women among sources corrected for them."""

    audit: Audit
    articles: int
    """All that the audit's selection holds."""
    women: Accuracy
    men: Accuracy
    share_women: float | None
    """As `report` gives it."""
    corrected_share: float | None
    ci_low: float | None
    ci_high: float | None
