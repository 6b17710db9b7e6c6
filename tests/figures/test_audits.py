import csv
import io

import pytest

from newsvoices.aggregator.edits import correct
from newsvoices.errors import UsageError
from newsvoices.indicators import audits
from newsvoices.indicators.audit_sheet import read_sheet, sheet
from newsvoices.indicators.queries import Correction, Selection, TrueSource
from tests.support.articles import tagged

LABELS = {
    "Story 1": [
        TrueSource(name="Lucía Ferrán", gender="F"),
        TrueSource(gender="F"),
        TrueSource(name="Íñigo Peña", gender="M"),
    ],
    "Story 2": [],
    "Story 3": None,
}


@pytest.fixture
def filled(engine, write):
    """The rows of a sheet in which two of three articles are labelled."""
    write(tagged(1, ["Lucía Ferrán", "Jon Arana", (None, "M")]), tagged(2), tagged(3, "F"))
    rows = list(csv.reader(io.StringIO("".join(sheet(engine, audits.draw(engine, Selection(), seed=1).id).csv()))))
    answers = {"Lucía Ferrán": "F", "Jon Arana": "no", "(unnamed)": "F"}
    for row in rows[1:]:
        if row[3] == "Story 1":
            row[4], row[6] = row[4] or "Íñigo Peña", answers.get(row[4], "M")
        elif row[3] == "Story 2":
            row[6] = "no"
    return rows


def saved(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)


def labels(engine):
    return {item.title: item.labels for item in audits.items(engine, 1)}


@pytest.mark.parametrize(
    "save",
    [
        saved,
        lambda rows: saved(rows, ";", "cp1252"),
        lambda rows: saved(rows, "\t", "utf-16"),
        lambda rows: saved(
            [["Audit, March; by Ana"], [], *(row for one in rows for row in (one, [""] * 7))], ";", "utf-8-sig"
        ),
        lambda rows: saved(
            [[cell.upper() for cell in rows[0]], *([*row[:6], f" {row[6].swapcase()} "] for row in rows[1:])]
        ),
        lambda rows: saved([["mine", *reversed(row)] for row in rows]).replace(b"\r\n", b"\r"),
        lambda rows: saved([["", "", "", "", *row[4:]] if "Peña" in row[4] else row for row in rows]),
    ],
    ids=["clean", "semicolons", "utf-16", "title and gaps", "letter case", "moved columns", "inserted row"],
)
def test_sheet_as_people_save_it_gives_the_same_labels(engine, filled, save):
    assert read_sheet(engine, 1, save(filled)).labelled == 2
    assert labels(engine) == LABELS


def test_labels_give_precision_and_recall_and_survive_a_round_trip(engine, filled):
    read_sheet(engine, 1, saved(filled))
    read_sheet(engine, 1, "".join(sheet(engine, 1).csv()).encode())
    assert labels(engine) == LABELS
    result = audits.result(engine, 1)
    assert (result.women.precision, result.women.recall, result.men.precision, result.men.recall) == (1, 0.5, 0, 0)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"M,no", b"M,maybe", r"line \d: actual is 'maybe'"),
        (b"M,no", b"M,", r"line \d: actual is empty"),
        (b"\n1,", b"\n2,", "that of audit 2"),
        (b"\n1,1,", b"\n1,one,", "'one' is not the number"),
        (b"actual", b"gender", "no row names the columns"),
        (b"item,", b"PK\x03\x04\x00\xff\x81", "no row names the columns"),
    ],
)
def test_faulty_sheet_names_the_cause_and_stores_nothing(engine, filled, old, new, message):
    with pytest.raises(UsageError, match=message):
        read_sheet(engine, 1, saved(filled).replace(old, new))
    assert audits.audits(engine)[0].labelled == 0


def test_seed_draws_the_same_sample_from_the_selection(engine, write):
    write(*(tagged(number, outlet="AB"[number % 2]) for number in range(40)))
    drawn = [audits.draw(engine, Selection(outlet="A"), 5, seed) for seed in (1, 1, 2)]
    first, again, other = ([int(item.title.split()[1]) for item in audits.items(engine, one.id)] for one in drawn)
    assert first == again != other
    assert not any(number % 2 for number in first + other)
    with pytest.raises(UsageError, match="nothing to audit"):
        audits.draw(engine, Selection(outlet="C"))


def test_fixing_a_sampled_article_or_adding_articles_does_not_hide_the_error(engine, write):
    write(*(tagged(number, "M") for number in range(10)))
    (item,) = audits.items(engine, audits.draw(engine, Selection(), size=1).id)
    audits.label(engine, 1, {1: [TrueSource(name="Arana", gender="F")]})
    correct(engine, Correction(action="gender", name="Jon Arana", gender="F", article_id=item.article_id))
    write(tagged("later", "MM"))
    result = audits.result(engine, 1)
    assert (result.articles, result.men.precision, result.corrected_share) == (10, 0, 1)
