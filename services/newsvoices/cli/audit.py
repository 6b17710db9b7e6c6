"""`audit`: check the tagger on a random sample of your own articles."""

from pathlib import Path
from typing import Annotated

import typer

from newsvoices.cli.filters import Filters, store, with_filters
from newsvoices.cli.options import Db
from newsvoices.cli.tables import FOR_EXCEL, Format, Output, percent, print_json, print_table, say, span, write
from newsvoices.errors import UsageError

app = typer.Typer()
audit = typer.Typer(no_args_is_help=True, help="Label a random sample, and correct the share for the tagger's errors.")
app.add_typer(audit, name="audit")

Id = Annotated[int, typer.Argument(metavar="ID", help="The audit's number.")]


@audit.command()
@with_filters
def draw(
    filters: Filters,
    size: Annotated[int, typer.Option(help="How many articles.")] = 100,
    seed: Annotated[int | None, typer.Option(help="Draws the same sample from the same articles.")] = None,
    db: Db = None,
) -> None:
    """Draw a random sample of the selected articles."""
    from newsvoices.indicators import audits
    from newsvoices.indicators.queries import Selection, parse

    selection = parse(Selection, **filters)
    drawn = audits.draw(store(db, selection), selection, size, seed)
    print(f"Audit {drawn.id} has {drawn.size:,} articles (seed {drawn.seed}).")
    print(f"Label them in the dashboard, or run: newsvoices audit sheet {drawn.id} --output sheet.csv")


@audit.command("list")
def list_(db: Db = None) -> None:
    """List the audits, newest first."""
    from newsvoices.indicators import audits
    from newsvoices.indicators.method import filters_in_words

    rows = [
        (one.id, one.drawn_at.date(), filters_in_words(one.selection) or "all articles", one.size, one.labelled)
        for one in audits.audits(store(db))
    ]
    print_table(("id", "drawn", "selection", "articles", "labelled"), rows, texts=3)


@audit.command()
def sheet(audit_id: Id, output: Output = None, db: Db = None) -> None:
    """Write the CSV to label.

    In the column actual, write each source's gender (F, M, X or unknown), or no for one who is not a source. Put
    missed sources in the article's spare row and in rows inserted below it. If an article has no source at all,
    write no in its spare row.
    """
    from newsvoices.indicators import audit_sheet

    if output and output.exists():
        raise UsageError(f"{output}: exists, and may hold labels; choose another name")
    write(audit_sheet.sheet(store(db), audit_id).csv(), output, FOR_EXCEL)


@audit.command()
def text(audit_id: Id, item: Annotated[int, typer.Argument(help="From the sheet.")], db: Db = None) -> None:
    """Print the text of one of the audit's articles."""
    from newsvoices.indicators import audits

    found = next((one for one in audits.items(store(db), audit_id) if one.item == item), None)
    if found is None:
        raise UsageError(f"audit {audit_id} has no item {item}")
    for line in (found.title or "", "", *found.text.splitlines()):
        say(line)


@audit.command()
def load(audit_id: Id, path: Annotated[Path, typer.Argument(help="The labelled sheet.")], db: Db = None) -> None:
    """Store the labels of a sheet. It may be only partly filled in."""
    from newsvoices.indicators import audit_sheet

    engine = store(db)
    try:
        with path.open("rb") as file:
            loaded = audit_sheet.read_sheet(engine, audit_id, file.read(audit_sheet.LARGEST_SHEET + 1))
    except OSError as error:
        raise UsageError(f"{path}: cannot be read ({error.strerror})") from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    print(f"{loaded.labelled:,} of {loaded.size:,} articles are labelled.")


@audit.command()
def result(
    audit_id: Id,
    format_: Format = "table",
    db: Db = None,
) -> None:
    """Print precision and recall for women and men, and the corrected share."""
    from newsvoices.indicators import audits

    found = audits.result(store(db), audit_id)
    if format_ == "json":
        print_json(found)
        return
    if not found.audit.labelled:
        print(f"No article is labelled yet. Use the dashboard, or: newsvoices audit sheet {audit_id} -o sheet.csv")
        return
    print(f"{found.audit.labelled:,} of {found.audit.size:,} articles are labelled, drawn from {found.articles:,}.\n")
    rows = [
        (name, one.tagged, one.actual, one.correct, percent(one.precision), percent(one.recall))
        for name, one in (("women", found.women), ("men", found.men))
    ]
    print_table(("", "tagged", "actual", "correct", "precision", "recall"), rows)
    print(f"\nShare of women as tagged: {percent(found.share_women)}.")
    print(f"Corrected: {percent(found.corrected_share)} (95% interval {span(found.ci_low, found.ci_high)}).")
