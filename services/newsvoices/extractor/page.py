"""Reads one page: everything that needs its tree."""

import datetime as dt
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from newsvoices.detection import detect_language
from newsvoices.extractor import walls
from newsvoices.extractor.body.model import BodyModel
from newsvoices.extractor.body.text import declared_text, paragraphs, without_notices, without_repeats
from newsvoices.extractor.candidates import find_candidates
from newsvoices.extractor.declared import Declared
from newsvoices.extractor.dom import parse
from newsvoices.extractor.headline import find_headline
from newsvoices.extractor.layout import Layout, lay_out
from newsvoices.extractor.phrases import phrases_for
from newsvoices.extractor.posts import find_posts
from newsvoices.extractor.published import DateFinder
from newsvoices.extractor.section import find_section
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate
from newsvoices.schemas.posts import PostRecords
from newsvoices.settings import Settings


@dataclass(frozen=True, slots=True)
class Source:
    """What is known of a page apart from its bytes."""

    url: str | None = None
    fetched_at: dt.datetime | None = None
    content_type: str | None = None
    zone: ZoneInfo | None = None


@dataclass(frozen=True, slots=True)
class Page:
    """What a page holds. `obstacle` says why it cannot be counted."""

    article: Article
    obstacle: walls.Obstacle | None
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
            if node.getparent() is not None:
                node.drop_tree()
        article, obstacle = self._article(lay_out(tree), declared, source)
        if obstacle in ("consent_wall", "error_page"):
            return Page(Article(lang=article.lang, site_name=article.site_name), obstacle, (), posts.records)
        return Page(article, obstacle, find_candidates(tree, source.url, article), posts.records)

    def _article(self, layout: Layout, declared: Declared, source: Source) -> tuple[Article, walls.Obstacle | None]:
        headline = find_headline(layout, declared)
        chosen = self._model.lines(layout, declared, headline.lines)
        in_script = declared_text(declared)
        sample = max(" ".join(layout.lines[at].text for at in chosen), in_script, key=len)
        lang = detect_language(sample or " ".join(line.text for line in layout.lines[:100]))
        phrases = phrases_for(lang)

        gate = walls.find_gate(layout, without_notices(layout, chosen, phrases), phrases)
        body = without_repeats(layout, gate.body, headline.text)
        text, length = "\n".join(paragraphs(layout, body)), walls.size(layout, body)
        if len(in_script) > 2 * len(text):
            text, length, body = in_script, len(in_script), []

        span = range(body[0], body[-1] + 1) if body else range(headline.lines.stop, headline.lines.stop)
        published = DateFinder(layout, declared, lang, source.fetched_at).find(headline.lines, span, source.zone)
        article = Article(
            title=headline.text,
            text=text,
            lang=lang,
            date=published.day,
            published_utc=published.utc,
            section=find_section(layout, declared, headline),
            canonical_url=declared.canonical_url,
            site_name=next(iter(declared.site_names), None),
        )
        dated = published.day is not None
        if text != in_script and walls.is_consent_wall(layout, body, dated, phrases):
            return article, "consent_wall"
        if walls.is_error_page([headline.text or "", declared.title], length, dated, phrases):
            return article, "error_page"
        if walls.is_stub(text, length, gate, declared):
            return article, "paywalled"
        if walls.is_too_short(length, dated) or (not declared.article and walls.is_listing(layout, body)):
            return article, "not_article"
        return article, None
