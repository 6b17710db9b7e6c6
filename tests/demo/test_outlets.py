import datetime as dt
import socket
from collections import Counter

import httpx
import lxml.html
import pytest
from lxml import etree

from newsvoices.demo.compose import WEEKS, compose_sites
from newsvoices.demo.server import serve_outlets
from newsvoices.detection import detect_language
from newsvoices.errors import UsageError

TODAY = dt.date(2025, 6, 4)


def test_every_outlet_writes_whole_sentences_in_its_language_in_each_past_week():
    sites = compose_sites(TODAY)
    assert sites == compose_sites(TODAY)
    assert {site.texts.lang for site in sites} == {"en", "es", "eu"}
    for site in sites:
        assert len({piece.published.isocalendar().week for piece in site.pieces}) == WEEKS
        assert len({piece.path for piece in site.pieces}) == len(site.pieces)
        for piece in site.pieces:
            text = "\n".join(piece.paragraphs)
            assert piece.published.date() < TODAY
            assert detect_language(text) == site.texts.lang
            assert not set(text + piece.headline) & set("{|}")


def test_only_the_agency_copy_appears_twice():
    pieces = [(site, piece) for site in compose_sites(TODAY) for piece in site.pieces]
    copies = Counter(tuple(piece.paragraphs) for _, piece in pieces)
    repeated = [(site, piece) for site, piece in pieces if copies[tuple(piece.paragraphs)] > 1]
    assert repeated and all(piece.authors == [site.texts.agency] for site, piece in repeated)


def test_the_feeds_lead_to_pages_that_say_they_are_invented_and_to_one_dead_link():
    found = Counter()
    with serve_outlets() as feeds, httpx.Client(trust_env=False) as client:
        assert "Disallow" in client.get(httpx.URL(next(iter(feeds))).join("/robots.txt")).text
        for feed in feeds:
            links = "//item/link/text() | //*[name()='entry']/*[name()='link']/@href"
            for link in etree.fromstring(client.get(feed).content).xpath(links):
                response = client.get(link)
                page = lxml.html.fromstring(response.text)
                found[response.status_code] += 1
                found.update(name for name in ("site-notice", "byline", "paywall", "comments") if page.find_class(name))
    assert found[200] == found["site-notice"] == found["byline"] > 150
    assert (found[404], found["paywall"]) == (1, len(feeds)) and found["comments"]


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(UsageError, match=f"127.0.0.1:{port}"), serve_outlets(port=port):
            pass
