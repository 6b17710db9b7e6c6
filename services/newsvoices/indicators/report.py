"""Figures, with how sure they are and what they leave out. Nothing here names a person."""

import datetime as dt
import json
from collections import Counter, defaultdict
from functools import reduce
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from newsvoices.errors import UsageError
from newsvoices.indicators import coverage, intervals, privacy
from newsvoices.indicators.answers import Choices, Comparison, Report, Row, Versions
from newsvoices.indicators.grouping import Grouping
from newsvoices.indicators.queries import Dimension, Period, Query, Rule, Selection, TokenNeeded
from newsvoices.indicators.selection import Mask, Places, Selected, listings
from newsvoices.store import summaries

SMALL_SAMPLE = 30
MOST_ROWS, MOST_OPEN_ROWS = 500_000, 10_000

_STRIDE = 32_768
"""Articles summed at a time, so that their arrays stay in the processor's cache."""

Values = NDArray[np.float64]


def report(engine: sa.Engine, query: Query, *, trusted: bool) -> Report:
    """Without trust, a query that needs a token is refused, and a row that needs one is left out."""
    _admit(query, trusted)
    with engine.connect() as connection, summaries.current(connection, *listings(query)) as summary:
        return _report(connection, Selected(connection, summary, query, query.rule), query, trusted)


def compare(
    engine: sa.Engine, first: Selection, second: Selection, rule: Rule = "sources", *, trusted: bool
) -> Comparison:
    """How much higher the share of women is in the second selection than in the first."""
    queries = [_query(side, rule=rule) for side in (first, second)]
    for query in queries:
        _admit(query, trusted)
    with engine.connect() as connection, summaries.current(connection, *listings(*queries)) as summary:
        sides = [Selected(connection, summary, query, rule) for query in queries]
        rows = [row for pair in zip(sides, queries, strict=True) for row in _report(connection, *pair, trusted).rows]
        counted = [side.counted() for side in sides]
        shared, correlation = _overlap(sides, counted)
        versions = _versions(sides[0], np.concatenate([counted[0][~shared], counted[1]]))
    both = int(shared.sum())
    apart = [row.articles - both for row in rows]
    if len(rows) < 2 or (not trusted and both and 0 < sum(apart) < privacy.FEWEST_ARTICLES):
        raise TokenNeeded(
            f"this comparison turns on fewer than {privacy.FEWEST_ARTICLES} articles, so it needs a token"
        )
    shares = [
        intervals.Estimate(row.share_women, row.ci_low, row.ci_high)
        for row in rows
        if row.share_women is not None and row.ci_low is not None and row.ci_high is not None
    ]
    change = intervals.difference(shares[0], shares[1], correlation) if len(shares) == 2 else None
    return Comparison(
        rule=rule,
        first=rows[0],
        second=rows[1],
        difference=change and change.value,
        shared_articles=both,
        mixed_models=_mixed(versions, rule),
        **_interval(change),
    )


def compare_over_time(
    engine: sa.Engine, first: Selection, second: Selection, by: Period, rule: Rule = "sources"
) -> list[Comparison]:
    """The same for each day, week, month or year that both sides cover and either has articles in. It needs a token."""
    sides = first, second
    since, until = max(side.since or dt.date.min for side in sides), min(side.until or dt.date.max for side in sides)
    if since > until:
        raise UsageError(f"the two sides cover different days, so they cannot be compared by {by}; leave out --by")
    reports = [report(engine, _query(side, rule=rule, by=[by]), trusted=True) for side in sides]
    periods = {(row.start, row.end, getattr(row, by)) for one in reports for row in one.rows if row.start and row.end}
    comparisons = []
    for start, end, label in sorted(periods):
        if start <= until and end >= since:
            one, other = (
                side.model_copy(update={"since": max(start, side.since or start), "until": min(end, side.until or end)})
                for side in sides
            )
            comparisons.append(compare(engine, one, other, rule, trusted=True).model_copy(update={"period": label}))
    return comparisons


def choices(engine: sa.Engine) -> Choices:
    """The outlets, groups, languages, sections and days that the store holds."""
    with engine.connect() as connection, summaries.current(connection) as summary:
        selected = Selected(connection, summary, Selection())
        places = np.flatnonzero(selected.pages)

        def present(dimension: Dimension) -> list[str]:
            return [label for (label,) in Grouping([selected.axis(dimension)], places).labels()]

        return Choices(
            outlets=present("outlet"),
            groups=[group for group in present("group") if group != summaries.UNKNOWN],
            languages=present("language"),
            sections=present("section"),
            **_days(selected, places),
        )


def _query(selection: Selection, **rest: Any) -> Query:
    return Query(**rest).model_copy(update={name: getattr(selection, name) for name in Selection.model_fields})


def _admit(selection: Selection, trusted: bool) -> None:
    if selection.needs_token and not trusted:
        raise TokenNeeded("filters by headline, author or source need a token")


def _report(connection: sa.Connection, selected: Selected, query: Query, trusted: bool) -> Report:
    named: list[Dimension] = ["language" if dimension == "lang" else dimension for dimension in query.by]
    axes = [selected.axis(dimension) for dimension in named]
    counted = selected.counted(axes)
    # An outlet gets a row even when none of its pages could be counted.
    grouping = Grouping(axes, np.flatnonzero(selected.pages) if {*query.by} <= {"outlet", "group"} else counted)
    if len(grouping) > (most := MOST_ROWS if trusted else MOST_OPEN_ROWS):
        raise UsageError(f"the report would have {len(grouping):,} rows, over the limit of {most:,}; narrow it")
    sums = reduce(
        np.add, (_sums(selected, grouping, part) for part in np.array_split(counted, len(counted) // _STRIDE + 1))
    )
    hidden = np.zeros(len(grouping), bool)
    if not trusted:
        hidden = privacy.withheld(selected, dict(zip(named, axes, strict=True)), grouping, counted, sums[0])
    left_out, failures = coverage.left_out(selected, grouping, counted)
    gaps = coverage.Gaps(connection, selected)
    rows = []
    for labels, totals, uncounted, hide in zip(grouping.labels(), sums.T.tolist(), left_out, hidden, strict=False):
        if not hide:
            keys: dict[str, str] = dict(zip(query.by, labels, strict=True))
            days = coverage.period(keys)
            marks = {"coverage": dict(sorted(uncounted.items())), "crawl_gap": gaps.touch(keys, days)}
            span = dict(zip(("start", "end"), days or (), strict=False))
            rows.append(Row.model_validate({**keys, **span, **_figures(query.rule, *totals), **marks}))
    if not rows and not trusted:
        counted, left_out, failures = counted[:0], [], {}
    versions, total = _versions(selected, counted), Counter[str]()
    for uncounted in left_out:
        total.update(uncounted)
    return Report(
        rule=query.rule,
        rows=rows,
        withheld=int(hidden.sum()),
        coverage=dict(sorted(total.items())),
        failures=dict(sorted(failures.items())),
        gaps=gaps.all,
        stories=query.stories,
        models={model: list(articles) for model, articles in versions.items()},
        mixed_models=_mixed(versions, query.rule),
        query=query,
        **_days(selected, counted),
    )


def _ratio(rule: Rule, women: Values, men: Values, other: Values) -> tuple[Values, Values]:
    """Each article's part of the share's numerator and of its denominator."""
    return (women / (women + men), np.ones(len(women))) if rule == "fq" else (women, women + men + other)


def _sums(selected: Selected, grouping: Grouping, counted: Places) -> Values:
    """The arguments of `_figures`, each for every row."""
    rows, counts = grouping.rows(counted), selected.counts(counted)
    part, whole = _ratio(selected.rule, *counts[:3])
    discussion = (selected.summary[name].take(counted).astype(float) for name in ("posts", "commenters"))
    moments = (np.minimum(whole, 1), part, whole, part * part, part * whole, whole * whole)
    return np.array([grouping.sum(rows, values) for values in (None, *counts, *discussion, *moments)])


def _figures(
    rule: Rule,
    articles: float,
    women: float,
    men: float,
    other: float,
    unknown: float,
    posts: float,
    commenters: float,
    *moments: float,
) -> dict[str, Any]:
    informative, part, whole, *_ = moments
    estimate = intervals.share(*moments)
    share = None if estimate is None else _steady(estimate.value) if rule == "fq" else estimate.value
    low, high = (part / (whole + unknown), (part + unknown) / (whole + unknown)) if unknown else (share, share)
    return {
        "articles": articles,
        "women": women,
        "men": men,
        "other": other,
        "unknown": unknown,
        "share_women": share,
        **_interval(estimate),
        "share_low": low,
        "share_high": high,
        "share_no_women": 1 - share if rule == "no_women" and share is not None else None,
        "small_sample": informative < SMALL_SAMPLE,
        "posts": posts,
        "commenters": commenters,
    }


def _steady(value: float) -> float:
    """Drops the digits that depend on the order in which fractions were added."""
    return round(value, 10)


def _interval(estimate: intervals.Estimate | None) -> dict[str, Any]:
    return {"ci_low": estimate and _steady(estimate.low), "ci_high": estimate and _steady(estimate.high)}


def _overlap(sides: list[Selected], places: list[Places]) -> tuple[Mask, float]:
    """Which of the first side's articles count on both, and the correlation that they give the two shares."""
    shared = np.isin(places[0], places[1], kind="table")
    if not shared.any():
        return shared, 0
    residuals = np.zeros((2, len(sides[0].summary)))
    for residual, side, counted in zip(residuals, sides, places, strict=True):
        part, whole = _ratio(side.rule, *side.counts(counted)[:3])
        residual[counted] = part - whole * part.sum() / max(whole.sum(), 1)
    scale = np.linalg.norm(residuals, axis=1).prod()
    return shared, float((residuals[0] * residuals[1]).sum() / scale) if scale else 0


def _versions(selected: Selected, places: Places) -> Versions:
    labels, versions = selected.summary.labels("models"), defaultdict[str, Counter[str]](Counter)
    for code, articles in enumerate(np.bincount(selected.summary["models"].take(places)).tolist()):
        for model, version in json.loads(labels[code]).items() if articles else ():
            versions[model][version] += articles
    return {model: dict(sorted(versions[model].items())) for model in sorted(versions)}


def _mixed(versions: Versions, rule: Rule) -> Versions:
    model = "byline" if rule == "authors" else "tagger"
    return {model: versions[model]} if len(versions.get(model, ())) > 1 else {}


def _days(selected: Selected, places: Places) -> dict[str, Any]:
    days = selected.summary["day"].take(places)
    days = days[days > 0]
    first, last = map(dt.date.fromordinal, (days.min(), days.max())) if len(days) else (None, None)
    return {"first_day": first, "last_day": last}
