"""The command line. Each module parses, calls and prints, and imports what it calls only when it runs."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from newsvoices import __version__
from newsvoices.cli import (
    audit,
    correct,
    dead_letters,
    evaluate,
    extract,
    feeds,
    quotes,
    report,
    run,
    serve,
    services,
    status,
    style,
    tag,
)
from newsvoices.errors import UsageError
from newsvoices.printable import printable

app = typer.Typer(
    help="Follows news feeds and measures whose voices are heard.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_COLLECTING = (run, feeds, extract, tag)
_STUDYING = (report, quotes, serve, correct, audit, evaluate, style)
_OPERATING = (services, status, dead_letters)
for _group in (*_COLLECTING, *_STUDYING, *_OPERATING):
    app.add_typer(_group.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"newsvoices {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def _explain(error: Exception) -> str | None:
    """One line for a fault that is the call's or the machine's, and None for one that is ours."""
    if isinstance(error, UsageError):
        return str(error)
    if isinstance(error, typer.TyperException):
        return error.format_message().replace("Value error, ", "")
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    from sqlalchemy.exc import DatabaseError

    from newsvoices.runtime.outages import describe, store_failed

    if store_failed(error) or type(error) is DatabaseError:
        return f"the store cannot be used ({describe(error)}); check --db, its permissions and the free space"
    return None


def main() -> None:
    """Runs a command. A bad call gives one line and status 2."""
    # Collecting among the libraries' objects, as they load and again at exit, costs a third of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="newsvoices", standalone_mode=False))
    except typer.Abort:
        sys.exit(1)
    except Exception as error:
        if (line := _explain(error)) is None:
            raise
        is_help = line.startswith("Usage:")  # A group of commands that is called alone lists them.
        print(line if is_help else f"newsvoices: {printable(line)}", file=sys.stderr)
        sys.exit(2)
