"""What can be asked."""

import datetime as dt
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from newsvoices.errors import UsageError
from newsvoices.indicators.periods import read_days
from newsvoices.schemas.base import Byline, Gender
from newsvoices.spreadsheets import language_code

Rule = Literal["sources", "quotes", "words", "mentions", "authors", "fq", "no_women"]
Dimension = Literal["outlet", "group", "language", "lang", "section", "byline", "day", "week", "month", "year"]
Period = Literal["day", "week", "month", "year"]

RULES: dict[Rule, str] = {
    "sources": "Each quoted individual counts once per article.",
    "quotes": "Each quote of an individual counts, direct or indirect, and an interrupted quote counts once.",
    "words": "Each word in a quote of an individual counts.",
    "mentions": "Each named individual counts once per article, quoted or not.",
    "authors": "Each person in a byline counts once per article.",
    "fq": "The share is the mean over articles of F / (F + M), the sentences that quote a woman and a man.",
    "no_women": "Each article that quotes an individual counts once, by whether it quotes a woman.",
}
GENDER_WORDS: dict[str, Gender | None] = {
    **dict.fromkeys(("f", "w", "female", "woman"), "F"),
    **dict.fromkeys(("m", "male", "man"), "M"),
    **dict.fromkeys(("x", "other", "non-binary", "nonbinary"), "X"),
    **dict.fromkeys(("unknown", "u", "?")),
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


def _keyword(given: Any) -> Any:
    return re.sub("[ -]", "_", given.strip().lower()) if isinstance(given, str) else given


def _language(given: str) -> str:
    code = language_code(given) or given
    if code != "unknown" and len(code) > 3:
        raise ValueError("not a language; write its code, such as en")
    return code


def _gender(given: Any) -> Any:
    return GENDER_WORDS.get(given.strip().lower(), given.strip() or None) if isinstance(given, str) else given


def _day(given: Any, end: int) -> Any:
    """One end of a day, week, month or year. Pydantic would read digits alone as seconds since 1970."""
    if given is None or isinstance(given, dt.date):
        return given.date() if isinstance(given, dt.datetime) else given
    if not str(given).strip():
        return None
    if days := read_days(str(given)):
        return days[end]
    raise ValueError("not a day; write it as 2025-03-31")


Text = Annotated[str, Field(max_length=300), AfterValidator(_printable)]
_Values, _Keywords = BeforeValidator(_values), BeforeValidator(_keywords)
_Optional = BeforeValidator(lambda given: given.strip() or None if isinstance(given, str) else given)
Keyword = BeforeValidator(_keyword)
Names = Annotated[tuple[Text, ...], Field(max_length=200), _Values]
Sections = Annotated[tuple[Text, ...], Field(max_length=200), _Keywords]
Languages = Annotated[tuple[Annotated[Text, AfterValidator(_language)], ...], Field(max_length=200), _Keywords]
Bylines = Annotated[tuple[Byline, ...], _Keywords]
FirstDay = Annotated[dt.date | None, BeforeValidator(lambda given: _day(given, 0))]
LastDay = Annotated[dt.date | None, BeforeValidator(lambda given: _day(given, 1))]


class Request(BaseModel):
    """Immutable. An unknown field is an error, since a mistyped filter would give a wrong figure."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Selection(Request):
    """Which articles. An article must pass every filter, by any one of that filter's values."""

    outlet: Names = ()
    """Names of outlets."""
    group: Names = ()
    """Groups of outlets, as given with their feeds."""
    language: Languages = ()
    """ISO 639-1 codes."""
    section: Sections = ()
    """Sections of the common list."""
    byline: Bylines = ()
    """The gender of the people in the byline; `none` when it names no person."""
    since: FirstDay = None
    """The first day of publication. A week, month or year stands for its first day."""
    until: LastDay = None
    """The last day of publication. A week, month or year stands for its last day."""
    headline: Annotated[Text | None, _Optional] = None
    """Whole words that are all in the headline, whatever their case and accents. Needs a token."""
    author: Annotated[Text | None, _Optional] = None
    """A person in the byline. Needs a token."""
    source: Annotated[Text | None, _Optional] = None
    """A person who is quoted. Needs a token."""
    stories: Annotated[Literal["copies", "once"], Keyword] = "copies"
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


class Counted(Selection):
    """A rule over a selection of articles."""

    rule: Annotated[Rule, Keyword] = "sources"
    """What is counted."""


class Query(Counted):
    """A rule over a selection of articles, in groups."""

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
    gender: Annotated[Gender | None, BeforeValidator(_gender)] = None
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
        if self.action == "merge" and not self.into:
            raise ValueError("a merge needs the name to keep (into)")
        if self.into and self.action != "merge":
            raise ValueError("only a merge takes a name to keep (into)")
        if self.gender and self.action != "gender":
            raise ValueError("only the action `gender` takes a gender")
        return self


class TrueSource(Request):
    """An individual whom an audited article quotes, as its labeller judges."""

    name: Annotated[Text | None, _Optional] = None
    """Null for an unnamed source."""
    gender: Annotated[Gender | None, BeforeValidator(_gender)] = None


Asked = TypeVar("Asked", bound=Request)


def parse(kind: type[Asked], **given: Any) -> Asked:
    """A request from the values that are not None. A bad one gives a `UsageError` of one line."""
    try:
        return kind(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        place = f"{fault['loc'][0]} {fault['input']!r}: " if fault["loc"] else ""
        raise UsageError(place + cause_of(fault)) from None


def cause_of(fault: Mapping[str, Any]) -> str:
    """One of Pydantic's faults, in a user's words."""
    if fault["type"] == "extra_forbidden":
        return "no such parameter"
    return re.sub("^(Value error, |Input (?=should))", "", fault["msg"])
