"""Opens the store, and holds what differs between SQLite and PostgreSQL."""

import atexit
import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from newsvoices.errors import UsageError
from newsvoices.store import formats

LONGEST_PAUSE = "2min"
"""How long PostgreSQL lets a frozen or unreachable writer hold up the others."""

_WRITERS_LOCK = 0x6E65777376  # Any number would do, as long as every writer uses the same.
_READ_ONLY = "25006"
_OLDEST_SQLITE = (3, 35)  # The first with RETURNING.
_opened = weakref.WeakSet[sa.Engine]()


def open_store(db: str | Path, *, create: bool = True) -> sa.Engine:
    """The store at a path or URL, brought up to this release's format. Without `create`, it must exist."""
    engine = _postgresql(str(db)) if "://" in str(db) else _sqlite(Path(db).expanduser(), create)
    try:
        with engine.connect() as connection:
            found = formats.stored_format(connection)
            if not found and not create and sa.inspect(connection).get_table_names():
                raise UsageError(f"{engine.url.database}: a database, but no store of newsvoices; name yours with --db")
            if engine.dialect.name == "sqlite":
                _write_ahead(connection)
            else:
                _check_encoding(connection)
            if found < formats.FORMAT:
                formats.update(connection)
    except BaseException:
        engine.dispose()
        raise
    _opened.add(engine)
    return engine


@atexit.register
def _close_all() -> None:
    """SQLite moves its log into the file when the last connection closes, so that the file alone is a whole copy."""
    for engine in _opened:
        engine.dispose()


def _postgresql(url: str) -> sa.Engine:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        parsed = None
    if parsed is None or parsed.get_backend_name() not in ("postgresql", "postgres"):
        raise UsageError("the store must be the path of a SQLite file, or postgresql://USER@HOST/DATABASE")
    # Left alone, TCP takes from minutes to hours to notice that a server has vanished.
    timeouts = {
        "connect_timeout": "10",
        "keepalives_idle": "10",
        "keepalives_interval": "5",
        "tcp_user_timeout": "30000",
    }
    query = {**timeouts, **parsed.query, "client_encoding": "utf8"}
    # A stricter level, which a server may have as its default, would hide what the last holder of a lock wrote.
    engine = sa.create_engine(
        parsed.set(drivername="postgresql+psycopg", query=query), isolation_level="READ COMMITTED", pool_pre_ping=True
    )
    sa.event.listen(engine, "handle_error", _drop_if_read_only)
    return engine


def _drop_if_read_only(context: sa.engine.ExceptionContext) -> None:
    """After a failover the pool's connections lead to a standby, and only new ones find the primary."""
    context.is_disconnect |= getattr(context.original_exception, "sqlstate", None) == _READ_ONLY


def _check_encoding(connection: sa.Connection) -> None:
    """SQL_ASCII keeps whatever bytes it is given."""
    if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) not in ("UTF8", "SQL_ASCII"):
        name = connection.engine.url.database
        raise UsageError(f"{name}: {encoding} cannot hold every script; create the database with ENCODING 'UTF8'")


def _sqlite(path: Path, create: bool) -> sa.Engine:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise UsageError(f"this Python has SQLite {sqlite3.sqlite_version}; use one with 3.35 or newer, or PostgreSQL")
    if not create and not path.exists():
        raise UsageError(f"{path}: no such store; make one with `newsvoices run` or `import`, or name yours with --db")
    if not path.parent.is_dir():
        raise UsageError(f"{path}: the folder {path.parent} does not exist; create it, or choose another --db")
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), connect_args={"timeout": 60})
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: Any, _: object) -> None:
    """In a large store each article touches some twenty pages of indexes, and a batch outgrows the usual 2 MB cache."""
    for pragma in ("synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON", "cache_size=-16000"):
        connection.execute(f"PRAGMA {pragma}")


def _write_ahead(connection: sa.Connection) -> None:
    """The file keeps the mode. When two processes set it at once, SQLite refuses one without waiting."""
    try:
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    except sa.exc.OperationalError:
        connection.exec_driver_sql("BEGIN IMMEDIATE")  # This does wait.
        connection.rollback()
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")


@contextmanager
def writing(engine: sa.Engine) -> Iterator[sa.Connection]:
    """A transaction that no other writer of results overlaps, and that outlasts a power cut. Readers never wait for it.

    Taking turns is what lets copies of a story, or an article and a correction, arrive at two replicas at once.
    """
    with engine.connect() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA synchronous=FULL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            patience = sa.func.set_config("idle_in_transaction_session_timeout", LONGEST_PAUSE, True)
            connection.execute(sa.select(patience, sa.func.pg_advisory_xact_lock(_WRITERS_LOCK)))
        yield connection
        connection.commit()
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA synchronous=NORMAL")


def upsert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that takes `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)
