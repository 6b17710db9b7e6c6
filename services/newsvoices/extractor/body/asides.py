"""Removes what is plainly marked as no part of the article, even where the model chose it."""

import re
from collections import Counter

from newsvoices.extractor.body.features import ends_sentence
from newsvoices.extractor.layout import Layout
from newsvoices.extractor.phrases import Phrases

_ASIDE_NAME = re.compile(
    r"(?<![a-z])(?:related(?![-_]?(?:to|wrap))|relacionad|teaser-?(?:box|list|item)|newsletter|promo(?![a-z])"
    r"|(?<!has-)(?<!with-)caption|(?:photo|image)-?credit|author-?(?:bio|box)|byline|read-?also|advertisement)"
)
_LEFTOVER = re.compile(r"(?:copyright )?(?:©|\(c\) 20\d\d)|copyright 20\d\d|\[[a-z_]+ [a-z_]+=[^\]]*\]$")
"""A copyright line, or an editor's shortcode that was never expanded."""
_HIDDEN = re.compile(r"display: ?none|visibility: ?hidden")
_LONGEST_NOTICE = 250
_LONGEST_STAMP = 90
_DEPTH = 4


def without_asides(layout: Layout, lines: list[int], headline: range, phrases: Phrases) -> list[int]:
    """The lines that are no label, pointer, caption, teaser or part of another article."""
    boxes = Counter[int]()
    for at in lines:
        for node in layout.ancestors(at, _DEPTH):
            boxes[node] += layout.lines[at].size
    total = layout.size(lines)
    # A box that holds much of the text is the article itself, whatever it is called.
    asides = [node for node, size in boxes.items() if size < 0.4 * total and _is_aside(layout, node, lines[-1])]
    dropped = {at for node in (*asides, *_other_articles(layout, lines, headline)) for at in layout.span(node)}
    kept = [at for at in lines if at not in dropped and not _is_notice(layout, at, phrases)]
    while kept and _is_stamp(layout, kept[0], phrases):
        del kept[0]
    while kept and layout.is_heading(kept[-1]) and not ends_sentence(layout.lines[kept[-1]].text):
        kept.pop()
    return kept


def _is_notice(layout: Layout, at: int, phrases: Phrases) -> bool:
    line = layout.lines[at]
    if line.size > _LONGEST_NOTICE:
        return False
    text = line.text.lower()
    return bool(phrases.labels.match(text) or phrases.pointers.match(text) or _LEFTOVER.match(text))


def _is_stamp(layout: Layout, at: int, phrases: Phrases) -> bool:
    """Whether a line at the top only dates the article, or counts its views."""
    line = layout.lines[at]
    if line.size > _LONGEST_STAMP or not any(map(str.isdigit, line.text)):
        return False
    if any(layout.tags[node] == "time" for _, node in line.pieces) or not any(map(str.isalpha, line.text)):
        return True
    start = line.text[:20].lower()
    return not ends_sentence(line.text) and bool(phrases.published.search(start) or phrases.updated.search(start))


def _is_aside(layout: Layout, node: int, last: int) -> bool:
    """Hidden text at the end, or of several lines, is more likely the rest behind a "read more"."""
    tag, element = layout.tags[node], layout.elements[node]
    if tag == "figcaption":
        return True
    if tag in ("a", "span", "b", "strong", "em", "i"):
        return False
    if _ASIDE_NAME.search(element.get("class", "")[:300].lower()):
        return True
    span = layout.span(node)
    return len(span) == 1 and span[0] < last and tag == "p" and bool(_HIDDEN.search(element.get("style", "")))


def _other_articles(layout: Layout, lines: list[int], headline: range) -> list[int]:
    """Articles after the page's own that have a main or a linked headline. A live blog's entries have neither."""
    own = (
        next((n for n in layout.ancestors(headline.start, 12) if layout.tags[n] == "article"), None)
        if headline
        else None
    )
    if own is None or layout.size(at for at in lines if at in layout.span(own)) < 150:
        return []

    def is_headline(at: int) -> bool:
        line = layout.lines[at]
        return (line.linked > 0.9 and line.size > 20) or any(layout.tags[n] == "h1" for n in layout.ancestors(at, 3))

    later = (
        node for node, tag in enumerate(layout.tags) if tag == "article" and layout.starts[node] >= layout.stops[own]
    )
    return [node for node in later if any(map(is_headline, layout.span(node)[:3]))]
