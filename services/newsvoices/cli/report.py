"""`report` and `compare`."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from newsvoices.cli.filters import By, Filters, RuleName, store, with_filters
from newsvoices.cli.options import Db
from newsvoices.cli.tables import Format, percent, print_json, print_table, say, span, write
from newsvoices.errors import InputError, UsageError
from newsvoices.printable import warn

if TYPE_CHECKING:
    import sqlalchemy as sa

    from newsvoices.indicators.answers import Comparison, Report, Row, Versions
    from newsvoices.indicators.queries import Query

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
    format_: Annotated[
        Literal["table", "csv", "json"], typer.Option("--format", case_sensitive=False, help="The form.")
    ] = "table",
    db: Db = None,
) -> None:
    """Print the share of women, how sure it is, and what it leaves out."""
    from newsvoices.indicators import exports, report
    from newsvoices.indicators.queries import Query, parse

    query = parse(Query, rule=rule, by=by, **filters)
    answer = report.report(store(db, query), query, trusted=True)
    if not answer.coverage and not any(row.articles for row in answer.rows):
        print("newsvoices: no page of the store is in this selection; check --db and the filters", file=sys.stderr)
    if format_ == "json":
        print_json(answer)
    elif format_ == "csv":
        write(exports.figures(answer).csv())
    else:
        _print(answer)
    warn_of_mixture(answer.mixed_models)


@app.command()
@with_filters
def compare(
    first: Side,
    second: Side,
    filters: Filters,
    rule: RuleName = "sources",
    by: Annotated[
        Literal["day", "week", "month", "year"] | None,
        typer.Option(case_sensitive=False, help="Compare in each period."),
    ] = None,
    format_: Format = "table",
    db: Db = None,
) -> None:
    """Print the difference in the share of women between two groups or periods. The options apply to both."""
    from newsvoices.indicators import report
    from newsvoices.indicators.queries import Query, parse

    one, other = (_side(side, parse(Query, rule=rule, **filters)) for side in (first, second))
    engine = store(db, one, other)
    whole = report.compare(engine, one, other, one.rule, trusted=True)
    answers = report.compare_over_time(engine, one, other, by, one.rule) if by else [whole]
    if format_ == "json":
        print_json(answers if by else whole)
    else:
        _print_comparisons(answers, first, second, by)
    warn_of_mixture(whole.mixed_models)


def warn_of_mixture(mixed_models: "Versions") -> None:
    """On standard error, so that it also reaches whoever sends the figures to a file."""
    from newsvoices.indicators.method import mixture_with_remedy

    if mixed_models:
        sys.stdout.flush()
        warn(mixture_with_remedy(mixed_models))


def _print_comparisons(answers: Sequence["Comparison"], first: str, second: str, by: str | None) -> None:
    if by:
        rows = [(each.period, *_share(each.first), *_share(each.second), _change(each)) for each in answers]
        print_table((by, first, "articles", second, "articles", f"{second} minus {first}"), rows)
    else:
        print_table(("", *_FIGURES), [(first, *_figures(answers[0].first)), (second, *_figures(answers[0].second))])
        print()
        say(f"{second} minus {first}: {_change(answers[0])}")
    for note in _marks_explained([row for each in answers for row in (each.first, each.second)]):
        print(note)


def _share(row: "Row") -> tuple[str, str]:
    return f"{_marks(row)} {percent(row.share_women)}", f"{row.articles:,}"


def _change(answer: "Comparison") -> str:
    if answer.difference is None or answer.ci_low is None or answer.ci_high is None:
        return "one side has no share"
    low, high = 100 * answer.ci_low, 100 * answer.ci_high
    return f"{100 * answer.difference:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"


def _side(text: str, options: "Query") -> "Query":
    """One side, within the options' days. An option that the side would override is refused."""
    from newsvoices.indicators.queries import Query, parse

    own = parse(Query, **_side_filters(text)).model_dump(exclude_defaults=True)
    common = options.model_dump(exclude_defaults=True)
    for name in own.keys() & common.keys():
        if name not in ("since", "until"):
            raise UsageError(f"{text!r} and --{name} both choose the {name}; give only one")
        own[name] = (max if name == "since" else min)(own[name], common[name])
    return parse(Query, **common | own)


def _side_filters(text: str) -> Filters:
    from newsvoices.indicators.periods import read_days

    if "=" not in text:
        try:
            days = read_days(text)
        except InputError as error:
            raise UsageError(f"{text!r}: {error}") from None
        return {"since": days[0], "until": days[1]} if days else {"outlet": text}
    given = defaultdict(list)
    for part in filter(str.strip, text.split(";")):
        name, _, value = (piece.strip() for piece in part.partition("="))
        if not value or name.lower() in ("rule", "by"):
            raise UsageError(f"{text!r}: write each filter as name=value, with ; between them")
        given["language" if name.lower() == "lang" else name.lower()].append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in given.items()}


def print_report(engine: "sa.Engine") -> None:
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
        *_marks_explained(answer.rows),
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
        _marks(row),
    )


def _marks(row: "Row") -> str:
    return "*" * row.small_sample + "!" * row.crawl_gap


def _marks_explained(rows: Sequence["Row"]) -> list[str]:
    from newsvoices.indicators.report import SMALL_SAMPLE

    notes = {
        "*": f"A small sample: fewer than {SMALL_SAMPLE} articles stand behind the share.",
        "!": "Crawling was interrupted.",
    }
    return [f"{mark} {note}" for mark, note in notes.items() if any(mark in _marks(row) for row in rows)]
