"""What the store relies on in SQLite and PostgreSQL, also where a server is set up in another way."""

import contextlib
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from newsvoices.aggregator.writer import Aggregator
from newsvoices.errors import UsageError
from newsvoices.indicators import evidence
from newsvoices.indicators.queries import Query
from newsvoices.settings import Settings
from newsvoices.store import database
from newsvoices.store.database import open_store, writing
from tests.support.articles import tagged


def remade(url, options="", setting="timezone = 'Asia/Tokyo'"):
    """The URL of another new database on the same server."""
    url = sa.make_url(url)
    server = sa.create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with server.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {url.database}_2 TEMPLATE template0 LOCALE 'C' {options}")
        connection.exec_driver_sql(f"ALTER DATABASE {url.database}_2 SET {setting}")
    server.dispose()
    return url.set(database=f"{url.database}_2").render_as_string(hide_password=False)


@pytest.mark.cluster
@pytest.mark.parametrize(
    "oddity", [{"options": "ENCODING 'SQL_ASCII'"}, {"setting": "default_transaction_isolation = 'repeatable read'"}]
)
def test_replicas_store_any_text_whatever_the_servers_defaults(postgres_url, oddity):
    engine = open_store(remade(postgres_url, **oddity))
    with ThreadPoolExecutor(3) as replicas:
        list(replicas.map(Aggregator(engine, Settings()).write, ([tagged(n, outlet="人民\0é")] for n in range(12))))
    assert [row.outlet for row in evidence.articles(engine, Query()).items] == ["人民é"] * 12
    engine.dispose()


@pytest.mark.cluster
def test_database_that_cannot_hold_every_script_is_refused(postgres_url):
    with pytest.raises(UsageError, match=r"LATIN1 .*UTF8"):
        open_store(remade(postgres_url, "ENCODING 'LATIN1'"))


@pytest.mark.cluster
def test_frozen_writer_does_not_hold_up_the_others_for_ever(postgres_url, monkeypatch):
    engine = open_store(postgres_url)
    monkeypatch.setattr(database, "LONGEST_PAUSE", "100ms")
    with pytest.raises(sa.exc.DBAPIError, match=r"timeout|closed"), writing(engine):
        monkeypatch.undo()
        Aggregator(engine, Settings()).write([tagged(1)])
    assert evidence.articles(engine, Query()).total == 1
    engine.dispose()


def test_results_are_synced_to_the_disk_before_they_are_confirmed(tmp_path):
    with writing(open_store(tmp_path / "store.db")) as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


def test_new_file_that_another_process_is_setting_up_is_waited_for(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "store.db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(0.2, other.rollback).start()
        with open_store(tmp_path / "store.db").connect() as connection:
            assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_command_leaves_the_whole_store_in_one_file(cli, tmp_path):
    assert cli("migrate").returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["newsvoices.db"]


def test_another_programs_database_is_left_alone_by_a_query(tmp_path):
    path = tmp_path / "library.sqlite"
    with contextlib.closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE books (title)")
    before = path.read_bytes()
    with pytest.raises(UsageError, match="no store of newsvoices"):
        open_store(path, create=False)
    assert path.read_bytes() == before
