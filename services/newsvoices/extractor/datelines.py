"""The dates that readers see around the headline and at the article's end."""

import datetime as dt
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from newsvoices.extractor.dates import DateReader
from newsvoices.extractor.layout import Layout
from newsvoices.extractor.phrases import Phrases

_DATE_NAME = re.compile(r"date|time|publi|posted|datum|fecha|meta|byline|stamp")
_UPDATE_NAME = re.compile(r"modif|updat")
_FIRST_NAME = re.compile(r"publish|entry-date")
_ELSEWHERE_NAME = re.compile(r"comment|related|caption|recent|popular|today|current-?date|top-?bar|masthead|blockquote")
_AFTER_OPENING_DATE = re.compile(r"\)?\s*[-–—:|(/]")
_CLOCK = re.compile(r"\d[:.h]\d\d")
_STAMPED_TAGS = ("time", "abbr", "relative-time", "span", "div", "p", "meta")
_STAMPS = ("datetime", "content")
_LOOSE_STAMPS = (*_STAMPS, "title", "data-timestamp", "data-time", "data-date")
"""Attributes that hold a stamp only on an element that is marked as a date."""
_LONGEST_LINE = 200
_MOST_DISTANT, _MOST_NODES = 50, 300
"""The most distant lines, and the most elements of a line, that are searched for a date."""


@dataclass(frozen=True, slots=True)
class Dateline:
    """A date that is the article's own, by its place, its label and its markup."""

    score: float
    is_first: bool
    is_update: bool
    readings: tuple[dt.date, ...]
    stamp: dt.datetime | None = None
    """What its element states for machines."""

    @property
    def is_sure(self) -> bool:
        """Whether it stands right under the headline, or is labelled."""
        return self.score > 1


class Datelines:
    """Finds the datelines of the article whose headline and body have the given lines."""

    def __init__(self, layout: Layout, headline: range, body: range, reader: DateReader, phrases: Phrases) -> None:
        self._layout, self._body, self._reader, self._phrases = layout, body, reader, phrases
        top = headline.start if headline else body.start
        first = max(top, body.start)
        scores = (
            *((at, 0.4 - 0.05 * abs(at - body.stop)) for at in range(body.stop - 3, body.stop + 12)),
            *((at, 0.8 - 0.1 * abs(body.start - at)) for at in range(body.start - 6, body.start + 8)),
            *((at, 0.9 - 0.15 * (top - at)) for at in range(top - 8, top)),
            *((at, 1.2 - 0.03 * (at - top)) for at in range(top, min(first + 2, top + 25))),
        )
        self._places = {at: score for at, score in scores if 0 <= at < len(layout.lines)}
        """How likely each line is, by its place alone, to hold the date."""
        self._headline = headline

    def dates(self) -> list[Dateline]:
        """The believable ones, best first."""
        found = (date for at in self._places for date in (*self._stamped(at), *self._written(at), *self._stacked(at)))
        return sorted((date for date in found if date.score > 0), key=lambda date: -date.score)

    def distant_dates(self) -> list[Dateline]:
        """Dates anywhere on the page that are called its publication, if they agree. Several would be teasers'."""
        lines = enumerate(self._layout.lines)
        short = (at for at, line in lines if line.size < _LONGEST_LINE and any(map(str.isdigit, line.text)))
        labelled = (at for at in short if self._phrases.published.search(self._layout.lines[at].text.lower()))
        marked = (
            start
            for start, tag, element in zip(self._layout.starts, self._layout.tags, self._layout.elements, strict=True)
            if tag in _STAMPED_TAGS and element.get("itemprop") == "datePublished" and start < len(self._layout.lines)
        )
        places = sorted({*labelled, *marked})[:_MOST_DISTANT]
        found = (date for at in places for date in (*self._stamped(at), *self._written(at)))
        dates = [date for date in found if date.is_first and not date.is_update and date.score > 0]
        return dates if len({date.readings[0] for date in dates}) == 1 else []

    def likelier(self, readings: tuple[dt.date, ...]) -> dt.date:
        """Settles a date such as 03/04/2025 by the same day written plainly, anywhere on the page."""
        if len(set(readings)) == 1:
            return readings[0]
        texts = (line.text for line in self._layout.lines if line.size < _LONGEST_LINE)
        others = {written.readings for text in texts for written in self._reader.find(text)}
        return next((day for day in readings if (day,) in others), readings[0])

    def relative_day(self, zone: ZoneInfo | None) -> dt.date | None:
        """The day of a dateline such as "3 hours ago", which means something only beside the time of the fetch."""
        if not (fetched_at := self._reader.fetched_at):
            return None
        now = fetched_at.astimezone(zone) if zone else fetched_at
        for at in sorted(self._places, key=lambda at: -self._places[at]):
            line = self._layout.lines[at]
            text = line.text.lower()
            is_prose = len(text) > 80 or at in self._headline or (at in self._body and text.endswith("."))
            if is_prose or self._judge(at, line.node, "", ()).score < 0.7 or self._phrases.updated.search(text):
                continue
            if (age := self._reader.age(text)) is not None:
                return (now - age).date()
            if _CLOCK.search(text) and self._phrases.today.search(text):
                return now.date()
            if self._phrases.yesterday.search(text) and (len(text) < 25 or _CLOCK.search(text)):
                return now.date() - dt.timedelta(days=1)
        return None

    def _stamped(self, at: int) -> Iterator[Dateline]:
        layout = self._layout
        for node in range(bisect_left(layout.starts, at), bisect_left(layout.starts, at + 1))[:_MOST_NODES]:
            if layout.tags[node] in _STAMPED_TAGS:
                element, tag = layout.elements[node], layout.tags[node]
                if tag == "meta" and (element.get("itemprop") != "datePublished" or at < self._headline.start):
                    continue
                is_date = tag in ("time", "abbr") or "date" in element.get("class", "")
                value = next(filter(None, map(element.get, _LOOSE_STAMPS if is_date else _STAMPS)), None)
                if value and (stamp := self._reader.stamp(value)):
                    pieces = layout.lines[at].pieces
                    own = next((place for place, (_, holder) in enumerate(pieces) if holder >= node), len(pieces))
                    label = "".join(text for text, _ in pieces[:own])
                    readings = self._reader.readings(value) or (stamp.date(),)
                    exact = stamp if len(set(readings)) == 1 else None
                    yield self._judge(at, node, label + (element.text or ""), readings, 0.4, exact)

    def _written(self, at: int) -> Iterator[Dateline]:
        line, label_start = self._layout.lines[at], 0
        if at in self._headline:
            return
        for written in self._reader.find(line.text if line.size < _LONGEST_LINE else line.text[:60]):
            rest = line.size - (written.end - written.start)
            # As in "Madrid, 4 March 2025 - The text".
            opens_text = written.start == 0 or (
                written.start < 30 and _AFTER_OPENING_DATE.match(line.text, written.end)
            )
            if opens_text and rest > 100 and 0 <= at - self._body.start < 3:
                odds = -0.4
            elif at in self._body and rest > 30 and line.text.endswith((".", "。")):
                odds = -2
            else:
                odds = -max(0, rest - 60) / 60
            yield self._judge(at, line.node, line.text[label_start : written.start], written.readings, odds)
            label_start = written.end

    def _stacked(self, at: int) -> Iterator[Dateline]:
        """A date drawn as a calendar leaf, with a line each for its day, month and year."""
        lines = self._layout.lines[at : at + 3]
        if all(line.size < 10 for line in lines):
            text = " ".join(line.text for line in lines)
            for written in self._reader.find(text):
                if written.start == 0 and written.end > len(lines[0].text):
                    yield self._judge(at, lines[0].node, "", written.readings)

    def _judge(
        self,
        at: int,
        node: int,
        label: str,
        readings: tuple[dt.date, ...],
        odds: float = 0,
        stamp: dt.datetime | None = None,
    ) -> Dateline:
        """Weighs the words before a date and the names of its elements."""
        layout = self._layout
        if not label.strip() and at and len(layout.lines[at - 1].text) < 20:
            label = layout.lines[at - 1].text
        label, own = label[-50:].lower(), layout.names(node)
        boxes = [box for box in layout.ancestors(at, 4) if len(layout.span(box)) < 12]
        around = [f"{layout.tags[box]} {layout.names(box)}" for box in boxes]
        outside = at < self._headline.start and self._is_in_site_header(at)
        is_first = bool(self._phrases.published.search(label) or _FIRST_NAME.search(own))
        is_update = bool(self._phrases.updated.search(label) or (_UPDATE_NAME.search(own) and not is_first))
        score = (
            self._places.get(at, 0)
            + odds
            + 0.5 * (is_first or is_update)
            + 0.2 * bool(_DATE_NAME.search(" ".join([own, *around[:2]])))
            - 1.2 * bool(outside or _ELSEWHERE_NAME.search(" ".join(around)) or self._is_teaser(boxes))
        )
        return Dateline(score, is_first, is_update, readings, stamp)

    def _is_teaser(self, boxes: list[int]) -> bool:
        """A teaser links to its article. Templates also give that name to an article's own lead and dateline."""
        layout = self._layout
        if not any("teaser" in layout.names(box) for box in boxes):
            return False
        apart = (layout.span(box) for box in boxes if self._headline.start not in layout.span(box))
        return any(layout.lines[at].linked > 0.5 for lines in apart for at in lines)

    def _is_in_site_header(self, at: int) -> bool:
        """A date above the headline that the site's own header holds is the day of the visit."""
        layout = self._layout
        return any(
            layout.tags[node] in ("header", "nav", "aside") and layout.stops[node] <= self._headline.start
            for node in layout.ancestors(at, 8)
        )
