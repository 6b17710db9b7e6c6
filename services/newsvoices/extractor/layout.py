"""A page as a reader sees it: lines of text, and the elements that hold them. One walk of the tree builds it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

# What a tag does to the text. Plain integers, because the walk tests them for every element.
_LINK, _STRESS, _MEDIA, _CONTROL, _BLOCK, _CELL, _UNREAD, _UNREAD_IF_SMALL, _DEPENDS = (1 << bit for bit in range(9))
_TAGS = {
    _STRESS: "b em i strong",
    _BLOCK: (
        "address article aside blockquote body br caption center dd details dialog div dl dt fieldset figcaption "
        "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html label legend li main menu nav ol p pre section "
        "summary table tr ul"
    ),
    _CELL: "td th",
    _DEPENDS: "a span sup template",
    _MEDIA: "embed img picture",
    _MEDIA | _UNREAD_IF_SMALL: "amp-img audio canvas iframe object video",
    _CONTROL | _UNREAD_IF_SMALL: "button input select textarea",
    _UNREAD_IF_SMALL: "noscript svg",
    _UNREAD: "annotation del noembed noframes rp rt script style title",
}
_ROLES: dict[object, int] = {tag: role for role, tags in _TAGS.items() for tag in tags.split()}
_UNSEEN_SPAN = re.compile(r"sr-only|screen-?reader|visually-?hidden|tooltip-?(?:text|content)|material-(?:icon|symbol)")
_HIDDEN = re.compile(r"display: ?none")
_SET_APART_SPAN = re.compile(r"caption|credit|pull-?quote")
_WORD_END = re.compile(r"[a-zß-ÿ]{2}[a-zß-ÿ.:!?]")
_NOT_LETTERS = re.compile(r"[\W_]+")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u200e\u200f\u2060\ufeff]")


def tidy(text: str) -> str:
    """Text on one line, in composed form, without control characters or soft hyphens."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join(_INVISIBLE.sub("", text).split())
    return unicodedata.normalize("NFC", text)


def letters(text: str) -> str:
    """What is left of a text to compare when case, spaces and punctuation do not count."""
    return _NOT_LETTERS.sub("", text.casefold())


@dataclass(slots=True)
class Line:
    """The text between two breaks."""

    text: str
    size: int
    """Its length, where a Chinese, Japanese or Korean character counts for three letters."""
    pieces: list[tuple[str, int]]
    """Each run of text between tags that is not blank, as written, with its node."""
    node: int
    """The node of its longest piece."""
    linked: float
    """The share of it that is in links."""
    stressed: float
    """The share of it in bold or italics."""
    after_media: bool
    after_control: bool


@dataclass(slots=True)
class Layout:
    """The lines in reading order. Each other list has one entry for each node; node 0 is the root."""

    lines: list[Line] = field(default_factory=list)
    elements: list[HtmlElement] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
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

    def span(self, node: int) -> range:
        """The lines of a node."""
        return range(self.starts[node], self.stops[node])

    def is_heading(self, line: int) -> bool:
        """Whether a line heads a passage or a table."""
        return any(self.tags[node] in ("h2", "h3", "h4", "th") for node in self.ancestors(line, 2))

    def size(self, lines: Iterable[int]) -> int:
        """The size of some lines together."""
        return sum(self.lines[at].size for at in lines)

    def names(self, node: int) -> str:
        """What the template calls a node, in lower case."""
        get = self.elements[node].get
        return f"{get('class', '')} {get('id', '')} {get('itemprop', '')} {get('data-testid', '')}"[:300].lower()


def lay_out(tree: HtmlElement) -> Layout:
    """The layout of a page. The tree is left as it is."""
    layout = Layout()
    lines, parents, stops = layout.lines, layout.parents, layout.stops
    roles: list[int] = []  # Of each node, with the links and stress that it inherits.
    pieces: list[tuple[str, int]] = []
    node = passed = 0  # `passed` gathers the roles of the elements since the last line.
    walk = etree.iterwalk(tree, events=("start", "end"))
    for event, element in walk:
        if event == "start":
            role = _ROLES.get(tag := element.tag, 0)
            if role >= _UNREAD_IF_SMALL:
                role = _settle(element, tag, role)
        else:
            role = roles[node]
        if pieces and role & _BLOCK:
            if line := _line(pieces, roles, passed):
                lines.append(line)
            pieces, passed = [], 0

        if event == "start":
            parents.append(node)
            roles.append(role | roles[node] & (_LINK | _STRESS) if roles else role)
            node = len(stops)
            layout.elements.append(element)
            layout.tags.append(str(tag))
            layout.starts.append(len(lines))
            stops.append(0)
            passed |= role
            if role & _UNREAD:
                walk.skip_subtree()
                continue
            text = element.text
        else:
            stops[node] = len(lines) + bool(pieces)
            node = parents[node]
            text = f" {element.tail or ''}" if role & _CELL else element.tail

        if text and not text.isspace():
            if pieces and text[0].isupper() and _WORD_END.fullmatch(pieces[-1][0][-3:]):
                text = " " + text  # Only a style sheet sets these two words apart.
            pieces.append((text, node))
        elif text and pieces and pieces[-1][0][-1] != " ":
            pieces[-1] = (pieces[-1][0] + " ", pieces[-1][1])
    return layout


def _settle(element: HtmlElement, tag: object, role: int) -> int:
    """The role of a tag that depends on more than its name."""
    if tag == "a":
        # An anchor that is never closed would make a link of all that follows.
        return 0 if element.get("href") is None and element.get("name") else _LINK
    if tag == "span":
        role = _span_role(element.get("class", "")[:300], element.get("style", "")[:300], element.get("hidden"))
        return 0 if role and element.get("id") == "more" else role
    if tag == "sup":
        return _UNREAD if any(link.get("href", "").startswith("#") for link in element[:1]) else 0
    if tag == "template":
        return _BLOCK if element.get("shadowrootmode") else _UNREAD
    if tag == "button" and (element.tail or "").strip() and next(element.iterancestors()).tag == "p":
        return 0  # A word of a sentence that opens an explanation.
    # An unclosed button swallows the rest of its page, and a `noscript` may be the only copy of an article.
    holds_paragraphs = len(element) and next(islice(element.iter("p"), 2, None), None) is not None
    return role if holds_paragraphs else role | _UNREAD


@lru_cache(maxsize=4096)
def _span_role(classes: str, style: str, hidden: str | None) -> int:
    """Hidden text is unread, unless it waits behind a "read more"."""
    look = f"{classes} {style}".lower()
    if _UNSEEN_SPAN.search(look) or ((hidden is not None or _HIDDEN.search(look)) and "more" not in look):
        return _UNREAD
    return _BLOCK if _SET_APART_SPAN.search(look) else 0


def _line(pieces: list[tuple[str, int]], roles: list[int], passed: int) -> Line | None:
    total = linked = stressed = longest = holder = 0
    for piece, node in pieces:
        length = len(piece.strip())
        total += length
        linked += length if roles[node] & _LINK else 0
        stressed += length if roles[node] & _STRESS else 0
        if length > longest:
            longest, holder = length, node
    if not (text := tidy(pieces[0][0] if len(pieces) == 1 else "".join([piece for piece, _ in pieces]))):
        return None
    size = len(text) * (3 if text[len(text) // 2] >= "\u2e80" else 1)
    return Line(
        text, size, pieces, holder, linked / total, stressed / total, passed & _MEDIA > 0, passed & _CONTROL > 0
    )
