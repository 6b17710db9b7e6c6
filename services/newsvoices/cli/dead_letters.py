"""`dead-letters`: the inputs that a stage refused, alike in both runtimes."""

import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from newsvoices.cli.options import Db, load_settings
from newsvoices.cli.rows import print_rows
from newsvoices.errors import InputError, UsageError
from newsvoices.printable import printable

if TYPE_CHECKING:
    import sqlalchemy as sa

    from newsvoices.store.dead_letters import StoredLetter

app = typer.Typer()
letters = typer.Typer(help="List, show, replay or discard the inputs that a stage refused.", no_args_is_help=True)
app.add_typer(letters, name="dead-letters")

Ids = Annotated[list[str] | None, typer.Argument(metavar="ID...", help="As `list` gives them.")]
Every = Annotated[bool, typer.Option("--all", help="Every dead letter.")]
Stage = Annotated[
    Literal["crawler", "extractor", "byline", "tagger", "aggregator"] | None, typer.Option(help="Those of this stage.")
]
Reason = Annotated[str | None, typer.Option(help="Those with this reason, such as timeout.")]


@letters.command("list")
def list_(
    stage: Stage = None,
    reason: Reason = None,
    format: Annotated[Literal["table", "jsonl"], typer.Option(help="The form of the output.")] = "table",
    db: Db = None,
) -> None:
    """List the dead letters, oldest first."""
    from newsvoices.store import dead_letters

    with _open(db).connect() as connection:
        found = dead_letters.find(connection, stage=stage, reason=reason)
    if format == "jsonl":
        print_rows(letter.model_dump(mode="json") for letter in found)
        return
    for each in found:
        cause = f"{each.reason}: {each.detail}" if each.detail else each.reason
        print(printable(f"{each.id}  {each.created_at:%Y-%m-%d %H:%M}  {each.stage:<10}  {each.url or '-'}  {cause}"))
    if not found:
        print("There are no dead letters.", file=sys.stderr)


@letters.command()
def show(id: Annotated[str, typer.Argument(help="As `list` gives it.")], db: Db = None) -> None:
    """Print one dead letter as JSON. Its `input` is the event as text, or null once that has expired."""
    from newsvoices.store import dead_letters

    with _open(db).connect() as connection:
        (letter,) = _choose(connection, [id])
        content = dead_letters.content(connection, letter)
    text = None if content is None else content.decode(errors="backslashreplace")
    print(json.dumps(letter.model_dump(mode="json") | {"input": text}, indent=2))


@letters.command()
def replay(ids: Ids = None, every: Every = False, stage: Stage = None, reason: Reason = None, db: Db = None) -> None:
    """Queue these letters' pages again. The Kafka services or the next run will process them."""
    from newsvoices.store import dead_letters

    _close(dead_letters.replay, "Queued again", ids, every, stage, reason, db)


@letters.command()
def discard(ids: Ids = None, every: Every = False, stage: Stage = None, reason: Reason = None, db: Db = None) -> None:
    """Drop these letters. Their pages stay in coverage, as failed."""
    from newsvoices.store import dead_letters

    _close(dead_letters.discard, "Discarded", ids, every, stage, reason, db)


def _close(
    action: Callable[["sa.Connection", "StoredLetter"], None],
    verb: str,
    ids: list[str] | None,
    every: bool,
    stage: str | None,
    reason: str | None,
    db: str | None,
) -> None:
    if not (ids or every or stage or reason):
        raise UsageError("say which dead letters: give their ids, --stage, --reason or --all")
    with _open(db).connect() as connection:
        chosen, closed = _choose(connection, ids or [], stage, reason), 0
        for letter in chosen:
            try:
                action(connection, letter)
                connection.commit()
                closed += 1
            except InputError as error:
                print(f"newsvoices: {error}", file=sys.stderr)
    print(f"{verb}: {closed:,}")
    if closed < len(chosen):
        raise typer.Exit(1)


def _choose(
    connection: "sa.Connection", ids: list[str], stage: str | None = None, reason: str | None = None
) -> list["StoredLetter"]:
    from newsvoices.store import dead_letters

    found = dead_letters.find(connection, ids, stage, reason)
    if unknown := set(ids) - {letter.id for letter in found}:
        raise UsageError(f"{min(unknown)!r}: no such dead letter; `newsvoices dead-letters list` gives their ids")
    return found


def _open(db: str | None) -> "sa.Engine":
    from newsvoices.store.database import open_store

    return open_store(load_settings(db=db).db, create=False)
