"""What can be asked."""

import datetime as dt
import re
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from newsvoices.errors import UsageError
from newsvoices.schemas.base import Gender

Rule = Literal["sources", "quotes", "words", "mentions", "authors", "fq", "no_women"]
Dimension = Literal["outlet", "group", "language", "lang", "section", "byline", "day", "week", "month", "year"]
Byline = Literal["women", "men", "mixed", "other", "unknown", "none"]

RULES: dict[Rule, str] = {
    "sources": "Each quoted individual counts once per article.",
    "quotes": "Each quote of an individual counts, direct or indirect, and an interrupted quote counts once.",
    "words": "Each word in a quote of an individual counts.",
    "mentions": "Each named individual counts once per article, quoted or not.",
    "authors": "Each person in a byline counts once per article.",
    "fq": "The share is the mean over articles of F / (F + M), the sentences that quote a woman and a man.",
    "no_women": "Each article that quotes an individual counts once, by whether it quotes a woman.",
}


class TokenNeeded(UsageError):
    """The question is about a person or about single articles, and the caller has shown no token."""


def _printable(text: str) -> str:
    if re.search(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]", text):
        raise ValueError("holds a character that cannot be printed")
    return text


def _values(given: Any) -> Any:
    """One value or several. A form sends an empty field for none."""
    given = [given] if isinstance(given, str) else given
    return [value for value in given if value != ""] if isinstance(given, list | tuple) else given


def _keywords(given: Any) -> Any:
    """Like `_values`, for keywords, which may be in any letter case and separated by commas."""
    given = _values(given)
    if not isinstance(given, list):
        return given
    return list(
        dict.fromkeys(word.strip().lower() for value in given for word in str(value).split(",") if word.strip())
    )


def _day(given: Any) -> Any:
    """Pydantic would read digits alone as seconds since 1970."""
    if not isinstance(given, str):
        return given
    try:
        return dt.date.fromisoformat(given.strip()) if given.strip() else None
    except ValueError:
        raise ValueError("not a day; write it as 2025-03-31") from None


Text = Annotated[str, Field(max_length=300), AfterValidator(_printable)]
_Values, _Keywords = BeforeValidator(_values), BeforeValidator(_keywords)
_Optional = BeforeValidator(lambda given: given.strip() or None if isinstance(given, str) else given)


class Request(BaseModel):
    """Immutable. An unknown field is an error, since a mistyped filter would give a wrong figure."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Selection(Request):
    """Which articles. An article must pass every filter, by any one of that filter's values."""

    outlet: Annotated[tuple[Text, ...], _Values] = Field((), max_length=200)
    """Names of outlets."""
    group: Annotated[tuple[Text, ...], _Values] = Field((), max_length=200)
    """Groups of outlets, as given with their feeds."""
    language: Annotated[tuple[Text, ...], _Keywords] = Field((), max_length=200)
    """ISO 639-1 codes."""
    section: Annotated[tuple[Text, ...], _Keywords] = Field((), max_length=200)
    """Sections of the common list."""
    byline: Annotated[tuple[Byline, ...], _Keywords] = ()
    """The gender of the people in the byline; `none` when it names no person."""
    since: Annotated[dt.date | None, BeforeValidator(_day)] = None
    """The first day of publication."""
    until: Annotated[dt.date | None, BeforeValidator(_day)] = None
    """The last day of publication."""
    headline: Annotated[Text | None, _Optional] = None
    """Whole words that are all in the headline, whatever their case and accents. Needs a token."""
    author: Annotated[Text | None, _Optional] = None
    """A person in the byline. Needs a token."""
    source: Annotated[Text | None, _Optional] = None
    """A person who is quoted. Needs a token."""
    stories: Literal["copies", "once"] = "copies"
    """Whether every copy of a wire story counts, or one copy in each row."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError(f"since ({self.since}) is after until ({self.until})")
        if self.headline and not any(map(str.isalnum, self.headline)):
            raise ValueError("the headline filter holds no word")
        return self

    @property
    def needs_token(self) -> bool:
        """Whether a filter can single out a person or an article."""
        return bool(self.headline or self.author or self.source)


class Query(Selection):
    """A rule over a selection of articles, in groups."""

    rule: Rule = "sources"
    """What is counted."""
    by: Annotated[tuple[Dimension, ...], _Keywords] = Field((), max_length=3)
    """What the rows are grouped by."""


class Paging(Request):
    """One page of a list."""

    limit: int = Field(50, ge=1, le=500)
    offset: int = Field(0, ge=0, le=10**9)


class Correction(Request):
    """An editor's word on a person: in one article, at one outlet or, with neither given, everywhere."""

    action: Literal["gender", "merge", "not_person"]
    name: Text
    """The name as the evidence shows it. Case, accents and punctuation do not matter."""
    gender: Annotated[Gender | None, _Optional] = None
    """For `gender`: the right one, or null for unknown."""
    into: Annotated[Text | None, _Optional] = None
    """For `merge`: the name to keep."""
    article_id: Annotated[Text | None, _Optional] = None
    outlet: Annotated[Text | None, _Optional] = None
    note: Annotated[Text | None, _Optional] = None
    """Why, or by whom."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.article_id and self.outlet:
            raise ValueError("give an article or an outlet, not both")
        if (self.action == "merge") != (self.into is not None):
            raise ValueError("a merge, and only a merge, takes the name to keep (into)")
        if self.gender and self.action != "gender":
            raise ValueError("only the action `gender` takes a gender")
        return self


class TrueSource(Request):
    """An individual whom an audited article quotes, as its labeller judges."""

    name: Annotated[Text | None, _Optional] = None
    """Null for an unnamed source."""
    gender: Annotated[Gender | None, _Optional] = None


Asked = TypeVar("Asked", bound=Request)


def parse(kind: type[Asked], **given: Any) -> Asked:
    """A request from the values that are not None. A bad one gives a `UsageError` of one line."""
    try:
        return kind(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        cause = fault["msg"].removeprefix("Value error, ")
        raise UsageError(f"{fault['loc'][0]} {fault['input']!r}: {cause}" if fault["loc"] else cause) from None
