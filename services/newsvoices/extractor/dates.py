"""Reads dates as pages write them, in any language that the Unicode locale data covers."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache

from babel import Locale, localedata
from babel.dates import format_timedelta

_LETTER = r"[^\s\d,،./|:()\-]"
_WORD = rf"{_LETTER}{{2,20}}+"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>[0-3]?\d)"
_ORDINAL = r"(?i:st|nd|rd|th|er|[.º°])?"
_PATTERNS = tuple(
    re.compile(pattern)
    for pattern in (
        # 2025-03-04, 2025年3月4日
        rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>[01]?\d) ?[-/.月월] ?{_DAY}(?:(?!\d)|(?=\d\d:\d\d))",
        # 4 March 2025, 4 de marzo de 2025
        rf"(?<!\d){_DAY}{_ORDINAL}[ \-/]?(?:de |d['’]|of )?(?P<name>{_WORD})[.,،]*[ \-/]?(?:del? )?{_YEAR}",
        # March 4, 2025
        rf"(?<!{_LETTER})(?P<name>{_WORD})\.? ?{_DAY}{_ORDINAL}(?:,? |,)(?:[\d:]{{5,8}} (?:[A-Z]+ )?)?{_YEAR}",
        # 2025eko martxoaren 4a
        rf"(?<!\d){_YEAR}(?:\(?e?\)?ko|\.| m\.)? (?P<name>{_WORD})\.? {_DAY}(?!\d)",
        # 04.03.2025, 3/4/25
        rf"(?<![\d.]){_DAY}(?P<mark>[-/]|\. ?| [-/|] )(?P<month>[0-3]?\d)(?P=mark)(?P<year>(?:19|20)?\d\d)(?!\d|\.\d)",
    )
)
_TWO_NUMBERS = re.compile(r"\d(?:\D{1,30}\d\d|\d\D{1,30}\d)")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_MONTH_FIRST = ("", "us", "ph")
"""The regions whose English puts the month first."""
_YEARS = range(1901, 2100)
_PLACEHOLDERS = (dt.date(1970, 1, 1), dt.date(1969, 12, 31))
_OTHER_MONTH_NAMES = {"de": ["de_AT"], "ar": ["ar_SY", "ar_DZ"], "sr": ["sr_Latn"]}
_ZONE_NAME = re.compile(r"\s*(?:UTC|GMT)$")
_RELATIVE_UNITS = (dt.timedelta(minutes=1), dt.timedelta(hours=1), dt.timedelta(days=1))


@dataclass(frozen=True, slots=True)
class Written:
    """A date in a text. One such as 03/04/2025 has two readings, the likelier first."""

    start: int
    end: int
    readings: tuple[dt.date, ...]


class DateReader:
    """Reads the dates of one language, and English ones. A date after the fetch, or a placeholder, is none."""

    def __init__(self, lang: str | None, region: str, fetched_at: dt.datetime | None) -> None:
        self._langs = [code for code in dict.fromkeys((lang, "en")) if code and localedata.exists(code)]
        self._month_first = lang == "en" and region in _MONTH_FIRST
        self.fetched_at = fetched_at
        self._latest = (fetched_at or dt.datetime.now(dt.UTC)).date()

    def find(self, text: str) -> list[Written]:
        """Every full date of a text, in order."""
        if not _TWO_NUMBERS.search(text):
            return []
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
        found: list[Written] = []
        for match in (match for pattern in _PATTERNS for match in pattern.finditer(text)):
            overlaps = any(match.start() < other.end and other.start < match.end() for other in found)
            if not overlaps and (readings := tuple(filter(self._is_possible, self._readings(match)))):
                found.append(Written(*match.span(), readings))
        return sorted(found, key=lambda written: written.start)

    def stamp(self, value: str) -> dt.datetime | None:
        """A date meant for machines. It is aware only when it states both a time and a zone."""
        value = value.strip()[:100]
        if stamp := _standard_stamp(value):
            return stamp if self._is_possible(stamp.date()) else None
        return next((dt.datetime.combine(day, dt.time()) for day in self.readings(value)), None)

    def readings(self, value: str) -> tuple[dt.date, ...]:
        """The days that the first date of a short value may mean."""
        return next((written.readings for written in self.find(value[:100])), ())

    def age(self, text: str) -> dt.timedelta | None:
        """The time that a phrase such as "3 hours ago" names."""
        for lang in self._langs:
            for pattern, unit in _relative_patterns(lang):
                if match := pattern.search(text):
                    return int(match[1]) * unit
        return None

    def _is_possible(self, day: dt.date) -> bool:
        return day.year in _YEARS and day not in _PLACEHOLDERS and day - dt.timedelta(days=1) <= self._latest

    def _readings(self, match: re.Match[str]) -> Iterator[dt.date]:
        parts = match.groupdict()
        year, day = int(parts["year"]), int(parts["day"])
        month = self._month(parts["name"].casefold()) if "name" in parts else int(parts["month"])
        orders = [(month, day)]
        if "mark" in parts:
            orders.insert(0 if self._month_first and "." not in parts["mark"] else 1, (day, month))
        for order in orders:
            with suppress(ValueError):
                yield dt.date(year if year > 99 else 2000 + year, *order)

    def _month(self, word: str) -> int:
        """The month that a word names, shortened or with a case ending; 0 for none."""
        stems = [word, *(word[:-ending] for ending in (1, 2, 3) if len(word) > ending + 4)]
        return next((months[stem] for months in map(_months, self._langs) for stem in stems if stem in months), 0)


def _standard_stamp(value: str) -> dt.datetime | None:
    """Unix time, ISO 8601 or RFC 5322."""
    with suppress(ValueError):
        if re.fullmatch(r"1\d{9}(?:\d{3})?", value):
            return dt.datetime.fromtimestamp(int(value[:10]), dt.UTC)
        if re.fullmatch(r"20\d{12}", value):
            value = f"{value[:8]}T{value[8:]}"
        return dt.datetime.fromisoformat(_ZONE_NAME.sub("Z", value))
    with suppress(ValueError, OverflowError):
        if value[3:5] == ", " and not re.search(r"[ap]\.?m\b", value, re.I):
            return parsedate_to_datetime(value)
    return None


@cache
def _months(lang: str) -> dict[str, int]:
    months: dict[str, int] = {}
    for locale in map(Locale.parse, (lang, *_OTHER_MONTH_NAMES.get(lang, ()))):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for month, name in locale.months[context][width].items():
                    word = re.split(r"[ '’]", name.casefold())[-1].rstrip(".")
                    months |= {word[:3]: month, word[:4]: month} | months | {word: month}
    return months


@cache
def _relative_patterns(lang: str) -> list[tuple[re.Pattern[str], dt.timedelta]]:
    patterns = {}
    for unit in _RELATIVE_UNITS:
        for count in (1, 2, 5):
            for width in ("long", "short", "narrow"):
                phrase = format_timedelta(-count * unit, threshold=1, add_direction=True, format=width, locale=lang)
                if str(count) in phrase:
                    shape = re.escape(" ".join(phrase.lower().split())).replace(r"\.", r"(?:\.|s)?")
                    patterns[shape.replace(str(count), r"(?<!\d)(\d\d?)") + r"(?![a-z])"] = unit
    return [(re.compile(pattern), unit) for pattern, unit in patterns.items()]
