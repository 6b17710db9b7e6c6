"""Days, ISO weeks, months and years: from a day to its period's label, and back."""

import calendar
import datetime as dt
import re
from collections.abc import Callable
from functools import lru_cache

from newsvoices.dates import Order, cell_date, timestamp
from newsvoices.errors import InputError

Days = tuple[dt.date, dt.date]
"""The first and the last."""

PERIODS: dict[str, Callable[[dt.date], str]] = {
    "day": dt.date.isoformat,
    "week": lambda day: "{:04}-W{:02}".format(*day.isocalendar()),
    "month": lambda day: day.isoformat()[:7],
    "year": lambda day: day.isoformat()[:4],
}


@lru_cache(maxsize=8192)
def days_of(label: str) -> Days | None:
    """The days of a label. None for any other text."""
    if not (parts := re.fullmatch(r"\d{4}(?:(?P<week>-W\d\d)|(?P<month>-\d\d)(?P<day>-\d\d)?)?", label)):
        return None
    try:
        start = dt.date.fromisoformat(label + {None: "-01-01", "month": "-01"}.get(parts.lastgroup, ""))
    except ValueError:
        return None
    lengths = {"day": 1, "week": 7, "month": calendar.monthrange(start.year, start.month)[1]}
    length = lengths.get(parts.lastgroup or "", 365 + calendar.isleap(start.year))
    return start, start + min(dt.timedelta(length - 1), dt.date.max - start)


def read_days(text: str) -> Days | None:
    """The days of a period as people write it, or of two with `..` between them. None for any other text.

    It takes the likes of `2025-w14`, `March 2025` and `31/03/2025`, and refuses a day that can be read in two ways.
    """
    text = text.strip()
    if ".." in text:
        first, last = map(read_days, text.split("..", 1)) if text.count("..") == 1 else (None, None)
        return first and last and (first[0], last[1])
    if days := days_of(text.upper()):
        return days
    if month := re.fullmatch(r"(\d{4})[-/.](\d\d?)", text):
        return days_of(f"{month[1]}-{month[2]:0>2}")
    if re.fullmatch(r"[^\W\d_]+\.?,?(?: de)? \d{4}", text):
        moment = timestamp(f"1 {text}")
        return days_of(PERIODS["month"](moment.date())) if moment else None
    if not re.search(r"\b\d{4}\b|^\d{8}$", text):  # Other digits would be read as serial numbers or short years.
        return None
    readings = {_reading(text, "dmy"), _reading(text, "mdy")} - {None}
    if len(readings) > 1:
        raise InputError("could be day/month or month/day; write it as 2025-03-31")
    return next(((day, day) for day in readings if day), None)


def _reading(text: str, order: Order) -> dt.date | None:
    try:
        return cell_date(text, lambda: order).date()
    except InputError:
        return None
