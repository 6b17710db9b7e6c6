"""How the dashboard words figures, dates and codes."""

import datetime as dt
from typing import NamedTuple

from newsvoices import languages
from newsvoices.indicators.answers import Row
from newsvoices.indicators.queries import Rule, Selection
from newsvoices.schemas.base import Gender


class Measure(NamedTuple):
    """A rule's name in a menu, and what follows its share in a sentence."""

    name: str
    claim: str
    counts: tuple[str, ...] = ("Women", "Men", "Other gender", "Unknown")


MEASURES: dict[Rule, Measure] = {
    "sources": Measure("Sources", "of the people quoted are women"),
    "quotes": Measure("Quotes", "of quotes come from women"),
    "words": Measure("Words quoted", "of quoted words come from women"),
    "mentions": Measure("People named", "of the people named are women"),
    "authors": Measure("Authors", "of the authors in bylines are women"),
    "fq": Measure("Quote sentences (FQ)", "of an article's quoting sentences quote a woman, on average"),
    "no_women": Measure(
        "Articles that quote a woman",
        "of the articles that quote someone quote a woman",
        ("Quote a woman", "Only men", "Other gender, no woman", "Unknown"),
    ),
}

COUNTS = ("women", "men", "other", "unknown")
GENDERS: dict[Gender | None, str] = {"F": "woman", "M": "man", "X": "other", None: "unknown"}
BYLINES = {
    "women": "By women",
    "men": "By men",
    "mixed": "By a mixed team",
    "other": "By another gender",
    "unknown": "Author's gender unknown",
    "none": "No person in the byline",
}
_LANGUAGES = {
    code: next((name for name in language["names"] if name.istitle()), code)
    for code, language in languages.tables("language").items()
}
_NOTHING = "–"


def percent(share: float | None, digits: int = 0) -> str:
    """0.384 is 38%."""
    return _NOTHING if share is None else f"{share:.{digits}%}"


def points(difference: float | None) -> str:
    """A difference of shares in percentage points, with its sign."""
    if difference is None:
        return _NOTHING
    size = f"{abs(difference) * 100:.1f}"
    return size if float(size) == 0 else f"{'+' if difference > 0 else '−'}{size}"


def count(amount: int, noun: str) -> str:
    """1 article, 1,200 articles."""
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def day(date: dt.date | None) -> str:
    """3 Mar 2025."""
    return f"{date.day} {date:%b} {date.year}" if date else "undated"


def moment(instant: dt.datetime | None) -> str:
    """3 Mar 2025, 14:05 UTC."""
    return f"{day(instant)}, {instant:%H:%M} UTC" if instant else "never"


def span(since: dt.date | None, until: dt.date | None) -> str:
    """A range of days, which may be open."""
    if since and until:
        start = day(since).removesuffix(f" {until.year}").removesuffix(f" {until:%b}")
        return day(since) if since == until else f"{start} – {day(until)}"
    return f"from {day(since)}" if since else f"until {day(until)}" if until else "all dates"


def period(row: Row) -> str:
    """The name of a row's day, week, month or year."""
    if row.start is None:
        return "Undated"
    return row.year or (f"{row.start:%B %Y}" if row.month else span(row.start, row.end))


def label(value: str, dimension: str = "") -> str:
    """A filter's value or a reason's code, as people say it. Outlets and groups keep their own spelling."""
    if dimension in ("outlet", "group"):
        return value
    names = {"byline": BYLINES, "language": _LANGUAGES}.get(dimension, {})
    return names.get(value) or value.replace("_", " ").capitalize().replace("Http", "HTTP")


def describe(selection: Selection) -> str:
    """A selection in one line."""
    parts = [
        ", ".join(label(value, dimension) for value in values)
        for dimension in ("outlet", "group", "language", "section", "byline")
        if (values := getattr(selection, dimension))
    ]
    parts += [
        f"{lead} “{value}”"
        for lead, value in (("headline", selection.headline), ("by", selection.author), ("quoting", selection.source))
        if value
    ]
    return " · ".join([*(parts or ["All outlets"]), span(selection.since, selection.until)])
