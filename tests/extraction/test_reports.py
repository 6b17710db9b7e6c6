"""Invented pages, each of which reproduces a public bug report against another extractor."""

import json
from pathlib import Path

import pytest

REPORTS = Path(__file__).with_name("reports")
CASES = [json.loads(line) for line in (REPORTS / "expected.jsonl").read_text("utf-8").splitlines()]
FIELDS = ("is_article", "paywalled", "title", "date", "published_utc", "lang", "canonical_url")


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_reported_fault_does_not_occur(read, case):
    found = read((REPORTS / case["file"]).read_bytes(), case["url"]).model_dump(mode="json")
    wanted = {"is_article": True, "paywalled": False} | {field: case[field] for field in FIELDS if field in case}
    assert {field: found[field] for field in wanted} == wanted
    assert sorted(author["name"] for author in found["authors"]) == sorted(case["authors"])
    assert [part for part in case["text_contains"] if found["text"].count(part) != 1] == []
    assert [part for part in case["text_excludes"] if part in found["text"]] == []
