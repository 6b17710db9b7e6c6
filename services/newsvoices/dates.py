"""Dates as feeds and spreadsheets spell them."""

import datetime as dt
import email.utils
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import product
from typing import Literal
from zoneinfo import ZoneInfo

from newsvoices import languages
from newsvoices.errors import InputError
from newsvoices.spreadsheets import lookup_key

Order = Literal["dmy", "mdy"]

_YEARS = range(1600, 2200)
_NUMERIC = re.compile(r"(\d{1,4}) ?([/.-]) ?(\d{1,2}) ?\2 ?(\d{1,4})\.?(?:[ ,T].*)?")
_TIME_OF_DAY = re.compile(
    r"(?<!\d)\d\d?(?:[:h]\d\d(?::\d\d(?:\.\d+)?)?(?:[ a-z.]*[+-][\d:]+)?| ?[ap]\.?m\b|h\b)", re.IGNORECASE
)
_ZONE = re.compile(r"(?<=:\d\d)(\.\d+)? ?(?:(?:UTC|GMT)?([+-]\d\d):?(\d\d)|UTC|GMT)(?: ?[(\[].*)?$")
_WEEKDAY = re.compile(r"^[^\W\d_]+\.?,? (?=\d+[/.-]\d+[/.-]\d)")
_UNITS = re.compile(r"^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일号]?.*")
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})?(?:\.0)?")
_SPREADSHEET_DAY = re.compile(r"([1-6]\d{4})(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = dt.datetime.fromisoformat("1899-12-30")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")


def timestamp(text: str) -> dt.datetime | None:
    """A moment in the form of ISO 8601 or RFC 822, or a day in words. It is naive if it names no known zone."""
    spaced = joined = text[:100]
    if zone := _ZONE.search(spaced):
        clock, offset = spaced[: zone.start()] + (zone[1] or ""), f"{zone[2] or '+00'}{zone[3] or '00'}"
        spaced, joined = f"{clock} {offset}", clock + offset
    readings = (dt.datetime.fromisoformat, joined), (email.utils.parsedate_to_datetime, spaced), (_in_words, spaced)
    for parse, form in readings:
        with suppress(ValueError, OverflowError):
            if moment := parse(form):
                return moment if moment.year in _YEARS else None
    return None


def zoned(moment: dt.datetime | None) -> dt.datetime | None:
    """The moment, taken to be in UTC if it names no zone."""
    return moment and moment.replace(tzinfo=moment.tzinfo or dt.UTC)


def local_day(moment: dt.datetime, timezone: str | None) -> dt.date:
    """The day in the outlet's zone if that is known, and otherwise the day as written."""
    return (moment.astimezone(ZoneInfo(timezone)) if timezone and moment.tzinfo else moment).date()


def evident_order(text: str) -> Order | None:
    """The order of day and month, if this date can be read in one way only."""
    if (match := _NUMERIC.fullmatch(_plain(text))) and len(match[1]) <= 2:
        first, second = int(match[1]), int(match[3])
        return "dmy" if second <= 12 < first <= 31 else "mdy" if first <= 12 < second <= 31 else None
    return None


def cell_date(text: str, order: Callable[[], Order | None]) -> dt.datetime:
    """The date in a spreadsheet's cell. `order` is asked only if day and month could be swapped."""
    plain = _plain(text)
    if match := _SPREADSHEET_DAY.fullmatch(plain):
        return _SPREADSHEET_EPOCH + dt.timedelta(days=int(match[1]))
    if match := _COMPACT.fullmatch(plain):
        moment = timestamp(f"{match[1]}T{match[2] or '00'}")
    elif match := _UNIX_TIME.fullmatch(plain):
        moment = dt.datetime.fromtimestamp(int(match[1]), dt.UTC)
    elif match := _NUMERIC.fullmatch(plain):
        moment = (len(match[1]) == 4 and timestamp(plain)) or _numeric(match, order)
    else:
        moment = timestamp(plain)
    if not moment or moment.year not in _YEARS:
        raise InputError(f"{text[:40]!r} is not a date; write it as 2025-03-31")
    return moment


def _plain(cell: str) -> str:
    """Without full-width digits, long dashes, a leading weekday or apostrophe, or East Asian words for the parts."""
    text = unicodedata.normalize("NFKC", cell[:100]).replace("\u2013", "-").lstrip("'")
    return _UNITS.sub(r"\1-\2-\3", _WEEKDAY.sub("", text))


def _numeric(match: re.Match[str], order: Callable[[], Order | None]) -> dt.datetime | None:
    first, separator, second, last = match.groups()
    if len(first) == 4:
        year, month, day = first, second, last
    else:
        chosen = "dmy" if int(first) == int(second) else evident_order(match[0]) or order()
        if chosen is None and separator != "." and max(int(first), int(second)) <= 12:
            raise InputError(
                f"the date {match[0][:40]!r} is ambiguous: it could be day/month or month/day, and the file's other"
                " dates do not settle it; pass --date-order dmy or --date-order mdy"
            )
        year, month, day = (last, first, second) if chosen == "mdy" else (last, second, first)
    return _day(year, month, day)


def _in_words(text: str) -> dt.datetime | None:
    """The day of a date that names its month. The longest and last name counts, since `mar` may be a Tuesday."""
    text = _TIME_OF_DAY.sub(" ", text)
    words = sorted(re.findall(r"[^\W\d_]+", text), key=len)
    months = [month for word in words if (month := _months().get(lookup_key(word)))]
    numbers = re.findall(r"\d+", text)
    if not months or len(numbers) != 2:
        return None
    year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
    return _day(year, str(months[-1]), day)


def _day(year: str, month: str, day: str) -> dt.datetime | None:
    form = "%y %m %d" if len(year) == 2 else "%Y %m %d"
    try:
        moment = dt.datetime.strptime(f"{year} {month} {day}", form)  # noqa: DTZ007
    except ValueError:
        return None
    in_future = len(year) == 2 and moment.year > dt.datetime.now(dt.UTC).year + 1
    return moment.replace(year=moment.year - 100) if in_future else moment


@cache
def _months() -> dict[str, int]:
    """The number of each month by its names, and by each abbreviation that fits no other month."""
    numbers: dict[str, set[int]] = defaultdict(set)
    for language in languages.tables("language").values():
        for number, names in enumerate(language["months"].split(), 1):
            for name, ending in product(names.split("/"), language.get("month_endings", [""])):
                word = lookup_key(name + ending)
                for length in range(3, len(word) + 1):
                    numbers[word[:length]].add(number)
    return {word: found.pop() for word, found in numbers.items() if len(found) == 1}
