"""Reads one page: everything that needs its tree."""

import datetime as dt
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from newsvoices.detection import detect_language
from newsvoices.extractor.body.model import BodyModel
from newsvoices.extractor.body.text import Body, find_body
from newsvoices.extractor.candidates import page_candidates
from newsvoices.extractor.datelines import Datelines
from newsvoices.extractor.dates import DateReader
from newsvoices.extractor.declared import Declared
from newsvoices.extractor.dom import UnreadablePage, parse
from newsvoices.extractor.headline import Headline, find_headline
from newsvoices.extractor.layout import Layout, lay_out
from newsvoices.extractor.phrases import phrases_for
from newsvoices.extractor.posts import find_posts
from newsvoices.extractor.published import find_published
from newsvoices.extractor.section import find_section
from newsvoices.extractor.walls import Obstacle, find_obstacle
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate
from newsvoices.schemas.posts import PostRecords
from newsvoices.settings import Settings

MAX_LINES = 30_000
"""The most lines of text, which bounds the body model's memory."""


@dataclass(frozen=True, slots=True)
class Source:
    """What is known of a page apart from its bytes."""

    url: str | None = None
    fetched_at: dt.datetime | None = None
    content_type: str | None = None
    zone: ZoneInfo | None = None
    feed_date: dt.date | None = None


@dataclass(frozen=True, slots=True)
class Page:
    """What a page holds. `obstacle` says why it cannot be counted."""

    article: Article
    obstacle: Obstacle | None
    candidates: tuple[BylineCandidate, ...]
    records: PostRecords | None


class PageParser:
    """Finds the article of a page, its possible authors and its readers' posts."""

    def __init__(self, settings: Settings) -> None:
        self._model = BodyModel(settings.models)
        self.version = self._model.version

    def read(self, content: bytes, source: Source) -> Page:
        """Raises `UnreadablePage` for bytes that are no web page, or are past a limit."""
        tree = parse(content, source.content_type)
        declared = Declared(tree, source.url)
        posts = find_posts(tree, source.url)
        for node in posts.nodes:
            if node is not tree:
                node.clear(keep_tail=True)
        layout = lay_out(tree)
        if len(layout.lines) > MAX_LINES:
            raise UnreadablePage("too_large", f"the page has more than {MAX_LINES:,} lines of text")
        headline = find_headline(layout, declared)
        body = find_body(layout, declared, headline, self._model)
        article = _article(layout, declared, headline, body, source)
        obstacle = find_obstacle(layout, declared, article, body)
        if obstacle in ("not_article", "consent_wall") and posts.nodes and posts.records and not declared.article:
            # A thread is no article, but its opening post is the text that the page is about.
            opening = posts.records.texts[0]
            if len(opening) > len(article.text):
                article = article.model_copy(update={"text": opening, "lang": detect_language(opening, declared.lang)})
            return Page(article, "not_article", (), posts.records)
        if obstacle in ("consent_wall", "error_page"):
            return Page(Article(lang=article.lang, site_name=article.site_name), obstacle, (), posts.records)
        return Page(
            article, obstacle, page_candidates(layout, declared, article, headline.lines, body.lines), posts.records
        )


def _article(layout: Layout, declared: Declared, headline: Headline, body: Body, source: Source) -> Article:
    span = range(body.lines[0], body.lines[-1] + 1) if body.lines else range(headline.lines.stop, headline.lines.stop)
    reader = DateReader(body.lang, declared.region, source.fetched_at)
    datelines = Datelines(layout, headline.lines, span, reader, phrases_for(body.lang))
    published = find_published(layout, declared, datelines, reader, source.zone)
    return Article(
        title=headline.text,
        text=body.text,
        lang=body.lang,
        date=None if published.is_update and source.feed_date else published.day,
        published_utc=published.utc,
        section=find_section(layout, declared, headline),
        canonical_url=declared.canonical_url,
        site_name=next(iter(declared.site_names), None),
    )
