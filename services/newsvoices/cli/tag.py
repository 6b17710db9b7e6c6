"""`newsvoices tag`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from newsvoices.cli.options import Jsonl, load_settings
from newsvoices.cli.rows import Row, answer, print_rows, read_rows
from newsvoices.errors import InputError, UsageError

app = typer.Typer()

_MOST_THREADS = 8


@app.command()
def tag(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH...", help="Text files in UTF-8.")] = None,
    jsonl: Jsonl = None,
    sentences: Annotated[bool, typer.Option("--sentences", help="Label each text as one sentence.")] = False,
    lang: Annotated[str | None, typer.Option(help="The language of texts that give none.")] = None,
) -> None:
    """Find the quotes, sources and people in texts. JSON Lines rows hold id, text and optionally lang."""
    if bool(paths) == bool(jsonl):
        raise UsageError("tag: give either text files or --jsonl FILE")
    from newsvoices.cores import available_cores
    from newsvoices.tagger.language import text_language
    from newsvoices.tagger.stage import Tagger

    threads = None if os.environ.get("NEWSVOICES_THREADS") else min(available_cores(), _MOST_THREADS)
    tagger = Tagger(load_settings(threads=threads))

    def work(row: Row) -> Row:
        text = _read_text(Path(row["id"])) if paths else row.get("text")
        if not isinstance(text, str):
            raise InputError('the row has no "text" string')
        language = text_language(text, row.get("lang") or lang)
        if sentences:
            return {"label": tagger.label(text, language)}
        return {"lang": language, **tagger.voices(text, language).model_dump()}

    rows: Iterator[Row | InputError] = read_rows(jsonl) if jsonl else ({"id": str(path)} for path in paths or ())
    print_rows(answer(row, work) for row in rows)


def _read_text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not text in UTF-8; save it in that encoding") from None
