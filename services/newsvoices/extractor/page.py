"""Reads one page: everything that needs its tree."""

import copy
import datetime as dt
from dataclasses import dataclass

import trafilatura

from newsvoices.detection import detect_language
from newsvoices.extractor.candidates import find_candidates
from newsvoices.extractor.dom import parse
from newsvoices.extractor.posts import find_posts
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate
from newsvoices.schemas.posts import PostRecords
from newsvoices.settings import Settings


@dataclass(frozen=True, slots=True)
class Page:
    """What a page holds. `obstacle` says why it cannot be counted."""

    article: Article
    obstacle: str | None
    candidates: tuple[BylineCandidate, ...]
    records: PostRecords | None


class PageParser:
    """Finds the article of a page."""

    version = "trafilatura"

    def __init__(self, settings: Settings) -> None:
        pass

    def read(
        self,
        content: bytes,
        url: str | None,
        fetched_at: dt.datetime | None,
        content_type: str | None = None,
        timezone: str | None = None,
    ) -> Page:
        """Raises `UnreadablePage` for bytes that are no web page."""
        tree = parse(content, content_type)
        posts = find_posts(tree, url)
        for node in posts.nodes:
            if node.getparent() is not None:
                node.drop_tree()
        text = trafilatura.extract(copy.deepcopy(tree), include_comments=False, fast=True) or ""
        title = tree.xpath("normalize-space(//h1)") or None
        article = Article(title=title, text=text, lang=detect_language(text))
        return Page(article, None if text else "not_article", find_candidates(tree, url, article), posts.records)
