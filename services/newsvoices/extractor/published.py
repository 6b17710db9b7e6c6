"""When an article was first published, by the publisher's own calendar."""

import datetime as dt
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from newsvoices.extractor.datelines import Dateline, Datelines
from newsvoices.extractor.dates import DateReader
from newsvoices.extractor.declared import Declared, plain, split_url
from newsvoices.extractor.layout import Layout

_PUBLISHED_KEY = re.compile(r"publi(?:sh|cation|c_?at)|pub[-_.]?(?:date|time)|issued|release[-_]?date")
_DATED_KEY = re.compile(r"(?:^|[.:])date$|creat(?:ed|ion|e_?(?:at|time))|display[-_]?date|ptime")
_MODIFIED_KEY = re.compile(r"modif|updat")
_OTHER_KEY = re.compile(r"modif|updat|expir|revis|publisher|video|image")
_URL_DAY = re.compile(
    r"(?<![\da-f])((?:19|20)\d\d)(?:[-_/]([01]?\d)[-_/]([0-3]?\d)(?=[/_.]|-\D|$)|/?([01]\d)/?([0-3]\d)(?![\da-f]))"
)
_URL_WRITTEN_DAY = re.compile(r"/(20\d\d/[a-z]{3}/[0-3]\d|[0-3]\d-[01]\d-20\d\d)/")
_SCRIPT_STAMP = re.compile(r"""ublish(?:ed)?_?(?:[aA]t|[dD]ate|[tT]ime)?\\?["']\s*:\s*\\?["'](\d{4}-[^"'\\]{5,30})""")
_DAY = dt.timedelta(days=1)
_LONGEST_DRAFT = 14 * _DAY
_ZONE_HOURS = (-10, 13)
"""The offsets from UTC between which nearly all publishers live."""


@dataclass(frozen=True, slots=True)
class Published:
    """The publisher's local day, and the instant if the page states a time with its zone."""

    day: dt.date | None = None
    utc: dt.datetime | None = None
    is_update: bool = False
    """Whether the day is only that of an update, on a page that gives no other."""


def find_published(
    layout: Layout, declared: Declared, datelines: Datelines, reader: DateReader, zone: ZoneInfo | None
) -> Published:
    """Takes the best evidence that the page has. `zone` is the outlet's, if the user gave it."""
    shown = datelines.dates()
    updates = {date.readings for date in shown if date.is_update}
    first_shown = [date for date in shown if date.readings not in updates or (date.is_first and not date.is_update)]
    in_url = [stamp.date() for stamp in _stamps(reader, _url_values(declared))]
    stamps = _stamps(reader, _declared_values(declared))
    # Systems also stamp a page when it is drafted, moved or copied, so a plain dateline outranks a lone stamp.
    if stamps and first_shown and _outranks(first_shown[0], stamps[0], _stamps(reader, _modified_values(declared))):
        stamps = stamps if _is_confirmed(stamps[0], shown, in_url) else []
    if not stamps and first_shown:
        stamps = [_stamp_of(first_shown[0], in_url, datelines)]
    stamps = stamps or _stamps(reader, map(str, in_url)) or _stamps(reader, _script_values(layout))
    if stamps:
        stamps += (date.stamp for date in first_shown[:1] if date.stamp)
        return _localise(
            stamps, [day for date in first_shown if not date.stamp for day in date.readings] + in_url, zone
        )
    if day := datelines.relative_day(zone):
        return Published(day)
    last_resorts = datelines.distant_dates() or shown
    return next((Published(date.readings[0], is_update=date.is_update) for date in last_resorts), Published())


def _stamps(reader: DateReader, values: Iterable[object]) -> list[dt.datetime]:
    return [
        stamp
        for value in values
        if value and (stamp := reader.stamp(str(value) if isinstance(value, int) else plain(value)))
    ]


def _outranks(dateline: Dateline, stamp: dt.datetime, modified: list[dt.datetime]) -> bool:
    """A dateline long after the stamp, on the day of the last change, is an update without its label."""
    day = dateline.readings[0]
    is_update = day - stamp.date() > _LONGEST_DRAFT and any(abs(change.date() - day) <= _DAY for change in modified)
    return dateline.is_sure and (dateline.is_first or not is_update)


def _is_confirmed(stamp: dt.datetime, shown: list[Dateline], in_url: list[dt.date]) -> bool:
    """Whether readers can see the stamp's day, give or take a time zone."""
    return not _possible_days(stamp).isdisjoint((*in_url, *(day for date in shown for day in date.readings)))


def _possible_days(stamp: dt.datetime) -> set[dt.date]:
    """The days on which the publisher may have been at that moment."""
    zones = (dt.timezone(dt.timedelta(hours=hours)) for hours in _ZONE_HOURS if stamp.tzinfo)
    return {stamp.date(), *(stamp.astimezone(zone).date() for zone in zones)}


def _stamp_of(dateline: Dateline, in_url: list[dt.date], datelines: Datelines) -> dt.datetime:
    day = next((day for day in dateline.readings if day in in_url), None) or datelines.likelier(dateline.readings)
    return dateline.stamp or dt.datetime.combine(day, dt.time())


def _declared_values(declared: Declared) -> Iterator[object]:
    tags = {key: value for key, value in declared.meta.items() if not _OTHER_KEY.search(key)}
    yield declared.article.get("datePublished")
    yield tags.get("article:published_time")
    yield declared.web_page.get("datePublished")
    yield from (value for key, value in tags.items() if _PUBLISHED_KEY.search(key))
    yield declared.article.get("dateCreated")
    yield from (value for key, value in tags.items() if _DATED_KEY.search(key))


def _modified_values(declared: Declared) -> Iterator[object]:
    yield from (node.get("dateModified") for node in (declared.article, declared.web_page))
    yield from (value for key, value in declared.meta.items() if _MODIFIED_KEY.search(key))


def _url_values(declared: Declared) -> Iterator[str]:
    for url in (declared.url, declared.canonical_url):
        if match := _URL_DAY.search(split_url(url)[1]):
            yield "-".join(filter(None, match.groups()))
        elif match := _URL_WRITTEN_DAY.search(split_url(url)[1]):
            yield " ".join(reversed(match[1].split("/")))


def _script_values(layout: Layout) -> list[str]:
    """The date in the page's scripts, if they hold just one. Several would be those of other articles."""
    values = [
        value for script in layout.elements[0].iter("script") for value in _SCRIPT_STAMP.findall(script.text or "")
    ]
    return values[:1] if len({value[:10] for value in values}) == 1 else []


def _localise(stamps: list[dt.datetime], seen: list[dt.date], zone: ZoneInfo | None) -> Published:
    """The first stamp's day. Many sites stamp in UTC, and then the page's other dates tell the local day."""
    first = stamps[0]
    timed = [stamp for stamp in stamps if stamp.tzinfo and stamp.time() != dt.time()]
    if not first.tzinfo or first not in timed:
        same_day = (stamp for stamp in timed if stamp.date() == first.date())
        return Published(first.date(), next(map(_in_utc, same_day), None))
    utc = _in_utc(first)
    if local := next((stamp for stamp in timed if stamp.utcoffset() and abs(stamp - first) < _DAY / 24), None):
        return Published(local.date(), utc)
    if zone:
        return Published(utc.astimezone(zone).date(), utc)
    return Published(next((day for day in seen if day in _possible_days(utc)), utc.date()), utc)


def _in_utc(stamp: dt.datetime) -> dt.datetime:
    return stamp.astimezone(dt.UTC).replace(microsecond=0)
