"""`newsvoices extract`."""

import gzip
from pathlib import Path
from typing import Annotated

import typer

from newsvoices.cli.options import Jsonl, load_settings
from newsvoices.cli.rows import Row, answer, print_rows, read_rows

app = typer.Typer()


@app.command()
def extract(pages: Annotated[list[str] | None, typer.Argument(metavar="PATH...")] = None, jsonl: Jsonl = None) -> None:
    """Read pages into articles with their authors and posts."""
    from newsvoices.reading import PageReader

    reader = PageReader(load_settings())

    def work(row: Row) -> Row:
        content = Path(row["path"]).read_bytes()
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
        return reader.read(content, row.get("url")).model_dump(mode="json")

    rows = read_rows(jsonl) if jsonl else ({"id": page, "path": page} for page in pages or ())
    print_rows(answer(row, work) for row in rows)
