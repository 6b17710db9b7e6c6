"""Leases hosts. Only the holder of a host's lease sends it requests, however many crawlers run."""

import datetime as dt
import time
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from newsvoices.crawler.failures import SOON
from newsvoices.settings import Settings
from newsvoices.store.database import upsert
from newsvoices.store.tables.crawl import feeds, hosts, robots, urls

VISIT_SECONDS = 10
"""A host is given back after this long, so that the others get their turn."""

Row = sa.Row[*tuple[Any, ...]]

_BATCH = 50
_PATIENCE = 300  # The longest Crawl-delay that a run waits out when it is to stop once its work is done.
_ADVISORY_LOCK = 0x6E65_7773


@dataclass(slots=True)
class Lease:
    """The right to send requests to one host, with the work that is due there. Times are on the monotonic clock."""

    host: str
    crawl_delay: float
    ready: float
    """No request starts before this."""
    deadline: float
    """No request starts after this."""
    feeds: Sequence[Row] = ()
    pages: Sequence[Row] = ()
    robots: list[Row] = field(default_factory=list)


def now() -> dt.datetime:
    """This moment."""
    return dt.datetime.now(dt.UTC)


def seconds(count: float) -> dt.timedelta:
    """That many seconds."""
    return dt.timedelta(seconds=count)


@contextmanager
def crawl_transaction(engine: sa.Engine) -> Iterator[sa.Connection]:
    """Changes to the crawl state take turns, as SQLite's writers always do, so two crawlers cannot deadlock."""
    with engine.begin() as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        yield connection


def add_hosts(connection: sa.Connection, names: Iterable[str]) -> None:
    """Makes hosts known. Work at an unknown host is never leased."""
    if rows := [{"name": name, "ready_at": dt.datetime.fromtimestamp(0, dt.UTC)} for name in set(names)]:
        connection.execute(upsert(connection, hosts).on_conflict_do_nothing(), rows)


def _store_time(connection: sa.Connection) -> dt.datetime:
    """Leases follow the database's clock, since those of two crawlers may differ by more than a delay."""
    if connection.dialect.name == "postgresql":
        moment: dt.datetime = connection.execute(sa.select(sa.func.clock_timestamp())).scalar_one()
        return moment
    return now()


class Frontier:
    """One crawler's view of what is due. If `once`, each feed is due a single time."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._owner = uuid.uuid4().hex
        # Room for the last task of a visit to follow every redirect of a robots.txt first.
        self._window = 3 * VISIT_SECONDS + 6 * settings.host_delay
        self._polled_before = dt.datetime.max.replace(tzinfo=dt.UTC)

    def start(self, connection: sa.Connection, once: bool, sole: bool) -> None:
        """Voids dead leases. A run that will stop also tries everything that is waiting, whatever its backoff."""
        dead = hosts.c.owner.is_not(None) if sole else hosts.c.owner == self._owner
        moment = _store_time(connection)
        for host in connection.execute(sa.select(hosts).where(dead)).all():
            ready = moment + seconds(self._delay(host))  # The dead run may have just sent a request.
            connection.execute(hosts.update().where(hosts.c.name == host.name).values(owner=None, ready_at=ready))
        if once:
            self._polled_before = started = now()
            connection.execute(feeds.update().values(due_at=started))
            connection.execute(urls.update().where(urls.c.due_at > started, urls.c.attempts > 0).values(due_at=started))
        connection.execute(robots.delete().where(robots.c.failure.is_not(None)))
        if self._settings.allow_private:
            refused = urls.c.failure == "private_address"
            connection.execute(urls.update().where(refused).values(due_at=now(), queued_at=now(), failure=None))

    def lease(self, connection: sa.Connection, most: int, with_pages: bool) -> list[Lease]:
        """Takes up to `most` hosts that have work due, the longest idle first."""
        moment = now()
        due = self._has_feeds(moment) | self._has_pages(moment) if with_pages else self._has_feeds(moment)
        query = sa.select(hosts).where(hosts.c.ready_at <= _store_time(connection), due)
        leases = self._take(connection, query.order_by(hosts.c.ready_at).limit(most))
        if not leases:
            return []
        by_host = {lease.host: lease for lease in leases}
        for row in connection.execute(
            sa.select(robots).where(robots.c.host.in_(by_host), robots.c.expires_at > moment)
        ):
            by_host[row.host].robots.append(row)
        for lease in leases:
            delay = max(lease.crawl_delay, self._settings.host_delay)
            batch = min(_BATCH, int(VISIT_SECONDS / delay) + 1) if delay else _BATCH
            values = {"host": lease.host, "now": moment, "polled_before": self._polled_before, "most": batch}
            lease.feeds = connection.execute(_DUE_FEEDS, values).all()
            lease.pages = connection.execute(_DUE_PAGES, values).all() if with_pages else ()
        return leases

    def borrow(self, connection: sa.Connection, names: Collection[str]) -> list[Lease]:
        """Takes those of the named hosts that are free, or will be once their delay is over."""
        add_hosts(connection, names)
        moment = _store_time(connection)
        resting = hosts.c.owner.is_(None) & (hosts.c.ready_at <= moment + seconds(self._settings.host_delay))
        free = resting | (hosts.c.ready_at <= moment)
        return self._take(connection, sa.select(hosts).where(hosts.c.name.in_(names), free))

    def _take(self, connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> list[Lease]:
        deadline = time.monotonic() + self._window
        moment = _store_time(connection)
        leases = []
        for host in connection.execute(query).all():
            expiry = moment + seconds(self._window + self._settings.fetch_timeout + self._delay(host))
            values = {"host": host.name, "seen": host.ready_at, "owner": self._owner, "ready_at": expiry}
            if connection.execute(_TAKE, values).rowcount:
                ready = time.monotonic() + (host.ready_at - moment).total_seconds()
                leases.append(Lease(host.name, host.delay, ready, deadline))
        return leases

    def release(self, connection: sa.Connection, leases: Sequence[Lease]) -> None:
        """Gives hosts back, each to be left alone for the rest of its delay."""
        clock = time.monotonic()
        moment = _store_time(connection)
        rows = [
            {"host": lease.host, "ready_at": moment + seconds(max(lease.ready - clock, 0)), "delay": lease.crawl_delay}
            for lease in leases
        ]
        if rows:
            mine = (hosts.c.name == sa.bindparam("host")) & (hosts.c.owner == self._owner)
            connection.execute(hosts.update().where(mine).values(owner=None), rows)

    def has_work_soon(self, connection: sa.Connection) -> bool:
        """Whether anything is worth waiting for: not a long backoff, nor a host that asked for a long pause."""
        soon, moment = now() + seconds(SOON), _store_time(connection)
        for host in connection.execute(sa.select(hosts).where(self._has_feeds(soon) | self._has_pages(soon))).all():
            patience = max(SOON, self._settings.host_delay, min(host.delay, _PATIENCE))
            if host.owner or host.ready_at <= moment + seconds(patience):
                return True
        return False

    def passed_over(self, connection: sa.Connection) -> Sequence[str]:
        """The sources that a run which has done its work did not poll, since their hosts asked for a long pause."""
        query = sa.select(feeds.c.url).where(feeds.c.parent_id.is_(None), _unpolled(self._polled_before))
        return connection.scalars(query).all()

    def _delay(self, host: Row) -> float:
        return float(max(host.delay, self._settings.host_delay))

    def _has_feeds(self, by: dt.datetime) -> sa.ColumnElement[bool]:
        return sa.exists().where(feeds.c.host == hosts.c.name, feeds.c.due_at <= by, _unpolled(self._polled_before))

    def _has_pages(self, by: dt.datetime) -> sa.ColumnElement[bool]:
        return sa.exists().where(urls.c.host == hosts.c.name, urls.c.due_at <= by)


def count_waiting(connection: sa.Connection) -> int:
    """How many URLs are still to be fetched."""
    return connection.execute(sa.select(sa.func.count()).where(urls.c.due_at.is_not(None))).scalar_one()


def _unpolled(since: dt.datetime | sa.BindParameter[dt.datetime]) -> sa.ColumnElement[bool]:
    return feeds.c.polled_at.is_(None) | (feeds.c.polled_at < since)


def _due(table: sa.Table, *columns: Any) -> sa.Select[*tuple[Any, ...]]:
    here = sa.select(*columns).where(table.c.host == sa.bindparam("host"), table.c.due_at <= sa.bindparam("now"))
    return here.order_by(table.c.due_at).limit(sa.bindparam("most", type_=sa.Integer))


_DUE_FEEDS = _due(feeds, *feeds.c["id", "location", "etag", "last_modified", "read_at", "interval"]).where(
    _unpolled(sa.bindparam("polled_before"))
)
_DUE_PAGES = _due(urls, *urls.c["id", "location"])
_TAKE = hosts.update().where(hosts.c.name == sa.bindparam("host"), hosts.c.ready_at == sa.bindparam("seen"))
