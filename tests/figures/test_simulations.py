"""Seeded simulations in which the truth is known."""

import random

import numpy as np
import pytest

from newsvoices.indicators import audits, intervals
from newsvoices.indicators.queries import Selection, TrueSource
from tests.support.articles import tagged

TRIALS = 2000


def clustered(rng, articles, share):
    """Women and sources in each article. Its topic sways its sources, whose genders correlate at one third."""
    sources = rng.negative_binomial(2, 0.4, articles)
    return rng.binomial(sources, rng.beta(2 * share, 2 * (1 - share), articles)), sources


def estimate(part, whole):
    return intervals.share((whole > 0).sum(), part.sum(), whole.sum(), part @ part, part @ whole, whole @ whole)


def covered(estimates, truth):
    return np.mean([one.low <= truth <= one.high for one in estimates])


@pytest.mark.parametrize(("articles", "share"), [(30, 0.3), (100, 0.1), (100, 0.5), (1000, 0.3)])
def test_interval_covers_the_truth_95_times_in_100_where_counting_sources_singly_does_not(articles, share):
    rng = np.random.default_rng(articles)
    samples = [clustered(rng, articles, share) for _ in range(TRIALS)]
    singly = [intervals.share(k.sum(), w.sum(), k.sum(), w.sum(), w.sum(), k.sum()) for w, k in samples]
    assert 0.93 <= covered([estimate(*sample) for sample in samples], share) <= 0.97
    assert covered(singly, share) < 0.85


def test_interval_of_fq_covers_the_truth():
    rng = np.random.default_rng(1)
    samples = (clustered(rng, 100, 0.3) for _ in range(TRIALS))
    estimates = [estimate(w[k > 0] / k[k > 0], np.ones((k > 0).sum())) for w, k in samples]
    assert 0.93 <= covered(estimates, 0.3) <= 0.97


def test_interval_of_a_difference_covers_the_truth():
    rng = np.random.default_rng(2)
    sides = ((estimate(*clustered(rng, 60, 0.2)), estimate(*clustered(rng, 150, 0.35))) for _ in range(TRIALS))
    assert 0.93 <= covered([intervals.difference(*pair) for pair in sides], 0.15) <= 0.97


def test_a_few_articles_that_agree_do_not_look_certain():
    for women in (0, 2, 4):
        found = estimate(np.full(3, women), np.full(3, 4))
        assert found.high - found.low > 0.5


def test_interval_of_the_corrected_share_covers_the_truth():
    rng, hits = np.random.default_rng(3), []
    for _ in range(1000):
        women, sources = clustered(rng, 2000, 0.3)
        seen_women = rng.binomial(women, 0.7)
        seen = seen_women + rng.binomial(sources - women, 0.9)
        errors = list(zip((women - seen_women)[:100].tolist(), (sources - seen)[:100].tolist(), strict=True))
        found = intervals.corrected_share(seen_women.sum(), seen.sum(), 2000, errors)
        hits.append(found.low <= women.sum() / sources.sum() <= found.high)
    assert 0.93 <= np.mean(hits) <= 0.97


def test_report_gives_that_interval(write, ask):
    women, sources = clustered(np.random.default_rng(4), 40, 0.3)
    people = [[(f"Person {n}", "FM"[n >= w]) for n in range(k)] for w, k in zip(women.tolist(), sources, strict=True)]
    write(*(tagged(number, quoted) for number, quoted in enumerate(people)))
    (row,), expected = ask().rows, estimate(women, sources)
    assert (row.ci_low, row.ci_high) == pytest.approx((expected.low, expected.high))


def test_audit_recovers_the_share_from_a_tagger_that_misses_more_women(engine, write):
    rng, recall = random.Random(5), {"F": 0.6, "M": 0.9}
    truth = {f"Story {n}": [(f"Person {p}", "FM"[rng.random() > 0.4]) for p in range(4)] for n in range(800)}
    write(*(tagged(t, [p for p in truth[t] if rng.random() < recall[p[1]]], title=t, body="") for t in truth))
    share = np.mean([gender == "F" for people in truth.values() for _, gender in people])
    audit = audits.draw(engine, Selection(), size=250, seed=1)
    labels = {
        item.item: [TrueSource(name=name, gender=gender) for name, gender in truth[item.title]]
        for item in audits.items(engine, audit.id)
    }
    audits.label(engine, audit.id, labels)
    result = audits.result(engine, audit.id)
    assert result.share_women + 0.05 < result.ci_low <= share <= result.ci_high < result.ci_low + 0.06
    assert (result.women.recall, result.men.recall) == pytest.approx((0.6, 0.9), abs=0.05)
    assert result.women.precision == result.men.precision == 1
