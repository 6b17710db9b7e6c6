"""One event for each state of an article on its way from a feed to the store."""

import datetime as dt

from isal import isal_zlib
from pydantic import Field

from newsvoices.errors import InputError
from newsvoices.schemas.articles import Article, Author, Capture, Voices
from newsvoices.schemas.base import Frozen
from newsvoices.schemas.bylines import BylineCandidate
from newsvoices.schemas.posts import Discussion, PostRecords

MAX_PAGE_BYTES = 10_000_000
"""The largest page that is read, once decompressed."""
MAX_BYLINE_LENGTH = 4000
"""The most characters in the byline of an imported text."""


class Event(Frozen):
    """A message between services."""

    capture: Capture


class FetchedPage(Event):
    """A page, an imported text, or the reason why a URL gave neither."""

    compressed: bytes = Field(b"", description="The page's bytes, compressed with zlib or gzip.")
    content_type: str | None = Field(None, description="The HTTP header, which may name the encoding.")
    article: Article | None = Field(None, description="An imported text, which needs no extraction.")
    byline: str | None = Field(None, description="The authors of an imported text, as its row gave them.")
    failure: str | None = Field(None, description="A short reason such as `http_404`, never a URL or a name.")

    def content(self) -> bytes:
        """The page's bytes."""
        content = isal_zlib.decompressobj(isal_zlib.MAX_WBITS | 32).decompress(self.compressed, MAX_PAGE_BYTES + 1)
        if len(content) > MAX_PAGE_BYTES:
            raise InputError(f"the page is larger than {MAX_PAGE_BYTES:,} bytes")
        return content


class ExtractedArticle(Event):
    """An article whose authors are not yet chosen."""

    article: Article
    candidates: tuple[BylineCandidate, ...] = ()
    records: PostRecords | None = None
    models: dict[str, str] = Field({}, description="The version of each model that has seen the page.")


class BylinedArticle(Event):
    """An article with its authors."""

    article: Article
    authors: tuple[Author, ...] = ()
    discussion: Discussion = Discussion()
    models: dict[str, str] = Field({}, description="The version of each model that has seen the article.")


class TaggedArticle(BylinedArticle):
    """An article with its quotes and sources."""

    voices: Voices | None = Field(description="Null when the tagger does not know the article's language.")


class UncountedPage(Event):
    """A page that ends without an article. It shows under coverage."""

    stage: str
    reason: str = Field(description="A short reason such as `paywalled`, never a URL or a name.")
    failed: bool = Field(False, description="Whether it failed, rather than being left out on purpose.")
    date: dt.date | None = None
    lang: str | None = None
