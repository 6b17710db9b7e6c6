"""The lines that may hold a byline: those marked or worded as one, and those by the headline and the body's ends."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from newsvoices import languages
from newsvoices.extractor.candidates.marks import Markup
from newsvoices.extractor.layout import Layout, Line, tidy
from newsvoices.schemas.bylines import BylineCandidate, Place

_REACH = 80
"""How many lines before the headline and after the body are searched."""

_PROSE = 110
_SHORT_LINE = 180
_MARKED_LINE = 400
_PARAGRAPH_END = 70
_CONTEXT = 40
_MOST_MARKED = 30
_MOST_WORDED = 12
_MOST_PIECES = 60
_LONGEST_HINTS = 1000
_SIGNATURE = re.compile(r"[(（【\[][^()（）【\[]{2,60}[)）】\]]")


def visible_candidates(layout: Layout, lang: str | None, headline: range, body: Sequence[int]) -> list[BylineCandidate]:
    """The chosen lines, in the order of the page."""
    lines = layout.lines
    if not lines:
        return []
    title = headline[-1] if headline else max(body[0] - 1, 0) if body else 0
    prose = [n for n in body if lines[n].size > _PROSE]
    start, end = (prose[0], prose[-1]) if prose else (title, title)
    reach = range(max(min(title, start) - _REACH, 0), min(max(title, end) + _REACH, len(lines)))
    markup = Markup(layout, title, prose)

    def remoteness(n: int) -> int:
        return min(abs(n - title), 2 * abs(n - end))

    near = {*range(title - 4, title + 12), *range(start - 6, start + 2), *range(end - 1, end + 9), *body[-2:]}
    near -= {n for n in near if end < n < len(lines) and lines[n].linked > 0.9}  # Tags, teasers and buttons.
    marked = set(sorted(markup.signed_lines(reach), key=remoteness)[:_MOST_MARKED])
    cue = _cue(lang).search
    worded = [n for n in reach if lines[n].size <= _SHORT_LINE and cue(lines[n].text.lower())]
    worded = sorted(worded, key=remoteness)[:_MOST_WORDED]
    below_label = [n + 1 for n in worded if lines[n].size <= _CONTEXT // 2]
    chosen = sorted(n for n in near.union(marked, worded, below_label) if n in reach)

    alike = Counter(markup.template(n) for n in chosen)
    in_body = set(body)
    candidates = []
    for n in chosen:
        for pieces in _excerpts(lines[n], n in marked):
            place = Place(
                from_headline=n - title,
                from_body_start=n - start,
                from_body_end=n - end,
                prose_between=abs(bisect_right(prose, n) - bisect_right(prose, title)),
                steps_to_headline=markup.steps_to_headline(n),
                in_body=n in in_body,
                after_picture=lines[n].after_media,
                alike=alike[markup.template(n)],
                before=lines[n - 1].text[-_CONTEXT:] if n else "",
                after=lines[n + 1].text[:_CONTEXT] if n + 1 < len(lines) else "",
            )
            text, marks = "\t".join(tidy(text) for text, _ in pieces), tuple(markup.marks(node) for _, node in pieces)
            candidates.append(BylineCandidate(text=text, origin="line", marks=marks, place=place))
    hints = markup.hints(range(max(title - 4, 0), title + 12)) + [
        h for n in sorted(marked) for h in markup.hints(range(n, n + 1))
    ]
    return [*candidates, BylineCandidate(text=" ".join(dict.fromkeys(hints))[:_LONGEST_HINTS], origin="hint")]


@lru_cache(maxsize=64)
def _cue(lang: str | None) -> re.Pattern[str]:
    """Finds a word for an author near the start of a line. Templates often keep English ones."""
    tables = languages.table("en", "bylines"), languages.table(lang, "bylines")
    words = {word for table in tables for key in ("by", "writing") for word in table.get(key, "").split()}
    unspaced = sorted(word for word in words if len(word) > 1 and word >= "\u3040")
    spaced = "|".join(map(re.escape, sorted(words)))
    return re.compile("|".join([rf"\A\W?(?:\S+ ){{0,2}}?(?:{spaced})(?![^ :：/|])", *unspaced]))


def _excerpts(line: Line, marked: bool) -> list[list[tuple[str, int]]]:
    """A short line whole. Of a paragraph, the ends that an element or a bracket sets apart, as signatures are."""
    if line.size <= (_MARKED_LINE if marked else _SHORT_LINE):
        return [line.pieces[:_MOST_PIECES]]
    (first, first_node), (last, last_node) = line.pieces[0], line.pieces[-1]
    opening, closing = first.strip()[:_PARAGRAPH_END], last.strip()[-_PARAGRAPH_END:]
    openings = [opening] if marked or _is_brief(first) else [m[0] for m in islice(_SIGNATURE.finditer(opening), 2)]
    closings = [closing] if _is_brief(last) else _SIGNATURE.findall(closing)[-1:]
    return [[(text, first_node)] for text in openings] + [[(text, last_node)] for text in closings]


def _is_brief(text: str) -> bool:
    return len(text.strip().encode(errors="replace")) <= _PARAGRAPH_END
