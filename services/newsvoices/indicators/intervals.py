"""95% intervals for a share, with the article as the unit.

An article's sources resemble each other, so they hold less information than as many drawn one by one. The variance
is that of a ratio over clusters, and it sets the effective sample size of a Wilson interval.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, pvariance

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


def share(articles: float, part: float, whole: float, part2: float, cross: float, whole2: float) -> Estimate | None:
    """From sums over the articles that add to the whole: of 1, part, whole, part², part times whole and whole²."""
    if not whole:
        return None
    value = part / whole
    spread = value * (1 - value)
    # One more article, as variable as any can be, keeps a few articles that happen to agree from looking certain.
    scatter = max(part2 - 2 * value * cross + value**2 * whole2, 0) + whole2 / articles / 4
    return _wilson(value, whole**2 * (spread / scatter if spread else 1 / whole2))


def _wilson(value: float, size: float) -> Estimate:
    pull = Z**2 / size
    centre = (value + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    return Estimate(value, max(min(centre - reach, value), 0), min(max(centre + reach, value), 1))


def difference(first: Estimate, second: Estimate, correlation: float = 0) -> Estimate:
    """The second minus the first, by Newcombe's way of joining their intervals."""

    def joined(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    value = second.value - first.value
    below = joined(second.value - second.low, first.high - first.value)
    above = joined(second.high - second.value, first.value - first.low)
    return Estimate(value, value - below, value + above)


def corrected_share(women: float, known: float, articles: int, errors: Sequence[tuple[int, int]]) -> Estimate | None:
    """The share that labelling all the articles would give, from the errors in a random sample of them.

    An error is an article's true count minus its tagged count: of women, and of sources of known gender.
    """
    size = len(errors)
    if not size:
        return None
    women += articles * fmean(error for error, _ in errors)
    known += articles * fmean(error for _, error in errors)
    if known <= 0:
        return None
    value = min(max(women / known, 0), 1)
    residuals = [of_women - value * of_known for of_women, of_known in errors]
    # One more missed woman and one more missed man, so that a sample without errors does not look certain.
    variance = (size * pvariance(residuals) + (1 - value) ** 2 + value**2) / max(size - 1, 1)
    reach = Z * articles * math.sqrt(variance / size * (1 - size / articles)) / known
    return Estimate(value, max(value - reach, 0), min(value + reach, 1))
