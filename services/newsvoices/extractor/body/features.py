"""What the body model sees of each line: its measures, its words, its ancestors' names and the boxes around it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from lxml.html import HtmlElement
from numpy.typing import NDArray

from newsvoices.extractor.declared import Declared, plain
from newsvoices.extractor.layout import Layout, Line

Array = NDArray[Any]
Tokens = tuple[str, ...]

DEPTH = 16
"""Ancestors that are read above each line."""
BOXES = 4
"""Ever wider boxes around each line, over which the model pools."""
TOKENS = 12
"""Tokens that are read of each line and of each element."""

_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_NAMING = frozenset(("class", "id", "role", "itemprop", "data-testid", "data-component"))
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\d\u3400-\u9fff]+|\d+|\S")
_SENTENCE_ENDS = frozenset('.!?…。！？।۔؟"”»“’」')
_STEMS = re.compile(
    r"(?P<body>(?:article|entry|post|story|news|main|rich)[-_]*(?:body|content|text)|paragraph|prose|wysiwyg)"
    r"|(?P<lead>standfirst|summary|intro|excerpt|entradilla|chapo|vorspann|subtit|subhead|\blead|\bdek)"
    r"|(?P<caption>caption|credit|copyright|legend|bildunter|didascalia|pie-?(?:de-?)?foto|gallery|slide)"
    r"|(?P<teaser>relat|relacion|recomm|recomend|teaser|promo|popular|trending|read-?(?:also|next)|more-|similar)"
    r"|(?P<offer>newsletter|subscri|suscri|signup|sign-up|donat|\bcta|advert|sponsor|banner|publicidad|\bads?\b)"
    r"|(?P<social>shar(?:e|ing)|social|follow)"
    r"|(?P<talk>comment(?!ary)|comentario|kommentar|disqus|repl(?:y|ies)|respond)"
    r"|(?P<author>author|autor|byline|\bbio|firma)"
    r"|(?P<frame>sidebar|footer|menu|nav|breadcrumb|masthead|toolbar|pagina)"
    r"|(?P<overlay>cookie|consent|gdpr|modal|popup|overlay|dialog)"
)


@dataclass(frozen=True, slots=True)
class Features:
    """One row for each line that is not deep in a menu."""

    lines: Array
    """The place of each row in the layout."""
    measures: Array
    words: list[Tokens]
    names: list[Tokens]
    """The tokens of each distinct kind of element."""
    ancestors: Array
    """For each row, places in `names`, innermost first."""
    boxes: Array
    """For each row, the first row and one past the last of each box, and of the page."""

    def inputs(self, vocabulary: Mapping[str, int]) -> dict[str, Array]:
        """The model's inputs. An unknown token, like padding, is 0."""
        words, names = _encode(self.words, vocabulary), _encode(self.names, vocabulary)
        return {
            "measures": self.measures,
            "words": words,
            "names": names,
            "ancestors": self.ancestors,
            "boxes": self.boxes,
        }


def describe(layout: Layout, declared: Declared, headline: range) -> Features:
    """The features of a page that has at least one line."""
    size = np.array([line.size for line in layout.lines], np.float32)
    linked = np.array([line.linked for line in layout.lines], np.float32)
    link = np.pad(linked > 0.9, 1, constant_values=True)
    kept = ~(link[:-2] & link[1:-1] & link[2:])
    kept[size.argmax()] = True
    rows = np.flatnonzero(kept)
    lines = [layout.lines[row] for row in rows.tolist()]

    parents = np.array(layout.parents)
    nodes = np.empty((len(rows), DEPTH), np.int64)
    nodes[:, 0] = [min([node for _, node in line.pieces]) for line in lines]  # The outermost, not a link within it.
    for depth in range(1, DEPTH):
        nodes[:, depth] = parents[nodes[:, depth - 1]]
    names, ancestors = _names(layout, nodes)
    boxes = _boxes(np.array(layout.starts)[nodes], np.array(layout.stops)[nodes], rows, len(size))

    prose = np.clip(size * (1 - linked) - 40, 0, 600)
    measures = [
        *_own_measures(lines, declared).T,
        *_place_measures(rows, prose, headline),
        *_box_measures(boxes, rows, size, linked, prose, headline),
        *_kin_measures(ancestors[:, 0] * len(names) + ancestors[:, 1], prose[rows]),
    ]
    return Features(
        lines=rows,
        measures=np.column_stack(measures).astype(np.float32),
        words=[_words(line.text) for line in lines],
        names=names,
        ancestors=ancestors,
        boxes=np.append(0, kept.cumsum())[boxes],
    )


def ends_sentence(text: str) -> bool:
    """Whether a line ends as a sentence or a quote does."""
    return text[-1] in _SENTENCE_ENDS


def _own_measures(lines: Sequence[Line], declared: Declared) -> Array:
    repeats = Counter(line.text for line in lines)
    summary = plain(declared.meta.get("og:description") or declared.meta.get("description"))
    measures = np.array(
        [
            (
                line.size / 20,
                repeats[line.text] - 1,
                line.text.count(",") + line.text.count("，"),
                line.text.count(". ") + line.text.count("。"),
                line.linked,
                line.stressed,
                line.after_media,
                line.after_control,
                ends_sentence(line.text),
                line.text[0].islower(),
                line.text.isupper(),
                line.text.istitle(),
                len(line.text) > 30 and line.text[:30] in summary,
            )
            for line in lines
        ],
        np.float32,
    )
    measures[:, :4] = np.log1p(measures[:, :4].clip(max=50)) / 2
    return measures


def _place_measures(rows: Array, prose: Array, headline: range) -> list[Array]:
    before = (prose.cumsum() - prose)[rows] / (prose.sum() + 1)
    if not headline:
        return [before, *np.zeros((5, len(rows)))]
    distance = rows - headline.stop + 1
    between = prose.cumsum()[rows] - prose[rows] - prose[: headline.stop].sum()
    is_headline = (rows >= headline.start) & (rows < headline.stop)
    return [before, np.ones(len(rows)), is_headline, np.sign(distance), _log(abs(distance)), _log(abs(between) / 50)]


def _boxes(starts: Array, stops: Array, rows: Array, count: int) -> Array:
    """The lines of each ancestor that holds more than the one within it, and last those of the page."""
    level = (np.diff(stops - starts, prepend=1) > 0).cumsum(1)
    boxes = np.tile([0, count], (len(rows), BOXES + 1, 1))
    for box in range(BOXES):
        row = np.flatnonzero(level[:, -1] > box)
        column = (level[row] > box).argmax(1)
        boxes[row, box, 0], boxes[row, box, 1] = starts[row, column], stops[row, column].clip(max=count)
    return boxes


def _box_measures(boxes: Array, rows: Array, size: Array, linked: Array, prose: Array, headline: range) -> list[Array]:
    start, stop = boxes[:, :BOXES, 0].T, boxes[:, :BOXES, 1].T
    sums = np.pad(np.array([size, size * linked, prose], np.float64).cumsum(1), ((0, 0), (1, 0)))
    total, in_links, in_prose = sums[:, stop] - sums[:, start]
    return [
        *_log(stop - start),
        *_log(in_prose / 50),
        *(in_prose / (prose.sum() + 1)),
        *(in_prose / (total + 1)),
        *(in_links / (total + 1)),
        *((sums[2, rows] - sums[2, start]) / (in_prose + 1)),
        *(rows == start),
        *(rows == stop - 1),
        *((start < headline.stop) & (headline.stop <= stop)),
    ]


def _kin_measures(kinds: Array, prose: Array) -> list[Array]:
    """How much prose the lines that are marked up alike hold."""
    _, kin, count = np.unique(kinds, return_inverse=True, return_counts=True)
    total = np.bincount(kin, prose)
    return [_log(count)[kin], (total / (total.max() + 1))[kin], _log(total / count / 10)[kin]]


def _log(values: Array) -> Array:
    logs: Array = np.log1p(values.clip(max=400)) / 3
    return logs


def _names(layout: Layout, nodes: Array) -> tuple[list[Tokens], Array]:
    distinct, places = np.unique(nodes, return_inverse=True)
    kinds: dict[Tokens, int] = {}
    tokens = (_element_tokens(layout.elements[node], layout.tags[node]) for node in distinct.tolist())
    kind = [kinds.setdefault(bag, len(kinds)) for bag in tokens]
    return list(kinds), np.array(kind)[places].reshape(nodes.shape)


def _element_tokens(element: HtmlElement, tag: str) -> Tokens:
    tokens = [f"<{tag}>"]
    for key, value in () if tag in ("html", "body") else element.items():
        if key in _NAMING:
            for name in value[:300].split():
                tokens += _name_tokens(name)
        elif key == "hidden" or (key == "style" and "display:none" in value.replace(" ", "")):
            tokens.append("<hidden>")
    return tuple(dict.fromkeys(tokens))


@lru_cache(maxsize=16384)
def _name_tokens(name: str) -> Tokens:
    if name.startswith(("tag-", "category-")):  # These name the article's subject.
        return ()
    stems = (f"#{match.lastgroup}" for match in _STEMS.finditer(name.lower()))
    return *stems, *(f".{part.lower()}" for part in _NAME_PART.findall(name))


def _words(text: str) -> Tokens:
    """The words at both ends of a line, which tell a notice from a paragraph."""
    words = _WORD.findall(text.lower() if len(text) < 80 else f"{text[:50]} {text[-25:]}".lower())
    ends = words if len(words) <= TOKENS - 2 else words[: TOKENS - 5] + words[-3:]
    ends = ["0" * min(len(word), 4) if word.isdigit() else word for word in ends]
    return f"^{ends[0]}", f"{ends[-1]}$", *ends


def _encode(bags: Sequence[Tokens], vocabulary: Mapping[str, int]) -> Array:
    padding, codes = [0] * TOKENS, []
    for bag in bags:
        codes += [*filter(None, map(vocabulary.get, bag)), *padding][:TOKENS]
    return np.fromiter(codes, np.int64, len(codes)).reshape(-1, TOKENS)
