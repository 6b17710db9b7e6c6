"""Each rule, group and filter against a plain count over the events."""

import datetime as dt
import random
from collections import Counter, defaultdict
from statistics import fmean

import pytest

from newsvoices.errors import UsageError
from newsvoices.indicators import evidence
from newsvoices.indicators.queries import RULES, Paging, Query, Selection, parse
from newsvoices.indicators.report import choices, compare
from newsvoices.schemas.events import TaggedArticle
from newsvoices.store.tables.crawl import crawl_gaps, outlets
from tests.support.articles import NAMES, article_id, tagged, uncounted

EVERYONE = [name for names in NAMES.values() for name in names]
GROUPS = {"Alpha": "public", "Beta": "public", "Gamma": "private"}


def random_events(rng, size):
    def some(most):
        return rng.sample(EVERYONE, rng.randint(0, most))

    for number in range(size):
        day = dt.date(2024, 12, 20) + dt.timedelta(rng.randrange(60)) if rng.random() < 0.9 else None
        common = {"outlet": rng.choice([*GROUPS, "Delta"]), "day": day, "lang": rng.choice(["en", "es"])}
        if rng.random() < 0.1:
            yield uncounted(number, **common)
            continue
        yield tagged(
            number,
            rng.choices([*EVERYONE, (None, "F"), (None, None)], k=rng.randint(0, 5)),
            authors=some(2),
            mentioned=some(3),
            said="so it goes - " * rng.randint(1, 3),
            section=rng.choice(["Sport", "Politics", None]),
            title=rng.choice(["Élection day", "The election is over", "A quiet day"]),
            sentences=(rng.randint(0, 3), rng.randint(0, 3)),
            supported=rng.random() < 0.9,
            **common,
        )


def plain_genders(event, rule):
    """One gender for each thing that the rule counts, or None where it cannot be applied."""
    voices = event.voices
    if rule == "authors":
        return [author.gender for author in event.authors]
    if voices is None:
        return None
    sources = [source.gender for source in voices.sources]
    if rule == "no_women":
        return next(([gender] for gender in ("F", None, "X", "M") if gender in sources), None)
    return {
        "sources": sources,
        "quotes": [quote.gender for quote in voices.quotes],
        "words": [q.gender for q in voices.quotes for w in event.article.text[q.start : q.end].split() if w != "-"],
        "mentions": [person.gender for person in voices.people],
        "fq": ["F"] * voices.sentences_f + ["M"] * voices.sentences_m or None,
    }[rule]


def plain_keys(event):
    day, genders = event.article.date, {author.gender for author in event.authors}
    bylines = {(): "none", ("F",): "women", ("M",): "men", ("X",): "other"}
    known = tuple(genders - {None})
    return {
        "outlet": event.capture.outlet,
        "group": GROUPS.get(event.capture.outlet, "unknown"),
        "language": event.article.lang,
        "section": (event.article.section or "unknown").lower(),
        "byline": "mixed" if len(known) > 1 else "unknown" if None in genders else bylines[known],
        **{
            name: day.strftime(form) if day else "unknown"
            for name, form in {"day": "%F", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}.items()
        },
    }


FILTERS = [
    ({}, lambda keys, event: True),
    ({"outlet": ["alpha", "Delta"]}, lambda keys, event: keys["outlet"] in ("Alpha", "Delta")),
    ({"group": "public", "language": "es"}, lambda keys, event: (keys["group"], keys["language"]) == ("public", "es")),
    ({"section": "sport,unknown"}, lambda keys, event: keys["section"] != "politics"),
    ({"byline": "women"}, lambda keys, event: keys["byline"] == "women"),
    ({"since": "2025-01-05"}, lambda keys, event: "2025-01-05" <= keys["day"] != "unknown"),
    ({"until": "2025-01-05"}, lambda keys, event: keys["day"] <= "2025-01-05"),
    ({"headline": "DAY, election"}, lambda keys, event: event.article.title == "Élection day"),
    ({"author": "ana ruiz"}, lambda keys, event: any(author.name == "Ana Ruiz" for author in event.authors)),
]


@pytest.mark.parametrize("seed", range(2))
def test_every_rule_group_and_filter_matches_a_plain_count(engine, write, ask, seed):
    rng = random.Random(seed)
    events = list(random_events(rng, 200))
    with engine.begin() as connection:
        connection.execute(outlets.insert(), [{"name": name, "group": group} for name, group in GROUPS.items()])
    write(*events)
    articles = [(plain_keys(event), event) for event in events if isinstance(event, TaggedArticle)]
    for rule in RULES:
        for filters, passes in FILTERS:
            by = rng.sample(list(articles[0][0]), rng.randint(0, 3))
            expected = defaultdict(list)
            for keys, event in articles:
                if passes(keys, event) and (genders := plain_genders(event, rule)) is not None:
                    expected[tuple(keys[name] for name in by)].append(Counter(genders))
            report = ask(rule=rule, by=by, **filters)
            rows = {tuple(getattr(row, name) for name in by): row for row in report.rows if row.articles}
            assert rows.keys() == expected.keys()
            for keys, each in expected.items():
                row, total = rows[keys], sum(each, Counter())
                assert (row.articles, row.women, row.men, row.other, row.unknown) == (
                    len(each),
                    *(total[gender] for gender in ("F", "M", "X", None)),
                )
                known = total.total() - total[None]
                if rule == "fq":
                    assert row.share_women == pytest.approx(fmean(one["F"] / one.total() for one in each))
                else:
                    assert row.share_women == (total["F"] / known if known else None)
            if not filters:
                assert sum(row.articles for row in report.rows) + sum(report.coverage.values()) == len(events)


def test_fq_is_the_mean_of_each_articles_ratio(write, ask):
    write(*(tagged(number, sentences=pair) for number, pair in enumerate([(1, 3), (2, 0), (0, 10), (0, 0)])))
    report = ask(rule="fq")
    assert report.rows[0].share_women == pytest.approx((1 / 4 + 1 + 0) / 3)
    assert (report.rows[0].articles, report.coverage) == (3, {"no_gendered_quote": 1})


def test_interrupted_quote_counts_once_and_an_organisations_never(write, counts):
    event = tagged(1, ["Ana Ruiz", "Ana Ruiz", "Ana Ruiz"], said="two words")
    first, second, third = event.voices.quotes
    quotes = (first, second.model_copy(update={"statement": 0}), third.model_copy(update={"source": None}))
    write(event.model_copy(update={"voices": event.voices.model_copy(update={"quotes": quotes})}))
    assert (counts(rule="quotes"), counts(rule="words")) == ((1, 1, 0, 0, 0), (1, 4, 0, 0, 0))


def test_unsupported_language_counts_only_for_authors(write, ask, counts):
    write(tagged(1, authors="F", lang="fi", supported=False))
    assert ask().coverage == {"unsupported_language": 1}
    assert counts(rule="authors") == (1, 1, 0, 0, 0)


def test_unknowns_bound_the_share(write, ask):
    write(tagged(1, "FMM?"), tagged(2, "?"))
    (row,) = ask().rows
    assert (row.share_low, row.share_women, row.share_high, row.small_sample) == (1 / 5, 1 / 3, 3 / 5, True)


def test_empty_store_has_one_row_without_a_share(engine, ask):
    (row,) = ask(trusted=False).rows
    assert (row.articles, row.share_women, row.ci_low) == (0, None, None)
    assert ask(by="outlet,week", headline="x", stories="once").rows == []
    assert (choices(engine).outlets, evidence.most_quoted(engine, Selection()).people) == ([], [])
    assert compare(engine, Selection(), Selection(), trusted=False).difference is None


def test_nobody_is_most_quoted_where_nobody_is_named(engine, write):
    write(tagged(1, [(None, "F")]))
    assert evidence.most_quoted(engine, Selection()).model_dump() == {"people": [], "sources": 1, "share": 0}


def test_undated_article_takes_its_feeds_day_or_none(write, ask):
    write(tagged(1, day=None, feed_date="2025-02-01"), tagged(2, day=None), tagged(3, day="9999-12-31"))
    assert [(row.week, str(row.end)) for row in ask(by="week").rows] == [
        ("2025-W05", "2025-02-02"),
        ("9999-W52", "9999-12-31"),
        ("unknown", "None"),
    ]


def test_coverage_names_each_reason_and_keeps_an_outlet_with_no_article(write, ask):
    write(tagged(1), uncounted(2), uncounted(3, "http_404", failed=True, outlet="Walled\0"))
    report = ask(by="outlet")
    assert (report.coverage, report.failures) == ({"failed": 1, "paywalled": 1}, {"http_404": 1})
    assert [(row.outlet, row.articles, row.coverage) for row in report.rows] == [
        ("Harbour Post", 1, {"paywalled": 1}),
        ("Walled", 0, {"failed": 1}),
    ]


def test_crawl_gap_marks_only_its_outlet_and_period(engine, write, ask):
    write(*(tagged(outlet + day, outlet=outlet, day=day) for outlet in "AB" for day in ("2025-03-03", "2025-04-03")))
    with engine.begin() as connection:
        for feed, (start, end) in enumerate([(10, 15), (12, 20)]):
            times = {name: dt.datetime(2025, 3, day, tzinfo=dt.UTC) for name, day in (("start", start), ("end", end))}
            connection.execute(crawl_gaps.insert().values(feed_id=str(feed), outlet="A", **times))
    report = ask(by="outlet,month")
    assert [(row.outlet, row.month) for row in report.rows if row.crawl_gap] == [("A", "2025-03")]
    assert [(gap.start.day, gap.end.day) for gap in report.gaps] == [(10, 20)]
    assert ask(outlet="B").gaps == ask(since="2025-04-01").gaps == []


def test_report_names_its_models_and_sums_the_discussion(write, ask):
    write(
        tagged(1, model="2", posts=5, commenters=3), tagged(2, posts=1, commenters=1), tagged(3, model="9", lang="es")
    )
    report = ask(language="en")
    assert (report.models, report.rows[0].posts, report.rows[0].commenters) == ({"tagger": ["1", "2"]}, 6, 4)


def test_comparison_allows_for_articles_on_both_sides(engine, write):
    write(*(tagged(n, "FF" if n % (2 if n < 60 else 4) else "MM", outlet="AB"[n >= 60]) for n in range(120)))
    a, b = Selection(outlet="A"), Selection(outlet="B")
    apart, nested, same = (compare(engine, a, other, trusted=False) for other in (b, Selection(), a))
    assert (apart.difference, apart.shared_articles, nested.shared_articles) == (0.25, 0, 60)
    assert 0 < apart.ci_low < 0.25 < apart.ci_high
    assert nested.ci_high - nested.ci_low == pytest.approx((apart.ci_high - apart.ci_low) / 2, rel=0.1)
    assert (same.ci_low, same.ci_high) == pytest.approx((0, 0), abs=1e-6)


def test_evidence_leads_from_a_figure_to_its_quotes(engine, write):
    write(*(tagged(n, "FM"[n % 2 :], day=f"2025-03-{n + 1:02}", said="long " * 99) for n in range(5)), uncounted(9))
    page = evidence.articles(engine, Query(), Paging(limit=2, offset=1))
    assert (page.total, [(row.day.day, row.women, row.men) for row in page.items]) == (5, [(4, 0, 1), (3, 1, 1)])
    assert evidence.articles(engine, Query(source="Ana Ruiz")).total == 3
    quote = evidence.article(engine, article_id(0)).quotes[0]
    assert (quote.speaker, quote.gender, quote.evidence, len(quote.text)) == ("Ana Ruiz", "F", "pronoun", 300)
    for missing in (article_id(9), "nothing", "\0"):
        with pytest.raises(UsageError, match=r"was not counted|no article has the id"):
            evidence.article(engine, missing)


def test_most_quoted_people_hold_their_share_of_all_sources(engine, write):
    write(
        tagged(1, ["Lucía Ferrán", "Lucía Ferrán", "Jon Arana"], day="2025-03-09"),
        tagged(2, [("Lucia Ferran", "F"), (None, "M")]),
        tagged(3, "M", outlet="Elsewhere"),
    )
    most = evidence.most_quoted(engine, Selection(outlet="Harbour Post"), limit=1)
    assert [(one.name, one.gender, one.articles, one.quotes) for one in most.people] == [("Lucía Ferrán", "F", 2, 3)]
    assert (most.sources, most.share) == (4, 0.5)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"rule": "votes"}, "rule 'votes'.*'sources'"),
        ({"by": "colour"}, "by 'colour'.*'outlet'"),
        ({"since": "03/04/2025"}, "write it as 2025-03-31"),
        ({"since": "25-03-31"}, "write it as 2025-03-31"),
        ({"until": "1728000000"}, "write it as 2025-03-31"),
        ({"since": "2025-02-01", "until": "2025-01-01"}, "is after until"),
        ({"headline": "?!"}, "holds no word"),
        ({"outlet": "a\0"}, "cannot be printed"),
        ({"outlets": "A"}, "outlets"),
    ],
)
def test_bad_query_names_its_fault(given, message):
    with pytest.raises(UsageError, match=message):
        parse(Query, **given)
