"""Reads corpora from JSON Lines or from CSV, as CCTAA is, and writes them with a checksum."""

import gzip
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from newsvoices.cli.rows import Row, read_rows
from newsvoices.errors import InputError, UsageError
from newsvoices.spreadsheets import lines_of, read_table
from newsvoices.style.texts import Passage

Kind = TypeVar("Kind", bound=Passage)


def read_corpus(source: str, kind: type[Kind]) -> tuple[list[Kind], list[Row]]:
    """The usable rows, and an `id` and `error` for each of the others. A file with no usable row is refused."""
    usable, faults = [], []
    rows = _csv_rows(Path(source)) if Path(source).suffix.lower() in (".csv", ".tsv") else read_rows(source)
    for number, row in enumerate(rows, 1):
        if isinstance(row, InputError):
            faults.append({"id": None, "error": str(row)})
            continue
        try:
            usable.append(kind.from_row(row))
        except InputError as error:
            faults.append({"id": row.get("id"), "error": f"row {number}: {error}"})
    if not usable:
        cause = faults[0]["error"] if faults else "it is empty"
        raise UsageError(f'{source}: no usable row ({cause}); each needs an "author" and a "text"')
    return usable, faults


def _csv_rows(path: Path) -> Iterator[Row | InputError]:
    try:
        with path.open("rb") as file:
            table = read_table(lines_of(file), (), {"author": "author", "text": "text"})
            if len(table.columns) < 2:
                raise UsageError(f'{path}: needs the columns "author" and "text" (found: {table.describe()})')
            names = [name.lower() for name in table.header]
            for line, cells in table.rows:
                yield (
                    dict(zip(names, cells, strict=False))
                    if isinstance(cells, list)
                    else InputError(f"line {line}: {cells}")
                )
    except OSError as error:
        raise UsageError(f"{path}: cannot be read ({error.strerror})") from None


def write_corpus(path: Path, jsonl: bytes) -> str:
    """Writes the rows, gzipped if the name says so, and the SHA-256 of the plain rows beside them. Returns that."""
    checksum = hashlib.sha256(jsonl).hexdigest()
    plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    try:
        path.write_bytes(jsonl if plain == path else gzip.compress(jsonl, mtime=0))
        plain.with_name(f"{plain.name}.sha256").write_text(f"{checksum}  {plain.name}\n", "utf-8")
    except OSError as error:
        raise UsageError(f"{path}: cannot be written ({error.strerror})") from None
    return checksum
