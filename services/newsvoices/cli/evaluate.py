"""`newsvoices evaluate`."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from newsvoices.cli.extract import read_page
from newsvoices.cli.options import load_settings
from newsvoices.cli.rows import Row, read_rows
from newsvoices.errors import InputError, UsageError

if TYPE_CHECKING:
    from newsvoices.byline.scoring import Attempt
    from newsvoices.reading import PageReader

app = typer.Typer()
evaluate = typer.Typer(name="evaluate", help="Check the product on your own labelled data.", no_args_is_help=True)
app.add_typer(evaluate)

_COLUMNS = ("path", "authors", "id", "url", "lang")


@evaluate.command()
def bylines(
    labels: Annotated[
        Path, typer.Argument(help="CSV or JSON Lines with path and authors, and optionally id, url and lang.")
    ],
    output: Annotated[Literal["table", "json"], typer.Option("--format", help="The form of the result.")] = "table",
) -> None:
    """Score the authors found on saved pages against your labels, by language, and list the misses.

    Paths are relative to the labels. Separate authors with semicolons, and leave the cell empty for an unsigned page.
    """
    from newsvoices.byline.scoring import markdown_table, score_by_language
    from newsvoices.reading import PageReader

    reader = PageReader(load_settings())
    attempts, errors = [], []
    for row in _table_rows(labels) if labels.suffix.lower() in (".csv", ".tsv") else read_rows(str(labels)):
        try:
            if isinstance(row, InputError):
                raise row
            if row.get("authors", "") is not None:
                attempts.append(_attempt(row, labels.parent, reader))
        except InputError as error:
            errors.append({"id": row.get("id") if isinstance(row, dict) else None, "error": str(error)})
    if not attempts:
        raise UsageError(f"{labels}: no labelled page could be read ({errors[0]['error'] if errors else 'no rows'})")

    scores, misses = score_by_language(attempts), [attempt for attempt in attempts if not attempt.exact]
    if output == "json":
        by_language = {lang: asdict(measures) for lang, measures in scores.items()}
        print(json.dumps({"scores": by_language, "misses": list(map(asdict, misses)), "errors": errors}))
    else:
        print(markdown_table(scores), f"\n{len(misses)} of {len(attempts)} pages differ.", sep="\n")
        for miss in misses:
            print(f"{miss.page!r}: wanted {miss.wanted!r}, found {miss.found!r}")
        for fault in errors:
            print(f"not scored: {fault['error']!r}", file=sys.stderr)
    if errors:
        raise typer.Exit(1)


def _table_rows(path: Path) -> Iterator[Row | InputError]:
    from newsvoices.spreadsheets import lines_of, read_table

    try:
        with path.open("rb") as file:
            table = read_table(lines_of(file), (), {name: name for name in _COLUMNS})
            if not {"path", "authors"} <= table.columns.keys():
                raise UsageError(f'{path}: name two columns "path" and "authors" (found: {table.describe()})')
            for number, cells in table.rows:
                if isinstance(cells, InputError):
                    yield InputError(f"line {number}: {cells}")
                else:
                    yield {name: cells[at] if at < len(cells) else "" for name, at in table.columns.items()}
    except OSError as error:
        raise UsageError(f"{path}: cannot be read ({error.strerror})") from None


def _attempt(row: Row, folder: Path, reader: "PageReader") -> "Attempt":
    from newsvoices.byline.scoring import Attempt
    from newsvoices.spreadsheets import language_code

    path, url, wanted = row.get("path"), row.get("url"), row.get("authors")
    if isinstance(wanted, str):
        wanted = [name.strip() for name in wanted.split(";") if name.strip()]
    if not path or not isinstance(path, str):
        raise InputError('a row has no "path"')
    if not isinstance(wanted, list) or not all(isinstance(name, str) for name in wanted):
        raise InputError(f'{path}: "authors" must be a list of names, or names separated by semicolons')
    content = read_page(str(folder / path))
    try:
        reading = reader.read(content, str(url) if url else None)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    lang = language_code(str(row.get("lang") or "")) or reading.lang or "unknown"
    return Attempt(str(row.get("id") or path), lang, wanted, [author.name for author in reading.authors])
