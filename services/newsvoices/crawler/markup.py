"""Reads XML that may be ill-formed, one item at a time.

The text is cut at each item, and lxml parses every piece alone. So a bad item costs no other, memory follows the
largest item, and no DOCTYPE reaches the parser, which therefore can neither expand an entity nor fetch one.
"""

import html
import re
import time
from collections.abc import Container, Iterator, Mapping
from html.entities import html5
from itertools import islice
from typing import NamedTuple

from lxml import etree

from newsvoices.crawler.failures import FetchError

MAX_ITEMS = 100_000
"""Twice what the sitemap protocol allows."""
MAX_ITEM_LENGTH = 1_000_000
"""Of a longer item only the two ends are read. Its middle is the article's content."""
MAX_SECONDS = 15
"""The CPU time for the items of one document."""

_MAX_FIELD_LENGTH = 5000
_MAX_HEAD_LENGTH = 100_000
_MAX_TAGS = 20_000
_ENDS = {"<![CDATA[": "]]>", "<!--": "-->"}
_PREFIX = r"(?:([\w.-]{1,40}):)?"
_NAMESPACE = re.compile(r"""xmlns:([\w.-]{1,40})\s*=\s*("[^"<&]{1,200}"|'[^'<&]{1,200}')""")
_DECLARATION = re.compile(r"""<!ENTITY\s+([\w.-]+)\s+(?:"([^"]*)"|'([^']*)'|SYSTEM|PUBLIC)""")
_REFERENCE = re.compile(r"&(#\d{1,8}|#[xX][\da-fA-F]{1,8}|[\w.-]{1,40});")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_TEXT = re.compile(r"(?:<!\[CDATA\[(?:(?!<!\[CDATA\[).)*?\]\]>|[^<]++|<(?![A-Za-z/!]))*+(?=<)", re.DOTALL)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_NO_ENTITIES: Mapping[str, str] = {}
_NESTING = {"source", "author", "image"}


class Field(NamedTuple):
    """An element of an item. Its name is in lower case, and starts with a colon if its prefix is not the item's."""

    name: str
    text: str
    attributes: Mapping[str, str]


class Item(NamedTuple):
    """The attributes of an item's own tag, and its fields in order."""

    attributes: Mapping[str, str]
    fields: list[Field]


def tags(text: str, names: str) -> Iterator[re.Match[str]]:
    """Each start or end tag with one of these names, outside comments and CDATA: its slash, prefix and name."""
    pattern = re.compile(rf"<(?:!\[CDATA\[|!--|(/?){_PREFIX}((?i:{names}))(?=[\s>/])[^<>]*+>)")
    position = 0
    while match := pattern.search(text, position):
        position = match.end()
        if end := _ENDS.get(match[0]):
            # A section that is still open where the next one starts was never closed, and hides nothing.
            following = text.find(match[0], position)
            position = max(position, text.find(end, position, following if following >= 0 else None))
        else:
            yield match


def attributes(tag: str, entities: Mapping[str, str] = _NO_ENTITIES) -> dict[str, str]:
    """The attributes in a tag's text, by their names in lower case and without a prefix."""
    found: dict[str, str] = {}
    for name, *values in _ATTRIBUTE.findall(tag):
        found.setdefault(name.rpartition(":")[2].lower(), unescape("".join(values), entities))
    return found


class Document:
    """The items of one feed or sitemap, whose root element is at `root`."""

    def __init__(self, text: str, root: re.Match[str], item: str, wanted: Container[str]) -> None:
        self._text, self._wanted = text, wanted
        self._entities = _declared_entities(text[: min(root.start(), _MAX_HEAD_LENGTH)])
        self._spans = _spans(text, item, prefixes=(None, root[2], "rss"))
        head = text[root.start() : self._spans[0][0] if self._spans else None][:_MAX_HEAD_LENGTH]
        namespaces = list(dict(_NAMESPACE.findall(head)).items())[:40]
        self._wrapper = f"<w {' '.join(f'xmlns:{prefix}={name}' for prefix, name in namespaces)}>"
        self._parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        self.head = self._salvage(head + "<")
        """The root and what stands before the first item."""

    def items(self, nested: bool = False) -> Iterator[Item]:
        """Each item with its wanted children, or with its wanted descendants if `nested`."""
        deadline = time.thread_time() + MAX_SECONDS
        for start, end in self._spans:
            if time.thread_time() > deadline:
                raise FetchError("too_large")
            half = MAX_ITEM_LENGTH // 2
            piece = self._text[start : min(start + half, end)] + self._text[max(end - half, start + half) : end]
            try:
                element = etree.fromstring(f"{self._wrapper}{piece}</w>", self._parser)[0]
            except (etree.XMLSyntaxError, ValueError):
                yield self._salvage(piece)
            else:
                yield self._read(element, nested)

    def _read(self, item: etree._Element, nested: bool) -> Item:
        prefix, fields = item.prefix, []
        for element in item.iterdescendants() if nested else item:
            name = str(element.tag).rpartition("}")[2].lower()
            name = name if element.prefix == prefix else f":{name}"
            if name in self._wanted:
                text = "".join(element.itertext()) if len(element) else element.text or ""
                fields.append(Field(name, text.strip()[:_MAX_FIELD_LENGTH], _local_names(element)))
        return Item(_local_names(item), fields)

    def _salvage(self, piece: str) -> Item:
        """Takes each wanted tag with the text that follows it. lxml's own recovery would drop parts of links."""
        inner = list(islice(tags(piece, r"[a-z][\w.-]*+"), _MAX_TAGS))
        if not inner:
            return Item({}, [])
        own = inner.pop(0)
        closed = {tag[3].lower() for tag in inner if tag[1]}
        fields, within = [], None
        for tag in inner:
            name = tag[3].lower() if tag[2] == own[2] else f":{tag[3].lower()}"
            if name in _NESTING and name in closed and not tag[0].endswith("/>"):
                within = None if tag[1] else name
            elif name in self._wanted and not tag[1] and not within:
                match = _TEXT.match(piece, tag.end(), tag.end() + _MAX_FIELD_LENGTH)
                parts = _CDATA.split(match[0] if match else "")
                parts[::2] = [unescape(part, self._entities) for part in parts[::2]]
                fields.append(Field(name, "".join(parts).strip(), attributes(tag[0], self._entities)))
        return Item(attributes(own[0], self._entities), fields)


def _spans(text: str, name: str, prefixes: Container[str | None]) -> list[tuple[int, int]]:
    """Where each item starts and ends. One that is never closed ends where the next starts."""
    spans: list[tuple[int, int]] = []
    start = None
    for tag in tags(text, name):
        if tag[2] in prefixes:
            if start is not None:
                spans.append((start, tag.end() if tag[1] else tag.start()))
            start = None if tag[1] else tag.start()
            if len(spans) > MAX_ITEMS:
                raise FetchError("too_large")
    return spans if start is None else [*spans, (start, len(text))]


def _local_names(element: etree._Element) -> dict[str, str]:
    return {name.rpartition("}")[2].lower(): value for name, value in element.items()}


def _declared_entities(prolog: str) -> dict[str, str]:
    """Short constants keep their value. An external entity, or a long one, is empty."""
    declared = {name: "".join(values) for name, *values in _DECLARATION.findall(prolog)}
    if any(name in declared for value in declared.values() for name in _REFERENCE.findall(value)):
        raise FetchError("entity_expansion")
    return {name: unescape(value) if len(value) <= 100 else "" for name, value in declared.items()}


def unescape(text: str, entities: Mapping[str, str] = _NO_ENTITIES) -> str:
    """Only a reference that ends in a semicolon counts, so that `&copy=2` stays in a URL."""

    def replace(match: re.Match[str]) -> str:
        name = match[1]
        return html.unescape(match[0]) if name[0] == "#" else entities.get(name, html5.get(f"{name};", match[0]))

    return _REFERENCE.sub(replace, text[:_MAX_FIELD_LENGTH])[:_MAX_FIELD_LENGTH]
