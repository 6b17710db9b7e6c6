"""Days, ISO weeks, months and years: from a day to its period's label, and back."""

import calendar
import datetime as dt
import re
from collections.abc import Callable
from functools import lru_cache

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
    """The days of a label, or of two with `..` between them. None for any other text."""
    if ".." in label:
        first, last = map(days_of, label.split("..", 1))
        return first and last and (first[0], last[1])
    if not (parts := re.fullmatch(r"\d{4}(?:(?P<week>-W\d\d)|(?P<month>-\d\d)(?P<day>-\d\d)?)?", label)):
        return None
    try:
        start = dt.date.fromisoformat(label + {None: "-01-01", "month": "-01"}.get(parts.lastgroup, ""))
    except ValueError:
        return None
    lengths = {"day": 1, "week": 7, "month": calendar.monthrange(start.year, start.month)[1]}
    length = lengths.get(parts.lastgroup or "", 365 + calendar.isleap(start.year))
    return start, start + min(dt.timedelta(length - 1), dt.date.max - start)
