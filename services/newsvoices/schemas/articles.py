"""What is known of an article: where it came from, what it says, and who speaks in it."""

import datetime as dt
from typing import Literal

from pydantic import AwareDatetime, Field

from newsvoices.schemas.base import Frozen, Gender, Span


class Capture(Frozen):
    """One revision of one article, and what its feed or its import said of it. Every event carries it."""

    article_id: str = Field(description="The hash of the normalised URL, and the partition key.")
    url: str | None
    outlet: str
    captured_at: AwareDatetime = Field(description="Orders the revisions of an article.")
    generation: int = Field(0, description="Rises each time a revision is processed anew.")
    was_counted: bool = Field(False, description="Whether an earlier generation of this revision gave an article.")
    feed_date: dt.date | None = Field(None, description="The day that the feed gave, in the publisher's zone.")
    categories: tuple[str, ...] = ()
    language: str | None = Field(None, description="The language that the user gave for the outlet or the row.")
    timezone: str | None = Field(None, description="The outlet's IANA time zone, when the user gave one.")


class Article(Frozen):
    """The text, with one paragraph to a line, and its metadata."""

    title: str | None = None
    text: str = ""
    lang: str | None = Field(None, description="The ISO 639-1 code of the text itself.")
    date: dt.date | None = Field(None, description="The day of publication in the publisher's zone.")
    published_utc: AwareDatetime | None = None
    section: str | None = Field(None, description="In the publisher's own words.")
    canonical_url: str | None = None
    site_name: str | None = None


class Author(Frozen):
    """One name in the byline. Only a person has a gender."""

    name: str
    kind: Literal["person", "organisation"]
    gender: Gender | None = None
    evidence: str | None = None


class Person(Frozen):
    """An individual, by the fullest name in the text. An unnamed source has no name."""

    name: str | None
    gender: Gender | None
    evidence: str


class Quote(Frozen):
    """One fragment of quoted speech."""

    start: int
    end: int
    kind: Literal["direct", "indirect", "mixed"]
    cue: Span | None = None
    speaker_span: Span | None = None
    speaker: str | None = None
    speaker_type: Literal["person", "org"] | None = None
    gender: Gender | None = None
    source: int | None = Field(None, description="The speaker's place in `sources`, if an individual.")
    statement: int = Field(0, description="The fragments of one interrupted quote share this number.")


class Voices(Frozen):
    """Who is quoted and who is named in a text."""

    quotes: tuple[Quote, ...] = ()
    sources: tuple[Person, ...] = ()
    people: tuple[Person, ...] = ()
    sentences_f: int = Field(0, description="Sentences labelled F, for the rule `fq`.")
    sentences_m: int = Field(0, description="Sentences labelled M, for the rule `fq`.")
