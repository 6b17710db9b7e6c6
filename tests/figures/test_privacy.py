import datetime as dt
import random
from collections import defaultdict
from itertools import pairwise

import pytest

from newsvoices.crawler.lists import Source
from newsvoices.crawler.sources import add_feeds
from newsvoices.indicators.periods import PERIODS
from newsvoices.indicators.queries import Selection, TokenNeeded
from newsvoices.indicators.report import compare
from tests.support.articles import filler, tagged


@pytest.fixture
def fill(write):
    """Takes pairs of a number of articles and their fields."""

    def fill(*groups):
        write(*(tagged((g, n), "FM", **fields) for g, (size, fields) in enumerate(groups) for n in range(size)))

    return fill


@pytest.mark.parametrize("given", [{"headline": "story"}, {"author": "Ana Ruiz"}, {"source": "Ana Ruiz"}])
def test_filter_by_headline_or_person_needs_a_token(engine, fill, ask, given):
    fill((20, {"authors": "F"}))
    assert ask(**given).rows[0].articles == 20
    with pytest.raises(TokenNeeded):
        ask(trusted=False, **given)
    with pytest.raises(TokenNeeded):
        compare(engine, Selection(), Selection(**given), trusted=False)


def test_ten_articles_are_open_and_nine_are_not(engine, fill, ask):
    fill((10, {"outlet": "A"}), (9, {"outlet": "B"}), (9, {"outlet": "C"}))
    report = ask(trusted=False, by="outlet")
    assert (report.rows, report.withheld) == (ask(by="outlet").rows[:1], 2)
    report = ask(trusted=False, outlet="B")
    assert (report.rows, report.withheld, report.first_day) == ([], 1, None)
    with pytest.raises(TokenNeeded):
        compare(engine, Selection(outlet="A"), Selection(outlet="B"), trusted=False)


def test_small_row_cannot_be_had_from_the_total_minus_the_others(fill, ask):
    fill((30, {"outlet": "A"}), (12, {"outlet": "B"}), (1, {"outlet": "C"}))
    assert [row.outlet for row in ask(trusted=False, by="outlet").rows] == ["A"]
    assert ask(trusted=False).rows[0].articles == 43


def test_small_cell_cannot_be_had_from_either_margin(fill, ask):
    sizes = {("A", "en"): 1, ("A", "es"): 20, ("B", "en"): 20, ("B", "es"): 30, ("C", "en"): 40, ("C", "es"): 40}
    fill(*((size, {"outlet": outlet, "lang": lang}) for (outlet, lang), size in sizes.items()))
    shown = {(row.outlet, row.language) for row in ask(trusted=False, by="outlet,language").rows}
    assert not shown & {("A", "en"), ("A", "es"), ("B", "en")}
    assert ("C", "en") in shown


@pytest.mark.parametrize(
    "given",
    [{"language": "en"}, {"since": "2025-03-01"}, {"outlet": ["A", "C"]}, {"stories": "once"}],
    ids=lambda given: next(iter(given)),
)
def test_answer_that_differs_from_an_open_one_by_a_few_articles_is_withheld(fill, ask, given):
    odd = {"outlet": "C", "lang": "es", "day": "2025-02-01", "body": filler("wire")}
    fill((20, {"outlet": "A"}), (20, {"outlet": "B"}), (2, odd))
    assert ask(**given).rows[0].articles >= 20
    assert ask(trusted=False, **given).rows == []


@pytest.mark.parametrize("by", [(), "outlet", "day"])
def test_coverage_does_not_tell_that_a_single_article_quotes_nobody(write, ask, by):
    write(tagged(1))
    assert ask(rule="no_women", by=by).coverage == {"quotes_nobody": 1}
    report = ask(trusted=False, rule="no_women", by=by)
    assert (report.rows, report.coverage) == ([], {})


def test_filter_does_not_open_the_row_that_covers_a_small_one(fill, ask):
    fill((30, {"outlet": "A"}), (12, {"outlet": "B"}), (1, {"outlet": "C"}))
    assert [len(ask(trusted=False, outlet=outlet).rows) for outlet in "ABC"] == [1, 0, 0]


def test_small_outlet_cannot_be_had_from_its_group_minus_another(engine, fill, ask):
    fill((30, {"outlet": "A"}), (1, {"outlet": "B"}), (12, {"outlet": "C"}), (20, {"outlet": "D"}))
    add_feeds(engine, [Source(f"https://{outlet}.example/rss", outlet=outlet, group="G") for outlet in "AB"])
    assert ask(trusted=False, group="G").rows[0].articles == 31
    assert ask(trusted=False, outlet="A").rows == []
    assert [row.outlet for row in ask(trusted=False, by="outlet").rows] == ["C", "D"]


def test_range_that_ends_one_article_after_a_month_is_withheld(fill, ask):
    fill((20, {"day": "2025-03-31"}), (1, {"day": "2025-04-01"}), (20, {"day": "2025-04-20"}))
    assert ask(trusted=False, until="2025-03-31").rows[0].articles == 20
    assert ask(trusted=False, until="2025-04-01").rows == []
    assert ask(trusted=False, by="month").rows == ask(by="month").rows


@pytest.mark.parametrize("by", [[], ["outlet"]])
def test_open_periods_start_and_end_ten_articles_apart(write, ask, by):
    """So no sum or difference of them, however many, leaves fewer."""
    draw, days = random.Random(1), [dt.date(2025, 3, 10) + dt.timedelta(n) for n in range(42)]
    articles = [(draw.choice("AB"), draw.choice(days)) for _ in range(260)]
    write(*(tagged(n, "FM", outlet=outlet, day=day) for n, (outlet, day) in enumerate(articles)))
    spans = [(row, row.start, row.end) for unit in PERIODS for row in ask(trusted=False, by=[*by, unit]).rows]
    assert {row.month for row, _, _ in spans} >= {"2025-03", "2025-04"}
    assert len({row.week for row, _, _ in spans} - {None}) >= 4
    for day in days:
        spans += [(row, days[0], day) for row in ask(trusted=False, by=by, until=day).rows]
        spans += [(row, day, days[-1]) for row in ask(trusted=False, by=by, since=day).rows]
    cuts = defaultdict(set)
    for row, start, end in spans:
        series = [day for outlet, day in articles if row.outlet in (None, outlet)]
        cuts[row.outlet] |= {sum(day < start for day in series), sum(day <= end for day in series)}
    assert min(later - earlier for own in cuts.values() for earlier, later in pairwise(sorted(own))) >= 10
