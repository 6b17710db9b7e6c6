"""From the chosen lines to the article's text: each paragraph once, on one line, without notices."""

import re
from collections import Counter
from collections.abc import Iterator

from newsvoices.extractor.declared import Declared, unescaped
from newsvoices.extractor.layout import Layout, tidy
from newsvoices.extractor.phrases import Phrases

_NOT_LETTERS = re.compile(r"[\W_]+")
_QUOTE_NAME = re.compile(r"quote|zitat|cita|destacad|sumario|highlight|exergue")
_QUOTATION_MARKS = "\"“„«»‘'「"
_BREAK = re.compile(r"\n|</?(?:p|br|h\d|li|div)\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[a-z][^<>]*>", re.I)
_SHORTEST_REPEAT = 40
"""Letters. Shorter lines, such as an interview's names or a table's cells, may rightly recur."""
_MOST_QUOTES = 200


def without_notices(layout: Layout, body: list[int], phrases: Phrases) -> list[int]:
    """The lines that are not captions, labels, or pointers to other articles."""

    def is_notice(at: int) -> bool:
        line = layout.lines[at]
        if line.size < 250 and (phrases.labels.match(lower := line.text.lower()) or phrases.pointers.match(lower)):
            return True
        return any(layout.elements[node].tag == "figcaption" for node in layout.ancestors(at, 4))

    return [at for at in body if not is_notice(at)]


def without_repeats(layout: Layout, body: list[int], headline: str | None) -> list[int]:
    """Each paragraph once, and no pull quote: words set apart that another paragraph holds too."""
    keys = {at: _key(layout.lines[at].text) for at in body}
    counts, whole = Counter(keys.values()), "\n".join(dict.fromkeys(keys.values()))
    dropped: set[int] = set()
    for at, box in _quotes(layout, body):
        if len(key := keys[at]) >= 12 and (whole.count(key) > 1 or counts[key] > 1):
            counts[key] -= 1
            dropped.add(at)
            # The speaker's name under the quote goes with it.
            dropped.update(line for line in box if line > at and layout.lines[line].size < 100)
    seen, kept = {_key(headline or "")}, []
    for at in body:
        if at not in dropped and (keys[at] not in seen or not keys[at]):
            kept.append(at)
            if len(keys[at].encode()) >= _SHORTEST_REPEAT:
                seen.add(keys[at])
    return kept


def _quotes(layout: Layout, body: list[int]) -> list[tuple[int, range]]:
    """The lines that are set apart as quotes, each with the lines of its box."""
    quotes = []
    for at in body:
        box = range(0)
        for node in layout.ancestors(at, 4):
            if len(lines := range(layout.starts[node], layout.stops[node])) > 4:
                break
            tag = layout.elements[node].tag
            if tag in ("blockquote", "aside", "figure") or (_QUOTE_NAME.search(layout.names(node))) or (
                not box
                and layout.lines[at].text[0] in _QUOTATION_MARKS
                and (tag in ("h2", "h3", "h4") or layout.lines[at].stressed > 0.9)
            ):
                box = lines
        if box:
            quotes.append((at, box))
    return quotes[:_MOST_QUOTES]


def _key(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())


def paragraphs(layout: Layout, body: list[int]) -> Iterator[str]:
    """The lines' text. A sentence that a `br` wraps is joined again."""
    pieces: list[str] = []
    for at in body:
        line, last = layout.lines[at], layout.lines[at - 1]
        wrapped = line.node == last.node and line.text[0].islower() and last.size > 40 and last.text[-1] not in ".!?:"
        if pieces and not wrapped:
            yield " ".join(pieces)
            pieces = []
        pieces.append(line.text)
    if pieces:
        yield " ".join(pieces)


def declared_text(declared: Declared) -> str:
    """The body as JSON-LD gives it, for pages that show it by script."""
    body = declared.article.get("articleBody")
    parts = _BREAK.split(unescaped(body)) if isinstance(body, str) else []
    return "\n".join(filter(None, (tidy(_TAG.sub("", part)) for part in parts)))
