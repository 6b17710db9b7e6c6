"""A light copy of the visible part of a page, in which any node's text is a slice of one list."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from lxml.html import HtmlElement

from newsvoices.extractor.posts.wording import is_time

_UNREAD_TAGS = frozenset({"script", "style", "svg", "select", "textarea", "template", "head", "nav", "iframe", "label"})
_UNREAD = re.compile(r"signature|pingback|trackback|comment-respond")
_QUOTE = re.compile(r"(?<![a-z])(?<!to-)(?<!can-)(?<!multi-)(?:block|bb)?quote(?!d|able)")
_BODY = re.compile(r"content|text|message|body")
_ROW_STATE = re.compile(r"\d+|\b(?:odd|even|alt|first|last|active|clearfix)\b(?!-)")
_SUBJECT_CLASS = re.compile(r"(?<!\S)(?:category|tag|has|no|with|comment-author)-\S+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "br", "dd", "div", "dl", "dt", "footer", "header", "hr", "li"}
    | {"ol", "p", "pre", "section", "table", "td", "th", "tr", "ul", "h1", "h2", "h3", "h4", "h5", "h6"}
)


@dataclass(slots=True, eq=False)
class Node:
    """An element. Its text is `runs[start:end]`, and it and its descendants are `nodes[first:last]`."""

    element: HtmlElement
    parent: "Node | None"
    tag: str
    label: str
    """The tag and the first class, which is what nodes that align have in common."""
    marks: str
    link: "Node | None"
    quoted: bool
    start: int
    first: int
    end: int = 0
    last: int = 0
    children: list["Node"] = field(default_factory=list)

    def lineage(self) -> Iterator["Node"]:
        """The node and then its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def holds(self, other: "Node") -> bool:
        """Whether the other is this node or lies within it."""
        return self.first <= other.first < self.last


@dataclass(slots=True, eq=False)
class Run:
    """The text between two tags."""

    text: str
    node: Node
    index: int
    gap: str
    """What parts it from the run before: nothing, a space or a line break."""
    timed: bool


class Outline:
    """The nodes and runs of some parts of a page, under one root."""

    def __init__(self, page: HtmlElement, parts: Iterable[HtmlElement]) -> None:
        self.root = Node(page, None, "", "", "", None, False, 0, 0)
        self.nodes = [self.root]
        self.runs: list[Run] = []
        self._gap = ""
        stack = [(self.root, iter(parts))]
        while stack:
            node, children = stack[-1]
            if (element := next(children, None)) is None:
                node.end, node.last = len(self.runs), len(self.nodes)
                stack.pop()
                if node.tag in _BLOCKS:
                    self._gap = "\n"
                if node.parent:
                    self._read(node.element.tail, node.parent)
            elif child := self._open(element, node):
                self._read(element.text, child)
                stack.append((child, iter(element)))
            else:
                self._read(element.tail, node)

    def _open(self, element: HtmlElement, parent: Node) -> Node | None:
        tag = element.tag
        if not isinstance(tag, str) or tag in _UNREAD_TAGS:
            return None
        label, classes, unread, quoted = _read_classes(tag, element.get("class", ""))
        if unread:
            return None
        marks = classes + _other_marks(element)
        node = Node(
            element, parent, tag, label, marks, parent.link, quoted or parent.quoted, len(self.runs), len(self.nodes)
        )
        if tag == "a":
            node.link = node
        elif tag in _BLOCKS:
            self._gap = "\n"
        parent.children.append(node)
        self.nodes.append(node)
        return node

    def _read(self, raw: str | None, node: Node) -> None:
        if not raw or node is self.root:
            return
        if raw[0].isspace():
            self._gap = self._gap or " "
        if text := " ".join(raw.split()):
            self.runs.append(Run(text, node, len(self.runs), self._gap, node.tag == "time" or is_time(text)))
            self._gap = " " if raw[-1].isspace() else ""


def join(runs: Iterable[Run]) -> str:
    """The text as a reader sees it, with one paragraph to a line."""
    return "".join(run.gap + run.text for run in runs).strip()


def marks_of(element: HtmlElement) -> str:
    """What the markup calls an element: its classes, id and schema.org terms, in lower case."""
    return _read_classes("", element.get("class", ""))[1] + _other_marks(element)


def _other_marks(element: HtmlElement) -> str:
    names = element.keys()
    marks = [element.get(name, "") for name in names if name in ("id", "itemprop", "itemtype", "data-testid")]
    return " " + _CAMEL.sub("-", " ".join(marks)).lower() if marks else ""


@lru_cache(maxsize=4096)
def _read_classes(tag: str, classes: str) -> tuple[str, str, bool, bool]:
    """The label and the marks of an element, whether to leave it unread, and whether it is a quotation."""
    marks = _SUBJECT_CLASS.sub("", _CAMEL.sub("-", classes).lower())
    first = "".join(_ROW_STATE.sub("", classes).split()[:1])
    # Some forums put each whole post in a blockquote.
    quoted = not _BODY.search(marks) if tag == "blockquote" else tag in _BLOCKS and bool(_QUOTE.search(marks))
    return f"{tag}.{first}" if first else tag, marks, bool(_UNREAD.search(marks)), quoted
