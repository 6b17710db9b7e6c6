"""Options that several commands share."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from newsvoices.errors import UsageError

if TYPE_CHECKING:
    from newsvoices.settings import Settings

Db = Annotated[str | None, typer.Option("--db", metavar="PATH|URL", help="The store.", show_default="newsvoices.db")]
Jsonl = Annotated[str | None, typer.Option("--jsonl", metavar="FILE", help="Read JSON Lines; - is standard input.")]


def load_settings(**options: Any) -> "Settings":
    """The environment's settings, overridden by the options that were given."""
    from pydantic import ValidationError

    from newsvoices.settings import Settings

    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        given = f"--{name.replace('_', '-')}" if options.get(name) is not None else f"NEWSVOICES_{name.upper()}"
        raise UsageError(f"{given}: {fault['msg']}") from None
