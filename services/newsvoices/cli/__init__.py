"""The command line. Each module parses, calls and prints, and imports what it calls only when it runs."""

import importlib
import pkgutil
import sys
from typing import Annotated

import typer

from newsvoices import __version__
from newsvoices.errors import UsageError

app = typer.Typer(
    help="Follows news feeds and measures whose voices are heard.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _found in pkgutil.iter_modules(__path__):
    if commands := getattr(importlib.import_module(f"{__name__}.{_found.name}"), "app", None):
        app.add_typer(commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"newsvoices {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    """Runs a command. A bad call gives one line and status 2."""
    try:
        app(prog_name="newsvoices")
    except UsageError as error:
        print(f"newsvoices: {error}", file=sys.stderr)
        sys.exit(2)
