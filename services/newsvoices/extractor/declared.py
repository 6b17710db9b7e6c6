"""What a page says of itself in its meta tags, links and JSON-LD."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml.html import HtmlElement

from newsvoices.extractor.json_ld import is_json_ld, source_of, unescaped, value_of
from newsvoices.extractor.layout import tidy

_MOST_NODES = 200
_BORROWED_DOMAINS = ("ai", "co", "fm", "io", "me", "tv")
_ARTICLE_TYPE = re.compile(r"article|posting|report|review|recipe|news(?!media)", re.I)
_SALVAGED = re.compile(r'"(headline|datePublished|articleSection|isAccessibleForFree)"\s*:\s*"([^"\\]{1,500})"\s*[,}]')
_MARKUP = re.compile(r"</?(?:a|b|br|em|i|p|span|strong|sub|sup)\b[^<>]*>", re.I)


class Declared:
    """The page's metadata. Of repeated tags the first counts, since later ones belong to embeds and teasers."""

    def __init__(self, tree: HtmlElement, url: str | None) -> None:
        self.meta: dict[str, str] = {}
        self._links: dict[str, str] = {}
        self.title = ""
        nodes: list[dict[str, Any]] = []
        for element in tree.iter("meta", "link", "base", "title", "script"):
            if element.tag == "meta":
                self._add_meta(element)
            elif element.tag == "title":
                self.title = self.title or ("" if element.xpath("ancestor::svg") else plain(element.text))
            elif element.tag != "script":
                self._links.setdefault(element.get("rel", str(element.tag)).strip().lower(), element.get("href", ""))
            elif is_json_ld(element) and len(nodes) < _MOST_NODES:
                nodes += _nodes(element)
        self.nodes = nodes[:_MOST_NODES]
        self.canonical_url = self._canonical(url)
        self.url = url or self.canonical_url
        locale = (tree.get("lang") or self.meta.get("og:locale", "")).lower().replace("_", "-")
        self.lang, _, self._country = locale.partition("-")
        articles = [node for node in self.nodes if _ARTICLE_TYPE.search(str(node.get("@type")))]
        self.article = max(articles, key=self._is_this_page, default={})
        """The JSON-LD node of the page's own article."""
        self.web_page = self._typed("Page")
        self.breadcrumbs = self._typed("BreadcrumbList")

    @property
    def site_names(self) -> list[str]:
        """What the outlet calls itself, best first."""
        names = (
            self.meta.get("og:site_name"),
            self._typed("WebSite").get("name"),
            self.article.get("publisher"),
        )
        # Some templates fill these with the page's own title.
        title = plain(self.meta.get("og:title"))
        titles = ("", plain(self.article.get("headline")), title if title.count(" ") > 2 else "")
        found = (name.rpartition(" | ")[2] if name == self.title else name for name in map(plain, names))
        return [name for name in found if name not in titles]

    @property
    def region(self) -> str:
        """The outlet's country code in lower case, by its domain or else by its locale; empty if neither tells."""
        ending = split_url(self.url)[0].rpartition(".")[2]
        return ending if len(ending) == 2 and ending not in _BORROWED_DOMAINS else self._country

    def _add_meta(self, tag: HtmlElement) -> None:
        if content := (tag.get("content") or tag.get("value", "")).strip():
            for key in map(tag.get, ("property", "name", "itemprop")):
                if key:
                    self.meta.setdefault(key.strip().lower(), content)

    def _typed(self, name: str) -> dict[str, Any]:
        return next((node for node in self.nodes if name in str(node.get("@type"))), {})

    def _is_this_page(self, node: dict[str, Any]) -> tuple[bool, bool]:
        addresses = str([node.get(key) for key in ("url", "@id", "mainEntityOfPage")])
        path = split_url(self.canonical_url or self.url)[1].rstrip("/")
        headline = plain(node.get("headline"))
        named = bool(headline) and headline in f"{self.title} {self.meta.get('og:title')}"
        return named or (bool(path) and path in addresses), "datePublished" in node

    def _canonical(self, url: str | None) -> str | None:
        for href in filter(None, (self._links.get("canonical"), self.meta.get("og:url"))):
            try:
                found = urldefrag(urljoin(urljoin(url or "", self._links.get("base", "")), tidy(href))).url
            except ValueError:
                continue
            host, path = split_url(found)
            names_home_page = not path.strip("/") and "?" not in found and bool(split_url(url)[1].strip("/"))
            if host and found.lower().startswith(("http://", "https://")) and not names_home_page:
                return found
        return None


def split_url(url: str | None) -> tuple[str, str]:
    """The host and the path, both empty for an address that is missing or malformed."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return "", ""
    return parts.hostname or "", parts.path


def plain(value: object) -> str:
    """A declared value as one line of text: the first of a list, the name of an object, without markup."""
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("name") or value.get("@value")
    return tidy(_MARKUP.sub(" ", unescaped(value[:2000]))) if isinstance(value, str) else ""


def _nodes(script: HtmlElement) -> Iterator[dict[str, Any]]:
    pending = [value_of(script)]
    if pending == [None]:
        salvaged = dict(reversed(_SALVAGED.findall(source_of(script))))
        pending = [{"@type": "Article", **salvaged}] if salvaged else []
    for value in pending:
        if isinstance(value, list):
            pending += value[:_MOST_NODES]
        elif isinstance(value, dict):
            yield value
            pending += (value[key] for key in ("@graph", "mainEntity") if key in value)
