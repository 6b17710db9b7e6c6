"""The fields of aligned records, and the features from which the byline service picks the authors' field."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from newsvoices.extractor.posts.alignment import Alignment, Slot
from newsvoices.extractor.posts.links import Link, read_link
from newsvoices.extractor.posts.outline import Node, Run
from newsvoices.extractor.posts.records import LONGEST_NAME, NAME_MARK
from newsvoices.extractor.posts.wording import WORD, introduces_another, is_cue, split_name
from newsvoices.schemas.posts import PostField

_MOST_CELLS = 24
_SAMPLE = 12
_EMPHASIS = frozenset({"b", "strong", "cite", "em", "h2", "h3", "h4", "h5", "h6", "dt"})
_PERSON_MARK = re.compile(r"author|user-?name|nick|poster|autor|auteur|creator|(?<![a-z])(?:fn|name)(?![a-z])")
_OTHER_MARK = re.compile(r"title|rank|locat|date|time|count|reply|parent|like|react|edit|badge|status|thank|avatar")
_LETTERS_THEN_DIGITS = re.compile(r"[^\W\d]\d+$")


@dataclass(slots=True)
class Cell:
    """A short text in one record."""

    text: str
    run: Run
    wrappers: list[Node]
    """The nodes that hold this text alone, from the inside out."""
    before: str
    after: str
    rank: int
    place: int
    in_body: bool


def find_fields(alignment: Alignment, offset: int, page: Link) -> list[PostField]:
    """Every field that could hold names. `offset` is the number of posts above these records."""
    columns: dict[tuple[Slot, int], dict[int, Cell]] = defaultdict(dict)
    for record in range(len(alignment.records)):
        for key, cell in islice(_cells(alignment, record), _MOST_CELLS):
            columns[key][record] = cell
    for cells in columns.values():
        _restore_names(list(cells.values()))
    describer = _Describer(alignment, page)
    return [
        describer.describe(cells, slot, offset)
        for (slot, _), cells in columns.items()
        if len(cells) > len(alignment.records) / 2 or not all(cell.in_body for cell in cells.values())
    ]


def _cells(alignment: Alignment, record: int) -> Iterator[tuple[tuple[Slot, int], Cell]]:
    """A quotation, a mention and all but the edges of the body are left out, since they name other people."""
    runs, body = alignment.runs[record], alignment.bodies[record]
    inner, edges = set(body), {*body[:3], *body[-2:]}
    loose: Counter[Node] = Counter()
    rank = 0
    for place, run in enumerate(runs):
        if run.node.quoted or not 1 < len(run.text.encode()) <= 4 * LONGEST_NAME:
            continue
        previous = runs[place - 1].text if place else ""
        if (run in inner and (run not in edges or run.text[0] == "@")) or introduces_another(previous):
            continue
        wrappers = _wrappers(run, alignment)
        before, text, after = ("", run.text, "") if run.node.link and not run.timed else split_name(run.text, run.timed)
        if not text or len(text) > LONGEST_NAME or is_cue(text):
            continue
        following = runs[place + 1].text if place + 1 < len(runs) else ""
        if not wrappers:
            loose[run.node] += 1
        key = (alignment.slots[wrappers[-1]], 0) if wrappers else (alignment.slots[run.node], loose[run.node])
        yield key, Cell(text, run, wrappers, before or previous, after or following, rank, place, run in inner)
        rank += 1


def _restore_names(cells: list[Cell]) -> None:
    """A word such as "von" that only a few cells begin with is part of a name, and not of the template."""
    if sum(cell.text != cell.run.text for cell in cells) < len(cells) / 2:
        for cell in cells:
            cell.text = cell.run.text


def _wrappers(run: Run, alignment: Alignment) -> list[Node]:
    wrappers = []
    for node in run.node.lineage():
        if node.end - node.start > 2 or node not in alignment.slots:
            break
        if any(other is not run and len(other.text) > 1 for other in alignment.outline.runs[node.start : node.end]):
            break
        wrappers.append(node)
    return wrappers


class _Describer:
    """Computes a field's features on a sample of its cells."""

    def __init__(self, alignment: Alignment, page: Link) -> None:
        self._alignment, self._page = alignment, page
        self._echoes: dict[int, str] = {}
        prose = " ".join(run.text for body in alignment.bodies[:50] for run in body)
        self._known = {word for word in WORD.findall(prose) if word.islower()}

    def describe(self, cells: dict[int, Cell], slot: Slot, offset: int) -> PostField:
        sample = dict(islice(cells.items(), _SAMPLE))
        texts = [cell.text for cell in sample.values()]
        links = [self._link(cell) for cell in sample.values()]
        features = {
            **_visual(list(sample.values())),
            "nodes_per_record": len(cells) / len(self._alignment.records),
            **self._text(texts),
            **self._links(texts, links),
            **self._layout(sample),
            "ordinal": slot.ordinal,
        }
        tokens = Counter(token for pair in zip(sample.values(), links, strict=True) for token in _context(*pair))
        return PostField(
            values={offset + record: cell.text for record, cell in cells.items()},
            features={name: round(value, 3) for name, value in features.items() if value},
            context=tuple(sorted(token for token, count in tokens.items() if count > len(sample) / 2)),
        )

    def _link(self, cell: Cell) -> Link | None:
        link = cell.run.node.link
        return read_link(link.element.get("href", ""), self._page) if link else None

    def _text(self, texts: list[str]) -> dict[str, float]:
        words = [word for text in texts for word in WORD.findall(text.lower())]
        return {
            "unknown_words": sum(word not in self._known for word in words) / max(len(words), 1),
            "digits": fmean([not WORD.search(text) for text in texts]),
            "letters_then_digits": fmean([bool(_LETTERS_THEN_DIGITS.search(text)) for text in texts]),
        }

    def _links(self, texts: list[str], found: list[Link | None]) -> dict[str, float]:
        links = [(text, link) for text, link in zip(texts, found, strict=True) if link]
        if not links:
            return {}
        return {
            "linked": len(links) / len(texts),
            "links_on_site": all(link.host == self._page.host for _, link in links),
            "links_of_one_pattern": len({link.pattern for _, link in links}) == 1,
            "links_identical": len({link for _, link in links}) == 1,
            "link_holds_text": fmean([link.holds(text) for text, link in links]),
            "links_to_this_page": fmean([link.same_page(self._page) for _, link in links]),
        }

    def _layout(self, sample: dict[int, Cell]) -> dict[str, float]:
        rows = [self._place(record, cell) for record, cell in sample.items()]
        return {name: fmean([row[name] for row in rows]) for name in rows[0]} | {
            "distinct": len({cell.text for cell in sample.values()}) / len(sample),
            "cells": len(sample),
            "constant": len(sample) > 2 and len({cell.text for cell in sample.values()}) == 1,
        }

    def _place(self, record: int, cell: Cell) -> dict[str, float]:
        text, body, runs = cell.text, self._alignment.bodies[record], self._alignment.runs[record]
        own, outer = _marks(cell)
        return {
            "rank": cell.rank,
            "in_body": cell.in_body,
            "first_link": bool(cell.run.node.link) and not any(run.node.link for run in runs[: cell.place]),
            "repeated": sum(run.text == text for run in runs[:30]) > 1,
            "before_body": bool(body) and cell.run.index < body[0].index,
            "beside_time": any(run.timed for run in runs[max(cell.place - 2, 0) : cell.place + 3]),
            "in_time": cell.run.timed,
            "wrapped": bool(cell.wrappers),
            "words": text.count(" ") + 1,
            "capitalised": text.istitle(),
            "punctuated": text[-1] in ".!?…" or ":" in cell.run.text or "," in text,
            "starts_with_sign": not text[0].isalpha(),
            "after_colon": cell.before.endswith(":"),
            "echoed": len(text) > 1 and text in self._echo(record),
            "marked_person": bool(_PERSON_MARK.search(own)),
            "marked_name": bool(NAME_MARK.search(own)),
            "marked_other": bool(_OTHER_MARK.search(own)),
            "within_name": bool(NAME_MARK.search(outer)),
            "within_other": bool(_OTHER_MARK.search(outer)),
        }

    def _echo(self, record: int) -> str:
        """What a record's attributes say, such as the description of an avatar, which often repeats the name."""
        if record not in self._echoes:
            rows = self._alignment.records[record]
            nodes = self._alignment.outline.nodes[rows[0].first : min(rows[-1].last, rows[0].first + 40)]
            self._echoes[record] = "\n".join(
                value
                for node in nodes
                for name, value in node.element.items()
                if name == "alt" or (name.startswith("data-") and NAME_MARK.search(name))
            )
        return self._echoes[record]


def _visual(cells: list[Cell]) -> dict[str, float]:
    lengths = [len(cell.text) for cell in cells]
    mean = fmean(lengths)
    return {
        "short": fmean([3 <= length <= 20 for length in lengths]),
        "length_max": max(lengths),
        "length_mean": mean,
        "length_variance": fmean([(length - mean) ** 2 for length in lengths]),
        "emphasis": fmean([any(node.tag in _EMPHASIS for node in cell.wrappers) for cell in cells]),
    }


def _marks(cell: Cell) -> tuple[str, str]:
    """The marks of the nodes that hold the text alone, and of the two above them."""
    own = cell.wrappers or [cell.run.node]
    outer = islice(own[-1].lineage(), 1, 3)
    return " ".join([node.marks for node in own]), " ".join([node.marks for node in outer])


def _context(cell: Cell, link: Link | None) -> set[str]:
    words = {
        "prefix": WORD.findall(cell.before[-20:].lower())[-1:],
        "suffix": WORD.findall(cell.after[:20].lower())[:1],
        "attribute": WORD.findall(_marks(cell)[0]),
        "url": WORD.findall(link.target) if link else [],
        "text": WORD.findall(cell.text.lower()),
    }
    return {f"{kind}:{word}" for kind, found in words.items() for word in found}
