"""The version of the store's tables, and the way from none or an older one to this release's."""

import sqlalchemy as sa

from newsvoices.errors import UsageError
from newsvoices.store.tables import crawl, metadata, pages, results  # noqa: F401 (they fill `metadata`)

FORMAT = 1
"""The latest revision in `migrations/`."""

_LOCK = int.from_bytes(b"nvformat")
_VERSION = sa.Table(
    "alembic_version",
    sa.MetaData(),
    sa.Column("version_num", sa.String(32)),
    sa.PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)


def stored_format(connection: sa.Connection) -> int:
    """0 for a database that holds no store. A store from a newer release is refused."""
    if not sa.inspect(connection).has_table(_VERSION.name):
        return 0
    found = str(connection.scalar(_VERSION.select()))
    if not found.isdigit() or int(found) > FORMAT:
        raise UsageError(
            f"{connection.engine.url.database}: the store has format {found}, and this release reads up to {FORMAT}; "
            "upgrade newsvoices"
        )
    return int(found)


def update(connection: sa.Connection) -> None:
    """All or nothing, and one process at a time. A new store does without Alembic, which is slow to load."""
    is_sqlite = connection.dialect.name == "sqlite"
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else f"SELECT pg_advisory_xact_lock({_LOCK})")
    if not (found := stored_format(connection)):
        metadata.create_all(connection, checkfirst=False)
        _VERSION.create(connection)
        connection.execute(_VERSION.insert().values(version_num=str(FORMAT)))
    elif found < FORMAT:
        migrate(connection)
    connection.commit()


def migrate(connection: sa.Connection) -> None:
    """Runs the revisions that the store lacks."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "newsvoices.store:migrations")
    command.upgrade(config, "head")
