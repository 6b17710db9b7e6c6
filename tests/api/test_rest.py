import csv
import io
import json

import pytest

from newsvoices.api.app import MAX_BODY_BYTES, openapi_document
from newsvoices.library import Store
from tests.support.site import LONE

DRAFT = "The bridge will open in May.\n“We are ready for the traffic,” said Helen Marsh, the chief engineer."


def women(site):
    return site.editor.get("/api/v1/indicators").json()["rows"][0]["women"]


def test_command_line_python_and_rest_give_the_same_figures(site, store_url, cli):
    printed = cli("report", "--db", store_url, "--by", "outlet,week", "--rule", "quotes", "--format", "json")
    assert site.editor.get("/api/v1/indicators?by=outlet,week&rule=quotes").json() == json.loads(printed.stdout)
    with Store(store_url) as store:
        assert store.report("quotes", "outlet,week").model_dump(mode="json") == json.loads(printed.stdout)
        compared = store.compare({"until": "2025-W10"}, {"since": "2025-W11"}).model_dump(mode="json")
    assert site.editor.get("/api/v1/comparison?since=2025-W11&base_until=2025-W10").json() == compared


def test_figures_come_as_csv_which_a_browser_saves_for_excel(shared):
    address = "/api/v1/indicators?by=section&until=2025-03-31&format=csv"
    rows = csv.DictReader(io.StringIO(shared.editor.get(address).text))
    assert [(row["section"], row["women"], row["men"]) for row in rows] == [
        ("politics", "25", "25"),
        ("sport", "0", "30"),
    ]
    assert shared.editor.get(address, headers={"Accept": "text/html"}).content.startswith(b"\xef\xbb\xbfsection,")


@pytest.mark.parametrize(
    ("query", "articles"),
    [
        ("since=2025-03-10&until=2025-03-16", (20, 20)),
        ("since=2025-04-01&until=2025-04-30", (40, 0)),
        ("since=2025-03-10&until=2025-03-16&base_section=sport", (10, 20)),
        ("since=2025-03-10&base_until=2025-03-09", (20, 21)),
    ],
)
def test_a_baseline_is_the_period_before_unless_its_filters_are_given(shared, query, articles):
    comparison = shared.editor.get(f"/api/v1/comparison?{query}").json()
    assert (comparison["first"]["articles"], comparison["second"]["articles"]) == articles


def test_pages_of_articles_hold_each_article_once(shared):
    pages = [shared.editor.get(f"/api/v1/articles?limit=15&offset={offset}").json() for offset in (0, 15, 30)]
    ids = [article["article_id"] for page in pages for article in page["items"]]
    assert len(ids) == len(set(ids)) == pages[0]["total"] == 41


def test_an_exported_quote_is_no_formula(shared):
    rows = csv.DictReader(io.StringIO(shared.editor.get("/api/v1/exports/quotes.csv?language=es").text))
    assert {row["text"][:5] for row in rows} == {"'=1+1"}
    assert len(shared.editor.get("/api/v1/exports/articles.jsonl").text.splitlines()) == 41


def test_corrections_and_erasures_change_the_figure_at_once(site):
    correction = {"action": "gender", "name": "Jon Arana", "gender": "F", "article_id": LONE}
    made = site.editor.post("/api/v1/corrections", json=correction)
    assert (made.status_code, women(site)) == (201, 30)
    assert site.editor.delete(f"/api/v1/corrections/{made.json()['id']}").json()["undone_at"]
    assert women(site) == 29
    site.editor.post("/api/v1/people/erase", json={"name": "Grace Holt"})
    assert women(site) == 28
    site.editor.delete(f"/api/v1/articles/{LONE}")
    assert (women(site), site.editor.get(f"/api/v1/articles/{LONE}").status_code) == (25, 404)


def test_an_audit_takes_labels_one_by_one_and_as_a_sheet(site):
    audit = site.editor.post("/api/v1/audits", json={"selection": {"section": "sport"}, "size": 3}).json()
    address = f"/api/v1/audits/{audit['id']}"
    assert [item["item"] for item in site.editor.get(f"{address}/items?offset=1&limit=1").json()["items"]] == [2]
    site.editor.put(f"{address}/items/1", json=[{"name": "Missed Woman", "gender": "F"}])
    sheet = site.editor.get(f"{address}/sheet").text.replace(",M,\r\n", ",M,M\r\n")
    assert site.editor.put(f"{address}/sheet", files={"sheet": sheet.encode()}).json()["labelled"] == 3
    result = site.editor.get(address).json()
    assert (result["women"]["recall"], result["men"]["correct"]) == (0, 4)


def test_a_draft_is_tagged_with_the_corrections_that_hold_everywhere_and_is_not_stored(site):
    [source] = site.editor.post("/api/v1/drafts/check", json={"text": DRAFT}).json()["sources"]
    assert (source["name"], source["gender"]) == ("Helen Marsh", "F")
    site.editor.post("/api/v1/corrections", json={"action": "gender", "name": "Ana Ruiz", "gender": "X"})
    checked = site.editor.post("/api/v1/drafts/check", json={"text": DRAFT.replace("Helen Marsh", "Ana Ruiz")})
    assert checked.json()["sources"][0]["gender"] == "X"
    assert site.editor.get("/api/v1/articles").json()["total"] == 41


@pytest.mark.parametrize(
    ("address", "status", "detail"),
    [
        ("indicators?since=yesterday", 422, "since: not a day; write it as 2025-03-31"),
        ("indicators?since=2025-03-02&until=2025-03-01", 422, "since (2025-03-02) is after until"),
        ("indicators?outlet=Harbor+Post", 422, "did you mean 'Harbour Post'?"),
        ("comparison?base_since=1700000000", 422, "base_since: not a day"),
        ("comparison?section=sport", 422, "nothing to compare with"),
        ("indicators?format=xlsx", 422, "format: should be 'json', 'csv' or 'jsonl'"),
        ("indicators?outlets=x", 422, "outlets: no such parameter"),
        ("indicators?by=reporter", 422, "by: should be 'outlet'"),
        ("comparison?since=0001-01-01&until=2025-01-01", 422, "give base_since"),
        ("articles?limit=501", 422, "limit: should be less than or equal to 500"),
        ("audits/7", 404, "there is no audit 7"),
    ],
)
def test_a_refusal_is_one_sentence_that_names_the_cause(shared, address, status, detail):
    response = shared.editor.get(f"/api/v1/{address}")
    assert response.status_code == status
    assert detail in response.json()["detail"]


def test_a_body_over_the_limit_is_refused_even_without_a_length(shared):
    headers = {"Content-Type": "application/json"}
    for body in (b" " * (MAX_BODY_BYTES + 1), iter([b" " * MAX_BODY_BYTES, b" "])):
        assert shared.editor.post("/api/v1/drafts/check", content=body, headers=headers).status_code == 413


def test_the_served_description_is_the_one_made_without_a_store(shared):
    assert shared.visitor.get("/openapi.json").json() == openapi_document()
