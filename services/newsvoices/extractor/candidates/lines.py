"""The page as the lines that a reader sees."""

from dataclasses import dataclass

from lxml import etree
from lxml.html import HtmlElement

from newsvoices.extractor.candidates.marks import marks_of
from newsvoices.schemas.bylines import Mark

_INLINE = frozenset("a abbr b bdi cite code em font i img label mark small span strong sub sup time u wbr".split())  # noqa: SIM905
_UNREAD = frozenset("head script style noscript svg select textarea template iframe nav pre".split())  # noqa: SIM905
_PASSED_TO_BLOCKS = int(~Mark.AUTHOR)
_MOST_LINES = 5000


@dataclass(slots=True)
class Line:
    """The pieces of text between two block boundaries, each with its marks."""

    pieces: list[str]
    marks: list[int]
    markup: str
    steps_to_headline: int
    text: str = ""


def read_lines(tree: HtmlElement, headline: HtmlElement | None) -> tuple[list[Line], int | None]:
    """The lines in order, and the headline's place among them.

    What wraps the headline marks nothing: a class such as `has-comments` or `author-jane` describes the whole page.
    """
    wrappers = {} if headline is None else {element: n for n, element in enumerate(headline.iterancestors(), 1)}
    lines: list[Line] = []
    line: Line | None = None
    headline_at = None
    marks, markup, steps = 0, "", len(wrappers)
    outer: list[tuple[int, str, int, bool]] = []
    walk = etree.iterwalk(tree, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        if event == "start":
            tag, text = element.tag, element.text
            block = tag not in _INLINE
            outer.append((marks, markup, steps, block))
            if element in wrappers:
                steps = wrappers[element]
            elif tag in _UNREAD:
                walk.skip_subtree()
                continue
            elif text or len(element):
                classes = element.get("class", "")
                marks = (marks & _PASSED_TO_BLOCKS if block else marks) | marks_of(element, tag, classes)
                markup = classes or markup
                if element is headline:
                    headline_at = len(lines)
            if block:
                line = None
        else:
            text = element.tail
            if event == "end":
                marks, markup, steps, block = outer.pop()
                if block:
                    line = None
        if text and not text.isspace():
            if line is not None:
                line.pieces.append(text)
                line.marks.append(marks)
            elif len(lines) < _MOST_LINES:
                lines.append(line := Line([text], [marks], markup, steps))
            else:
                break
    for line in lines:
        line.text = " ".join(line.pieces).strip()
    return lines, headline_at
