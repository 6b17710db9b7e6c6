import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsvoices.aggregator.writer import Aggregator
from newsvoices.api.dashboard.changes import parts
from newsvoices.api.dashboard.marks import marked_paragraphs
from newsvoices.api.drafts import MAX_DRAFT_CHARACTERS
from newsvoices.indicators.queries import RULES, Query, Selection
from newsvoices.indicators.report import compare, report
from newsvoices.schemas.articles import Quote
from newsvoices.settings import Settings
from tests.support.articles import tagged
from tests.support.site import HOSTILE_OUTLET, LONE, SCRIPT, page, served, words

PAGES = ["/", "/compare", "/articles", "/people", "/coverage", "/audits", "/corrections", "/draft"]


def figure(response):
    return json.loads(page(response).get_element_by_id("trend-figure").text)


def test_every_page_of_an_empty_store_answers_and_the_first_says_how_to_start(engine):
    with served(engine) as site:
        assert [site.editor.get(path).status_code for path in PAGES] == [200] * len(PAGES)
        assert "newsvoices run" in words(site.visitor.get("/"))


@pytest.mark.parametrize("rule", RULES)
def test_the_overview_shows_the_figure_of_the_query_layer(shared, rule):
    [row] = report(shared.engine, Query(rule=rule, language="en"), trusted=True).rows
    overview = page(shared.editor.get(f"/?rule={rule}&language=en"))
    assert overview.get_element_by_id("share").text == f"{row.share_women:.1%}"


def test_every_link_and_asset_of_the_pages_is_served_from_here(shared):
    links = set()
    for path in [*PAGES, "/?period=day&rule=words&section=sport", f"/articles/{LONE}", "/docs"]:
        links |= {link for _, _, link, _ in page(shared.editor.get(path)).iterlinks()}
    assert all(link.startswith(("/", "#")) and not link.startswith("//") for link in links)
    one_of_each_kind = {
        (link.split("?")[0][:22], link.count("=")): link for link in sorted(links) if "erase" not in link
    }
    statuses = {link: shared.editor.get(link).status_code for link in one_of_each_kind.values()}
    assert {link for link, status in statuses.items() if status != 200} == {"/signout"}


def test_the_comparison_names_the_section_behind_a_fall(shared):
    text = words(shared.editor.get("/compare?since=2025-03-10&until=2025-03-16"))
    assert "12.5 points lower" in text
    assert "moved it most is Sport , by −9.4 points" in text


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("by", ["section", "outlet"])
def test_the_effects_of_the_groups_add_up_to_the_difference(shared, rule, by):
    sides = [{"until": "2025-03-09"}, {"since": "2025-03-10"}]
    comparison = compare(shared.engine, *(Selection(**side) for side in sides), rule, trusted=True)
    reports = [report(shared.engine, Query(**side, rule=rule, by=by), trusted=True) for side in sides]
    assert comparison.difference
    assert sum(part.effect for part in parts(comparison, *reports)) == pytest.approx(comparison.difference)


def test_the_trend_does_not_bridge_weeks_without_articles(shared):
    line = figure(shared.editor.get("/?period=week"))["data"][-1]
    assert line["x"] == ["2025-03-03", "2025-03-10", None, "2025-05-05", None]


def test_the_trends_dates_keep_apart_when_its_points_do_not(shared):
    ticks = figure(shared.editor.get("/?period=day"))["layout"]["xaxis"]["tickvals"]
    assert ticks == ["2025-05-05", "2025-03-16", "2025-03-03"]


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("since=2025-03-10", "All outlets · 10 Mar – 5 May 2025"),
        ("until=2025-03-16", "12.5 points lower"),
        ("since=2025-03&until=2025-03&section=sport&base_section=sport", "Both sides are the same"),
    ],
)
def test_a_comparison_keeps_the_days_that_were_given(shared, query, shown):
    assert shown in words(shared.editor.get(f"/compare?{query}"))


@pytest.mark.parametrize("path", ["/?outlet=Harbour+Post&outlet=", "/articles?outlet=", "/compare?base_outlet="])
def test_a_mistyped_outlet_in_an_address_gives_no_figure(shared, path):
    assert "did you mean 'Lone Gazette'" in words(shared.editor.get(f"{path}Lone+Gazete"))


def test_publishers_text_stays_text(shared):
    article = page(shared.editor.get(f"/articles/{LONE}"))
    assert article.xpath("string(//h1)") == SCRIPT
    assert not article.xpath("//script[not(@src)] | //a[starts-with(@href, 'javascript')]")
    overview = shared.editor.get("/", params={"outlet": ["Harbour Post", HOSTILE_OUTLET]})
    assert HOSTILE_OUTLET in words(overview)
    assert not any("<a" in trace.get("name", "") for trace in figure(overview)["data"])


def test_the_forms_merge_undo_and_erase(site):
    def submit(path, **fields):
        return words(site.editor.post(path, data=fields, follow_redirects=True))

    merge = {"name": "Peter Voss", "verdict": "merge", "into": "Jon Arana", "scope": "outlet:Harbour Post"}
    assert "Peter Voss is the same person as Jon Arana at Harbour Post" in submit("/corrections", **merge)
    assert "Undone" in submit("/corrections/1/undo")
    assert "nobody is named 'No One'" in submit("/corrections", name="No One", verdict="not_person")
    assert "check its spelling" in submit("/people/erase", name="Grace Hold")
    assert "touched 1 article" in submit("/people/erase", name="Grace Holt")
    assert "touched 1 article" in submit(f"/articles/{LONE}/erase")


def test_an_audit_leads_through_its_articles_to_a_corrected_share(site):
    address = site.editor.post("/audits?section=sport", data={"size": 2}).headers["Location"]
    label = {"name": ["Jon Arana", "Peter Voss", "", ""], "verdict": ["M", "not_source", "F", "not_source"]}
    assert site.editor.post(f"{address}/items/2", data=label).headers["Location"] == f"{address}/items/1"
    text = words(site.editor.post(f"{address}/items/1", data=label, follow_redirects=True))
    assert "50.0% of the people quoted are women" in text
    assert "Men 2 4 2 50% 100%" in text


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "a" * (MAX_DRAFT_CHARACTERS + 1)},
        {"text": "Hei maailma", "lang": "fi"},
        {"text": "https://a.example/b"},
    ],
)
def test_a_refused_draft_keeps_its_text(shared, fields):
    response = shared.editor.post("/draft", data=fields)
    assert (response.status_code, page(response).xpath("string(//textarea)")) == (422, fields["text"])


@given(st.text("ab \n", max_size=30), st.lists(st.tuples(st.integers(0, 32), st.integers(0, 9)), max_size=5))
def test_marking_keeps_every_line_whatever_the_quotes(text, spans):
    quotes = [Quote(start=start, end=start + length, kind="direct") for start, length in spans]
    lines = ["".join(stretch for stretch, _ in paragraph) for paragraph in marked_paragraphs(text, quotes)]
    assert lines == [line for line in text.split("\n") if line.strip()]


def test_figures_that_mix_versions_of_the_tagger_say_so(site):
    assert "versions of the tagger" not in words(site.visitor.get("/"))
    Aggregator(site.engine, Settings()).write([tagged(n, "F", day="2025-03-17", model="2") for n in range(10)])
    assert "2 versions of the tagger model (41 by 1, 10 by 2)" in words(site.editor.get("/"))
    assert "(20 by 1, 10 by 2)" in words(site.editor.get("/compare?since=2025-03-17&until=2025-03-23"))
