"""The lines that may hold a byline: those marked or worded as one, and those around the headline and the body's ends."""

import re
from collections import Counter
from functools import lru_cache, reduce
from itertools import accumulate, islice
from operator import or_

from lxml.html import HtmlElement
from rapidfuzz import fuzz

from newsvoices import languages
from newsvoices.extractor.candidates.lines import Line, read_lines
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate, Mark, Place

_AUTHOR_MARKS = int(Mark.IN_AUTHOR | Mark.BYLINE | Mark.REL_AUTHOR | Mark.PROFILE_LINK)
_SHORT_LINE = 180
_MARKED_LINE = 400
_PARAGRAPH_END = 70
_CONTEXT = 40
_MOST_MARKED = 30
_MOST_WORDED = 12
_SIGNATURE = re.compile(r"[(（【\[/][^()（）【\[]{2,60}[)）】\]/]")


def visible_candidates(tree: HtmlElement, article: Article) -> list[BylineCandidate]:
    """The chosen lines, in the order of the page."""
    lines, headline = read_lines(tree, _headline_element(tree, article.title))
    if not lines:
        return []
    body = _body_lines(lines, article.text)
    if headline is None:
        headline = _headline_line(lines, article.title, min(body, default=0))
    headline = min(headline, len(lines) - 1)
    prose = [n for n in body if n > headline and _is_prose(lines[n].text)] or [headline]
    start, end = prose[0], prose[-1]

    near = {*range(headline - 4, headline + 12), *range(start - 6, start + 2), *range(end - 1, end + 9)}
    by_distance = sorted(range(len(lines)), key=lambda n: min(abs(n - headline), 2 * abs(n - end)))
    marked = set(islice((n for n in by_distance if reduce(or_, lines[n].marks) & _AUTHOR_MARKS), _MOST_MARKED))
    cue = _cue(article.lang)
    short = (n for n in by_distance if len(lines[n].text) <= _SHORT_LINE)
    worded = list(islice((n for n in short if cue.search(lines[n].text.lower())), _MOST_WORDED))
    labelled = [n + 1 for n in worded if len(lines[n].text) <= _CONTEXT // 2]

    paragraphs = list(accumulate(_is_prose(line.text) for line in lines))
    alike = Counter((line.markup, line.marks[0]) for line in lines)
    candidates = []
    for n in sorted(near.union(marked, worded, labelled).intersection(range(len(lines)))):
        line = lines[n]
        if excerpts := _excerpts(line, n in marked):
            place = Place(
                from_headline=n - headline,
                from_body_start=n - start,
                from_body_end=n - end,
                prose_between=abs(paragraphs[n] - paragraphs[headline]),
                steps_to_headline=line.steps_to_headline,
                in_body=n in body,
                alike=alike[line.markup, line.marks[0]],
                before=_tidy(lines[n - 1].text[-_CONTEXT:]) if n else "",
                after=_tidy(lines[n + 1].text[:_CONTEXT]) if n + 1 < len(lines) else "",
            )
            candidates += [
                BylineCandidate(text=text, origin="line", marks=marks, place=place) for text, marks in excerpts
            ]
    return candidates


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _is_brief(text: str) -> bool:
    return len(text) <= _PARAGRAPH_END and not _is_prose(text)


def _is_prose(text: str) -> bool:
    """Bytes measure a line's content better than characters do, across scripts."""
    return len(text) > 36 and len(_tidy(text[:_MARKED_LINE]).encode(errors="replace")) > 110


def _headline_element(tree: HtmlElement, title: str | None) -> HtmlElement | None:
    for tag in ("h1", "h2", "h3"):
        for heading in islice(tree.iter(tag), 20):
            text = _tidy(heading.text_content()[:_MARKED_LINE])
            if title and fuzz.ratio(text.lower(), title[:_MARKED_LINE].lower()) > 70:
                return heading
    return next((h1 for h1 in islice(tree.iter("h1"), 20) if len(h1.text_content().split()) > 3), None)


def _headline_line(lines: list[Line], title: str | None, body_start: int) -> int:
    """The last line that repeats the title before the body gets going, for pages without headings."""
    opening = (title or "")[:20]
    repeats = [n for n, line in enumerate(lines[: body_start + 3]) if opening and line.text.startswith(opening)]
    return repeats[-1] if repeats else max(body_start - 1, 0)


def _body_lines(lines: list[Line], text: str) -> dict[int, None]:
    """The places of the lines that the article's text holds, in order."""

    def opening(line: str) -> str:
        return "".join(line[:80].split())[:24]

    openings = set(map(opening, text.splitlines()))
    return dict.fromkeys(n for n, line in enumerate(lines) if opening(line.text) in openings)


@lru_cache(maxsize=64)
def _cue(lang: str | None) -> re.Pattern[str]:
    """Finds a word for an author near the start of a line. Templates often keep English ones."""
    tables = languages.table("en", "bylines"), languages.table(lang, "bylines")
    words = {word for table in tables for key in ("by", "writing") for word in table.get(key, "").split()}
    unspaced = sorted(word for word in words if len(word) > 1 and word >= "\u3040")
    spaced = "|".join(map(re.escape, sorted(words)))
    return re.compile("|".join([rf"^(?:\S+\s+){{0,2}}?(?:{spaced})(?![^\s:：/|])", *unspaced]))


def _excerpts(line: Line, marked: bool) -> list[tuple[str, tuple[int, ...]]]:
    """A short line whole. Of a paragraph, the emphasised or bracketed ends, where signatures stand."""
    pieces = [_tidy(piece[: 4 * _MARKED_LINE]) for piece in line.pieces[:60]]
    length = sum(len(piece.encode(errors="replace")) for piece in pieces)
    if length <= (_MARKED_LINE if marked else _SHORT_LINE):
        return [("\t".join(pieces), tuple(line.marks[:60]))]
    first, last = line.pieces[0].strip(), line.pieces[-1].strip()
    ends = [(first, line.marks[0])] if _is_brief(first) else []
    if _is_brief(last):
        ends.append((last, line.marks[-1]))
    else:
        ends += [(signature, line.marks[-1]) for signature in _SIGNATURE.findall(last[-_PARAGRAPH_END:])[-1:]]
    if not _is_brief(first):
        opening = first[:_PARAGRAPH_END]
        ends += [(text, line.marks[0]) for text in ([opening] if marked else _SIGNATURE.findall(opening)[:2])]
    return [(_tidy(text), (marks,)) for text, marks in ends]
