"""What a web page says of itself: where its feeds are, and which URL is its own."""

import re
from collections.abc import Iterator
from itertools import islice

from newsvoices import urls
from newsvoices.crawler import markup

MAX_FEEDS = 30
"""The most feeds, and the most sitemaps, that are taken from one home page."""
USUAL_PLACES = ("/feed", "/rss", "/rss.xml", "/feed.xml", "/news-sitemap.xml", "/sitemap.xml")
"""Tried on a site that advertises nothing."""

_HEAD_BYTES = 500_000
_MAX_TAGS = 20_000
_FEED_TYPE = re.compile(r"(?:application|text)/(?:(?:rss|atom|rdf)\+xml|feed\+json|xml)|application/json$")
_FEED_PATH = re.compile(r"[/.](?:rss2?|atom|feed)(?:\.xml|/)?$|/(?:rss|feeds?)/.*\.xml$", re.IGNORECASE)
_NOT_NEWS = re.compile(r"/comments/|comments-rss|/wp-json/|oembed", re.IGNORECASE)
_AMP = re.compile(rb"<html\s(?:[^<>]{0,1000}\s)?(?:amp|\xe2\x9a\xa1)[\s=>]", re.IGNORECASE)
_MOBILE = re.compile(r"https?://(?:m|mobile?|amp)\.", re.IGNORECASE)
_SAVED_FROM = re.compile(r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(\S+)")


def advertised_feeds(page: str, url: str | None) -> list[str]:
    """The feeds in the page's `link` elements, or else its ordinary links that look like feeds."""
    declared, linked = [], []
    for name, tag in _tags(page, "base|link|a"):
        link = urls.absolute(tag.get("href", ""), url)
        if link is None or _NOT_NEWS.search(link):
            continue
        if name == "base":
            url = link
        elif name == "a":
            linked += [link] if _FEED_PATH.search(link) else []
        elif {"alternate", "feed"} & set(tag.get("rel", "").lower().split()):
            declared += [link] if _FEED_TYPE.match(tag.get("type", "").lower()) else []
    return list(dict.fromkeys(declared or linked))[:MAX_FEEDS]


def main_url(content: bytes, url: str) -> str:
    """The URL of an AMP or mobile page's main version, and any other page's own.

    Only a twin's `rel=canonical` is trusted, and only within its site: other pages often name a section or an agency.
    """
    if _MOBILE.match(url) or _AMP.search(content, 0, 5000):
        canonical = _declared_urls(_head(content), url).get("canonical")
        if canonical and urls.site(canonical) == urls.site(url):
            return canonical
    return url


def saved_url(content: bytes) -> str | None:
    """The URL from which a page was saved, by the browser's note or else by the page's own word."""
    head = _head(content)
    if (note := _SAVED_FROM.search(head, 0, 5000)) and (url := urls.absolute(note[1])):
        return url
    declared = _declared_urls(head, None)
    return declared.get("og:url") or declared.get("canonical")


def _declared_urls(head: str, base: str | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for _, tag in _tags(head, "link|meta"):
        role = (tag.get("rel") or tag.get("property", "")).lower()
        url = role in ("canonical", "og:url") and urls.absolute(tag.get("href") or tag.get("content", ""), base)
        if url and not urls.is_front_page(url):
            found.setdefault(role, url)
    return found


def _head(content: bytes) -> str:
    return content[:_HEAD_BYTES].decode(errors="replace")


def _tags(page: str, names: str) -> Iterator[tuple[str, dict[str, str]]]:
    for tag in islice(markup.tags(page, names), _MAX_TAGS):
        if not tag[1]:
            yield tag[3].lower(), markup.attributes(tag[0])
