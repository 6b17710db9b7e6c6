"""Runs the trained network that tells an article's lines from the rest of its page."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np

from newsvoices.extractor.body.features import Array, Features, describe, ends_sentence
from newsvoices.extractor.declared import Declared
from newsvoices.extractor.layout import Layout
from newsvoices.inference.model import find_model

_LEAD_NAME = re.compile(r"standfirst|(?<![a-z])(?:lead|lede|intro|chapo)(?![a-z])|entradilla|vorspann")
_LEAD_REACH = 10
_LEAST_BELOW_HEADLINE = 300
"""With this much text below the headline, nothing above it is part of the article."""


class BodyModel:
    """Judges each line by its text, its markup and the lines around it."""

    def __init__(self, models: Path | None) -> None:
        model = find_model("body", models)
        self.version = model.manifest.version
        self._session = model.session()
        self._vocabulary = {token: place for place, token in enumerate(model.manifest.labels)}

    def lines(self, layout: Layout, declared: Declared, headline: range) -> list[int]:
        """The places of the body's lines in the layout."""
        if not layout.lines:
            return []
        features = describe(layout, declared, headline)
        (log_odds,) = self._session.run(None, features.inputs(self._vocabulary))
        lines = features.lines[_choose(layout, features, (1 + np.tanh(log_odds / 2)) / 2)].tolist()
        gaps = (at + 1 for at, following in pairwise(lines) if following == at + 2)
        lines = sorted([*lines, *(at for at in gaps if layout.is_heading(at) and not layout.lines[at].linked)])
        below = [at for at in lines if at >= headline.stop]
        if layout.size(below) < _LEAST_BELOW_HEADLINE:
            return [at for at in lines if at not in headline] or _sentences_of_article(layout, headline)
        between = range(headline.stop, below[0])[:_LEAD_REACH] if headline else ()
        return [*(at for at in between if _is_lead(layout, at)), *below]


def _sentences_of_article(layout: Layout, headline: range) -> list[int]:
    """For a page on which misleading names hide every line from the model."""
    articles = (node for at in headline[:1] for node in layout.ancestors(at, 6) if layout.tags[node] == "article")
    stop = next((layout.stops[node] for node in articles), 0)
    lines = ((at, layout.lines[at]) for at in range(headline.stop, stop))
    return [at for at, line in lines if line.size > 40 and line.linked < 0.5 and ends_sentence(line.text)]


def _is_lead(layout: Layout, at: int) -> bool:
    """Whether a line is an opening paragraph that the template sets apart. The training labels often leave it out."""
    line = layout.lines[at]
    is_sentence = line.size > 60 and line.linked < 0.5 and ends_sentence(line.text)
    return is_sentence and any(_LEAD_NAME.search(layout.names(node)) for node in layout.ancestors(at, 2))


def _choose(layout: Layout, features: Features, chances: Array) -> Array:
    """Siblings that are marked up alike vote together, and a plain sentence among chosen ones always stays."""
    lines = [layout.lines[at] for at in features.lines.tolist()]
    sizes = np.array([line.size for line in lines])
    siblings = np.column_stack([features.ancestors[:, :2], features.boxes[:, 0, 0]]) @ [1 << 40, 1 << 20, 1]
    _, group = np.unique(siblings, return_inverse=True)
    of_siblings = (np.bincount(group, sizes * chances) / np.bincount(group, sizes))[group]
    is_plain = np.array([line.linked + line.stressed < 0.5 and ends_sentence(line.text) for line in lines])
    chosen: Array = (chances + of_siblings > 1) | (is_plain & (of_siblings > 0.6) & (chances > 0.02))
    return chosen
