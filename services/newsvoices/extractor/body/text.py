"""From a page's lines to the article's text: each paragraph once, on a line of its own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from newsvoices.detection import detect_language
from newsvoices.extractor.body.asides import without_asides
from newsvoices.extractor.body.model import BodyModel
from newsvoices.extractor.body.offers import without_offer
from newsvoices.extractor.body.repeats import without_repeats
from newsvoices.extractor.declared import Declared
from newsvoices.extractor.headline import Headline
from newsvoices.extractor.json_ld import unescaped
from newsvoices.extractor.layout import Layout, tidy
from newsvoices.extractor.phrases import phrases_for

_BREAK = re.compile(r"\n|</?(?:p|br|h\d|li|div)\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[a-z][^<>]*>", re.I)


@dataclass(frozen=True, slots=True)
class Body:
    """The article's text."""

    text: str
    size: int
    lang: str | None
    lines: list[int]
    """Its places in the layout; none when the text comes from JSON-LD."""
    ends_at_offer: bool = False


def find_body(layout: Layout, declared: Declared, headline: Headline, model: BodyModel) -> Body:
    """The lines that the model chooses, without asides, offers and repeats."""
    lines = model.lines(layout, declared, headline.lines)
    sample = " ".join(layout.lines[at].text for at in lines)
    # A page that draws its article by script may still declare it.
    if len(str(declared.article.get("articleBody"))) > 2 * len(sample) < len(text := _declared_text(declared)):
        return Body(text, len(text), detect_language(text, declared.lang), [])

    lang = detect_language(sample or " ".join(line.text for line in layout.lines[:100]), declared.lang)
    phrases = phrases_for(lang)
    lines = without_asides(layout, lines, headline.lines, phrases)
    lines, ends_at_offer = without_offer(layout, lines, phrases)
    lines = without_repeats(layout, lines, headline.text)
    return Body("\n".join(_paragraphs(layout, lines)), layout.size(lines), lang, lines, ends_at_offer)


def _paragraphs(layout: Layout, lines: list[int]) -> Iterator[str]:
    """The lines' text. A sentence that a `br` wraps is joined again."""
    pieces: list[str] = []
    for at in lines:
        line, last = layout.lines[at], layout.lines[at - 1]
        wrapped = line.node == last.node and line.text[0].islower() and last.size > 40 and last.text[-1] not in ".!?:"
        if pieces and not wrapped:
            yield " ".join(pieces)
            pieces = []
        pieces.append(line.text)
    if pieces:
        yield " ".join(pieces)


def _declared_text(declared: Declared) -> str:
    body = declared.article.get("articleBody")
    parts = _BREAK.split(unescaped(body)) if isinstance(body, str) else []
    return "\n".join(filter(None, (tidy(_TAG.sub("", part)) for part in parts)))
