"""The authors and the outlet as a page declares them to machines."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from newsvoices.extractor.declared import Declared, plain, split_url
from newsvoices.extractor.json_ld import is_json_ld, value_of
from newsvoices.schemas.bylines import BylineCandidate, Kind, Origin

_MOST_CANDIDATES = 80
_LONGEST_SCRIPT = 30_000
_AUTHOR_META = re.compile(r"(?:author|creator|byline|byl|autor|writer)s?(?:[_:.-]?names?)?$")
_CARD_LABELS = ("written by", "author", "verfasst von", "geschrieben von", "écrit par", "escrito por", "scritto da")
_OUTLET_META = ("application-name", "publisher", "dc.publisher", "twitter:site")
_SCRIPT_AUTHOR = re.compile(
    r"""uthors?(?:_?[nN]ames?)?["']?\s*[:=]\s*(?:\[\s*)?(?:\{[^{}]{0,300}?"name"\s*:\s*)?(["'])([^"]{3,120}?)\1"""
)


def metadata_candidates(tree: HtmlElement, declared: Declared) -> list[BylineCandidate]:
    """Each distinct declaration: JSON-LD, meta tags, microdata, analytics scripts and the title."""
    found = ((plain(text), origin, kind) for text, origin, kind in _declarations(tree, declared))
    distinct = dict.fromkeys(islice((declaration for declaration in found if declaration[0]), _MOST_CANDIDATES))
    # A reference and the person that it points to are one declaration.
    authors = {text for text, origin, _ in distinct if origin == "json_ld"}
    return [
        BylineCandidate(text=text, origin=origin, declared=kind)
        for text, origin, kind in distinct
        if origin != "json_ld_other" or text not in authors
    ]


def _declarations(tree: HtmlElement, declared: Declared) -> Iterator[tuple[str, Origin, Kind | None]]:
    host = split_url(declared.url)[0].removeprefix("www.")
    for name in (host, *declared.site_names, *(declared.meta.get(key, "") for key in _OUTLET_META)):
        yield name, "outlet", None
    yield declared.title, "title", None
    if declared.meta.get("twitter:label1", "").lower() in _CARD_LABELS:
        yield declared.meta.get("twitter:data1", ""), "meta_other", None
    yield from _json_ld(declared)
    for element in tree.iter("meta", "script"):
        if element.tag == "meta":
            if origin := _meta_origin(element):
                yield element.get("content", ""), origin, None
        elif len(script := element.text or "") < _LONGEST_SCRIPT:
            names = (_unescape(found[2]) for found in _SCRIPT_AUTHOR.finditer(script))
            if not is_json_ld(element):
                yield from ((name, "script", None) for name in islice(names, 3))
            elif "author" not in declared.article and value_of(element) is None:
                yield next(names, ""), "json_ld", None


def _unescape(literal: str) -> str:
    try:
        return str(json.loads(f'"{literal}"'))
    except ValueError:
        return literal


def _meta_origin(tag: HtmlElement) -> Origin | None:
    key = (tag.get("name") or tag.get("property") or tag.get("itemprop") or "").lower()
    if key == "name" and (parent := tag.getparent()) is not None:
        key = f"item:{parent.get('itemprop')}"
    return "meta" if key == "author" else "meta_other" if _AUTHOR_META.search(key, max(len(key) - 16, 0)) else None


def _json_ld(declared: Declared) -> Iterator[tuple[str, Origin, Kind | None]]:
    """The authors of the page's own article, then those of its other things and the people that it describes."""
    named = {str(node["@id"]): node for node in declared.nodes if "@id" in node and _name(node)}
    for node in declared.nodes:
        kind = str(node.get("@type"))
        if "Comment" in kind or "ImageObject" in kind:
            continue
        agents = node if "Person" in kind else node.get("author") or node.get("creator")
        for agent in agents if isinstance(agents, list) else [agents]:
            agent = named.get(agent, {"name": agent}) if isinstance(agent, str) else agent
            if isinstance(agent, dict):
                agent = agent if _name(agent) else named.get(str(agent.get("@id")), {})
                yield _name(agent), "json_ld" if node is declared.article else "json_ld_other", _kind(agent)


def _name(node: dict[str, Any]) -> str:
    name = node.get("name")
    if isinstance(name, list):
        return "; ".join(map(plain, name))
    return (
        plain(name) or " ".join(plain(node.get(key)) for key in ("givenName", "additionalName", "familyName")).strip()
    )


def _kind(node: dict[str, Any]) -> Kind | None:
    kind = str(node.get("@type"))
    return "person" if "Person" in kind else "organisation" if "Organi" in kind else None
