"""Figures, articles and quotes as CSV or JSON Lines. Articles and quotes need a token, and stream."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from newsvoices.indicators.answers import ArticleRow, QuoteRow, Report, Row
from newsvoices.indicators.evidence import quote_rows, stream
from newsvoices.indicators.queries import Query, Selection
from newsvoices.store.results import chunks

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


@dataclass(frozen=True)
class Table:
    """Rows that are read anew each time that they are written."""

    columns: Sequence[str]
    rows: Callable[[], Iterable[dict[str, Any]]]

    def csv(self) -> Iterator[str]:
        """Text that a spreadsheet could take for a formula starts with an apostrophe."""
        yield _csv_lines([self.columns])
        for chunk in chunks(self.rows(), 200):
            yield _csv_lines([_cell(row.get(column)) for column in self.columns] for row in chunk)

    def jsonl(self) -> Iterator[str]:
        """An object to a line."""
        for chunk in chunks(self.rows(), 200):
            yield "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in chunk)


def _csv_lines(rows: Iterable[Sequence[Any]]) -> str:
    lines = io.StringIO()
    csv.writer(lines).writerows(rows)
    return lines.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, dict):
        value = "; ".join(f"{name}: {entry}" for name, entry in value.items())
    if isinstance(value, list):
        value = "; ".join(author["name"] for author in value)
    if isinstance(value, str):
        value = value.translate(_CONTROLS)
        return f"'{value}" if value.lstrip(" ").startswith(_FORMULA_STARTS) else value
    return str(value).lower() if isinstance(value, bool) else value


_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {ord("\n")}, " ")


def figures(report: Report) -> Table:
    """A report's rows, each with its rule, how wire copy was counted, and the report's models."""
    models = {model: " and ".join(versions) for model, versions in report.models.items()}
    method = {"rule": report.rule, "stories": report.stories, "models": models}
    columns = [*report.query.by, *(name for name, field in Row.model_fields.items() if field.is_required()), *method]
    if report.rule == "no_women":
        columns.insert(columns.index("share_women"), "share_no_women")
    return Table(columns, lambda: (row.model_dump(mode="json") | method for row in report.rows))


def articles(engine: sa.Engine, query: Query) -> Table:
    """The articles that count in a figure, in order of arrival, without their text."""
    return Table(
        list(ArticleRow.model_fields),
        lambda: (row.model_dump(mode="json") for row, _ in stream(engine, query, query.rule)),
    )


def quotes(engine: sa.Engine, selection: Selection) -> Table:
    """Every quote in the selected articles."""
    context = ["url", "outlet", "day"]

    def rows() -> Iterator[dict[str, Any]]:
        for row, event in stream(engine, selection, "sources"):
            where = row.model_dump(mode="json", include=set(context))
            yield from ({**where, **quote.model_dump(mode="json")} for quote in quote_rows(event))

    return Table([*context, *QuoteRow.model_fields], rows)
