import contextlib
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import newsvoices
from newsvoices.aggregator.edits import history
from newsvoices.aggregator.writer import Aggregator
from newsvoices.indicators import audits
from newsvoices.schemas.events import FetchedPage
from newsvoices.settings import Settings
from newsvoices.store import outbox
from newsvoices.store.database import open_store
from newsvoices.store.feeds import feed_health
from newsvoices.store.formats import FORMAT, migrate
from newsvoices.store.tables import metadata
from tests.support.articles import tagged


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_store_of_every_released_format_opens_whole(tmp_path, version):
    path = tmp_path / "old.db"
    with contextlib.closing(sqlite3.connect(path)) as old:
        old.executescript(Path(__file__).with_name(f"format_{version}.sql").read_text("utf-8"))
    engine = open_store(path)
    with newsvoices.Store(path) as store:
        (row,) = store.report().rows
        assert (row.articles, row.women, row.men, row.unknown, row.coverage) == (2, 2, 1, 0, {"paywalled": 1})
        assert {(quote.speaker, quote.gender) for quote in store.quotes()} >= {("Sam Reed", "F"), ("Peter Voss", "M")}
        Aggregator(engine, Settings()).write([tagged(4, [("Sam Reed", None)])])
        assert store.report().rows[0].women == 3
    assert {(c.name, c.undone_at is None) for c in history(engine)} == {("Sam Reed", True), ("Peter Voss", False)}
    assert sorted(len(item.labels) for item in audits.items(engine, 1)) == [1, 2]
    assert [feed.outlet for feed in feed_health(engine)] == ["Harbour Post"]
    with engine.begin() as connection:
        ((_, waiting),) = outbox.take(connection, 10)
    assert b"Council backs plan" in FetchedPage.model_validate_json(waiting).content()


def test_migrations_give_the_tables_of_a_new_store(engine):
    def described():
        with engine.connect() as connection:
            assert compare_metadata(MigrationContext.configure(connection), metadata) == []
            assert connection.scalar(sa.text("SELECT version_num FROM alembic_version")) == str(FORMAT)
            found = sa.MetaData()
            found.reflect(connection)
        parts = [sa.schema.CreateTable(table) for table in found.tables.values()]
        parts += [sa.schema.CreateIndex(index) for table in found.tables.values() for index in table.indexes]
        return found, sorted(str(part.compile(engine)) for part in parts)

    tables, new = described()
    with engine.begin() as connection:
        tables.drop_all(connection)
        migrate(connection)
    assert described()[1] == new


def stored_format(url):
    with open_store(url).connect() as connection:
        return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))


def test_processes_that_start_together_all_open_a_new_store(store_url):
    with ProcessPoolExecutor(3) as pool:
        assert list(pool.map(stored_format, [store_url] * 3)) == [str(FORMAT)] * 3


def test_store_from_a_newer_release_is_refused_and_left_alone(engine, store_url, cli):
    with engine.begin() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '99'"))
    done = cli("migrate", "--db", store_url)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "upgrade newsvoices" in done.stderr
    with engine.connect() as connection:
        assert connection.scalar(sa.text("SELECT version_num FROM alembic_version")) == "99"


@pytest.mark.parametrize(
    ("db", "cause"),
    [
        ("notes.txt", "not a database"),
        ("missing/store.db", "does not exist"),
        ("/proc/store.db", "permissions"),
        ("mysql://host/db", "postgresql://"),
    ],
)
def test_store_that_cannot_be_opened_gives_one_line_with_the_cause(cli, tmp_path, db, cause):
    notes = tmp_path / "notes.txt"
    notes.write_text("Call the harbour master. " * 50)
    done = cli("migrate", "--db", db)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert cause in done.stderr
    assert notes.read_text() == "Call the harbour master. " * 50
