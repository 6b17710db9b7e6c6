import gzip
import json

import pytest

from newsvoices.byline.scoring import Attempt, score
from tests.byline.test_pages import BYLINE, page


def test_the_measures_match_a_calculation_by_hand():
    scores = score([Attempt("1", "en", ["Ab Cd", "Dr. Ef"], ["ef", "Ba Cd"]), Attempt("2", "en", [], [])])
    assert (scores.name_f1, scores.false_author, scores.rouge1) == (0.5, 0, 1)
    assert scores.rougeL == pytest.approx((5 / 6 + 1) / 2)
    assert scores.edit_distance == pytest.approx(2 / 6 / 2)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "set").mkdir()
    (tmp_path / "set/signed.html").write_bytes(page(BYLINE))
    (tmp_path / "set/unsigned.html.gz").write_bytes(gzip.compress(page(lang="de")))
    return tmp_path / "set"


def test_a_spreadsheet_is_scored_by_language_with_its_misses(cli, folder):
    sheet = 'My sample\n\nPath;Authors\nsigned.html;"Nora Quill; Ivan Petrie"\n\nunsigned.html.gz;\n'
    (folder / "labels.csv").write_text(sheet, "utf-16")
    done = cli("evaluate", "bylines", "set/labels.csv")
    rows = [[cell.strip() for cell in line.split("|")[1:4]] for line in done.stdout.splitlines()[2:5]]
    assert (done.returncode, rows) == (0, [["all", "2", "0.667"], ["en", "1", "0.667"], ["de", "1", "-"]])
    assert "'signed.html': wanted ['Nora Quill', 'Ivan Petrie'], found ['Nora Quill']" in done.stdout


def test_a_bad_row_is_reported_and_the_rest_are_scored(cli, folder):
    rows = [
        {"id": "good", "path": "signed.html", "authors": ["Nora Quill"]},
        {"id": "unlabelled", "path": "signed.html", "authors": None},
        {"id": "lost", "path": "lost.html", "authors": []},
        {"id": "odd", "path": "signed.html", "authors": 3},
    ]
    (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)) + "\n{")
    done = cli("evaluate", "bylines", "set/labels.jsonl", "--format", "json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["scores"]["all"]["pages"], result["scores"]["all"]["name_f1"]) == (1, 1, 1)
    assert [fault["id"] for fault in result["errors"]] == ["lost", "odd", None]


def test_a_sheet_without_the_columns_names_what_it_found(cli, folder):
    (folder / "labels.csv").write_text("page,writer\nsigned.html,Nora Quill\n")
    done = cli("evaluate", "bylines", "set/labels.csv")
    assert done.returncode == 2
    assert "found: page, writer" in done.stderr
