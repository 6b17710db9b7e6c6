"""Labelled pages as the model's examples: each line's features, its label and its weight."""

import copy
import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from lxml.html import HtmlElement

from newsvoices.extractor.body.features import Array, Features, describe
from newsvoices.extractor.declared import Declared
from newsvoices.extractor.dom import parse
from newsvoices.extractor.headline import find_headline
from newsvoices.extractor.layout import Layout, lay_out, tidy

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_SHINGLE = 4
_HEAVIEST_PAGE = 2.5
"""The most weight of one page, since labels that leave out most of an article would otherwise dominate."""
_FEWEST_SITES = {"word": 25, "name": 10}
"""A token must occur on this many sites, so that the model learns no site by heart."""


@dataclass(frozen=True, slots=True)
class Example:
    """One page. A line that is not labelled has no weight."""

    site: str
    features: Features
    labels: Array
    weights: Array


def read_examples(folder: Path, rng: random.Random) -> Iterator[Example]:
    """Each page, and then its variants."""
    with gzip.open(folder / "pages.jsonl.gz", "rt", encoding="utf-8") as rows:
        for page in map(json.loads, rows):
            tree = parse(gzip.decompress((folder / "html" / f"{page['id']}.html.gz").read_bytes()))
            declared, layout = Declared(tree, page["url"]), lay_out(tree)
            if example := _example(page, layout, declared):
                yield example
                if page["text"]:
                    yield from filter(
                        None, _variants(page, layout, declared, example.features.lines[example.labels], rng)
                    )


def _variants(
    page: dict[str, Any], layout: Layout, declared: Declared, body: Array, rng: random.Random
) -> Iterator[Example | None]:
    """The article bare, as on a plain site, or cut to a brief, or both. The labelled pages have few of either."""
    root = _article_root(layout, body)
    if rng.random() < 0.5:
        yield _example(page, lay_out(copy.deepcopy(root)), declared)
        return
    kept = np.searchsorted(np.cumsum([layout.lines[at].size for at in body]), rng.uniform(200, 900)) + 1
    for at in body[kept:]:
        if alone := [node for node in layout.ancestors(at, 8) if len(layout.span(node)) == 1]:
            layout.elements[alone[-1]].clear(keep_tail=True)
    brief = lay_out(copy.deepcopy(root) if rng.random() < 0.4 else layout.elements[0])
    texts = {layout.lines[at].text for at in body}
    yield _example(page | {"text": "\n".join(line.text for line in brief.lines if line.text in texts)}, brief, declared)


def _example(page: dict[str, Any], layout: Layout, declared: Declared) -> Example | None:
    if not layout.lines:
        return None
    features = describe(layout, declared, find_headline(layout, declared).lines)
    lines = [_words(layout.lines[line].text) for line in features.lines]
    sizes = np.array([len(words) for words in lines])
    if page["text"]:
        labels, total = _covered(lines, page["text"]), len(_words(page["text"]))
        # Where the page lacks much of the labelled text, the labels say little of the page.
        weights = (sizes.clip(max=80) + 6) / (total + 150) if labels @ sizes > 0.7 * total else np.zeros(len(lines))
    else:
        labels = _holding(lines, page["with"] or [])
        weights = 0.03 * (labels != _holding(lines, page["without"] or []))
    weights *= _HEAVIEST_PAGE / max(weights.sum(), _HEAVIEST_PAGE)
    return Example(page["site"], features, labels, weights) if labels @ weights else None


def _words(text: str) -> list[str]:
    return _WORD.findall(tidy(text).casefold())


def _shingles(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(_SHINGLE)), strict=False)


def _covered(lines: list[list[str]], text: str) -> Array:
    """For each line, whether most of its words are in runs that the text has too."""
    wanted = set(_shingles(_words(text)))
    hits = [shingle in wanted for shingle in _shingles([word for words in lines for word in words])]
    covered = np.append(0, (np.convolve(hits or [False], np.ones(_SHINGLE)) > 0).cumsum())
    bounds = np.append(0, np.cumsum([len(words) for words in lines])).clip(max=len(covered) - 1)
    return np.diff(covered[bounds]) > 0.7 * np.diff(bounds)


def _holding(lines: list[list[str]], snippets: list[str]) -> Array:
    """For each line, whether it is the only one that holds one of the snippets."""
    texts, held = [" ".join(words) for words in lines], np.zeros(len(lines), bool)
    for snippet in (" ".join(_words(snippet)) for snippet in snippets):
        if len(found := [row for row, text in enumerate(texts) if snippet in text]) == 1:
            held[found] = True
    return held


def _article_root(layout: Layout, body: Array) -> HtmlElement:
    """The smallest element that holds the headline and the body."""
    first = min([body[0], *(layout.starts[n] for n, tag in enumerate(layout.tags) if tag == "h1")][:2])
    around = (n for n in layout.ancestors(body[-1], len(layout.elements)) if layout.starts[n] <= first)
    return layout.elements[next(around, 0)]


def choose_vocabulary(examples: list[Example]) -> tuple[str, ...]:
    """The tokens that many sites use, after an empty one for padding."""
    seen: set[tuple[str, str, str]] = set()
    for example in examples:
        for kind, bags in (("word", example.features.words), ("name", example.features.names)):
            seen.update((kind, token, example.site) for token in set().union(*bags))
    sites = Counter((kind, token) for kind, token, _ in seen)
    return "", *sorted({token for (kind, token), count in sites.items() if count >= _FEWEST_SITES[kind]})
