"""`correct`, `erase` and `reprocess`: the commands that change what is stored."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from newsvoices.cli.filters import Filters, store, with_filters
from newsvoices.cli.options import Db, load_settings
from newsvoices.cli.tables import print_table, say
from newsvoices.errors import UsageError

if TYPE_CHECKING:
    from newsvoices.indicators.answers import CorrectionRecord

app = typer.Typer()
correct = typer.Typer(no_args_is_help=True, help="Correct a person in one article, at one outlet or everywhere.")
erase = typer.Typer(no_args_is_help=True, help="Remove an article or a person for good.")
app.add_typer(correct, name="correct")
app.add_typer(erase, name="erase")

Name = Annotated[str, typer.Argument(help="As `newsvoices quotes` shows it. Case and accents do not matter.")]
Article = Annotated[str | None, typer.Option(metavar="ID|URL", help="Only in this article.")]
Outlet = Annotated[str | None, typer.Option(metavar="NAME", help="Only at this outlet.")]
Note = Annotated[str | None, typer.Option(help="Why, or by whom.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


@correct.command()
def gender(
    name: Name,
    gender: Annotated[str, typer.Argument(metavar="F|M|X|unknown", help="X is stated as neither.")],
    article: Article = None,
    outlet: Outlet = None,
    note: Note = None,
    db: Db = None,
) -> None:
    """Set a person's gender."""
    if not gender.strip():
        raise UsageError("the gender is empty; write F, M, X or unknown")
    _correct(db, action="gender", name=name, gender=gender, article_id=article, outlet=outlet, note=note)


@correct.command()
def merge(
    name: Name,
    into: Annotated[str, typer.Argument(help="The name to keep.")],
    article: Article = None,
    outlet: Outlet = None,
    note: Note = None,
    db: Db = None,
) -> None:
    """Count two names as one person."""
    _correct(db, action="merge", name=name, into=into, article_id=article, outlet=outlet, note=note)


@correct.command()
def not_person(name: Name, article: Article = None, outlet: Outlet = None, note: Note = None, db: Db = None) -> None:
    """Mark a name as not a person's."""
    _correct(db, action="not_person", name=name, article_id=article, outlet=outlet, note=note)


@correct.command()
def history(db: Db = None) -> None:
    """List every correction, newest first."""
    from newsvoices.aggregator import edits

    rows = [
        (
            one.id,
            f"{one.made_at:%Y-%m-%d %H:%M}",
            _describe(one),
            one.note,
            one.undone_at and f"{one.undone_at:%Y-%m-%d %H:%M}",
        )
        for one in edits.history(store(db))
    ]
    print_table(("id", "made (UTC)", "correction", "note", "undone"), rows, texts=5)


@correct.command()
def undo(correction: Annotated[int, typer.Argument(metavar="ID", help="From the history.")], db: Db = None) -> None:
    """Withdraw a correction."""
    from newsvoices.aggregator import edits

    say(f"Correction {correction} is undone: {_describe(edits.undo(store(db), correction))}.")


def _correct(db: str | None, **given: Any) -> None:
    from newsvoices.aggregator import edits
    from newsvoices.indicators.queries import Correction, parse

    correction = parse(Correction, **given)
    made = edits.correct(store(db), correction)
    say(f"Correction {made.id}: {_describe(made)}.")


def _describe(made: "CorrectionRecord") -> str:
    what = {
        "gender": f"has gender {made.gender or 'unknown'}",
        "merge": f"is {made.into}",
        "not_person": "is no person",
    }
    scope = f"in article {made.article_id}" if made.article_id else f"at {made.outlet}" if made.outlet else "everywhere"
    return f"{made.name} {what[made.action]} {scope}"


@erase.command("article")
def erase_article(
    article: Annotated[str, typer.Argument(metavar="ID|URL", help="As `newsvoices quotes` shows it.")],
    yes: Yes = False,
    db: Db = None,
) -> None:
    """Remove an article with its raw page, and never count it again."""
    from newsvoices.aggregator import erasure

    _confirm(yes, "the article")
    print(f"Articles erased: {erasure.erase_article(store(db), article).articles}.")


@erase.command("person")
def erase_person(name: Name, yes: Yes = False, db: Db = None) -> None:
    """Remove a person's name, quotes and counts from every article, also from those that arrive later."""
    from newsvoices.aggregator import erasure

    _confirm(yes, "everyone of that name")
    erased = erasure.erase_person(store(db), name)
    print(f"Articles that held the name: {erased.articles}.")
    if not erased.articles:
        print("Check its spelling. As given, it is kept out of the articles that arrive later.")


def _confirm(yes: bool, what: str) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise UsageError("erase: this cannot be undone; add --yes to go on")
    typer.confirm(f"Erase {what}? This cannot be undone", abort=True, err=True)


@app.command()
@with_filters
def reprocess(
    filters: Filters,
    sections_only: Annotated[
        bool, typer.Option("--sections-only", help="Only apply the list of sections anew.")
    ] = False,
    queue_only: Annotated[
        bool, typer.Option("--queue-only", help="Leave the pages for the Kafka services, or for a later run.")
    ] = False,
    db: Db = None,
) -> None:
    """Run the present models over stored articles, keeping corrections.

    Where the raw page has expired, the stored text is tagged again. When a run or the Kafka services are using
    the store, the pages are left for them to process.
    """
    from newsvoices.aggregator import reprocess
    from newsvoices.crawler.imports import ImportOptions
    from newsvoices.indicators.queries import Selection, parse
    from newsvoices.runtime.local import LocalRun
    from newsvoices.runtime.sources import Import
    from newsvoices.store.lock import StoreBusy, hold

    selection, settings = parse(Selection, **filters), load_settings(db=db)
    engine = store(db, selection)
    if sections_only:
        print(f"Articles that changed section: {reprocess.assign_sections(engine, settings, selection):,}.")
        return
    queued = reprocess.queue(engine, selection)
    print(
        f"Queued {queued.raw_pages:,} raw pages and {queued.texts:,} stored texts; {queued.unavailable:,} have neither."
    )
    if queue_only:
        return
    try:
        with hold(engine):
            summary = LocalRun(engine, settings, Import(engine, [], ImportOptions())).run()
    except StoreBusy:
        print("The store is in use by a run or by the Kafka services, which will process them.")
        return
    print(summary)
    if summary.stopped:
        raise typer.Exit(130)
