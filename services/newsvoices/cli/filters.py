"""The options that select articles, for every command that takes them."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from newsvoices.cli.options import load_settings

if TYPE_CHECKING:
    import sqlalchemy as sa

    from newsvoices.indicators.queries import Selection

Filters = dict[str, Any]
"""Arguments of `Selection`."""

RuleName = Annotated[
    str, typer.Option("--rule", metavar="RULE", help="sources, quotes, words, mentions, authors, fq or no_women.")
]
By = Annotated[
    list[str] | None,
    typer.Option(
        metavar="A,B", help="Up to three of outlet, group, language, section, byline, day, week, month, year."
    ),
]

_SEVERAL, _ONE = list[str] | None, str | None
_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "outlet": (_SEVERAL, "NAME", "Only this outlet. May be repeated."),
    "group": (_SEVERAL, "NAME", "Only this group of outlets. May be repeated."),
    "language": (_SEVERAL, "CODE", "Only these languages."),
    "section": (_SEVERAL, "NAME", "Only these sections."),
    "byline": (_SEVERAL, "GENDER", "Only bylines of women, men, mixed, other, unknown or none."),
    "since": (_ONE, "DAY", "The first day, week, month or year of publication, such as 2025-03-01."),
    "until": (_ONE, "DAY", "The last day, week, month or year of publication."),
    "headline": (_ONE, "WORDS", "Only headlines with all these words."),
    "author": (_ONE, "NAME", "Only articles by this person."),
    "source": (_ONE, "NAME", "Only articles that quote this person."),
    "stories": (_ONE, "copies|once", "Count every copy of a wire story (the default), or one in each row."),
}


def with_filters(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces a command's parameter `filters` with an option for each filter."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        filters = {name: given.pop(name) for name in _OPTIONS}
        command(filters=filters, **given)

    own = [one for one in inspect.signature(command).parameters.values() if one.name != "filters"]
    for name, (kind, metavar, text) in _OPTIONS.items():
        option = typer.Option(f"--{name}", *["--lang"] * (name == "language"), metavar=metavar, help=text)
        own.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option])
        )
    vars(run)["__signature__"] = inspect.Signature(own)
    run.__annotations__ = {one.name: one.annotation for one in own}
    return run


def store(db: str | None, *selections: "Selection") -> "sa.Engine":
    """The store that `--db` or the environment names. It must know what the selections name."""
    from newsvoices.indicators.spelling import check_filters
    from newsvoices.store.database import open_store

    engine = open_store(load_settings(db=db).db, create=False)
    check_filters(engine, *selections)
    return engine
