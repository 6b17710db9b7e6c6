"""Removes what a page shows twice, so that no speaker is counted twice."""

import re
from collections.abc import Iterator
from itertools import islice

from newsvoices.extractor.layout import Layout, letters

_QUOTE_NAME = re.compile(r"quote|zitat|cita|destacad|sumario|highlight|exergue")
_QUOTED = re.compile(r"[\"“„«»「‘']([^\"“”„«»」]+)")
_SHORTEST_REPEAT = 50
"""Shorter lines, such as an interview's names or a table's rows, may rightly recur."""
_SHORTEST_QUOTE = 12
_LONGEST_CREDIT = 100
_MOST_QUOTES, _MOST_LETTERS = 100, 200_000
"""These bound the time of the search."""


def without_repeats(layout: Layout, lines: list[int], headline: str | None) -> list[int]:
    """Each paragraph once, as pages with a copy for each screen size need, and no pull quote."""
    pulled = _pull_quotes(layout, lines)
    seen, kept = {headline}, []
    for at in lines:
        line = layout.lines[at]
        if at not in pulled and line.text not in seen:
            kept.append(at)
            if line.size >= _SHORTEST_REPEAT:
                seen.add(line.text)
    return kept


def _pull_quotes(layout: Layout, lines: list[int]) -> set[int]:
    """Quotes set apart whose words the running text holds too, with the speakers' names under them."""
    quotes = dict(islice(_set_apart(layout, lines), _MOST_QUOTES))
    if not quotes:
        return set()
    running = letters(" ".join(layout.lines[at].text for at in lines if at not in quotes))[:_MOST_LETTERS]
    pulled: set[int] = set()
    for at, box in quotes.items():
        text = layout.lines[at].text
        if _is_within(max(_QUOTED.findall(text), key=len) if _QUOTED.match(text) else text, running):
            pulled.update(
                line for line in box if line == at or (line > at and layout.lines[line].size < _LONGEST_CREDIT)
            )
    return pulled


def _is_within(quote: str, running: str) -> bool:
    """Whether most of a quote is in the text, where "she said" may interrupt it and an editor may have cut it."""
    clauses = [clause for clause in map(letters, re.split(r"[,.;:!?…—，。]", quote)[:50]) if clause]
    found = sum(len(clause) for clause in clauses if clause in running)
    return found >= max(_SHORTEST_QUOTE, 0.7 * sum(map(len, clauses)))


def _set_apart(layout: Layout, lines: list[int]) -> Iterator[tuple[int, range]]:
    """The lines that look like quotes, each with the lines of its box."""
    for at in lines:
        line, box = layout.lines[at], range(0)
        for node in layout.ancestors(at, 4):
            if len(span := layout.span(node)) > 4:
                break
            tag = layout.tags[node]
            is_loud = (tag in ("h2", "h3", "h4") or line.stressed > 0.9) and not box and _QUOTED.match(line.text)
            if (
                is_loud
                or tag in ("blockquote", "aside", "figure")
                or _QUOTE_NAME.search(layout.elements[node].get("class", "").lower())
            ):
                box = span
        if box:
            yield at, box
