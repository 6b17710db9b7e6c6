"""Checks the values of filters against the store, since a mistyped one would give a wrong figure without a word."""

import difflib

import sqlalchemy as sa

from newsvoices import languages
from newsvoices.errors import UsageError
from newsvoices.indicators.queries import Selection
from newsvoices.indicators.selection import among, outlet_groups
from newsvoices.store.summaries import UNKNOWN
from newsvoices.store.tables.crawl import outlets
from newsvoices.store.tables.results import articles

CHECKED: dict[str, tuple[sa.Column[str], ...]] = {
    "outlet": (outlets.c.name, articles.c.outlet),
    "group": (outlets.c.group,),
    "section": (articles.c.section,),
}
_MOST_LISTED = 20


def check_filters(engine: sa.Engine, *selections: Selection) -> None:
    """Refuses an outlet, group or section that the store does not know."""
    with engine.connect() as connection:
        for selection in selections:
            for name in CHECKED:
                for value in getattr(selection, name):
                    stored_spelling(connection, name, value)


def stored_spelling(connection: sa.Connection, name: str, value: str) -> str:
    """The outlet, group or section as the store spells it."""
    columns = CHECKED[name]
    common = {*languages.table("en", "sections"), "other"} if name == "section" else set()
    if value in {*common, UNKNOWN} or any(
        connection.scalar(sa.select(sa.exists().where(column == value))) for column in columns
    ):
        return value
    known = sorted(common.union(*(filter(None, connection.scalars(sa.select(one).distinct())) for one in columns)))
    for label, same in zip([*known, UNKNOWN], among([*known, UNKNOWN], [value]), strict=True):
        if same:
            return label
    if name == "outlet" and any(among(outlet_groups(connection).values(), [value])):
        raise UsageError(f"{value!r} is a group of outlets; write --group, or group={value} in a comparison or a URL")
    folded = {label.casefold(): label for label in known}
    if close := difflib.get_close_matches(value.casefold(), folded, 1, cutoff=0.75):
        raise UsageError(f"the store has no {name} {value!r}; did you mean {folded[close[0]]!r}?")
    listed = ", ".join(known[:_MOST_LISTED]) + ", …" * (len(known) > _MOST_LISTED)
    raise UsageError(f"the store has no {name} {value!r} (found: {listed or 'none'})")
