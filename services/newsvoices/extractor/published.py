"""When an article was first published, by the publisher's own calendar. No date is ever guessed."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from newsvoices.extractor.dates import DateReader
from newsvoices.extractor.declared import Declared, plain, split_url
from newsvoices.extractor.layout import Layout
from newsvoices.extractor.phrases import phrases_for

_PUBLISHED_KEY = re.compile(r"publi(?:sh|cation|c_?at)|pub[-_.]?(?:date|time)|issued|release[-_]?date")
_DATED_KEY = re.compile(r"(?:^|[.:])date$|creat(?:ed|ion|e_?(?:at|time))|display[-_]?date|ptime")
_OTHER_KEY = re.compile(r"modif|updat|expir|revis|publisher|video|image")
_DATE_NAME = re.compile(r"date|time|publi|posted|datum|fecha|meta|byline|stamp")
_UPDATE_NAME = re.compile(r"modif|updat")
_ELSEWHERE_NAME = re.compile(r"comment|related|teaser|caption|recent|popular|today|current-?date|top-?bar")
_URL_DAY = re.compile(
    r"(?<![\da-f])((?:19|20)\d\d)([-/_]?)([01]\d)(?:\2|/)([0-3]\d)(?![\da-f])|/(20\d\d)/(1?\d)/([1-3]?\d)/"
)
_SCRIPT_STAMP = re.compile(
    r"""(?:datePublished|(?:irst_?)?[pP]ublish(?:ed)?_?(?:[aA]t|[dD]ate|[tT]ime))\\?["']\s*:\s*\\?["']([^"'\\]{8,40})"""
)
_PLACEHOLDERS = (dt.date(1970, 1, 1), dt.date(1969, 12, 31))
_DAY = dt.timedelta(days=1)
_REACH = 25
"""Lines that are read around the headline and after the body."""


@dataclass(frozen=True, slots=True)
class Published:
    """The publisher's local day, and the instant if the page states its zone."""

    day: dt.date | None = None
    utc: dt.datetime | None = None


@dataclass(frozen=True, slots=True)
class _Shown:
    """A date that readers see. A score above 0 makes it believable as the day of publication."""

    score: float
    readings: tuple[dt.date, ...]
    stamp: dt.datetime | None = None


class DateFinder:
    """Weighs a page's metadata, its visible dates and its address."""

    def __init__(self, layout: Layout, declared: Declared, lang: str | None, fetched_at: dt.datetime | None) -> None:
        self._layout, self._declared, self._fetched_at = layout, declared, fetched_at
        self._reader, self._phrases = DateReader(lang, declared.locale), phrases_for(lang)
        self._latest = (fetched_at or dt.datetime.now(dt.UTC)).date()

    def find(self, headline: range, body: range, zone: ZoneInfo | None) -> Published:
        """The date of the article with those lines. `zone` is the outlet's, if the user gave it."""
        shown = sorted(self._shown(headline, body), key=lambda date: -date.score)
        believable = [date for date in shown if date.score > 0]
        in_url = self._url_days()
        stamps = self._stamps(self._declared_values()) or [date.stamp for date in believable[:1] if date.stamp]
        if not (stamps or believable or in_url):
            stamps = self._stamps(self._script_values())
        if stamps:
            seen = [day for date in shown for day in date.readings]
            return _localise(stamps, seen + in_url, zone)
        if believable:
            readings = believable[0].readings
            return Published(next((day for day in readings if day in in_url), readings[0]))
        return Published(in_url[0] if in_url else self._relative_day(headline, body, zone))

    def _possible(self, day: dt.date) -> bool:
        return day.year > 1850 and day not in _PLACEHOLDERS and day - _DAY <= self._latest

    def _stamps(self, values: Iterator[object]) -> list[dt.datetime]:
        stamps = (self._reader.stamp(text) for text in map(plain, values) if text)
        return [stamp for stamp in stamps if stamp and self._possible(stamp.date())]

    def _declared_values(self) -> Iterator[object]:
        declared = self._declared
        yield declared.article.get("datePublished")
        yield declared.meta.get("article:published_time")
        yield declared.web_page.get("datePublished")
        yield from (
            value for key, value in declared.meta.items() if _PUBLISHED_KEY.search(key) and not _OTHER_KEY.search(key)
        )
        yield declared.article.get("dateCreated")
        yield from (
            value for key, value in declared.meta.items() if _DATED_KEY.search(key) and not _OTHER_KEY.search(key)
        )

    def _script_values(self) -> Iterator[object]:
        """The date in the page's scripts, if they hold just one. Several would be those of other articles."""
        scripts = (script.text or "" for script in self._layout.elements[0].iter("script"))
        values = [value for script in scripts if "ublish" in script for value in _SCRIPT_STAMP.findall(script)]
        if len({value[:10] for value in values}) == 1:
            yield values[0]

    def _url_days(self) -> list[dt.date]:
        days = []
        for url in (self._declared.url, self._declared.canonical_url):
            if match := _URL_DAY.search(split_url(url)[1]):
                year, month, day = match.group(1, 3, 4) if match[1] else match.group(5, 6, 7)
                days += self._stamps(iter([f"{year}-{month}-{day}"]))
        return [day.date() for day in days]

    def _near(self, headline: range, body: range) -> Iterator[tuple[int, float]]:
        """The short lines where a date may stand, each with a score for its place."""
        lines = self._layout.lines
        top = headline.start if headline else body.start
        start = max(top, body.start) if body.start - top < 2 * _REACH else top
        for at in dict.fromkeys(
            (*range(top - 8, start + 8), *range(top, top + _REACH), *range(body.stop - 3, body.stop + 12))
        ):
            if 0 <= at < len(lines) and len(lines[at].text) < 200 and at not in headline:
                if at < top:
                    yield at, 0.9 - 0.15 * (top - at)
                elif at <= start + 1:
                    yield at, 1.2 - 0.02 * (at - top)
                elif at >= body.stop - 3:
                    yield at, 0.4 - 0.05 * abs(at - body.stop)
                else:
                    yield at, 0.3 - 0.05 * (at - start)

    def _shown(self, headline: range, body: range) -> Iterator[_Shown]:
        layout = self._layout
        places = dict(self._near(headline, body))
        for node, element in enumerate(layout.elements):
            if (element.tag in ("time", "abbr", "relative-time") or element.get("itemprop") == "datePublished") and (
                at := layout.starts[node]
            ) in places:
                value = element.get("datetime") or element.get("content") or element.get("title")
                for stamp in self._stamps(iter([value])):
                    text = layout.lines[at].text.lower()
                    label = text.partition((element.text or "\n").strip().lower() or "\n")[0]
                    yield _Shown(places[at] + 0.4 + self._marks(at, node, label), (stamp.date(),), stamp)
        for at, place in places.items():
            line, label_start = layout.lines[at], 0
            for written in self._reader.find(line.text):
                if readings := tuple(filter(self._possible, written.readings)):
                    label = line.text[label_start : written.start].lower()
                    in_prose = max(0, line.size - (written.end - written.start) - 60) / 60
                    yield _Shown(place - in_prose + self._marks(at, line.node, label), readings)
                label_start = written.end

    def _marks(self, at: int, node: int, label: str) -> float:
        """What the words before a date, and the names of its elements, say for it or against it."""
        layout, phrases = self._layout, self._phrases
        if not label.strip() and at and len(layout.lines[at - 1].text) < 20:
            label = layout.lines[at - 1].text.lower()
        own = layout.names(node)
        around = [
            f"{layout.elements[n].tag} {layout.names(n)}"
            for n in layout.ancestors(at, 3)
            if layout.stops[n] - layout.starts[n] < 12
        ]
        score = 0.2 * bool(_DATE_NAME.search(" ".join([own, *around[:2]]))) - 1.0 * bool(
            _ELSEWHERE_NAME.search(" ".join(around[1:]))
        )
        if phrases.updated.search(label[-30:]) or (
            _UPDATE_NAME.search(own) and "publi" not in own and "entry-date" not in own
        ):
            return score - 0.7
        return score + 0.5 * bool(phrases.published.search(label[-30:]) or "publi" in own)

    def _relative_day(self, headline: range, body: range, zone: ZoneInfo | None) -> dt.date | None:
        """The day of a stamp such as "3 hours ago", which means something only beside the time of the fetch."""
        if not self._fetched_at:
            return None
        now = self._fetched_at.astimezone(zone) if zone else self._fetched_at
        for at, place in self._near(headline, body):
            text = self._layout.lines[at].text.lower()
            if place > 0.7 and at not in body and len(text) < 80 and not self._phrases.updated.search(text):
                if (age := self._reader.age(text)) is not None:
                    return (now - age).date()
                if re.search(r"\d[:.h]\d\d", text) and self._phrases.today.search(text):
                    return now.date()
                if self._phrases.yesterday.search(text) and (len(text) < 25 or re.search(r"\d[:.h]\d\d", text)):
                    return now.date() - _DAY
        return None


def _localise(stamps: list[dt.datetime], seen: list[dt.date], zone: ZoneInfo | None) -> Published:
    """The first stamp's day. Many sites write stamps in UTC, so the page's other dates then tell the local day."""
    first = stamps[0]
    alike = [stamp for stamp in stamps if stamp.tzinfo and abs(stamp.date() - first.date()) <= _DAY]
    exact = next((stamp for stamp in alike if stamp.time() != dt.time()), None)
    utc = exact.astimezone(dt.UTC).replace(microsecond=0) if exact else None
    if utc is None or first.utcoffset() != dt.timedelta():
        return Published(first.date(), utc)
    if local := next((stamp for stamp in alike if stamp.utcoffset()), None):
        return Published(local.date(), utc)
    if zone:
        return Published(utc.astimezone(zone).date(), utc)
    possible = {(utc + dt.timedelta(hours=hours)).date() for hours in (-10, 13)}
    # A `time` element repeats the stamp in UTC, so a day that differs says more than one that agrees.
    return Published(next((day for day in seen if day in possible), utc.date()), utc)
