import pytest

from tests.support.pages import HEADLINE, PARAGRAPHS, TEXT, json_ld, page, paragraphs

FIRST, REST = paragraphs(PARAGRAPHS[:3]), paragraphs(PARAGRAPHS[3:])
CAPTION = "Spray rises over the harbour wall during the storm of last November, when the market had to close."
TEASER = "“The ferry is our only road,” said islander Moira Pentreath after fares went up for the third time this year."
PULLED = "We cannot keep mopping up and hoping for the best"

INSERTS = {
    "figcaption": f'<figure><img src="a.jpg"><figcaption>{CAPTION}</figcaption></figure>',
    "caption class": f'<div class="wp-caption"><img src="a.jpg"><p class="wp-caption-text">{CAPTION}</p></div>',
    "caption paragraph": f'<img src="a.jpg"><p class="image-caption">{CAPTION}</p>',
    "photo credit": "<p>Photo: Alun Petherick for the Courier</p>",
    "teaser box": f'<aside class="related"><h3><a href="/ferry">Ferry fares rise</a></h3><p>{TEASER}</p></aside>',
    "teaser div": f'<div class="related-story"><a href="/ferry">Ferry fares rise again</a><p>{TEASER}</p></div>',
    "pointer": '<p><b>READ MORE:</b> <a href="/ferry">Ferry fares rise again, and islanders are furious.</a></p>',
    "link list": '<ul><li><a href="/a">Ferry fares rise again</a></li><li><a href="/b">Library opens</a></li></ul>',
    "advertisement": "<p>Advertisement</p>",
    "newsletter": '<div class="newsletter-signup"><p>Get the best of the Courier in your inbox every morning, free '
    'of charge.</p><form><input type="email"><button>Sign up</button></form></div>',
    "pull quote": f'<blockquote class="pullquote"><p>“{PULLED}.”</p><cite>Ingrid Tamblyn</cite></blockquote>',
    "bare pull quote": f"<blockquote><p>{PULLED}</p></blockquote>",
    "pull quote with its speaker": f'<div class="pull-quote">“{PULLED},” said Ingrid Tamblyn.</div>',
    "pull quote as heading": f"<h2>‘{PULLED}’</h2>",
    "script and style": "<script>var a = 'Words in a script, which nobody reads.'</script><style>p {margin: 0}</style>",
    "shortcode": '<p>[caption id="attachment_1" align="left"]</p>',
    "copyright": "<p>Copyright 2025 Wexmoor Courier. This material may not be published or redistributed.</p>",
    "player notice": "<video>Your browser does not support the video element, so please try another one.</video>",
    "hidden notice": '<p style="display: none">This text is there for robots, and no reader ever gets to see it.</p>',
}


@pytest.mark.parametrize("insert", INSERTS.values(), ids=INSERTS)
def test_what_interrupts_the_article_is_left_out(read, insert):
    assert read(page(FIRST + insert + REST)).text == TEXT


BODIES = {
    "breaks": "<br><br>".join(PARAGRAPHS),
    "divs": "".join(f"<div>{text}</div>" for text in PARAGRAPHS),
    "spans in divs": "".join(f'<div class="x1"><span class="x2">{text}</span></div>' for text in PARAGRAPHS),
    "text around paragraphs": PARAGRAPHS[0] + paragraphs(PARAGRAPHS[1:5]) + PARAGRAPHS[5],
    "layout table": f"<table><tr><td>{paragraphs()}</td></tr></table>",
    "form": f"<form>{paragraphs()}</form>",
    "sections": f"<section>{FIRST}</section><section>{REST}</section>",
    "unclosed paragraphs": "".join(f"<p>{text}" for text in PARAGRAPHS),
    "collapsed rest": f'{FIRST}<a href="#more">Continue reading</a><div style="display:none">{REST}</div>',
    "hidden rest": f"{FIRST}<button>Show more</button><div hidden>{REST}</div>",
    "copy for each screen": f'<div class="desktop">{paragraphs()}</div><div class="mobile">{paragraphs()}</div>',
    "noscript": f"<noscript>{paragraphs()}</noscript>",
    "unclosed button": f"<button><div>{paragraphs()}</div>",
    "stray end of page": f"{FIRST}</body></html>{REST}",
    "unclosed anchor": f'<a name="top">{paragraphs()}',
    "shadow root": f'<template shadowrootmode="open">{paragraphs()}</template>',
    "misleading names": f'<div class="has-sidebar comments-open social">{paragraphs()}</div>',
    "rest of a paragraph": paragraphs().replace("so that no", '<span class="more" style="display:none">so that no'),
    "footnote": paragraphs().replace("decided.", 'decided.<sup><a href="#note">[1]</a></sup>'),
    "hover card": paragraphs().replace("Tamblyn", "Tamblyn<span hidden><a>More on Ingrid Tamblyn</a></span>"),
    "deleted word": paragraphs().replace("nine", "<del>eight</del> nine"),
    "word as a button": paragraphs().replace("slipway", "<button>slipway</button>"),
    "icon font": paragraphs().replace("quarry", 'quarry<span class="material-icons">open_in_new</span>'),
    "drop capital": paragraphs().replace("The harbour", '<span class="dropcap">T</span>he harbour'),
    "inline markup": paragraphs().replace("Ingrid Tamblyn", '<a href="/it"><b>Ingrid</b> <i>Tamblyn</i></a>'),
    "screen reader's note": paragraphs().replace(
        "quarry", '<a href="/q">quarry<span class="sr-only">(new tab)</span></a>'
    ),
    "comment in a sentence": paragraphs().replace("old quarry", "old <!-- slot -->quarry"),
    "soft hyphens": paragraphs().replace("harbour", "har&shy;bour").replace("six weeks", "six&nbsp;weeks"),
    "words apart by style": paragraphs().replace("master Ingrid", "<span>master</span><span>Ingrid</span>"),
    "dateline": "<p>Updated <time>2 February 2025</time>. First published 18 June 2019.</p>" + paragraphs(),
    "wrapped lines": paragraphs().replace("by half a ", "by half a<br>\n"),
}


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_whole_body_is_read_once_with_a_paragraph_to_a_line(read, body):
    assert read(page(body)).text == TEXT


KEPT = {
    "heading": ("<h2>Stone by sea</h2>", ["Stone by sea"]),
    "short quote": ("<p>“Not before time.”</p>", ["“Not before time.”"]),
    "list": (
        "<ul><li>A higher parapet</li><li>Two new flood gates</li></ul>",
        ["A higher parapet", "Two new flood gates"],
    ),
    "block quote": (f"<blockquote><p>{TEASER}</p></blockquote>", [TEASER]),
    "table": (
        "<table><tr><th>Year</th><th>Floods</th></tr><tr><td>2024</td><td>9</td></tr></table>",
        ["Year Floods", "2024 9"],
    ),
    "linked sentence": (
        '<p>It follows <a href="/r">a report by the county engineer on the state of the coast</a> in May.</p>',
        ["It follows a report by the county engineer on the state of the coast in May."],
    ),
}


@pytest.mark.parametrize(("insert", "lines"), KEPT.values(), ids=KEPT)
def test_other_parts_of_the_article_keep_their_place(read, insert, lines):
    assert read(page(FIRST + insert + REST)).text.split("\n") == [*PARAGRAPHS[:3], *lines, *PARAGRAPHS[3:]]


@pytest.mark.parametrize("name", ["standfirst", "article-lead", "intro"])
def test_lead_outside_the_bodys_box_is_kept(read, name):
    top = f'<p class="{name}">{PARAGRAPHS[0]}</p><p class="byline">By Carys Mountjoy</p>'
    assert read(page(paragraphs(PARAGRAPHS[1:]), dateline=top)).text == TEXT


def test_interview_keeps_each_turn_of_a_name(read):
    turns = "".join(f"<p><b>Ingrid Tamblyn:</b></p><p>{text}</p>" for text in PARAGRAPHS[1:4])
    assert read(page(paragraphs(PARAGRAPHS[:1]) + turns)).text.count("Ingrid Tamblyn:") == 3


LONG = " ".join([TEASER] * 3)
AFTER = {
    "teasers": "<section><h2>More news</h2>"
    + "".join(
        f'<article><h3><a href="/{n}">Ferry fares rise, part {n}</a></h3><p>{TEASER}</p></article>' for n in range(8)
    )
    + "</section>",
    "comments": '<section id="comments">'
    + "".join(
        f'<div class="comment"><b>reader{n}</b> <time>2025-03-15</time><p>{n}. {LONG}</p></div>' for n in range(6)
    )
    + "</section>",
    "biography": '<div class="author-bio"><p>Carys Mountjoy has covered the coast since 2011.</p></div>',
    "next article": f"<article><h1>Ferry fares rise again</h1>{paragraphs([TEASER, CAPTION, LONG])}</article>",
    "cookie banner": '<div id="cookie-banner"><p>We use cookies to measure how this site is used and to choose '
    "advertising that suits your interests.</p><button>Accept all</button></div>",
}


@pytest.mark.parametrize("after", AFTER.values(), ids=AFTER)
def test_what_follows_the_article_is_left_out(read, after):
    found = read(page(after=after))
    assert (found.text, found.title, found.is_article) == (TEXT, HEADLINE, True)


def test_brief_is_not_displaced_by_longer_teasers(read):
    found = read(page(paragraphs(PARAGRAPHS[:2]), after=AFTER["teasers"]))
    assert (found.text, found.is_article) == ("\n".join(PARAGRAPHS[:2]), True)


def test_body_drawn_by_script_comes_from_json_ld(read):
    found = read(page('<div id="app">Loading…</div>', head=json_ld(articleBody=paragraphs())))
    assert (found.text, found.is_article) == (TEXT, True)


def test_result_does_not_depend_on_earlier_pages(read):
    first = read(page())
    read(page(FIRST + INSERTS["pull quote"] + REST, after=AFTER["comments"]))
    assert read(page()) == first
