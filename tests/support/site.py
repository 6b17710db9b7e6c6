"""A served store for the tests of the API and the dashboard."""

import datetime as dt
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import lxml.html
import sqlalchemy as sa

from newsvoices.aggregator.writer import Aggregator
from newsvoices.api.server import serve
from newsvoices.crawler.lists import Source
from newsvoices.crawler.sources import add_feeds
from newsvoices.settings import Settings
from tests.support.articles import article_id, tagged, uncounted

TOKEN = "the-test-token"
SCRIPT = "<script>window.hacked = true</script>"
HOSTILE_OUTLET = "<a href='//other.example'>Valley</a> Times"
FEED = "https://news.example/feed?key=feed-secret"
LONE = article_id("lone")


def fill(engine):
    """Two outlets over two weeks, with more sport in the second, and a third outlet with one article.

    Politics quotes a woman and a man, and sport two men: 25 of 80 sources in all, without the lone article.
    """
    events = [uncounted("walled"), uncounted("dead", "http_404", failed=True)]
    for monday, politics in [(dt.date(2025, 3, 3), 15), (dt.date(2025, 3, 10), 10)]:
        for number in range(20):
            sources, section = ("FM", "politics") if number < politics else ("MM", "sport")
            details = {"day": monday + dt.timedelta(number % 7), "outlet": ["Harbour Post", HOSTILE_OUTLET][number % 2]}
            events.append(tagged(f"{monday}-{number}", sources, authors=["Nadia Karim"], section=section, **details))
    lone = {"outlet": "Lone Gazette", "day": "2025-05-05", "lang": "es", "section": "culture"}
    hostile = {"title": SCRIPT, "url": "javascript:alert(1)", "said": f"=1+1 {SCRIPT}"}
    events.append(tagged("lone", "FFFFMMM", authors=["Iker Olano"], mentioned=["Noa Lind"], **lone, **hostile))
    Aggregator(engine, Settings()).write(events)
    add_feeds(engine, [Source(FEED, outlet="Harbour Post")])


@dataclass
class Site:
    url: str
    engine: sa.Engine
    visitor: httpx.Client
    editor: httpx.Client
    """Shows the token."""


@contextmanager
def served(engine, **settings):
    options = {"timeout": 120, "trust_env": False}
    with (
        serve(engine, Settings(port=0, token=TOKEN, **settings)) as url,
        httpx.Client(base_url=url, **options) as visitor,
        httpx.Client(base_url=url, headers={"Authorization": f"Bearer {TOKEN}"}, **options) as editor,
    ):
        yield Site(url, engine, visitor, editor)


def page(response):
    return lxml.html.fromstring(response.text)


def words(response):
    """What a reader sees in the page's main part."""
    return " ".join(" ".join(page(response).xpath("//main//text()[not(parent::script)]")).split())
