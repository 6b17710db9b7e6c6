"""The command line and Python, as their users call them."""

import csv
import io
import json

import pytest
from typer.testing import CliRunner

from newsvoices.cli import app
from newsvoices.crawler.lists import Source
from newsvoices.crawler.sources import add_feeds
from newsvoices.errors import UsageError
from newsvoices.library import Store, extract, tag
from tests.support.articles import filler, tagged, uncounted

STORY = (
    "The island ferry will sail again on Monday, after a winter of repairs to its engines and its hull. The work took"
    ' four months, and cost twice as much as was planned. "We have waited long enough," said Grace Holt, the harbour'
    " master. The first boat leaves the town quay at seven in the morning, and the last one returns at dusk."
)


@pytest.fixture
def run(store_url, write):
    """Runs a command in this process, on a small store, and returns what it printed."""
    write(
        *(tagged(n, "FM"[n % 2 :], outlet="AB"[n % 2], day=f"2025-0{n % 3 + 1}-10", posts=1) for n in range(24)),
        uncounted("walled", outlet="A"),
    )

    def run(*args):
        result = CliRunner().invoke(app, [*map(str, args), "--db", store_url], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_json_csv_table_and_python_give_the_same_figures(run, store_url):
    options = ("--by", "outlet,month", "--since", "2025-02-01", "--rule", "quotes")
    printed = json.loads(run("report", *options, "--format", "json"))
    with Store(store_url) as store:
        assert printed == store.report("quotes", "outlet,month", since="2025-02-01").model_dump(mode="json")
    names = ["outlet", "month", "articles", "women", "men", "other", "unknown", "share_women", "ci_low", "ci_high"]
    expected = [[str(row[name]) for name in names] for row in printed["rows"]]
    assert expected[0][:8] == ["A", "2025-02", "4", "4", "4", "0", "0", "0.5"]
    assert [[row[name] for name in names] for row in table(run("report", *options, "--format", "csv"))] == expected
    assert [line.split()[:7] for line in run("report", *options).splitlines()[3:7]] == [row[:7] for row in expected]


def test_compare_takes_outlets_periods_and_filters(run, store_url):
    assert "B minus A: -50.0 points" in run("compare", "A", "B")
    printed = json.loads(run("compare", "2025-01", "outlet=B;since=2025-02-01", "--format", "json"))
    with Store(store_url) as store:
        expected = store.compare({"until": "2025-01-31"}, {"outlet": "B", "since": "2025-02-01"})
    assert (printed["first"]["articles"], printed["ci_low"]) == (8, expected.ci_low)
    assert len(json.loads(run("compare", "A", "2025-02", "--by", "month", "--format", "json"))) == 1
    over_time = json.loads(run("compare", "A", "B", "--by", "month", "--format", "json"))
    assert [(one["period"], one["first"]["articles"], one["difference"]) for one in over_time] == [
        (month, 4, -0.5) for month in ("2025-01", "2025-02", "2025-03")
    ]


@pytest.mark.parametrize(
    "typed",
    [
        ("--since", "2025-02", "--until", "February 2025", "--rule", "Sources", "--stories", "COPIES"),
        ("--since", "1 Feb 2025", "--until", "28/02/2025", "--language", "English"),
        ("--since", "2025/2/1", "--until", "2025-w09", "--outlet", "a", "--outlet", "b"),
    ],
)
def test_options_may_be_typed_as_people_write_them(run, typed):
    assert run("report", *typed, "--format", "CSV") == run(
        "report", "--since", "2025-02-01", "--until", "2025-02-28", "--format", "csv"
    )


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("report", "--since", "03/04/2025"), "day/month or month/day"),
        (("report", "--outlet", "A", "--outlet", "Z"), "no outlet 'Z' .found: A, B"),
        (("report", "--section", "Sports"), "did you mean 'sport'"),
        (("compare", "A", "Z"), "no outlet 'Z'"),
        (("compare", "A", "B", "--outlet", "A"), "both choose the outlet"),
        (("compare", "2025-01", "2025-02", "--by", "week"), "different days"),
        (("quotes", "--article", "abc", "--top"), "leave out --top"),
        (("export", "method", "-o", "method.docx"), "plain text"),
        (("correct", "gender", "Jon Arana", ""), "gender is empty"),
        (("export", "figures", "-o", "figures.xlsx"), "only CSV and JSON Lines"),
    ],
)
def test_call_that_would_mislead_is_refused(run, args, cause):
    with pytest.raises(UsageError, match=cause):
        run(*args)


def test_days_of_a_comparison_narrow_the_periods_of_its_sides(run):
    printed = json.loads(run("compare", "2025", "outlet=A;outlet=B", "--since", "2025-02", "--format", "json"))
    assert (printed["first"]["articles"], printed["second"]["articles"]) == (16, 16)


def test_export_replaces_a_file_only_when_told_to(run, tmp_path):
    path = tmp_path / "articles.csv"
    path.write_text("the only copy")
    with pytest.raises(UsageError, match="--overwrite"):
        run("export", "articles", "-o", path)
    assert path.read_text() == "the only copy"
    run("export", "articles", "-o", path, "--overwrite")
    assert path.read_bytes().startswith(b"\xef\xbb\xbfarticle_id,")


def test_editor_finds_a_quote_corrects_it_and_undoes_that(run):
    assert "Jon Arana (M, pronoun): We will open" in run("quotes", "--outlet", "B", "--limit", 1)
    run("correct", "gender", "Jon Arana", "Female", "--outlet", "b")
    assert table(run("report", "--format", "csv"))[0]["women"] == "24"
    run("correct", "undo", 1)
    assert "Jon Arana has gender F at B" in run("correct", "history")
    assert run("quotes", "--top").splitlines()[1].split() == ["Jon", "Arana", "M", "24", "24", "66.7%"]
    with pytest.raises(UsageError, match="--yes"):
        run("erase", "person", "Jon Arana")
    run("erase", "person", "Jon Arana", "--yes")
    assert "Arana" not in run("export", "quotes")


def test_researcher_audits_and_exports_the_method(run, tmp_path):
    path = tmp_path / "sheet.csv"
    run("audit", "draw", "--size", 5, "--outlet", "A")
    run("audit", "sheet", 1, "-o", path)
    with pytest.raises(UsageError, match="may hold labels"):
        run("audit", "sheet", 1, "-o", path)
    path.write_bytes(path.read_bytes().replace(b",F,", b",F,F").replace(b",M,", b",M,M"))
    assert "5 of 5" in run("audit", "load", 1, path)
    assert "said Ana Ruiz" in run("audit", "text", 1, 5)
    assert "Corrected: 50.0%" in run("audit", "result", 1)
    method = run("export", "method", "--outlet", "A", "--audit", 1)
    for fact in (
        "12 articles",
        "tagger 1",
        "outlet (A)",
        "paywalled: 1",
        "5 articles drawn at random from 12, selected",
    ):
        assert fact in method


def test_exports_add_up_to_the_figure_and_hold_no_full_text(run, write, store_url):
    write(*(tagged(f"wire{n}", "F", body=filler("wire")) for n in range(3)))
    for stories in ("copies", "once"):
        (figure,) = table(run("export", "figures", "--stories", stories))
        rows = [
            json.loads(line)
            for line in run("export", "articles", "--stories", stories, "--format", "jsonl").splitlines()
        ]
        assert (len(rows), sum(row["women"] for row in rows)) == (int(figure["articles"]), int(figure["women"]))
    assert filler("wire")[:40] not in run("export", "articles") + run("export", "quotes")
    with Store(store_url) as store:
        assert len(table(run("export", "quotes"))) == len(list(store.quotes())) == 39
        assert len(list(store.articles(outlet="B"))) == 12


def test_publishers_text_stays_text_in_spreadsheets_and_terminals(run, write):
    write(
        tagged("x", "F", outlet="@SUM(1)\x1b[2J", title=' =HYPERLINK("x")', said="-1+1\x1b]0;x\x07", day="2026-01-01")
    )
    (article,), (quote,) = (table(run("export", what, "--since", "2026-01-01")) for what in ("articles", "quotes"))
    assert [cell[0] for cell in (article["outlet"], article["title"], quote["text"])] == ["'"] * 3
    assert "\x1b" not in run("report", "--by", "outlet") + run("quotes") + run("export", "quotes")


def test_bad_call_gives_one_line_and_status_2(cli):
    result = cli("report", "--by", "colour")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "'outlet'" in result.stderr


def test_python_reads_a_page_and_tags_its_text():
    html = f"<html><body><article><h1>Ferry returns</h1><p class='byline'>By Peter Voss</p><p>{STORY}</p></article>"
    page = extract(html.encode(), "https://news.example/ferry")
    assert (page.title, [author.name for author in page.authors]) == ("Ferry returns", ["Peter Voss"])
    assert [(source.name, source.gender) for source in tag(page.text).sources] == [("Grace Holt", "F")]


def test_reprocess_runs_the_shipped_tagger_over_a_text_whose_page_is_gone(cli, store_url, write, ask, counts):
    write(tagged(1, body=STORY, authors="M", model="old"))
    result = cli("reprocess", "--db", store_url, env={"NEWSVOICES_WORKERS": "1"})
    assert (result.returncode, "1 stored texts" in result.stdout) == (0, True), result.stderr
    assert (counts(), counts(rule="authors")) == ((1, 1, 0, 0, 0), (1, 0, 1, 0, 0))
    assert "old" not in ask().models["tagger"]


@pytest.mark.parametrize(
    "args",
    [("report", "--format", "csv"), ("compare", "2025-03", "2025-04"), ("export", "figures")],
)
def test_figures_that_mix_versions_of_the_tagger_say_so(run, write, store_url, args):
    def warning(*more):
        return CliRunner().invoke(app, [*args, *more, "--db", store_url]).stderr

    write(tagged("new", "F", day="2025-04-01", outlet="A", model="2"))
    assert "2 versions of the tagger model" in warning() and "1 by 2" in warning()
    assert warning("--outlet", "B") == warning("--rule", "authors") == ""


def test_method_and_exported_figures_name_every_version_of_a_model(run, write):
    write(tagged("new", "F", model="2"))
    assert "2 versions of the tagger model (24 by 1, 1 by 2)" in run("export", "method")
    assert table(run("export", "figures"))[0]["models"] == "tagger: 1 and 2"


def test_group_that_is_given_as_an_outlet_is_named_as_such(engine, run):
    add_feeds(engine, [Source("https://a.example/rss", outlet="A", group="Tabloids")])
    with pytest.raises(UsageError, match="group=tabloids"):
        run("compare", "tabloids", "B")
    assert "-50.0 points" in run("compare", "group=tabloids", "B")
