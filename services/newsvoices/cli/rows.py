"""JSON Lines in and out. A bad row gives a row with `id` and `error`, the run goes on, and the status is 1."""

import gzip
import json
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import typer

from newsvoices.errors import InputError, UsageError

Row = dict[str, Any]


def read_rows(source: str) -> Iterator[Row | InputError]:
    """Each object of a file, which may be gzipped, or of standard input for `-`. A bad line gives its error."""
    try:
        with sys.stdin.buffer if source == "-" else _open(Path(source)) as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    yield _parse(line, number)
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"{source}: cannot be read ({getattr(error, 'strerror', None) or error})") from None


def _open(path: Path) -> Any:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _parse(line: bytes, number: int) -> Row | InputError:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        return InputError(f"line {number} is not JSON in UTF-8 ({error})")
    return row if isinstance(row, dict) else InputError(f"line {number} is not a JSON object")


def answer(row: Row | InputError, work: Callable[[Row], Row]) -> Row:
    """The result of one row or its error, under the row's `id`."""
    if isinstance(row, InputError):
        return {"id": None, "error": str(row)}
    try:
        return {"id": row.get("id"), **work(row)}
    except InputError as error:
        return {"id": row.get("id"), "error": str(error)}


def print_rows(rows: Iterable[Row]) -> None:
    """Prints each row as it comes, and exits with status 1 if any held an error."""
    failed = False
    for row in rows:
        failed |= "error" in row
        sys.stdout.buffer.write(json.dumps(row, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")
        sys.stdout.buffer.flush()
    if failed:
        raise typer.Exit(1)
