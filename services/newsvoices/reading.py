"""One page to an article with its authors and posts, with no store and no broker."""

import datetime as dt

from newsvoices.byline.stage import Byliner
from newsvoices.extractor.page import PageParser, Source
from newsvoices.schemas.articles import Article, Author
from newsvoices.schemas.posts import Post
from newsvoices.settings import Settings


class Reading(Article):
    """All that `newsvoices extract` prints of a page."""

    is_article: bool
    paywalled: bool
    reason: str | None
    """Why the pipeline would not count the page."""
    authors: tuple[Author, ...]
    posts: tuple[Post, ...]


class PageReader:
    """The extractor and the byline service in one call."""

    def __init__(self, settings: Settings) -> None:
        self._parser = PageParser(settings)
        self._byliner = Byliner(settings)

    def read(
        self,
        content: bytes,
        url: str | None = None,
        fetched_at: dt.datetime | None = None,
        content_type: str | None = None,
    ) -> Reading:
        """Raises `InputError` for bytes that are no web page, or are past a limit."""
        page = self._parser.read(content, Source(url, fetched_at, content_type))
        return Reading(
            **dict(page.article),
            is_article=page.obstacle in (None, "paywalled"),
            paywalled=page.obstacle == "paywalled",
            reason=page.obstacle,
            authors=self._byliner.authors(page.article, page.candidates),
            posts=tuple(self._byliner.post_authors.posts(page.records)),
        )
