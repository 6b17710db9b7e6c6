import datetime as dt
import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsvoices.crawler.failures import FetchError
from newsvoices.crawler.listings import parse_listing
from tests.support.sites import item, rss, sitemap

REPORTS = Path(__file__).with_name("reports")
BASE = "https://paper.example/feeds/news.xml"
A, B, C = (f"https://paper.example/{name}" for name in "abc")
ATOM = 'xmlns="http://www.w3.org/2005/Atom"'


def entries(document):
    return parse_listing(document.encode() if isinstance(document, str) else document, BASE).entries


def links(document):
    return [entry.url for entry in entries(document)]


@pytest.mark.parametrize(
    "case", list(map(json.loads, (REPORTS / "expected.jsonl").read_bytes().splitlines())), ids=lambda case: case["kind"]
)
def test_feed_from_a_public_bug_report_gives_its_links(case):
    found = parse_listing((REPORTS / case["file"]).read_bytes(), case["url"]).entries
    assert [entry.url for entry in found] == case["article_urls"]
    if "titles" in case:
        assert [entry.title for entry in found] == case["titles"]


FORMATS = {
    "rdf": f'<rdf:RDF xmlns:rdf="r" xmlns="http://purl.org/rss/1.0/"><channel><items><rdf:li rdf:resource="{C}"/>'
    f'</items></channel>{item(A)}<item rdf:about="{B}"><title>B</title></item></rdf:RDF>',
    "atom": f'<feed {ATOM}><link href="{C}"/><entry><link href="{A}"/></entry><entry><id>{B}</id></entry></feed>',
    "prefixed atom": f'<a:feed xmlns:a="x"><a:entry><a:link href="{A}"/></a:entry><a:entry><a:link href="{B}"/>'
    "</a:entry></a:feed>",
    "json": json.dumps({"items": [{"url": A, "external_url": C}, 7, {"id": 3, "url": None}, {"id": B, "tags": 1}]}),
    "sitemap": sitemap(A, B),
    "prefixed sitemap": f'<s:urlset xmlns:s="x"><s:url><s:loc>{A}</s:loc></s:url><s:url><s:loc>\n {B}\n</s:loc>'
    "</s:url></s:urlset>",
    "sitemap with images": f"<urlset><url><image:image><image:loc>{C}</image:loc></image:image><loc>{A}</loc></url>"
    f'<url><xhtml:link rel="alternate" hreflang="fr" href="{C}"/><loc>{B}</loc></url></urlset>',
    "text sitemap": f"{A}\r\n\r\n{B}\r\n",
    "gzipped": gzip.compress(sitemap(A, B).encode()),
    "utf-16": rss(A, B).encode("utf-16"),
    "utf-16 without a mark": rss(A, B).encode("utf-16-be"),
    "utf-8 that claims utf-16": rss(A, B).replace('"1.0"?', '"1.0" encoding="utf-16"?'),
    "unknown encoding": rss(A, B).replace('"1.0"?', '"1.0" encoding="uft8"?'),
    "two byte-order marks": "\ufeff\ufeff" + rss(A, B),
    "upper case": rss(A, B).replace("item>", "ITEM>").replace("link>", "Link>"),
    "warning before it": '<br /><b>Warning</b>: <a href="x">include</a> failed<br />\n' + rss(A, B),
    "comment before it": "<!-- <html> -->" + rss(A, B),
    "script after it": rss(A, B) + "<script>track()</script>",
    "items outside the channel": f"<rss><channel/>{item(A)}{item(B)}</rss>",
    "old doctype": '<!DOCTYPE rss [<!ENTITY % l PUBLIC "l" "l.ent"> %l; <!ENTITY nbsp "&#160;">]>' + rss(A, B),
    "commented item": rss(A, f"<!-- {item(C)} -->", B),
    "item inside CDATA": rss(item(A, f"<description><![CDATA[</item>{item(C)}]]></description>"), B),
    "huge item": rss(f"<item><description>{'x' * 3_000_000}</description><link>{A}</link></item>", B),
    "cut in a link": rss(A, B, C).partition("ample/c")[0],
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_its_links_in_order(name):
    assert links(FORMATS[name]) == [A, B]


@pytest.mark.parametrize(
    "fault",
    [
        "<title>Fish & chips &nbsp; &bogus; &#0; &#xD83D;</title>",
        "<title>1 < 2 and 3 > 2 <3</title>",
        "<title>\x00\x0b\x1b\ufffe</title>",
        "<description><p>Open<br><img src=x></description>",
        "<description></div></p></description>",
        "<description><![CDATA[never closed</description>",
        "<description><![CDATA[<![CDATA[twice]]>]]></description>",
        "<!-- never closed",
        "<!-- two -- dashes -->",
        "<dc:creator>Undeclared prefix</dc:creator>",
        '<enclosure url="x" url="y" length=3>',
        f"<source><link>{C}?other</link></source>&",
        "<pubDate>Mon, 99 Foo 99999 25:61:00 +9999</pubDate>",
        "<a>" * 5000,
    ],
)
def test_a_fault_in_one_item_costs_no_link(fault):
    middle = f"<item>{fault}<link>{B}?x=1&amp;y=2</link></item>"
    assert links(rss(A, middle, item(C, "<title><![CDATA[C]]></title><!-- c -->"))) == [A, f"{B}?x=1&y=2", C]


def test_an_item_that_is_never_closed_ends_at_the_next():
    assert links(rss(f"<item><link>{A}</link>", B)) == [A, B]


def test_one_bad_byte_does_not_garble_other_links():
    feed = rss(item(A, "<title>cut ?</title>"), f"{B}/año").replace('"1.0"?', '"1.0" encoding="UTF-8"?')
    assert links(feed.encode().replace(b"cut ?", b"cut \xe2\x80")) == [A, f"{B}/año"]


@pytest.mark.parametrize(
    ("inside", "link"),
    [
        (f"<link>\n  <![CDATA[ {A} ]]>\n</link>", A),
        ("<link>/a</link>", A),
        ("<link>../a</link>", A),
        ("<link>//paper.example/a</link>", A),
        ("<link>www.paper.example/a</link>", "https://www.paper.example/a"),
        (f"<link>{A}?utm_source=rss#top</link>", f"{A}?utm_source=rss#top"),
        (f"<link><![CDATA[{A}?x=1&amp;y=2]]></link>", f"{A}?x=1&y=2"),
        (f'<link href="{A}"/>', A),
        (f"<link/><link>{A}</link>", A),
        (f'<atom:link xmlns:atom="x" rel="standout" href="{B}"/><link>{A}</link>', A),
        (f'<atom:link xmlns:atom="x" href="{A}"/>', A),
        (f'<m:link xmlns:m="x">{B}</m:link><link>{A}</link>', A),
        (f"<guid>{B}</guid><link>{A}</link>", A),
        (f"<link></link><guid>{A}</guid>", A),
        (f'<guid isPermaLink="false">{A}</guid>', None),
        ("<guid>12345</guid>", None),
        ("<link>javascript:alert(1)</link>", None),
        ("<link>file:///etc/hostname</link>", None),
        ("<link>http://[broken</link>", None),
        ("<link>No link yet</link>", None),
        (f'<enclosure url="{A}.mp3"/>', None),
    ],
)
@pytest.mark.parametrize("fault", ["", "<title>&</title>"], ids=["well-formed", "ill-formed"])
def test_rss_item_gives_the_link_to_its_page(inside, link, fault):
    assert links(rss(f"<item>{inside}{fault}</item>")) == ([link] if link else [])


@pytest.mark.parametrize("fault", ["", "<title>&</title>"], ids=["well-formed", "ill-formed"])
def test_atom_entry_gives_its_web_page_under_its_base(fault):
    feed = f"""<feed {ATOM} xml:base="https://other.example/x/"><entry xml:base="y/">{fault}
        <source><link href="/source"/></source><link rel="replies" href="comments"/><link rel="self" href="self"/>
        <link rel="enclosure" href="a.mp3"/><link type="application/pdf" href="a.pdf"/>
        <link rel="alternate" type="text/html" href="a?x=1&amp;y=2"/></entry></feed>"""
    assert links(feed) == ["https://other.example/x/y/a?x=1&y=2"]


@pytest.mark.parametrize(
    "field",
    [
        "<pubDate>Tue, 04 Mar 2025 23:30:00 -0500</pubDate>",
        "<pubDate>4 Mar 25 23:30 EST</pubDate>",
        "<pubDate>Ter, 04 Março 2025 23:30:00 -0300</pubDate>",
        "<pubDate>mar., 04 mars 2025 23:30:00 +0100</pubDate>",
        "<pubDate>2025-03-04 23:30:00</pubDate>",
        "<dc:date>2025-03-04T23:30:00-05:00</dc:date>",
    ],
)
def test_date_keeps_the_publishers_day(field):
    assert entries(rss(item(A, field)))[0].published.date() == dt.date(2025, 3, 4)


def test_entry_keeps_its_categories_and_the_link_behind_a_feed_proxy():
    extra = f"<category>Sport</category><category>Sport</category><feedburner:origLink>{B}</feedburner:origLink>"
    (entry,) = entries(rss(item(A, extra)))
    assert (entry.url, entry.original, entry.categories) == (A, B, ("Sport",))


def test_external_entity_is_never_read(tmp_path, serve):
    site, secret = serve({"/e": "served"}), tmp_path / "secret"
    secret.write_text("private")
    doctype = (
        f'<!DOCTYPE rss SYSTEM "{site.url}/dtd" [<!ENTITY f SYSTEM "{secret.as_uri()}">'
        f'<!ENTITY h SYSTEM "{site.url}/e"><!ENTITY own "Own">]>'
    )
    (entry,) = entries(doctype + rss(item(A, "<title>&own;&f;&h;</title>")))
    assert (entry.title, site.log) == ("Own", [])


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (
            '<!DOCTYPE r [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>' + rss(item(A, "<title>&b;</title>")),
            "entity_expansion",
        ),
        (gzip.compress(b" " * 60_000_000, 1), "too_large"),
        (rss("<item/>" * 100_002), "too_large"),
        (b"\x1f\x8b damaged", "bad_encoding"),
        ("", "not_a_feed"),
        ("%PDF-1.7", "not_a_feed"),
        ('{"error": 1}', "not_a_feed"),
        ('{"items": ' + "[" * 100_000, "not_a_feed"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isidentifier() else "",
)
def test_what_cannot_be_a_feed_is_refused(document, reason):
    with pytest.raises(FetchError) as refusal:
        entries(document)
    assert refusal.value.reason == reason


def test_home_page_gives_its_feeds_but_not_those_of_comments():
    page = """<!doctype html><html><head><base href="/x/"><link rel=stylesheet href=s.css>
        <LINK REL=alternate TYPE="application/rss+xml" HREF='rss?a=1&amp;b=2'>
        <link rel="alternate" type="application/rss+xml" href="/comments/feed/">
        <link rel="alternate" type="application/json" href="/wp-json/v2/pages/1">
        <link rel="alternate" hreflang="fr" href="/fr"></head><a href="/other.rss">RSS</a>"""
    listing = parse_listing(page.encode(), BASE)
    assert (listing.kind, [e.url for e in listing.entries]) == ("home", ["https://paper.example/x/rss?a=1&b=2"])


_NOISE = st.lists(
    st.sampled_from([*"<>&\"'/=; \x00é", "<![CDATA[", "]]>", "<!--", "-->", "<p>", "</title>", "&#", "<?", "a:b"])
).map("".join)


@given(_NOISE)
def test_any_noise_in_a_title_leaves_the_other_items(noise):
    found = links(rss(A, item(B, f"<title>{noise}</title>"), C))
    assert found == [A, B, C]


@given(st.sampled_from(sorted(FORMATS)), st.integers(0, 300), st.integers(0, 20), _NOISE)
def test_any_damage_gives_links_or_a_refusal(name, place, length, noise):
    document = FORMATS[name] if isinstance(FORMATS[name], bytes) else FORMATS[name].encode()
    try:
        found = links(document[:place] + noise.encode() + document[place + length :])
    except FetchError:
        return
    assert all(link.startswith("http") for link in found)
