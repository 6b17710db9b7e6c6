"""Results for people to read, and for files."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from newsvoices.errors import UsageError
from newsvoices.printable import printable

FOR_EXCEL = "utf-8-sig"
"""Excel knows a file for UTF-8 only by its byte-order mark."""

Format = Annotated[Literal["table", "json"], typer.Option("--format", case_sensitive=False, help="The form.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output.")
]


def say(text: str) -> None:
    """Prints a line in which no text from outside can control the terminal."""
    print(printable(text))


def percent(share: float | None) -> str:
    """Such as 31.4%."""
    return "-" if share is None else f"{share:.1%}"


def span(low: float | None, high: float | None) -> str:
    """Such as 28.0-35.2%."""
    return "-" if low is None or high is None else f"{100 * low:.1f}-{high:.1%}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], texts: int = 1) -> None:
    """The first `texts` columns are set to the left, and the others to the right. No line is ever wrapped."""
    from rich.cells import cell_len

    lines = [["" if cell is None else printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (cell + pads[place] if place < texts else pads[place] + cell for place, cell in enumerate(line))
        print("  ".join(cells).rstrip())


def print_json(answer: object) -> None:
    """Answers, or lists of them."""
    from pydantic_core import to_json

    write([to_json(answer, indent=2).decode(), "\n"])


def write(pieces: Iterable[str], path: Path | None = None, encoding: str = "utf-8") -> None:
    """To a file or to standard output, whatever the locale."""
    if path is None:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
        return
    try:
        with path.open("w", encoding=encoding, newline="") as file:
            file.writelines(pieces)
    except OSError as error:
        raise UsageError(f"{path}: cannot be written ({error.strerror})") from None
