"""What a feed, a sitemap or a home page lists."""

import datetime as dt
import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from w3lib.encoding import html_to_unicode

from newsvoices.crawler import markup
from newsvoices.crawler.compression import GZIP_MAGIC, inflate
from newsvoices.crawler.discovery import advertised_feeds
from newsvoices.crawler.failures import FetchError
from newsvoices.dates import timestamp, zoned
from newsvoices.urls import absolute

MAX_LISTING_BYTES = 50 * 2**20
"""What the sitemap protocol allows, once decompressed."""

Kind = Literal["feed", "sitemap", "index", "home"]

_FORMATS: dict[str, tuple[Kind, str]] = {
    "rss": ("feed", "item"),
    "rdf": ("feed", "item"),
    "channel": ("feed", "item"),
    "feed": ("feed", "entry"),
    "entry": ("feed", "entry"),
    "urlset": ("sitemap", "url"),
    "sitemapindex": ("index", "sitemap"),
}
_ROOTS = "|".join([*_FORMATS, "html", "head", "body"])
_PUBLISHED = ("pubdate", "published", "issued", ":publication_date", ":date", ":published", ":issued", "created")
_UPDATED = ("updated", "modified", "lastmod", ":updated", ":modified")
_CATEGORIES = ("category", ":subject")
_WANTED = {"link", ":link", "loc", "guid", "id", ":origlink", "title", ":title", ":news"}
_WANTED |= {*_PUBLISHED, *_UPDATED, *_CATEGORIES}
_MAX_CATEGORIES = 20
_MAX_JSON_LENGTH = 10_000_000  # It is parsed whole, into many times its size.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_NOT_A_LINK = re.compile(r"^#|^[^/].*\s|[<>]")


@dataclass(frozen=True, slots=True)
class Entry:
    """One link of a listing."""

    url: str
    title: str = ""
    published: dt.datetime | None = None
    updated: dt.datetime | None = None
    categories: tuple[str, ...] = ()
    original: str | None = None
    """The publisher's own URL, where a feed proxy names it."""
    news: bool = False
    """Whether a sitemap marks it as news."""

    @property
    def time(self) -> dt.datetime | None:
        """When it was published, or else updated."""
        return zoned(self.published or self.updated)


@dataclass(frozen=True, slots=True)
class Listing:
    """The entries of a `feed` or `sitemap` are articles. Those of an `index` or `home` are other listings."""

    kind: Kind
    entries: list[Entry]
    home: str | None = None
    """The site that a feed says it is of."""


def parse_listing(content: bytes, url: str | None = None) -> Listing:
    """The distinct links of a document of any known format, in its order. `url` is the base of relative links."""
    if content.startswith(GZIP_MAGIC):
        content = inflate(content, MAX_LISTING_BYTES)
    if len(content) > MAX_LISTING_BYTES:
        raise FetchError("too_large")
    # The Content-Type header is left out: servers add a default charset, whatever the feed itself declares.
    text = html_to_unicode(None, content)[1].replace("\x00", "").lstrip("\ufeff \t\r\n")
    if text.startswith("{"):
        return _json_feed(text, url)
    root = next((tag for tag in markup.tags(text, _ROOTS) if not tag[1]), None)
    if root and root[3].lower() in _FORMATS:
        return _xml(text, root, url)
    if root or text.startswith("<"):
        return Listing("home", _distinct(map(Entry, advertised_feeds(text, url))))
    return _text_sitemap(text)


def _distinct(entries: Iterable[Entry | None]) -> list[Entry]:
    found: dict[str, Entry] = {}
    for entry in filter(None, entries):
        found.setdefault(entry.url, entry)
    return list(found.values())


def _xml(text: str, root: re.Match[str], url: str | None) -> Listing:
    kind, item = _FORMATS[root[3].lower()]
    document = markup.Document(text, root, item, _WANTED)
    home = _first_url(_links(document.head), url)
    base = _base(document.head.attributes, url or home)
    return Listing(kind, _distinct(_entry(item, base) for item in document.items(nested=kind != "feed")), home)


def _entry(item: markup.Item, base: str | None) -> Entry | None:
    texts = {field.name: field.text for field in reversed(item.fields) if field.text}
    link = _first_url(_links(item), _base(item.attributes, base)) or _first_url(_identifiers(item), None)
    if link is None:
        return None
    categories = (
        field.attributes.get("label") or field.attributes.get("term") or field.text
        for field in item.fields
        if field.name in _CATEGORIES
    )
    return Entry(
        link,
        title=_plain(texts.get("title") or texts.get(":title", "")),
        published=_first_time(texts, _PUBLISHED),
        updated=_first_time(texts, _UPDATED),
        categories=_categories(categories),
        original=absolute(texts[":origlink"]) if ":origlink" in texts else None,
        news=any(field.name == ":news" for field in item.fields),
    )


def _links(item: markup.Item) -> Iterator[tuple[str, Mapping[str, str]]]:
    """The links to the item's page, best first: RSS's, then Atom's alternates with web pages ahead."""
    links = [field for field in item.fields if field.name in ("link", "loc", ":link")]
    yield from ((link.text, link.attributes) for link in links if link.name != ":link")
    alternates = [
        link.attributes
        for link in links
        if link.attributes.get("rel", "").lower().rpartition("/")[2] in ("", "alternate")
        and not (link.name == ":link" and "hreflang" in link.attributes)
    ]
    for link in sorted(alternates, key=lambda link: "html" not in link.get("type", "html")):
        yield link.get("href", ""), link


def _identifiers(item: markup.Item) -> Iterator[tuple[str, Mapping[str, str]]]:
    """What stands in for a missing link, if it is a whole URL."""
    for field in item.fields:
        if field.name in ("guid", "id") and field.attributes.get("ispermalink", "").lower() != "false":
            yield field.text, {}
    yield item.attributes.get("about", ""), {}


def _first_url(links: Iterable[tuple[str, Mapping[str, str]]], base: str | None) -> str | None:
    for link, attributes in links:
        if url := link and _resolve(link, _base(attributes, base)):
            return url
    return None


def _resolve(link: str, base: str | None) -> str | None:
    """Mends a link that was escaped twice or lacks its scheme. Words in a link's place give None."""
    link = link.strip().replace("&amp;", "&").replace("&#038;", "&").replace("&#38;", "&")
    if link.startswith("www."):
        link = f"{(base or 'https:').partition(':')[0]}://{link}"
    return absolute(link) or (None if _NOT_A_LINK.search(link) else absolute(link, base))


def _base(attributes: Mapping[str, str], outer: str | None) -> str | None:
    return absolute(attributes["base"], outer) or outer if "base" in attributes else outer


def _first_time(texts: Mapping[str, str], names: Iterable[str]) -> dt.datetime | None:
    return next((moment for name in names if name in texts and (moment := timestamp(texts[name]))), None)


def _plain(text: str) -> str:
    return " ".join(_NOT_TEXT.sub(" ", html.unescape(text[:500])).split())


def _categories(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_plain, names))))[:_MAX_CATEGORIES]


def _json_feed(text: str, url: str | None) -> Listing:
    if len(text) > _MAX_JSON_LENGTH:
        raise FetchError("too_large")
    try:
        feed, _ = json.JSONDecoder(strict=False).raw_decode(text)
    except (ValueError, RecursionError):
        raise FetchError("not_a_feed") from None
    if not isinstance(feed.get("items"), list):
        raise FetchError("not_a_feed")
    home = absolute(str(feed.get("home_page_url")))
    return Listing("feed", _distinct(_json_entry(item, url or home) for item in feed["items"]), home)


def _json_entry(item: Any, base: str | None) -> Entry | None:
    if not isinstance(item, dict):
        return None
    texts = {name: value for name, value in item.items() if isinstance(value, str)}
    link = _resolve(texts.get("url", ""), base) or absolute(texts.get("external_url") or texts.get("id", ""))
    if link is None:
        return None
    tags = item["tags"] if isinstance(item.get("tags"), list) else []
    return Entry(
        link,
        title=_plain(texts.get("title", "")),
        published=_first_time(texts, ["date_published"]),
        updated=_first_time(texts, ["date_modified"]),
        categories=_categories(tag for tag in tags if isinstance(tag, str)),
    )


def _text_sitemap(text: str) -> Listing:
    """One URL to a line."""
    lines = text.split("\n", markup.MAX_ITEMS)
    if absolute(lines[0]) is None:
        raise FetchError("not_a_feed")
    if len(lines) > markup.MAX_ITEMS:
        raise FetchError("too_large")
    return Listing("sitemap", _distinct(Entry(url) for line in lines if (url := absolute(line))))
