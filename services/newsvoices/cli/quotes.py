"""`quotes` and `export`: what stands behind a figure."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from newsvoices.cli.filters import By, Filters, RuleName, store, with_filters
from newsvoices.cli.options import Db
from newsvoices.cli.report import warn_of_mixture
from newsvoices.cli.tables import FOR_EXCEL, Format, Output, percent, print_json, print_table, say, write
from newsvoices.errors import UsageError

if TYPE_CHECKING:
    from newsvoices.indicators.answers import ArticleEvidence, MostQuoted
    from newsvoices.indicators.exports import Table

app = typer.Typer()


@app.command()
@with_filters
def quotes(
    filters: Filters,
    article: Annotated[str | None, typer.Option(metavar="ID|URL", help="Only this article.")] = None,
    top: Annotated[bool, typer.Option("--top", help="List the most quoted people instead.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=500, help="How many articles, or people.")] = 20,
    format_: Format = "table",
    db: Db = None,
) -> None:
    """Print the newest articles of a selection, and each quote with its speaker, their gender and the reason for it."""
    from newsvoices.indicators import evidence
    from newsvoices.indicators.queries import Paging, Query, parse

    if article and (top or any(filters.values())):
        raise UsageError("--article shows one article; leave out --top and the filters")
    query = parse(Query, **filters)
    engine = store(db, query)
    if top:
        (print_json if format_ == "json" else _print_people)(evidence.most_quoted(engine, query, limit))
        return
    if article:
        found = [evidence.article(engine, article)]
    else:
        newest = evidence.articles(engine, query, Paging(limit=limit)).items
        found = [evidence.article(engine, row.article_id) for row in newest]
    if format_ == "json":
        print_json([one.model_dump(exclude={"text"}) for one in found])
    else:
        _print_quotes(found)


def _print_people(most: "MostQuoted") -> None:
    if not most.people:
        print("No article in this selection quotes a named person.")
        return
    rows = [(one.name, one.gender or "unknown", one.articles, one.quotes, percent(one.share)) for one in most.people]
    print_table(("name", "gender", "articles", "quotes", "of all sources"), rows, texts=2)
    print(f"\nThese {len(rows)} hold {percent(most.share)} of {most.sources:,} sources.")


def _print_quotes(found: "list[ArticleEvidence]") -> None:
    if not found:
        print("No counted article is in this selection.")
    for one in found:
        say(f"{one.day or 'undated'}  {one.outlet}  {one.title or ''}")
        say(f"{one.article_id}  {one.url or ''}")
        for quote in one.quotes:
            who = f"{quote.gender or 'unknown'}, {quote.evidence}" if quote.evidence else "not counted"
            say(f"  {quote.speaker or 'unnamed'} ({who}): {quote.text}")
        print()


@app.command()
@with_filters
def export(
    what: Annotated[
        Literal["figures", "articles", "quotes", "method"],
        typer.Argument(case_sensitive=False, help="`method` is the paragraph that describes the figures in a paper."),
    ],
    filters: Filters,
    rule: RuleName = "sources",
    by: By = None,
    format_: Annotated[
        Literal["csv", "jsonl"] | None,
        typer.Option("--format", case_sensitive=False, help="The form.", show_default="by the file's name, or csv"),
    ] = None,
    audit: Annotated[int | None, typer.Option(metavar="ID", help="For `method`: describe this audit too.")] = None,
    output: Output = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    db: Db = None,
) -> None:
    """Write figures, articles or quotes as CSV or JSON Lines, or the paragraph of method."""
    from newsvoices.indicators import audits, exports
    from newsvoices.indicators.method import method_paragraph
    from newsvoices.indicators.queries import Query, parse
    from newsvoices.indicators.report import report

    if audit is not None and what != "method":
        raise UsageError("--audit goes with `export method`")
    if what == "method" and output and output.suffix.lower() in (".doc", ".docx", ".odt", ".pdf", ".xlsx"):
        raise UsageError(f"{output}: the method is written as plain text; end the name in .txt")
    if by and what in ("articles", "quotes"):
        raise UsageError(f"--by groups figures, not {what}")
    if output and output.is_file() and not overwrite:
        raise UsageError(f"{output}: exists; choose another name, or add --overwrite")
    query = parse(Query, rule=rule, by=by, **filters)
    engine = store(db, query)
    if what in ("articles", "quotes"):
        _write_table((exports.articles if what == "articles" else exports.quotes)(engine, query), output, format_)
        return
    answer = report(engine, query, trusted=True)
    if what == "figures":
        _write_table(exports.figures(answer), output, format_)
    else:
        checked = None if audit is None else audits.result(engine, audit)
        if checked and checked.corrected_share is None:
            raise UsageError(f"audit {audit} has too few labels for a result; see `newsvoices audit result {audit}`")
        write([method_paragraph(answer, checked), "\n"], output)
    warn_of_mixture(answer.mixed_models)


def _write_table(table: "Table", output: Path | None, format_: str | None) -> None:
    if (format_ or _format_of(output)) == "jsonl":
        write(table.jsonl(), output)
    else:
        write(table.csv(), output, FOR_EXCEL)


def _format_of(output: Path | None) -> str:
    suffix = output.suffix.lower() if output else ""
    if suffix not in ("", ".csv", ".txt", ".jsonl", ".ndjson"):
        raise UsageError(f"{output}: only CSV and JSON Lines are written; end the name in .csv or .jsonl")
    return "jsonl" if "json" in suffix else "csv"
