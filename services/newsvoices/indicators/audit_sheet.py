"""An audit as a spreadsheet: a row for each source that the tagger found, and a spare one for each article."""

import io
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from newsvoices.errors import InputError, UsageError
from newsvoices.indicators import audits
from newsvoices.indicators.answers import Audit
from newsvoices.indicators.counting import words
from newsvoices.indicators.exports import Table
from newsvoices.indicators.queries import GENDER_WORDS, TrueSource, parse
from newsvoices.schemas.base import Gender
from newsvoices.spreadsheets import lines_of, read_table

LARGEST_SHEET = 10_000_000

_COLUMNS = ("audit", "item", "url", "title", "name", "tagged", "actual")
_NEEDED = {"item", "name", "actual"}
_UNNAMED = "(unnamed)"
_NOT_A_SOURCE = {"no", "none", "nobody", "not a source"}


def sheet(engine: sa.Engine, audit_id: int) -> Table:
    """With any labels that were given so far."""
    items = audits.items(engine, audit_id)

    def rows() -> Iterator[dict[str, Any]]:
        for item in items:
            article = {"audit": audit_id, "item": item.item, "url": item.url, "title": item.title}
            blank = None if item.labels is None else "no"
            for tagged, true in audits.pairs(item.tagged, item.labels or ()):
                yield article | {
                    "name": (tagged or true or TrueSource()).name or _UNNAMED,
                    "tagged": tagged and (tagged.gender or "unknown"),
                    "actual": true.gender or "unknown" if true else blank,
                }
            yield article | {"actual": blank}

    return Table(_COLUMNS, rows)


def read_sheet(engine: sa.Engine, audit_id: int, content: bytes) -> Audit:
    """Stores the labels of every article that is filled in. After any fault, nothing is stored."""
    labels: dict[int, list[TrueSource]] = {}
    unanswered: defaultdict[int, list[int]] = defaultdict(list)
    item = None
    for line, row in _rows(content):
        if row.get("audit") and _number(row["audit"], line) != audit_id:
            raise UsageError(f"line {line}: the sheet is that of audit {row['audit']}, not of audit {audit_id}")
        item = _number(row["item"], line) if row["item"] or item is None else item  # An inserted row may lack it.
        answer = row["actual"].lower()
        if answer in GENDER_WORDS:
            name = row["name"].removeprefix("'") if words(row["name"]) != words(_UNNAMED) else None
            labels.setdefault(item, []).append(_source(name, GENDER_WORDS[answer], line))
        elif answer in _NOT_A_SOURCE:
            labels.setdefault(item, [])
        elif answer:
            raise UsageError(f"line {line}: actual is {row['actual'][:40]!r}; write F, M, X, unknown or no")
        elif row["name"]:
            unanswered[item].append(line)
    if lines := [line for item in labels for line in unanswered[item]]:
        raise UsageError(
            f"line {min(lines)}: actual is empty, though its article is labelled; write F, M, X, unknown or no"
        )
    if not labels:
        raise UsageError("the column actual is empty in every row; write F, M, X, unknown or no")
    return audits.label(engine, audit_id, labels)


def _source(name: str | None, gender: Gender | None, line: int) -> TrueSource:
    try:
        return parse(TrueSource, name=name, gender=gender)
    except UsageError as error:
        raise UsageError(f"line {line}: {error}") from None


def _number(cell: str, line: int) -> int:
    whole, _, fraction = cell.replace(",", ".").partition(".")
    if not whole.isdecimal() or len(whole) > 9 or fraction.strip("0"):
        raise UsageError(f"line {line}: {cell[:40]!r} is not the number of an audit or of an item")
    return int(whole)


def _rows(content: bytes) -> Iterator[tuple[int, dict[str, str]]]:
    if len(content) > LARGEST_SHEET:
        raise UsageError(f"the sheet is larger than {LARGEST_SHEET:,} bytes")
    table = read_table(lines_of(io.BytesIO(content)), (), {name: name for name in ("audit", *_NEEDED)})
    if not table.columns.keys() >= _NEEDED:
        raise UsageError(
            "no row names the columns item, name and actual; save the audit's sheet as CSV, with its header"
        )
    for line, cells in table.rows:
        if isinstance(cells, InputError):
            raise UsageError(f"line {line}: {cells}")
        yield line, {name: " ".join("".join(cells[place : place + 1]).split()) for name, place in table.columns.items()}
