"""Invented article pages, built from parts."""

import json

HEADLINE = "Harbour wall to be raised before winter"
PARAGRAPHS = (
    "The harbour wall at Wexmoor will be raised by half a metre before the winter storms, the council has decided.",
    "Waves broke over it nine times last year, flooding the fish market and the cellars of a dozen houses behind it.",
    "“We cannot keep mopping up and hoping for the best,” said harbour master Ingrid Tamblyn, who asked for the work.",
    "The stone will come by barge from the old quarry, so that no lorries need to pass the primary school.",
    "Boat owners must move to the inner basin for six weeks, and their mooring fees will be waived meanwhile.",
    "A second phase, which would lengthen the slipway, still lacks funding.",
)
TEXT = "\n".join(PARAGRAPHS)
URL = "https://wexmoor-courier.example/news/harbour-wall"
STAMP = '<meta property="article:published_time" content="2025-03-14T10:15:00+01:00">'


def paragraphs(texts=PARAGRAPHS):
    return "".join(f"<p>{text}</p>" for text in texts)


def json_ld(**fields):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", **fields})}</script>'


def page(
    body=None,
    *,
    head=STAMP,
    title=f"{HEADLINE} | Wexmoor Courier",
    heading=f"<h1>{HEADLINE}</h1>",
    dateline="",
    top="",
    after="",
    lang="en",
):
    """A page's markup. `top` goes in the site's header, and `after` below the article."""
    return (
        f'<!DOCTYPE html><html lang="{lang}"><head><title>{title}</title>'
        f'<meta property="og:site_name" content="Wexmoor Courier">{head}</head><body>'
        f'<header class="masthead"><a href="/">Wexmoor Courier</a>{top}'
        '<nav><a href="/news">News</a> <a href="/sport">Sport</a></nav></header>'
        f'<main><article>{heading}{dateline}<div class="article-body">{paragraphs() if body is None else body}</div>'
        f'</article>{after}</main><footer><a href="/about">About</a> &copy; 2025 Wexmoor Courier</footer></body></html>'
    )
