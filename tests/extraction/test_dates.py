import datetime as dt

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from newsvoices.extractor.dates import DateReader
from newsvoices.extractor.layout import tidy
from tests.support.pages import HEADLINE, PARAGRAPHS, json_ld, page, paragraphs

DAY = dt.date(2025, 3, 14)
FETCHED = dt.datetime(2025, 3, 15, 1, 30, tzinfo=dt.UTC)
LANGUAGES = "ar ca cs da de el en es eu fi fr gl hi hu id it ja ko lt nl pl pt ro ru sv tr uk ur zh"


def meta(value, key="article:published_time"):
    return f'<meta property="{key}" content="{value}">'


@given(
    st.sampled_from(LANGUAGES.split()), st.dates(dt.date(1995, 1, 1), DAY), st.sampled_from(["full", "long", "medium"])
)
def test_date_is_read_as_each_language_writes_it(lang, day, style):
    (written,) = DateReader(lang, "", FETCHED).find(tidy(format_date(day, style, lang)))
    assert written.readings[0] == day


@given(st.text("0123456789-/.: TZ+,MarchFi", max_size=40))
def test_any_value_gives_a_possible_stamp_or_none(value):
    stamp = DateReader("en", "", FETCHED).stamp(value)
    assert stamp is None or dt.date(1900, 1, 1) < stamp.date() <= dt.date(2025, 3, 16)


TEASERS = (
    '<aside class="related"><a href="/a">Ferry fares rise</a> <time datetime="2025-01-02">2 January 2025</time></aside>'
)
DATED = {
    "json-ld": {"head": json_ld(datePublished="2025-03-14", dateModified="2025-03-15")},
    "broken json-ld": {"head": json_ld(datePublished="2025-03-14", headline="a").replace('"a"', '"a "b" c",')},
    "json-ld of a teaser first": {
        "head": json_ld(headline="Ferry fares", datePublished="2025-01-02")
        + json_ld(headline=HEADLINE, datePublished="2025-03-14")
    },
    "placeholder": {"head": meta("0001-01-01T00:00:00Z") + meta("1970-01-01", "date"), "dateline": "14 March 2025"},
    "future": {"head": meta("2035-03-14T10:00:00Z"), "dateline": "14 March 2025"},
    "unix time": {"head": meta("1741947300000")},
    "mail format": {"head": meta("Fri, 14 Mar 2025 23:15:00 -0800", "pubdate")},
    "compact": {"head": meta("20250314", "dc.date")},
    "update shown first": {"dateline": "<p>Updated March 15, 2025 | Published March 14th, 2025</p>"},
    "update marked": {
        "dateline": '<time class="updated" datetime="2025-03-15">Sat</time> <time datetime="2025-03-14">Fri</time>'
    },
    "only modification declared": {"head": meta("2025-03-15", "article:modified_time"), "dateline": "14 Mar 2025"},
    "stamped anew": {"head": meta("2025-03-16T00:10:00+13:00"), "dateline": "<p>Published 14 March 2025</p>"},
    "today in the masthead": {"top": "<span>Saturday 15 March 2025</span>", "dateline": "<p>14.03.2025</p>"},
    "teasers' dates": {"dateline": "<p>14/03/25</p>", "after": TEASERS},
    "opening the text": {"body": paragraphs([f"Wexmoor, 14 March 2025 - {PARAGRAPHS[0]}", *PARAGRAPHS[1:]])},
    "stamped as a draft": {"head": meta("2025-03-02T09:00:00Z"), "dateline": "<p>14 March 2025</p>"},
    "update with a stamp": {
        "head": meta("2025-03-14T09:00:00"),
        "dateline": '<p>Updated <time datetime="2025-03-16">16 March 2025</time></p>',
    },
    "at the end": {"after": '<p class="post-meta">Posted on March 14, 2025</p>'},
    "in a script": {"after": '<script>var page = {"publishedAt": "2025-03-14T09:00:00"}</script>'},
    "utc stamp and local dateline": {"head": meta("2025-03-15T01:10:00Z"), "dateline": "<p>March 14, 2025 9:10 PM</p>"},
    "utc stamp and local stamp": {
        "head": json_ld(datePublished="2025-03-13T22:00:00Z") + meta("2025-03-14T09:00:00+11:00")
    },
    "stamp as a value": {"head": '<meta name="pubdate" value="2025-03-14">'},
    "stamp as a number": {"head": json_ld(datePublished=1741947300)},
    "stamp without marks": {"head": json_ld(datePublished="20250314101500")},
    "escaped json-ld": {"head": json_ld(datePublished="2025-03-14").replace('"', "&quot;").replace("&quot;", '"', 2)},
    "stamp for a script": {"dateline": '<span class="date" data-timestamp="1741947300">Friday</span>'},
    "stamp as a tooltip": {"dateline": '<time title="March 14, 2025">Friday</time>'},
    "teaser's microdata first": {
        "top": '<a href="/a">Ferry fares</a><meta itemprop="datePublished" content="2025-01-02">',
        "dateline": '<meta itemprop="datePublished" content="2025-03-14">',
    },
    "capitals": {"dateline": "<p>MARCH 14TH, 2025</p>"},
    "spaced marks": {"dateline": "<p>14 | 03 | 2025</p>"},
    "arabic digits": {"dateline": "<p>٢٠٢٥/٠٣/١٤</p>"},
    "calendar leaf": {"dateline": '<div class="date"><div>14</div><div>Mar</div><div>2025</div></div>'},
    "far below": {"after": "<p>Menu</p>" * 30 + "<p>Published on 14 March 2025</p>"},
    "microdata far below": {"after": "<p>Menu</p>" * 30 + '<time itemprop="datePublished" datetime="2025-03-14">'},
    "updated on its first day": {"dateline": "<p>Published 14 March 2025 | Updated 14 March 2025</p>"},
    "only date marked as an update": {"dateline": '<p><time class="updated">14 March 2025</time></p>'},
    "own dateline named a teaser": {"heading": f'<p class="teaser-meta">14 March 2025</p><h1>{HEADLINE}</h1>'},
    "stamped when the site was rebuilt": {"head": meta("2025-03-15T22:00:00Z"), "dateline": "<p>14 March 2025</p>"},
    "hours ago": {"dateline": "<p>Published 5 hours ago</p>"},
    "yesterday": {"dateline": "<p>Yesterday at 18:20</p>"},
}


@pytest.mark.parametrize("parts", DATED.values(), ids=DATED)
def test_day_of_first_publication_is_found(read, parts):
    assert read(page(**{"head": "", **parts}), fetched_at=FETCHED).date == DAY


UNDATED = {
    "nothing": {},
    "today in the masthead": {"top": "<span>Saturday 15 March 2025</span>"},
    "teasers' dates": {"after": TEASERS},
    "teaser's date": {"after": '<div class="teaser"><h3><a href="/a">Fares rise</a></h3><p>2 January 2025</p></div>'},
    "date in the text": {"body": paragraphs(["The wall was last raised on 2 May 1998, after a flood.", *PARAGRAPHS])},
    "image's address": {"head": meta("https://wexmoor-courier.example/2021/05/02/logo.png", "og:image")},
    "modification": {"head": meta("2025-03-15T00:00:00Z", "article:modified_time")},
    "embedded post": {"body": paragraphs() + "<blockquote><p>At last.</p>— Ann Lee <a>March 13, 2025</a></blockquote>"},
    "several far below": {"after": "<p>Menu</p>" * 30 + "<p>Posted 2 March 2025</p><p>Posted 9 March 2025</p>"},
    "year alone": {"head": meta("2025")},
    "reading time": {"dateline": "<p>5 min read</p>"},
}


@pytest.mark.parametrize("parts", UNDATED.values(), ids=UNDATED)
def test_no_date_is_invented(read, parts):
    found = read(
        page(**{"head": "", **parts}), "https://wexmoor-courier.example/2025/wall-120250314", fetched_at=FETCHED
    )
    assert (found.date, found.published_utc, found.is_article) == (None, None, True)


def test_update_without_a_label_does_not_replace_the_stamp(read):
    head = json_ld(datePublished="2025-03-14", dateModified="2025-09-02")
    assert read(page(head=head, dateline="<p>2 September 2025</p>")).date == DAY


@pytest.mark.parametrize("dateline", ["<p>03/04/2025</p>", '<time datetime="03/04/2025">Thursday</time>'])
def test_ambiguous_date_is_settled_by_a_plain_one(read, dateline):
    after = "<p>Menu</p>" * 30 + "<p>3 April 2025</p>"
    assert read(page(head="", dateline=dateline, after=after)).date == dt.date(2025, 4, 3)


def test_stamp_at_the_end_of_time_is_no_date(read):
    last_day = dt.datetime(9999, 12, 31, tzinfo=dt.UTC)
    assert read(page(head=meta("9999-12-31T23:00-05:00")), fetched_at=last_day).date is None


def test_relative_date_needs_the_time_of_the_fetch(read):
    assert read(page(head="", dateline="<p>5 hours ago</p>")).date is None


@pytest.mark.parametrize(
    "path",
    [
        "2025/mar/14/wall",
        "14-03-2025/wall",
        "2025/03/14/wall",
        "2025/3/14/wall",
        "wall-2025-03-14.html",
        "20250314/wall",
    ],
)
def test_address_gives_the_day_before_an_update_does(read, path):
    found = read(page(head="", dateline="<p>Updated 2 June 2025</p>"), f"https://wexmoor-courier.example/{path}")
    assert found.date == DAY


@pytest.mark.parametrize(
    ("host", "lang", "month"), [("a.example", "en-US", 3), ("a.example", "en-GB", 4), ("a.co.uk", "en-US", 4)]
)
def test_ambiguous_date_is_read_by_the_outlets_region(read, host, lang, month):
    assert read(page(head="", dateline="<p>03/04/2025</p>", lang=lang), f"https://{host}/wall").date.month == month


@pytest.mark.parametrize(
    ("stamp", "utc"),
    [
        ("2025-03-14T23:40:00.123-0700", "2025-03-15T06:40:00Z"),
        ("2025-03-14T00:30:00+05:30", "2025-03-13T19:00:00Z"),
        ("2025-03-14 10:15:00 UTC", "2025-03-14T10:15:00Z"),
        ("2025-03-14T10:15:00", None),
        ("2025-03-14T00:00:00Z", None),
    ],
)
def test_instant_needs_a_time_and_a_zone(read, stamp, utc):
    found = read(page(head=meta(stamp))).model_dump(mode="json")
    assert (found["date"], found["published_utc"]) == ("2025-03-14", utc)
