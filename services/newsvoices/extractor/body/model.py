"""Runs the trained network that tells an article's lines from the rest of its page."""

from pathlib import Path

import numpy as np

from newsvoices.extractor.body.features import describe
from newsvoices.extractor.declared import Declared
from newsvoices.extractor.layout import Layout
from newsvoices.inference.model import find_model


class BodyModel:
    """Judges each line by its text, its markup and the lines around it."""

    def __init__(self, models: Path | None) -> None:
        model = find_model("body", models)
        self.version = model.manifest.version
        self._session = model.session()
        self._vocabulary = {token: place for place, token in enumerate(model.manifest.labels)}
        self._least_odds = model.manifest.thresholds["log_odds"]

    def lines(self, layout: Layout, declared: Declared, headline: range) -> list[int]:
        """The places of the body's lines in the layout."""
        if not layout.lines:
            return []
        features = describe(layout, declared, headline)
        (log_odds,) = self._session.run(None, features.inputs(self._vocabulary))
        return [
            line
            for line in features.lines[np.flatnonzero(log_odds > self._least_odds)].tolist()
            if line not in headline
        ]
