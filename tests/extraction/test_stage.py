import datetime as dt
import zlib

import pytest

from newsvoices.extractor.stage import Extractor
from newsvoices.schemas.articles import Article, Capture
from newsvoices.schemas.events import FetchedPage
from newsvoices.settings import Settings
from newsvoices.stage import Skipped
from tests.support.pages import HEADLINE, PARAGRAPHS, TEXT, URL, page, paragraphs

CAPTURE = Capture(article_id="a", url=URL, outlet="Courier", captured_at=dt.datetime(2025, 4, 1, tzinfo=dt.UTC))


@pytest.fixture(scope="module")
def extractor():
    return Extractor(Settings())


def fetched(markup, capture=CAPTURE):
    return FetchedPage(capture=capture, compressed=zlib.compress(markup.encode()))


def test_each_page_has_its_own_outcome_in_order(extractor):
    stub = page(paragraphs([PARAGRAPHS[0], "Subscribe to continue reading."]))
    failure = FetchedPage(capture=CAPTURE, failure="http_404")
    article, *rest = extractor.process(
        [fetched(page()), failure, fetched("%PDF-1.7"), fetched(stub), fetched("a" * 10**7 + "a")]
    )
    assert (article.capture, article.article.title, article.article.text) == (CAPTURE, HEADLINE, TEXT)
    assert article.models == extractor.models != {}
    assert rest == [
        Skipped("http_404", failed=True),
        Skipped("not_html"),
        Skipped("paywalled", date=dt.date(2025, 3, 14), lang="en"),
        Skipped("too_large", failed=True),
    ]


def test_imported_text_passes_with_its_language_and_byline(extractor):
    (event,) = extractor.process([FetchedPage(capture=CAPTURE, article=Article(text=TEXT), byline="Carys Mountjoy")])
    assert (event.article.text, event.article.lang) == (TEXT, "en")
    assert [candidate.text for candidate in event.candidates] == ["Carys Mountjoy"]


def test_outlets_zone_turns_a_utc_stamp_into_its_own_day(extractor):
    markup = page(head='<meta property="article:published_time" content="2025-03-31T23:30:00Z">')
    madrid = CAPTURE.model_copy(update={"timezone": "Europe/Madrid"})
    days = [event.article.date for event in extractor.process([fetched(markup), fetched(markup, madrid)])]
    assert days == [dt.date(2025, 3, 31), dt.date(2025, 4, 1)]


def test_lone_update_gives_the_day_only_where_no_feed_does(extractor):
    markup = page(head="", dateline="<p>Last updated 14 March 2025</p>")
    listed = CAPTURE.model_copy(update={"feed_date": dt.date(2025, 3, 10)})
    days = [event.article.date for event in extractor.process([fetched(markup), fetched(markup, listed)])]
    assert days == [dt.date(2025, 3, 14), None]
