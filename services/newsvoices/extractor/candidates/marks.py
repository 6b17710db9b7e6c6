"""What an element's tag and attributes say of the text inside it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import or_

from lxml.html import HtmlElement

from newsvoices.extractor.layout import Layout
from newsvoices.schemas.bylines import Mark

_AUTHOR = (
    r"author(?!i[tsz])|autor(?!i[tsz])|auteur|writer|creator|contributor|journalist|reporter|redakteur|verfasser"
    r"|\bfirma\b|signature|forfatter|zuozhe"
)
_CLASS_WORDS = {
    Mark.AUTHOR | Mark.IN_AUTHOR: _AUTHOR,
    Mark.BYLINE: r"byline|\bby\b|postedby|writtenby|submitted",
    Mark.NAME: r"name\b|\bfn\b|vcard|\bperson\b|\buser\b",
    Mark.JOB: r"\bjob|\brole\b|position\b|designation|occupation|location",
    Mark.BIO: r"\bbio|about|profile|authorbox|description",
    Mark.DETAILS: r"meta|\binfo|dateline|\bsource|posted|attribution",
    Mark.DATE: r"\bdate|\btime\b|timestamp|published",
    Mark.COMMENT: r"comment(?!ary|ator)|kommentare|comentario|disqus|\brepl(?:y|ies)\b|\brespond\b",
    Mark.CAPTION: r"caption|credit|copyright|photographer|\b(?:photo|foto|image|picture|figure)\b",
    Mark.TEASER: r"related|teaser|recommend|popular|trending|promo|latest|recent|\b(?:more\b|most\b|card|next\b|prev)",
    Mark.ASIDE: r"sidebar|\baside\b|widget|\brail\b",
    Mark.MENU: r"menu|\bnav|breadcrumb|\btags?\b|categor|share|social",
    Mark.HEADER: r"head\b|header|hero",
    Mark.FOOTER: r"footer",
    Mark.QUOTE: r"quote|testimonial|tweet",
    Mark.HIDDEN: r"hidden|modal|popup|tooltip",
}
_CLASSES = [(int(mark), re.compile(words)) for mark, words in _CLASS_WORDS.items()]
_TAG_NAMES = {
    Mark.AUTHOR | Mark.IN_AUTHOR: "address",
    Mark.LINK: "a",
    Mark.DATE: "time",
    Mark.EMPHASIS: "b strong i em",
    Mark.HEADING: "h1 h2 h3 h4 h5 h6",
    Mark.CAPTION: "figure figcaption",
    Mark.ASIDE: "aside",
    Mark.HEADER: "header",
    Mark.FOOTER: "footer",
    Mark.LIST: "li",
    Mark.QUOTE: "blockquote",
    Mark.OTHER_ARTICLE: "article",
}
_TAGS = {tag: int(mark) for mark, tags in _TAG_NAMES.items() for tag in tags.split()}
_LINK_KINDS = {"contact": Mark.CONTACT_LINK.value, "profile": Mark.PROFILE_LINK.value, "topic": Mark.TOPIC_LINK.value}
_LINK = re.compile(
    r"[/?&:](?:(?P<contact>(?<=mailto:)|(?:www\.)?(?:twitter|x|facebook|instagram|linkedin)\.com)"
    r"|(?P<profile>(?:authors?|autor(?:en|es|e|in)?|auteurs?|by|profiles?|profil|perfil|staff|people|person(?:en)?|team"
    r"|writers?|contributors?|columnists?|journalists?|reporters?|redaktion|users?|members?)[/=]|@)"
    r"|(?P<topic>(?:tags?|category|kategorie|topics?|thema)/))"
)
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_LABELS = frozenset(("class", "id", "data-testid", "data-component"))
_SIGNED = int(Mark.AUTHOR | Mark.BYLINE | Mark.REL_AUTHOR | Mark.PROFILE_LINK)
_OF_LARGE_BOXES = int(~Mark.AUTHOR)
_LINES_OF_A_BOX = 8
_DEEPEST = 40
_TO_A_PERSON = _SIGNED | int(Mark.CONTACT_LINK)
_MOST_HINT_NODES = 150
_HINT = 40


class Markup:
    """The marks of a page's nodes, each with those that it inherits.

    What wraps the headline or the body marks nothing: `has-comments` or `author-jane` describes the whole page.
    """

    def __init__(self, layout: Layout, headline: int, prose: Sequence[int]) -> None:
        self._layout = layout
        self._around_headline = list(layout.ancestors(headline, _DEEPEST))
        wrappers = [node for node in self._around_headline if layout.stops[node] - layout.starts[node] > 1]
        if len(prose) > 2:
            wrappers += (n for n in layout.ancestors(prose[len(prose) // 3], _DEEPEST) if layout.stops[n] > prose[-2])
        self._marks = dict.fromkeys((0, *wrappers), 0)

    def marks(self, node: int) -> int:
        """The bits of `Mark` for the text that a node holds."""
        layout, unknown = self._layout, []
        while node not in self._marks:
            unknown.append(node)
            node = layout.parents[node]
        marks = self._marks[node]
        for node in reversed(unknown):
            marks |= _own_marks(layout.elements[node])
            if layout.stops[node] - layout.starts[node] > 2:
                marks &= _OF_LARGE_BOXES
            self._marks[node] = marks
        return marks

    def signed_lines(self, reach: range) -> set[int]:
        """The first lines of the elements that are named for an author, or link to one."""
        layout, lines = self._layout, set[int]()
        for node in self._nodes(reach):
            start, stop = layout.starts[node], layout.stops[node]
            if start < stop and _own_marks(layout.elements[node]) & _SIGNED and self._marks.get(node) != 0:
                lines.update(range(start, min(stop, start + _LINES_OF_A_BOX)))
        return lines

    def hints(self, lines: range) -> list[str]:
        """The short descriptions of the pictures on some lines, and the ends of their links to people."""
        layout, hints = self._layout, []
        for node in self._nodes(lines)[:_MOST_HINT_NODES]:
            if layout.tags[node] == "img" and len(alt := layout.elements[node].get("alt", "")) < _HINT:
                hints.append(alt)
            elif layout.tags[node] == "a" and _own_marks(layout.elements[node]) & _TO_A_PERSON:
                hints.append(layout.elements[node].get("href", "").partition("?")[0][-_HINT:])
        return hints

    def template(self, line: int) -> tuple[str | None, int]:
        """What lines from one template have in common."""
        node = self._layout.lines[line].node
        return self._layout.elements[node].get("class"), self.marks(node)

    def steps_to_headline(self, line: int) -> int:
        """Elements from the headline up to the first that holds the line too."""
        starts, stops, around = self._layout.starts, self._layout.stops, self._around_headline
        return next((n for n, node in enumerate(around) if starts[node] <= line < stops[node]), len(around))

    def _nodes(self, lines: range) -> range:
        return range(bisect_left(self._layout.starts, lines.start), bisect_left(self._layout.starts, lines.stop))


def _own_marks(element: HtmlElement) -> int:
    marks = _TAGS.get(str(element.tag), 0)
    for name, value in element.items():
        if name in _LABELS:
            marks |= _class_marks(value)
        elif name == "href":
            if link := _LINK.search(value, 0, 120):
                marks |= _LINK_KINDS[link.lastgroup or ""]
        elif name == "rel" and "author" in value:
            marks |= Mark.REL_AUTHOR.value
        elif name in ("itemprop", "property"):
            marks |= _property_marks(value)
    return marks


@lru_cache(maxsize=8192)
def _class_marks(classes: str) -> int:
    return reduce(or_, map(_word_marks, _WORD.findall(classes, 0, 200)), 0)


@lru_cache(maxsize=16384)
def _word_marks(word: str) -> int:
    word = word.lower()
    return sum(mark for mark, pattern in _CLASSES if pattern.search(word))


def _property_marks(name: str) -> int:
    marks = _class_marks(name)
    return marks | Mark.MICRODATA.value if marks & Mark.AUTHOR.value else marks
