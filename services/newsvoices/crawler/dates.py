"""Dates as feeds and spreadsheets spell them."""

import datetime as dt
import email.utils
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

from newsvoices import languages
from newsvoices.errors import InputError

Order = Literal["dmy", "mdy"]

_YEARS = range(1600, 2200)
_NUMERIC = re.compile(r"(\d{1,4}) ?([/.-]) ?(\d{1,2}) ?\2 ?(\d{1,4})\.?(?:[ ,T].*)?")
_SPREADSHEET_DAY = re.compile(r"([1-6]\d{4})(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = dt.datetime.fromisoformat("1899-12-30")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")


def timestamp(text: str) -> dt.datetime | None:
    """A moment in the form of ISO 8601 or RFC 822. It is naive if the text names no known zone."""
    for parse in (dt.datetime.fromisoformat, email.utils.parsedate_to_datetime):
        try:
            moment: dt.datetime = parse(text)
        except (ValueError, OverflowError):
            continue
        return moment if moment.year in _YEARS else None
    return None


def local_day(moment: dt.datetime, timezone: str | None) -> dt.date:
    """The day in the outlet's zone if that is known, and otherwise the day as written."""
    return (moment.astimezone(ZoneInfo(timezone)) if timezone and moment.tzinfo else moment).date()


def evident_order(text: str) -> Order | None:
    """The order of day and month, if this date can be read in one way only."""
    if (match := _NUMERIC.fullmatch(text)) and len(match[1]) <= 2:
        first, second = int(match[1]), int(match[3])
        return "dmy" if second <= 12 < first <= 31 else "mdy" if first <= 12 < second <= 31 else None
    return None


def cell_date(text: str, order: Callable[[], Order | None]) -> dt.datetime:
    """The date in a spreadsheet's cell. `order` is asked only if day and month could be swapped."""
    if match := _SPREADSHEET_DAY.fullmatch(text):
        return _SPREADSHEET_EPOCH + dt.timedelta(days=int(match[1]))
    if match := _UNIX_TIME.fullmatch(text):
        return dt.datetime.fromtimestamp(int(match[1]), dt.UTC)
    if match := _NUMERIC.fullmatch(text):
        moment = (len(match[1]) == 4 and timestamp(text)) or _numeric(match, order)
    else:
        moment = timestamp(text) or _in_words(text)
    if not moment or moment.year not in _YEARS:
        raise InputError(f"{text[:40]!r} is not a date; write it as 2025-03-31")
    return moment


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
    try:
        return dt.datetime.strptime(f"{year} {month} {day}", "%y %m %d" if len(year) == 2 else "%Y %m %d")  # noqa: DTZ007
    except ValueError:
        return None


@lru_cache(4096)
def _in_words(text: str) -> dt.datetime | None:
    """A date that names its month, in a language that has a file."""
    if len(text) > 80 or not re.search(r"[^\W\d_]", text):
        return None
    import dateparser  # It takes half a second to load, and few files need it.

    codes = sorted(languages.tables("columns"), key=lambda code: code != "en")
    return dateparser.parse(text, languages=codes, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
