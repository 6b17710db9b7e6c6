"""Opens the store, and the few statements that differ between SQLite and PostgreSQL."""

import datetime as dt
import importlib
import pkgutil
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

metadata = sa.MetaData()


class Instant(sa.TypeDecorator[dt.datetime]):
    """A moment in UTC. SQLite would drop its zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: dt.datetime | None, dialect: sa.Dialect) -> dt.datetime | None:
        return value and value.astimezone(dt.UTC).replace(tzinfo=None)

    def process_result_value(self, value: dt.datetime | None, dialect: sa.Dialect) -> dt.datetime | None:
        return value and value.replace(tzinfo=dt.UTC)


def open_store(db: str | Path) -> sa.Engine:
    """The store at a path or URL, with its tables in place."""
    if "://" in str(db):
        engine = sa.create_engine(sa.make_url(str(db)).set(drivername="postgresql+psycopg"), pool_pre_ping=True)
    else:
        engine = sa.create_engine(sa.URL.create("sqlite", database=str(db)), connect_args={"timeout": 60})
        sa.event.listen(engine, "connect", _configure_sqlite)
    for module in pkgutil.iter_modules([str(Path(__file__).with_name("tables"))]):
        importlib.import_module(f"newsvoices.store.tables.{module.name}")
    metadata.create_all(engine)
    return engine


def _configure_sqlite(connection: Any, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def upsert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that takes `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)
