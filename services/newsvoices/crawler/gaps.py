"""The spans of time in which a feed's articles may have been missed."""

import datetime as dt
from collections.abc import Sequence

import sqlalchemy as sa

from newsvoices.crawler.frontier import Row, now, seconds
from newsvoices.store.database import upsert
from newsvoices.store.tables.crawl import crawl_gaps
from newsvoices.urls import site


def extend(connection: sa.Connection, feed: Row) -> None:
    """After a failed poll: the feed is in a gap until it can be read again."""
    if _is_late(feed):
        _record(connection, feed, now())


def close(connection: sa.Connection, feed: Row, times: Sequence[dt.datetime | None] | None = None) -> None:
    """After a good poll. `times` are those of the new entries, if they have pushed the earlier ones out of the feed."""
    if not _is_late(feed):
        return
    end = feed.last_success if times is None else min([now(), *filter(None, times)])
    if end > feed.last_success:
        _record(connection, feed, end)
    else:
        connection.execute(crawl_gaps.delete().filter_by(feed_id=feed.id, start=feed.last_success))


def _is_late(feed: Row) -> bool:
    """A feed that is polled on time may replace all its entries at once, as a daily edition does."""
    return feed.kind in ("feed", "sitemap") and now() - feed.last_success > seconds(2 * feed.interval)


def _record(connection: sa.Connection, feed: Row, end: dt.datetime) -> None:
    outlet = feed.outlet or feed.last_outlet or site(feed.url)
    insert = upsert(connection, crawl_gaps).values(feed_id=feed.id, start=feed.last_success, end=end, outlet=outlet)
    connection.execute(insert.on_conflict_do_update(index_elements=["feed_id", "start"], set_={"end": end}))
