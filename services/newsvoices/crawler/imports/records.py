"""What the readers of every kind of file share."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from newsvoices import urls
from newsvoices.crawler.compression import deflate
from newsvoices.crawler.discovery import main_url
from newsvoices.dates import Order
from newsvoices.errors import InputError
from newsvoices.schemas.articles import Article
from newsvoices.schemas.events import MAX_PAGE_BYTES


@dataclass(frozen=True, slots=True)
class ImportOptions:
    """What the user says of the files. An outlet or language in a row goes before that given here."""

    outlet: str | None = None
    language: str | None = None
    timezone: str | None = None
    columns: Sequence[str] = ()
    """Each as `field=Header`."""
    date_order: Order | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """A page or a text from a file."""

    article_id: str
    url: str | None
    captured_at: dt.datetime
    compressed: bytes = b""
    content_type: str | None = None
    article: Article | None = None
    byline: str | None = None
    outlet: str | None = None
    language: str | None = None


Found = Record | InputError | None
"""A record, the fault in one, or None for something that is not meant to be imported."""


def page_record(content: bytes, url: str | None, captured_at: dt.datetime, content_type: str | None = None) -> Record:
    """A web page. One with no URL is identified by its bytes."""
    if len(content) > MAX_PAGE_BYTES:
        raise InputError(f"the page is larger than {MAX_PAGE_BYTES:,} bytes")
    url = url and urls.clean(main_url(content, url))
    identity = urls.article_id(url) if url else urls.digest(content)
    return Record(identity, url, captured_at, deflate(content), content_type)
