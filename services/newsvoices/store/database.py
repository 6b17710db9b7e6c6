"""Opens the store, and the few statements that differ between SQLite and PostgreSQL."""

import datetime as dt
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from newsvoices.errors import UsageError

FORMAT = 1
"""The version of the store's tables, which is the latest revision in `migrations/`."""

_MIGRATION_LOCK = int.from_bytes(b"nvformat")

metadata = sa.MetaData()


class Instant(sa.TypeDecorator[dt.datetime]):
    """A moment in UTC. SQLite would drop its zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: dt.datetime | None, dialect: sa.Dialect) -> dt.datetime | None:
        return value and value.astimezone(dt.UTC).replace(tzinfo=None)

    def process_result_value(self, value: dt.datetime | None, dialect: sa.Dialect) -> dt.datetime | None:
        return value and value.replace(tzinfo=dt.UTC)


def open_store(db: str | Path, *, create: bool = True) -> sa.Engine:
    """The store at a path or URL, brought up to this release's format. Without `create`, a file must exist."""
    engine = _postgresql(str(db)) if "://" in str(db) else _sqlite(Path(db).expanduser(), create)
    try:
        with engine.connect() as connection:
            if _format(connection) < FORMAT:
                _migrate(connection)
    except BaseException:
        engine.dispose()
        raise
    return engine


def _postgresql(url: str) -> sa.Engine:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        parsed = None
    if parsed is None or parsed.get_backend_name() not in ("postgresql", "postgres"):
        raise UsageError("the store must be the path of a SQLite file, or postgresql://USER@HOST/DATABASE")
    return sa.create_engine(parsed.set(drivername="postgresql+psycopg"), pool_pre_ping=True)


def _sqlite(path: Path, create: bool) -> sa.Engine:
    if not create and not path.exists():
        raise UsageError(f"{path}: no such store; make one with `newsvoices run` or `import`, or name yours with --db")
    if not path.parent.is_dir():
        raise UsageError(f"{path}: the folder {path.parent} does not exist; create it, or choose another --db")
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), connect_args={"timeout": 60})
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _format(connection: sa.Connection) -> int:
    if not sa.inspect(connection).has_table("alembic_version"):
        return 0
    found = str(connection.scalar(sa.text("SELECT version_num FROM alembic_version")))
    if not found.isdigit() or int(found) > FORMAT:
        raise UsageError(
            f"{connection.engine.url.database}: the store has format {found}, and this release reads up to {FORMAT}; "
            "upgrade newsvoices"
        )
    return int(found)


def _migrate(connection: sa.Connection) -> None:
    """All or nothing, and one process at a time."""
    from alembic import command
    from alembic.config import Config

    is_sqlite = connection.dialect.name == "sqlite"
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "newsvoices.store:migrations")
    command.upgrade(config, "head")
    connection.commit()


def _configure_sqlite(connection: Any, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def upsert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that takes `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)
