"""Turns scores into probabilities, and decides which answers are sure, from texts that were held out."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import betaincinv, softmax

from newsvoices.schemas.base import Frozen
from newsvoices.style.texts import Indices, Scores

Floats = NDArray[np.float64]

SURE_PRECISION = 0.9
_WEAK_SHARE = 0.05
_MOST_SCORES = 200_000
"""A sample of this many fixes the few parameters well enough."""


class Calibration(Frozen):
    """A softmax over the weighed views, mixed with a flatter one.

    A lone softmax is too certain of a clear lead, because a colleague on the same beat can take one too.
    """

    weights: tuple[float, ...]
    doubt: float
    """The share of the flatter softmax."""
    flatness: float
    sure_probability: float | None = None
    """None when no probability was shown to be safe."""
    sure_match: float = 0
    """The best author must score this in their own right, and not merely beat the others."""

    @classmethod
    def learn(cls, scores: Scores, labels: Indices) -> "Calibration":
        """Fits the probabilities by maximum likelihood, and then the thresholds."""
        plain = cls._likeliest(scores, labels)
        probabilities = plain.probabilities(scores)
        right = probabilities.argmax(1) == labels
        threshold = _safe_probability(probabilities.max(1), right)
        if threshold is None:
            return plain
        weak = float(np.quantile(plain._match(scores)[probabilities.max(1) >= threshold], _WEAK_SHARE))
        return plain.model_copy(update={"sure_probability": threshold, "sure_match": weak})

    @classmethod
    def _likeliest(cls, scores: Scores, labels: Indices) -> "Calibration":
        # As in Platt scaling, one imagined miss keeps a few right answers from giving certainty.
        miss = 1 / (len(labels) + 2)
        step = min(scores[..., 0].size // _MOST_SCORES + 1, len(labels))
        sample, truth = scores[::step].astype(float), labels[::step]
        spreads = sample.std(axis=1).mean(axis=0) + 1e-6

        def candidate(values: Floats) -> "Calibration":
            return cls(weights=tuple(values[2:] / spreads), doubt=values[0], flatness=values[1])

        def loss(values: Floats) -> float:
            logs = np.log(candidate(values).probabilities(sample) + 1e-30)
            return float(-(1 - miss) * logs[np.arange(len(truth)), truth].mean() - miss * logs.mean())

        bounds = [(0, 0.5), (0, 1), *[(1e-3, None)] * len(spreads)]
        return candidate(minimize(loss, [0.2, 0.5, *[0.5] * len(spreads)], bounds=bounds, tol=1e-5).x)

    def probabilities(self, scores: Scores | Floats) -> Floats:
        """For each text, the probability of each author, given that one of them wrote it."""
        logits = scores @ np.array(self.weights)
        mixed: Floats = (1 - self.doubt) * softmax(logits, 1) + self.doubt * softmax(self.flatness * logits, 1)
        return mixed

    def _match(self, scores: Scores) -> Floats:
        return np.asarray((scores @ np.array(self.weights)).max(1))

    def sure(self, scores: Scores) -> NDArray[np.bool_]:
        """Whether each text's best author passes both thresholds."""
        if self.sure_probability is None:
            return np.zeros(len(scores), bool)
        probable: NDArray[np.bool_] = self.probabilities(scores).max(1) >= self.sure_probability
        return probable & (self._match(scores) >= self.sure_match)


def _safe_probability(claimed: Floats, right: NDArray[np.bool_]) -> float | None:
    """The least probability, from 0.9 up, above which answers were right nine times in ten, with 95% confidence."""
    order = np.argsort(-claimed)
    hits = np.cumsum(right[order])
    lower_bounds = betaincinv(hits, np.arange(len(hits)) + 2 - hits, 0.05)
    safe = claimed[order][(lower_bounds >= SURE_PRECISION) & (claimed[order] >= SURE_PRECISION)]
    return float(safe.min()) if len(safe) else None
