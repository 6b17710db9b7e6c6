"""A page as a reader sees it: lines of text, and the elements that hold them. One walk of the tree builds it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree
from lxml.html import HtmlElement


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BLOCKS = _tags(
    "address article aside blockquote body br caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr label legend li main menu nav ol p pre section summary table tr ul"
)
_CELLS = _tags("td th")
_STRESSED = _tags("b em i strong")
_MEDIA = _tags("amp-img audio canvas embed iframe img object picture video")
_CONTROLS = _tags("button input select textarea")
_UNREAD = (_MEDIA | _CONTROLS | _tags("annotation noembed noscript rp rt script style svg template title")) - {
    "embed",  # libxml2 does not know that this one is empty, and nests the rest of its parent in it.
    "picture",
}
_UNSEEN_SPAN = re.compile(r"sr-only|screen-?reader|visually-?hidden|display: ?none|tooltip-?(?:text|content)", re.I)
_SET_APART_SPAN = re.compile(r"caption|credit", re.I)
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u2060\ufeff]")


def tidy(text: str) -> str:
    """Text on one line, in composed form, without control characters or soft hyphens."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join(_INVISIBLE.sub("", text).split())
    return unicodedata.normalize("NFC", text)


@dataclass(slots=True)
class Line:
    """The text between two breaks. `node` holds its longest piece."""

    text: str
    node: int
    linked: float
    """The share of it that is in links."""
    stressed: float
    """The share of it in bold or italics."""
    after_media: bool
    after_control: bool

    @property
    def size(self) -> int:
        """Its length, where a Chinese, Japanese or Korean character counts for three letters."""
        return len(self.text) * (3 if self.text[len(self.text) // 2] >= "\u2e80" else 1)


@dataclass(slots=True)
class Layout:
    """The lines in reading order. Each other list has one entry for each node; node 0 is the root."""

    lines: list[Line] = field(default_factory=list)
    elements: list[HtmlElement] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    """The first line of each node."""
    stops: list[int] = field(default_factory=list)
    """One past the last line of each node."""

    def ancestors(self, line: int, most: int) -> Iterator[int]:
        """The nodes around a line, innermost first and short of the root."""
        node = self.lines[line].node
        while node and most:
            yield node
            node, most = self.parents[node], most - 1

    def text(self, node: int) -> str:
        """All of a node's lines as one."""
        return " ".join(line.text for line in self.lines[self.starts[node] : self.stops[node]])

    def names(self, node: int) -> str:
        """What the template calls a node, in lower case."""
        get = self.elements[node].get
        return f"{get('class', '')} {get('id', '')} {get('itemprop', '')} {get('data-testid', '')}"[:300].lower()


class _Typesetter:
    """Gathers pieces of text into lines."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.pieces: list[str] = []
        self.links = self.stresses = 0
        self.after_media = self.after_control = False
        self._total = self._linked = self._stressed = self._longest = self._node = 0

    def add(self, text: str, node: int) -> None:
        if size := len(text.strip()):
            self._total += size
            if self.links:
                self._linked += size
            if self.stresses:
                self._stressed += size
            if size > self._longest:
                self._longest, self._node = size, node
        if self._total:
            self.pieces.append(text)

    def end_line(self) -> None:
        if text := tidy("".join(self.pieces)):
            shares = self._linked / self._total, self._stressed / self._total
            self.lines.append(Line(text, self._node, *shares, self.after_media, self.after_control))
            self.after_media = self.after_control = False
        self.pieces.clear()
        self._total = self._linked = self._stressed = self._longest = 0


def lay_out(tree: HtmlElement) -> Layout:
    """The layout of a page. The tree is left as it is."""
    setter = _Typesetter()
    lines, pieces = setter.lines, setter.pieces
    layout = Layout(lines)
    opened: list[tuple[int, str]] = [(0, "")]
    walk = etree.iterwalk(tree, events=("start", "end"))
    for event, element in walk:
        if event == "start":
            tag = str(element.tag)
            if tag == "span":
                tag = _span_acts_as(element)
            if pieces and tag in _BLOCKS:
                setter.end_line()
            node = len(layout.elements)
            layout.elements.append(element)
            layout.parents.append(opened[-1][0])
            layout.starts.append(len(lines))
            layout.stops.append(len(lines))
            opened.append((node, tag))
            if tag == "a":
                setter.links += 1
            elif tag in _STRESSED:
                setter.stresses += 1
            elif tag in _MEDIA:
                setter.after_media = True
            elif tag in _CONTROLS:
                setter.after_control = True
            if tag in _UNREAD:
                walk.skip_subtree()
            elif text := element.text:
                setter.add(text, node)
        else:
            node, tag = opened.pop()
            if tag == "a":
                setter.links -= 1
            elif tag in _STRESSED:
                setter.stresses -= 1
            elif pieces and (tag in _BLOCKS or not node):
                setter.end_line()
            elif tag in _CELLS:
                setter.add(" ", node)
            layout.stops[node] = len(lines) + bool(pieces)
            if text := element.tail:
                setter.add(text, opened[-1][0])
    return layout


def _span_acts_as(span: HtmlElement) -> str:
    if look := span.get("class", "") + span.get("style", ""):
        if _UNSEEN_SPAN.search(look):
            return "template"
        if _SET_APART_SPAN.search(look):
            return "div"
    return "span"
