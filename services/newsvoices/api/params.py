"""The parameters that routes take beside those of the query layer."""

import datetime as dt
from typing import Annotated, Any, Literal, TypeVar

import fastapi
from fastapi import Path
from pydantic import BaseModel, Field

from newsvoices.api.context import Store
from newsvoices.errors import UsageError
from newsvoices.indicators.audits import LARGEST_SAMPLE
from newsvoices.indicators.queries import (
    Bylines,
    Counted,
    FirstDay,
    Keyword,
    Languages,
    LastDay,
    Names,
    Paging,
    Query,
    Request,
    Sections,
    Selection,
    Text,
    parse,
)
from newsvoices.indicators.spelling import CHECKED, check_filters

Number = Annotated[int, Path(ge=1, lt=2**31)]
ArticleId = Annotated[str, Path(pattern=r"^[0-9a-f]{1,64}$")]
FileFormat = Literal["csv", "jsonl"]

Narrower = TypeVar("Narrower", bound=BaseModel)


def narrow(kind: type[Narrower], params: BaseModel, **changes: Any) -> Narrower:
    """The fields of `params` that `kind` has too, with some changed."""
    return kind(**{name: value for name, value in params if name in kind.model_fields} | changes)


def require_known_filters(request: fastapi.Request, engine: Store) -> None:
    """Refuses an address that names an outlet, group or section that the store does not know."""
    for prefix in ("", "base_"):
        if given := {name: values for name in CHECKED if (values := request.query_params.getlist(prefix + name))}:
            check_filters(engine, parse(Selection, **given))


class ReportParams(Query):
    """The options of `newsvoices report`."""

    format: Annotated[Literal["json", FileFormat], Keyword] = "json"
    """`csv` and `jsonl` give the rows as a file."""


class ArticlesParams(Paging, Counted):
    """One page of a selection."""


class PeopleParams(Selection):
    """How many of the most quoted people."""

    limit: int = Field(20, ge=1, le=500)


class Baseline(Counted):
    """A selection, and the filters in which the one that it is compared with differs."""

    base_outlet: Names = ()
    base_group: Names = ()
    base_language: Languages = ()
    base_section: Sections = ()
    base_byline: Bylines = ()
    base_since: FirstDay = None
    base_until: LastDay = None

    def baseline(self) -> Selection:
        """Without a `base_` filter, it is the same selection over as many months or days just before."""
        changes = {name.removeprefix("base_"): value for name, value in self if name.startswith("base_") and value}
        if not changes and self.since and self.until:
            changes = _period_before(self.since, self.until)
        elif changes.keys() & {"since", "until"}:
            changes = {"since": None, "until": None} | changes
        return parse(Selection, **dict(narrow(Selection, self)) | changes)


def _period_before(since: dt.date, until: dt.date) -> dict[str, dt.date]:
    try:
        start = since - (until - since) - dt.timedelta(1)
        if since.day == 1 == (until + dt.timedelta(1)).day:
            first, last = (day.year * 12 + day.month - 1 for day in (since, until))
            year, month = divmod(first - (last - first + 1), 12)
            start = dt.date(year, month + 1, 1)
        return {"since": start, "until": since - dt.timedelta(1)}
    except (OverflowError, ValueError):
        raise UsageError(f"no period of that length fits before {since}; give base_since and base_until") from None


class NewAudit(Request):
    """What to draw."""

    selection: Selection = Selection()
    size: int = Field(100, ge=1, le=LARGEST_SAMPLE)
    """Articles in the sample."""
    seed: int | None = Field(None, ge=0, lt=2**31)
    """Draws the same sample again from the same articles."""


class PersonToErase(Request):
    """A name stays out of the address, where a proxy would log it."""

    name: Text
