"""Cuts a text into paragraphs, and those into plain and quoted stretches."""

from collections.abc import Iterable

from newsvoices.indicators.answers import QuoteRow
from newsvoices.schemas.articles import Quote

Stretch = tuple[str, Quote | QuoteRow | None]


def marked_paragraphs(text: str, quotes: Iterable[Quote | QuoteRow]) -> list[list[Stretch]]:
    """Every character but the line breaks, once. Where quotes overlap, the earlier one keeps the words."""
    stretches: list[Stretch] = []
    done = 0
    for quote in sorted(quotes, key=lambda quote: quote.start):
        start = max(done, quote.start)
        stretches += [(text[done:start], None), (text[start : quote.end], quote)]
        done = max(start, quote.end)
    paragraphs: list[list[Stretch]] = [[]]
    for words, mark in [*stretches, (text[done:], None)]:
        first, *others = words.split("\n")
        paragraphs[-1].append((first, mark))
        paragraphs += [[(line, mark)] for line in others]
    filled = ([stretch for stretch in paragraph if stretch[0]] for paragraph in paragraphs)
    return [paragraph for paragraph in filled if any(words.strip() for words, _ in paragraph)]
