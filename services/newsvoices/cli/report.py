"""`report` and `compare`."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from newsvoices.cli.filters import By, Filters, RuleName, store, with_filters
from newsvoices.cli.options import Db
from newsvoices.cli.tables import percent, print_json, print_table, say, span, write
from newsvoices.errors import UsageError

if TYPE_CHECKING:
    import sqlalchemy as sa

    from newsvoices.indicators.answers import Comparison, Report, Row
    from newsvoices.settings import Settings

app = typer.Typer()

Side = Annotated[
    str,
    typer.Argument(
        help="An outlet; a period such as 2025, 2025-03, 2025-W14 or 2025-03-01..2025-03-15; or filters such as"
        " 'section=sport;byline=women'."
    ),
]
_FIGURES = ("articles", "women", "men", "other", "unknown", "share", "95% interval", "with unknowns", "left out", "")


@app.command()
@with_filters
def report(
    filters: Filters,
    rule: RuleName = "sources",
    by: By = None,
    format_: Annotated[Literal["table", "csv", "json"], typer.Option("--format", help="The form.")] = "table",
    db: Db = None,
) -> None:
    """Print the share of women, how sure it is, and what it leaves out."""
    from newsvoices.indicators import exports, report
    from newsvoices.indicators.queries import Query, parse

    query = parse(Query, rule=rule, by=by, **filters)
    answer = report.report(store(db), query, trusted=True)
    if not answer.coverage and not any(row.articles for row in answer.rows):
        print("newsvoices: no page of the store is in this selection; check --db and the filters", file=sys.stderr)
    if format_ == "json":
        print_json(answer)
    elif format_ == "csv":
        write(exports.figures(answer).csv())
    else:
        _print(answer)


@app.command()
@with_filters
def compare(
    first: Side,
    second: Side,
    filters: Filters,
    rule: RuleName = "sources",
    by: Annotated[Literal["day", "week", "month", "year"] | None, typer.Option(help="Compare in each period.")] = None,
    format_: Annotated[Literal["table", "json"], typer.Option("--format", help="The form.")] = "table",
    db: Db = None,
) -> None:
    """Print the difference in the share of women between two groups or periods. The options apply to both."""
    from newsvoices.indicators import report
    from newsvoices.indicators.queries import Query, parse

    one, other = (parse(Query, rule=rule, **filters | _side(side)) for side in (first, second))
    if by:
        answers = report.compare_over_time(store(db), one, other, by, one.rule)
    else:
        answers = [report.compare(store(db), one, other, one.rule, trusted=True)]
    if format_ == "json":
        print_json(answers if by else answers[0])
    elif by:
        rows = [
            (each.period, percent(each.first.share_women), percent(each.second.share_women), _change(each))
            for each in answers
        ]
        print_table((by, first, second, "second minus first"), rows)
    else:
        print_table(("", *_FIGURES), [(first, *_figures(answers[0].first)), (second, *_figures(answers[0].second))])
        print()
        say(f"{second} minus {first}: {_change(answers[0])}")


def _change(answer: "Comparison") -> str:
    if answer.difference is None or answer.ci_low is None or answer.ci_high is None:
        return "one side has no share"
    low, high = 100 * answer.ci_low, 100 * answer.ci_high
    return f"{100 * answer.difference:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"


def _side(text: str) -> Filters:
    from newsvoices.indicators.periods import days_of

    if days := days_of(text):
        return {"since": days[0], "until": days[1]}
    if "=" not in text:
        return {"outlet": text}
    pairs = [part.partition("=") for part in text.split(";")]
    filters = {name.strip().lower(): value.strip() for name, _, value in pairs}
    if not all(filters.values()) or {"rule", "by"} & filters.keys():
        raise UsageError(f"{text!r}: write each filter as name=value, with ; between them")
    return filters


def print_report(engine: "sa.Engine", settings: "Settings") -> None:
    """The default rule, by outlet."""
    from newsvoices.indicators import report
    from newsvoices.indicators.queries import Query

    _print(report.report(engine, Query(by=("outlet",)), trusted=True))


def _print(answer: "Report") -> None:
    from newsvoices.indicators.queries import RULES

    by, posts = answer.query.by, ["posts", "commenters"] * any(row.posts for row in answer.rows)
    subject = "articles that quote a woman," if answer.rule == "no_women" else "women"
    say(f"Share of {subject} by the rule {answer.rule}. {RULES[answer.rule]}")
    print()
    rows = [
        (*(getattr(row, name) for name in by), *figures[:-1], *(getattr(row, name) for name in posts), figures[-1])
        for row in answer.rows
        for figures in [_figures(row)]
    ]
    print_table((*by, *_FIGURES[:-1], *posts, ""), rows, texts=len(by))
    notes = [
        "* A small sample." * any(row.small_sample for row in answer.rows),
        "! Crawling was interrupted." * any(row.crawl_gap for row in answer.rows),
        _listed("Left out", answer.coverage),
        _listed("Failed", answer.failures),
        f"Wire copy: {'every copy counts' if answer.stories == 'copies' else 'each story counts once in a row'}.",
        _listed("Models", {model: " and ".join(versions) for model, versions in answer.models.items()}),
    ]
    print()
    for note in filter(None, notes):
        say(note)


def _listed(title: str, values: dict[str, int] | dict[str, str]) -> str:
    return f"{title}: {', '.join(f'{name} {value}' for name, value in values.items())}." if values else ""


def _figures(row: "Row") -> tuple[object, ...]:
    return (
        *(f"{count:,}" for count in (row.articles, row.women, row.men, row.other, row.unknown)),
        percent(row.share_women),
        span(row.ci_low, row.ci_high),
        span(row.share_low, row.share_high),
        f"{sum(row.coverage.values()):,}",
        "*" * row.small_sample + "!" * row.crawl_gap,
    )
