"""Bytes to a tree, or a quick refusal."""

import re
from typing import Any

import numpy as np
from lxml import etree
from lxml.html import HtmlElement
from w3lib.encoding import html_to_unicode

from newsvoices.errors import InputError
from newsvoices.schemas.events import MAX_PAGE_BYTES

MAX_TAGS = 200_000
"""The most opening and closing tags."""

MAX_ATTRIBUTES = 1_000
"""The most attributes of one tag, which libxml2 joins in quadratic time."""

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_LONG = 20_000
_LONG_TAG = re.compile(rb"<[a-zA-Z][^<>]{%d}" % _LONG)
_PAGE_END = re.compile(rb"</(?:html|body|HTML|BODY)>")


class UnreadablePage(InputError):
    """The bytes are no web page, or are past a limit. `reason` is a short code for coverage."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def parse(content: bytes, content_type: str | None = None) -> HtmlElement:
    """The page's root, decoded as a browser would decode it."""
    if len(content) > MAX_PAGE_BYTES:
        raise UnreadablePage("too_large", f"the page is larger than {MAX_PAGE_BYTES:,} bytes")
    if content[:1024].lstrip().startswith(b"%PDF-"):
        raise UnreadablePage("not_html", "this is a PDF, not a web page; save its text and use `tag` or `import`")
    _, text = html_to_unicode(content_type, content)
    if len(_CONTROL.findall(text, 0, 1024)) > min(len(text), 1024) / 25:
        raise UnreadablePage("not_html", "this is binary data, not a web page")
    # Browsers read on after a stray end of the page, where libxml2 stops.
    markup = _PAGE_END.sub(b"", text.encode())
    _refuse_excess(markup)

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # lxml.html's own parser chooses each element's class in Python, which slows every walk.
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    tree = etree.fromstring(markup, parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise UnreadablePage("too_deep", "the page nests more than 2,048 elements")
    if not isinstance(tree, HtmlElement):
        raise UnreadablePage("empty", "the page is empty")
    return tree


def _refuse_excess(markup: bytes) -> None:
    tags = np.flatnonzero(np.frombuffer(markup, np.uint8) == ord("<"))
    if len(tags) > MAX_TAGS:
        raise UnreadablePage("too_large", f"the page has more than {MAX_TAGS:,} tags")
    if any(_LONG_TAG.match(markup, start) for start in tags[np.diff(tags, append=len(markup)) > _LONG].tolist()):
        guard: Any = _AttributeGuard()  # The stubs want a target to handle every event.
        etree.fromstring(markup, etree.HTMLParser(encoding="utf-8", huge_tree=True, target=guard))


class _AttributeGuard:
    """A parser target that sees each tag and builds no tree."""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(attributes) > MAX_ATTRIBUTES:
            raise UnreadablePage("too_large", f"a tag has more than {MAX_ATTRIBUTES:,} attributes")

    def close(self) -> None:
        pass
