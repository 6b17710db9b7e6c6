import pytest

from tests.support.pages import HEADLINE, URL, json_ld, page

OG = '<meta property="og:title" content="{}">'
HEADINGS = {
    "site's name first": {"title": f"Wexmoor Courier - {HEADLINE}", "heading": ""},
    "section and site": {"title": f"{HEADLINE} | Local news | Wexmoor Courier", "heading": ""},
    "host as the site's name": {"title": f"{HEADLINE} – wexmoor-courier.example", "heading": ""},
    "logo as h1": {"top": "<h1>Wexmoor Courier</h1>", "heading": f"<h2>{HEADLINE}</h2>"},
    "section as h1": {"heading": f"<h1>Local news</h1><h2>{HEADLINE}</h2>"},
    "teaser as h1": {"top": '<h1><a href="/ferry">Ferry fares rise again</a></h1>'},
    "title for search engines": {
        "title": "Wexmoor floods 2025: what we know",
        "head": OG.format("You won't believe it"),
    },
    "site's name as og:title": {"head": OG.format("Wexmoor Courier"), "heading": ""},
    "title cut short": {"title": "Harbour wall to be rai...", "head": OG.format("Harbour wall to be rai...")},
    "kicker": {"title": "", "heading": f'<h1><span class="kicker">Floods</span> {HEADLINE}</h1>'},
    "unnamed kicker": {"heading": f"<h1><span>Floods</span><span>{HEADLINE}</span></h1>"},
    "break and markup": {"heading": "<h1>Harbour wall to be<br><em>raised</em> before\n winter</h1>"},
    "permalink": {"heading": f'<h1>{HEADLINE}<a href="#top">¶</a></h1>'},
    "date in the heading": {
        "heading": f'<h1><span class="date"><i>Mar</i> <b class="date">14</b></span> {HEADLINE}</h1>'
    },
    "site's name before a colon": {"title": f"Wexmoor Courier: {HEADLINE}", "heading": ""},
    "slogan": {"title": f"{HEADLINE} | Wexmoor Courier | News, sport and opinion from all of the coast", "heading": ""},
    "section after a dash": {
        "title": f"{HEADLINE} - Coast - Wexmoor Courier",
        "head": '<meta property="article:section" content="Coast">',
        "heading": "",
    },
    "title as the site's name": {"head": json_ld(publisher=f"{HEADLINE} | Wexmoor Courier")},
    "unfilled template": {"head": OG.format("{{ title }}"), "heading": ""},
    "og:title cut short": {"head": OG.format("Harbour wall to be rai..."), "heading": ""},
    "name in json-ld": {"title": "", "head": json_ld(name=HEADLINE), "heading": ""},
    "banner's heading": {"title": "", "top": '<div id="cookie-banner"><h1>We value your privacy</h1></div>'},
    "dialog's heading": {"title": "Wexmoor floods", "top": '<div class="modal"><h1>Sign in to your account</h1></div>'},
    "icon's title": {"title": "", "top": "<svg><title>Search</title></svg>"},
    "no heading element": {"title": "Wexmoor Courier", "heading": f'<div class="headline">{HEADLINE}</div>'},
}


@pytest.mark.parametrize("parts", HEADINGS.values(), ids=HEADINGS)
def test_headline_is_found(read, parts):
    assert read(page(**parts)).title == HEADLINE


@pytest.mark.parametrize(
    "headline",
    [
        "Wexmoor - Dunhollow line reopens",
        "Budget 2025: what it means",
        "Wexmoor Courier wins prize for flood reports",
        "Wexmoor 2-1 Dunhollow",
        "Fish & chips « for all », says mayor",
        "Why?",
    ],
)
@pytest.mark.parametrize("shown", [True, False])
def test_headline_keeps_its_own_punctuation_and_names(read, headline, shown):
    assert read(page(title=f"{headline} - Wexmoor Courier", heading=f"<h1>{headline}</h1>" * shown)).title == headline


def test_kicker_is_kept_where_the_page_declares_it_twice_as_part_of_the_headline(read):
    title = f"Floods: {HEADLINE}"
    assert read(page(head=OG.format(title) + json_ld(headline=title))).title == title


def test_twice_escaped_title_is_plain_text(read):
    head = json_ld(headline="Mayor&amp;#8217;s <i>fish</i> &amp; chips")
    assert read(page(title="", heading="", head=head)).title == "Mayor’s fish & chips"


def test_page_with_only_the_sites_name_has_no_headline(read):
    assert read(page(title="Wexmoor Courier", heading="")).title is None


@pytest.mark.parametrize(
    ("head", "wanted"),
    [
        ('<link rel="canonical" href="/news/wall#top">', "https://wexmoor-courier.example/news/wall"),
        ('<link rel="Canonical" href="//agency.example/wall">', "https://agency.example/wall"),
        (
            '<base href="https://www.courier.example/a/"><link rel="canonical" href="b">',
            "https://www.courier.example/a/b",
        ),
        (
            f'<link rel="canonical" href="https://wexmoor-courier.example/"><meta property="og:url" content="{URL}">',
            URL,
        ),
        ('<link rel="canonical" href="javascript:void(0)">', None),
        ('<link rel="canonical" href="http://[broken">', None),
        ("", None),
    ],
)
def test_canonical_link_is_an_absolute_address_of_an_article(read, head, wanted):
    assert read(page(head=head)).canonical_url == wanted


TRAIL = [{"name": "Home", "item": "https://wexmoor-courier.example/"}, {"item": {"@id": "/coast", "name": "Coast"}}]


@pytest.mark.parametrize(
    ("parts", "wanted"),
    [
        ({"head": '<meta property="article:section" content="Coast">'}, "Coast"),
        ({"head": json_ld(articleSection=["Coast", "Weather"])}, "Coast"),
        ({"head": json_ld(**{"@type": "BreadcrumbList", "itemListElement": TRAIL})}, "Coast"),
        ({"top": '<p class="breadcrumbs"><a href="/">Home</a> › <a href="/coast">Coast</a></p>'}, "Coast"),
        ({"dateline": '<a rel="category tag" href="/coast">Coast</a>'}, "Coast"),
        ({}, None),
    ],
)
def test_section_is_in_the_publishers_words(read, parts, wanted):
    assert read(page(**parts)).section == wanted
