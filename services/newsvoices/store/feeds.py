"""The stored feeds and their health."""

import datetime as dt
from typing import Literal

import sqlalchemy as sa
from pydantic import Field

from newsvoices.schemas.base import Frozen
from newsvoices.store.tables.crawl import feeds

QUIET_AFTER = dt.timedelta(days=2)
"""The least silence that flags a feed."""
QUIET_PACES = 5
"""A slow feed is flagged only after this many of its usual pauses."""

Status = Literal["new", "ok", "quiet", "failing"]


class FeedHealth(Frozen):
    """How one feed, sitemap or home page is doing."""

    url: str
    outlet: str | None = Field(description="The name that the user gave, or else the outlet of its latest page.")
    group: str | None
    language: str | None
    timezone: str | None
    kind: Literal["feed", "sitemap", "index", "home"] | None = Field(description="Null until it has been read.")
    found_in: str | None = Field(description="The home page or sitemap index that led to it.")
    status: Status
    last_success: dt.datetime | None
    last_new_article: dt.datetime | None
    error: str | None = Field(description="Why the last poll failed.")
    next_poll: dt.datetime


def feed_health(engine: sa.Engine) -> list[FeedHealth]:
    """Every stored feed, by outlet and URL."""
    parent = feeds.alias("parent")
    query = sa.select(
        *feeds.c["url", "group", "language", "timezone", "kind", "last_success", "last_new_article", "error", "pace"],
        sa.func.coalesce(feeds.c.outlet, feeds.c.last_outlet).label("outlet"),
        feeds.c.due_at.label("next_poll"),
        parent.c.url.label("found_in"),
        parent.c.kind.label("parent_kind"),
    ).outerjoin_from(feeds, parent, feeds.c.parent_id == parent.c.id)
    with engine.connect() as connection:
        found = [FeedHealth(**row, status=_status(row)) for row in connection.execute(query).mappings()]
    return sorted(found, key=lambda feed: (feed.outlet or "", feed.url))


def _status(feed: sa.RowMapping) -> Status:
    if feed.error:
        return "failing"
    if feed.last_success is None:
        return "new"
    # The parts of a sitemap index are mostly archives, which are meant to stand still.
    if feed.last_new_article is None or feed.parent_kind == "index":
        return "ok"
    patience = max(QUIET_AFTER, dt.timedelta(seconds=QUIET_PACES * (feed.pace or 0)))
    return "quiet" if feed.last_success - feed.last_new_article > patience else "ok"
