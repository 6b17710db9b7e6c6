"""The authors and the outlet as a page declares them to machines."""

import html
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal

from lxml.html import HtmlElement

from newsvoices.schemas.bylines import BylineCandidate, Origin

_MOST_CANDIDATES = 80
_LONGEST_TEXT = 600
_LONGEST_SCRIPT = 30_000
_AUTHOR_META = re.compile(r"(?:author|creator|byline|byl|autor|writer)s?(?:[_:.-]?names?)?$")
_OUTLET_META = ("og:site_name", "application-name", "publisher", "dc.publisher", "twitter:site")
_SCRIPT_AUTHOR = re.compile(r"""uthors?(?:_?[nN]ames?)?["']?\s*[:=]\s*(?:\[\s*)?(?:"([^"]{3,120})"|'([^']{3,120})')""")
_BROKEN_AUTHOR = re.compile(r'"author"\s*:\s*(?:\[\s*)?(?:\{[^{}]{0,300}?"name"\s*:\s*)?"([^"]{2,120})"')
_HOST = re.compile(r"//(?:www\.)?([^/:?#]+)")
_ARTICLE_TYPES = re.compile("Article|Posting|Report|Recipe")
_NOT_THE_ARTICLE = frozenset(
    ("comment", "review", "image", "video", "associatedMedia", "itemListElement", "citation", "itemReviewed", "hasPart")
)


def metadata_candidates(tree: HtmlElement, url: str | None) -> list[BylineCandidate]:
    """Each distinct declaration: JSON-LD, meta tags, microdata, analytics scripts and the title."""
    return list(islice(dict.fromkeys(c for c in _declarations(tree, url) if c.text), _MOST_CANDIDATES))


def _candidate(text: str, origin: Origin, declared: Literal["person", "organisation"] | None = None) -> BylineCandidate:
    text = html.unescape(text[:_LONGEST_TEXT]).encode(errors="ignore").decode()
    return BylineCandidate(text=" ".join(text.split()), origin=origin, declared=declared)


def _declarations(tree: HtmlElement, url: str | None) -> Iterator[BylineCandidate]:
    if host := _HOST.search(url or ""):
        yield _candidate(host[1], "outlet")
    yield _candidate(tree.findtext("head/title") or "", "title")
    scripts = [(script.get("type", "").lower(), script.text or "") for script in tree.iter("script")]
    yield from _json_ld([text for kind, text in scripts if "ld+json" in kind])
    yield from _meta_tags(tree)
    for kind, text in scripts:
        if len(text) < _LONGEST_SCRIPT and "ld+json" not in kind:
            for found in islice(_SCRIPT_AUTHOR.finditer(text), 3):
                yield _candidate(_unescape(found[1] or found[2]), "script")


def _meta_tags(tree: HtmlElement) -> Iterator[BylineCandidate]:
    for tag in tree.iter("meta"):
        key = (tag.get("name") or tag.get("property") or tag.get("itemprop") or "").lower()
        if key == "author":
            yield _candidate(tag.get("content", ""), "meta")
        elif key in _OUTLET_META:
            yield _candidate(tag.get("content", ""), "outlet")
        elif _AUTHOR_META.search(key) or (key == "name" and _describes_author(tag.getparent())):
            yield _candidate(tag.get("content", ""), "meta_other")


def _describes_author(element: HtmlElement | None) -> bool:
    return element is not None and "author" in element.get("itemprop", "")


def _unescape(literal: str) -> str:
    try:
        return str(json.loads(f'"{literal}"'))
    except ValueError:
        return literal


def _json_ld(scripts: list[str]) -> Iterator[BylineCandidate]:
    nodes: list[dict[str, Any]] = []
    for script in scripts:
        try:
            nodes += _nodes(json.loads(script, strict=False))
        except (ValueError, RecursionError):
            if found := _BROKEN_AUTHOR.search(script):
                yield _candidate(_unescape(found[1]), "json_ld")
    named = {str(node["@id"]): node for node in nodes if "@id" in node and _name(node)}
    for node in nodes:
        kind = str(node.get("@type"))
        origin: Origin = "json_ld" if _ARTICLE_TYPES.search(kind) else "json_ld_other"
        if "Comment" not in kind and "ImageObject" not in kind:
            yield from _agents(node.get("author") or node.get("creator"), origin, named)
        yield from _agents(node if "WebSite" in kind else node.get("publisher"), "outlet", named)
        if "Person" in kind and "@context" in node:
            yield from _agents(node, "json_ld_other", named)


def _nodes(value: object) -> Iterator[dict[str, Any]]:
    """Every object of a document, except those that describe its comments, pictures and lists of other pages."""
    if isinstance(value, dict):
        yield value
        value = [inner for key, inner in value.items() if key not in _NOT_THE_ARTICLE]
    if isinstance(value, list):
        for inner in value:
            if isinstance(inner, dict | list):
                yield from _nodes(inner)


def _agents(value: object, origin: Origin, named: dict[str, dict[str, Any]]) -> Iterator[BylineCandidate]:
    """The people and organisations of a property, which holds names, objects or references to objects."""
    for agent in value if isinstance(value, list) else [value]:
        node = named.get(agent, {"name": agent}) if isinstance(agent, str) else agent
        if isinstance(node, dict):
            node = node if _name(node) else named.get(str(node.get("@id")), {})
            kind = str(node.get("@type"))
            yield _candidate(
                _name(node), origin, "person" if "Person" in kind else "organisation" if "Organi" in kind else None
            )


def _name(node: dict[str, Any]) -> str:
    name = node.get("name")
    if name and isinstance(name, str):
        return name
    if isinstance(name, list):
        return "; ".join(part for part in name if isinstance(part, str))
    parts = (node.get(key) for key in ("givenName", "additionalName", "familyName"))
    return " ".join(part for part in parts if isinstance(part, str))
