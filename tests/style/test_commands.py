import csv
import gzip
import hashlib
import json

import pytest

from newsvoices.errors import UsageError
from newsvoices.style.files import read_corpus
from newsvoices.style.model import StyleModel
from newsvoices.style.texts import Text
from tests.support.reporters import NAMES, jsonl, prose, stories


def test_corpus_is_built_trained_on_and_evaluated(cli, tmp_path):
    built = cli("style", "corpus", "corpus.jsonl.gz", "--jsonl", "-", stdin=jsonl(stories()))
    checksum = hashlib.sha256(gzip.decompress((tmp_path / "corpus.jsonl.gz").read_bytes())).hexdigest()
    assert checksum in built.stdout
    assert (tmp_path / "corpus.jsonl.sha256").read_text() == f"{checksum}  corpus.jsonl\n"
    assert cli("style", "train", "corpus.jsonl.gz", "--model", "model").returncode == 0
    table = cli("style", "evaluate", "corpus.jsonl.gz", "--model", "model").stdout
    assert "chance is 0.167" in table
    assert "cross-topic 6 1.000 0.610-1.000 1.000" in " ".join(table.split())


def test_bad_rows_cost_only_themselves(cli):
    bad = [{"id": "a", "author": "Al", "text": " "}, {"id": "b", "text": "Rain fell."}]
    rows = [*stories(each=2), *bad, {"author": "Lee Once", "text": prose("Lee Once", "law", 0)}]
    trained = cli("style", "train", "-", "--model", "model", stdin=jsonl(rows))
    assert trained.returncode == 1
    assert [json.loads(line) for line in trained.stdout.splitlines()] == [
        {"id": "a", "error": 'row 49: the field "text" is missing or empty'},
        {"id": "b", "error": 'row 50: the field "author" is missing or empty'},
    ]
    assert "only one text" in trained.stderr
    assert "Lee Once" in trained.stderr

    asked = [{"id": 1, "text": ""}, {"id": 2, "text": prose(NAMES[2], "opera", 0)}, {"id": 3, "text": "\ud800"}]
    predicted = cli("style", "predict", "--model", "model", "--jsonl", "-", stdin=jsonl(asked) + "{\n")
    empty, good, broken, malformed = map(json.loads, predicted.stdout.splitlines())
    assert predicted.returncode == 1
    assert (good["id"], good["candidates"][0]["author"]) == (2, NAMES[2])
    assert all("error" in row for row in (empty, broken, malformed))


def test_missing_model_gives_one_line(cli):
    result = cli("style", "predict", "--model", "nowhere", "--jsonl", "-", stdin="")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "not a style model" in result.stderr


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (stories(names=NAMES[:1]), "at least two authors .*Ada Quill"),
        (stories(topics=["law"], each=1), "more than one text each"),
        (stories(text="The same words."), "near-duplicates"),
    ],
)
def test_corpus_that_can_teach_nothing_is_refused(rows, message):
    with pytest.raises(UsageError, match=message):
        StyleModel.train([Text.from_row(row) for row in rows])


@pytest.mark.parametrize(("separator", "above"), [(",", ""), (";", "My corpus\n\n"), ("\t", "\ufeff")])
def test_cctaa_rows_are_read_however_they_were_saved(separator, above, tmp_path):
    with (tmp_path / "cctaa.csv").open("w", encoding="utf-8", newline="") as file:
        file.write(above)
        rows = [[1, "training", "林舟", 3, '河水,\n"退"了。'], [""] * 5, [2, "Testing", "何岸", 0, "下雨了。"]]
        csv.writer(file, delimiter=separator).writerows([["id", "Split", "Author", "topic", "TEXT"], *rows])
    assert read_corpus(str(tmp_path / "cctaa.csv"), Text) == (
        [
            Text(id="1", split="train", author="林舟", topic="3", text='河水,\n"退"了。'),
            Text(id="2", split="test", author="何岸", topic="0", text="下雨了。"),
        ],
        [],
    )


def test_file_without_the_fields_names_what_is_missing(tmp_path):
    (tmp_path / "rows.jsonl").write_text(jsonl([{"writer": "Al", "text": "Rain fell."}]))
    with pytest.raises(UsageError, match='"author" is missing'):
        read_corpus(str(tmp_path / "rows.jsonl"), Text)
