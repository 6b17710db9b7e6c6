"""Leases hosts. Only the holder of a host's lease sends it requests, however many crawlers run."""

import datetime as dt
import time
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from newsvoices.crawler.failures import SOON
from newsvoices.settings import Settings
from newsvoices.store.database import upsert
from newsvoices.store.tables import Instant
from newsvoices.store.tables.crawl import feeds, hosts, robots, urls

VISIT_SECONDS = 10
"""A host is given back after this long, so that the others get their turn."""

Row = sa.Row[*tuple[Any, ...]]

_BATCH = 50
_PATIENCE = 300  # The longest Crawl-delay that a run waits out when it is to stop once its work is done.
_ADVISORY_LOCK = 0x6E65_7773

# These run several times a second, and building one costs more than running it.
_Query = sa.Select[*tuple[Any, ...]]
_HOST, _BY, _MOST = (
    sa.bindparam("host", type_=sa.Text),
    sa.bindparam("by", type_=Instant),
    sa.bindparam("most", type_=sa.Integer),
)
_UNPOLLED = feeds.c.polled_at.is_(None) | (feeds.c.polled_at < sa.bindparam("since"))
_UNDEFERRED = urls.c.deferred_at.is_(None) | (urls.c.deferred_at < sa.bindparam("since"))
_HAS_FEEDS = sa.exists().where(feeds.c.host == hosts.c.name, feeds.c.due_at <= _BY, _UNPOLLED)
_HAS_PAGES = sa.exists().where(urls.c.host == hosts.c.name, urls.c.due_at <= _BY, _UNDEFERRED)
_FREE = sa.select(hosts).where(hosts.c.ready_at <= sa.bindparam("free_at")).order_by(hosts.c.ready_at).limit(_MOST)
_WITH_FEEDS, _WITH_WORK = _FREE.where(_HAS_FEEDS), _FREE.where(_HAS_FEEDS | _HAS_PAGES)
_TAKE = hosts.update().where(hosts.c.name == _HOST, hosts.c.ready_at == sa.bindparam("seen"))
_RELEASE = hosts.update().where(hosts.c.name == _HOST, hosts.c.owner == sa.bindparam("holder")).values(owner=None)
_ROBOTS = sa.select(robots).where(robots.c.host.in_(sa.bindparam("hosts")), robots.c.expires_at > _BY)
_DUE_FEEDS = (
    sa.select(*feeds.c["id", "location", "etag", "last_modified", "read_at", "interval"])
    .where(feeds.c.host == _HOST, feeds.c.due_at <= _BY, _UNPOLLED)
    .order_by(feeds.c.due_at)
    .limit(_MOST)
)
_DUE_PAGES = (
    sa.select(*urls.c["id", "location"])
    .where(urls.c.host == _HOST, urls.c.due_at <= _BY, _UNDEFERRED)
    .order_by(urls.c.due_at)
    .limit(_MOST)
)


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
    """One crawler's view of what is due. If `once`, nothing that this run has polled or put off is due again."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._owner = uuid.uuid4().hex
        # Room for the last task of a visit to follow every redirect of a robots.txt first.
        self._window = 3 * VISIT_SECONDS + 6 * settings.host_delay
        self._since = dt.datetime.max.replace(tzinfo=dt.UTC)

    def start(self, connection: sa.Connection, once: bool, sole: bool) -> None:
        """Voids dead leases. A run that will stop also tries everything that is waiting, whatever its backoff."""
        dead = hosts.c.owner.is_not(None) if sole else hosts.c.owner == self._owner
        moment = _store_time(connection)
        for host in connection.execute(sa.select(hosts).where(dead)).all():
            ready = moment + seconds(self._delay(host))  # The dead run may have just sent a request.
            connection.execute(hosts.update().where(hosts.c.name == host.name).values(owner=None, ready_at=ready))
        if once:
            self._since = started = now()
            connection.execute(feeds.update().values(due_at=started))
            connection.execute(urls.update().where(urls.c.due_at > started, urls.c.attempts > 0).values(due_at=started))
        connection.execute(robots.delete().where(robots.c.failure.is_not(None)))
        if self._settings.allow_private:
            refused = urls.c.failure == "private_address"
            connection.execute(urls.update().where(refused).values(due_at=now(), queued_at=now(), failure=None))

    def lease(self, connection: sa.Connection, most: int, with_pages: bool) -> list[Lease]:
        """Takes up to `most` hosts that have work due, the longest idle first."""
        moment = now()
        values = {"by": moment, "since": self._since}
        free = {"free_at": _store_time(connection), "most": most}
        leases = self._take(connection, _WITH_WORK if with_pages else _WITH_FEEDS, values | free)
        if not leases:
            return []
        by_host = {lease.host: lease for lease in leases}
        for row in connection.execute(_ROBOTS, {"hosts": list(by_host), "by": moment}):
            by_host[row.host].robots.append(row)
        for lease in leases:
            delay = max(lease.crawl_delay, self._settings.host_delay)
            batch = min(_BATCH, int(VISIT_SECONDS / delay) + 1) if delay else _BATCH
            here = values | {"host": lease.host, "most": batch}
            lease.feeds = connection.execute(_DUE_FEEDS, here).all()
            lease.pages = connection.execute(_DUE_PAGES, here).all() if with_pages else ()
        return leases

    def borrow(self, connection: sa.Connection, names: Collection[str]) -> list[Lease]:
        """Takes those of the named hosts that are free, or will be once their delay is over."""
        add_hosts(connection, names)
        moment = _store_time(connection)
        resting = hosts.c.owner.is_(None) & (hosts.c.ready_at <= moment + seconds(self._settings.host_delay))
        free = resting | (hosts.c.ready_at <= moment)
        return self._take(connection, sa.select(hosts).where(hosts.c.name.in_(names), free), {})

    def _take(self, connection: sa.Connection, query: _Query, values: Mapping[str, Any]) -> list[Lease]:
        deadline = time.monotonic() + self._window
        moment = _store_time(connection)
        leases = []
        for host in connection.execute(query, values).all():
            expiry = moment + seconds(self._window + self._settings.fetch_timeout + self._delay(host))
            taken = {"host": host.name, "seen": host.ready_at, "owner": self._owner, "ready_at": expiry}
            if connection.execute(_TAKE, taken).rowcount:
                ready = time.monotonic() + (host.ready_at - moment).total_seconds()
                leases.append(Lease(host.name, host.delay, ready, deadline))
        return leases

    def release(self, connection: sa.Connection, leases: Sequence[Lease]) -> None:
        """Gives hosts back, each to be left alone for the rest of its delay."""
        clock = time.monotonic()
        moment = _store_time(connection)
        rows = [
            {"host": lease.host, "holder": self._owner, "delay": lease.crawl_delay}
            | {"ready_at": moment + seconds(max(lease.ready - clock, 0))}
            for lease in leases
        ]
        if rows:
            connection.execute(_RELEASE, rows)

    def has_work_soon(self, connection: sa.Connection) -> bool:
        """Whether anything is worth waiting for: not a long backoff, nor a host that asked for a long pause."""
        moment = _store_time(connection)
        values = {"by": now() + seconds(SOON), "since": self._since}
        for host in connection.execute(sa.select(hosts).where(_HAS_FEEDS | _HAS_PAGES), values).all():
            patience = max(SOON, self._settings.host_delay, min(host.delay, _PATIENCE))
            if host.owner or host.ready_at <= moment + seconds(patience):
                return True
        return False

    def passed_over(self, connection: sa.Connection) -> Sequence[str]:
        """The sources that a finished run did not poll, or not all through, since a host asked for a long pause."""
        unpolled = sa.select(feeds.c.source_id).where(_UNPOLLED).correlate(None)
        query = sa.select(feeds.c.url).where(feeds.c.id.in_(unpolled))
        return connection.scalars(query, {"since": self._since}).all()

    def _delay(self, host: Row) -> float:
        return float(max(host.delay, self._settings.host_delay))


def count_waiting(connection: sa.Connection) -> int:
    """How many URLs are still to be fetched."""
    return connection.execute(sa.select(sa.func.count()).where(urls.c.due_at.is_not(None))).scalar_one()
