"""The outbox, dead letters, retention and the lock, on both stores."""

import asyncio
import contextlib
import datetime as dt
import random

import pytest
import sqlalchemy as sa

from newsvoices.aggregator.writer import Aggregator
from newsvoices.errors import InputError
from newsvoices.runtime.messages import Message, dead_letter
from newsvoices.runtime.outages import in_transaction, store_failed
from newsvoices.runtime.sink import Sink
from newsvoices.settings import Settings
from newsvoices.stage import Rejected
from newsvoices.store import dead_letters, outbox, retention
from newsvoices.store.database import open_store
from newsvoices.store.lock import StoreBusy, hold
from newsvoices.store.tables import pages as tables
from newsvoices.topology import DEAD, TAGGED
from tests.support.articles import tagged
from tests.support.manual import follow
from tests.support.pipeline import done, page, queue, report, unfinished
from tests.support.servers import program, wait_until

OUTLET = "Harbour Post"


def store(engine, *messages):
    sink = Sink(engine, Settings())
    asyncio.run(sink.process(messages))
    return sink.endings


def result(key):
    return Message.of(TAGGED, tagged(f"{OUTLET}/{key}", "FM"))


def letter(key):
    return Message.of(DEAD, dead_letter(page(OUTLET, key).model_dump_json().encode(), "extractor", Rejected("x", "y")))


def letters(engine):
    with engine.connect() as connection:
        return dead_letters.find(connection)


def age(engine, days):
    then = dt.datetime.now(dt.UTC) - dt.timedelta(days=days)
    with engine.begin() as connection:
        connection.execute(tables.pages.update().values(changed_at=then))
        connection.execute(tables.dead_letters.update().values(created_at=then))


def test_each_page_is_taken_once_until_it_is_released(engine):
    queue(engine, [page(OUTLET, key) for key in range(5)])
    with engine.begin() as connection:
        taken = outbox.take(connection, 3) + outbox.take(connection, 3)
        assert len(taken) == len(set(taken)) == 5
        outbox.mark_done(connection, [page(OUTLET, 0).capture])
        assert outbox.release(connection, seconds=60) == 0
        assert outbox.release(connection) == 4
        assert len(outbox.take(connection, 9)) == 4


def test_pages_still_wait_when_their_taker_dies_before_it_commits(engine):
    queue(engine, [page(OUTLET, 1)])
    with engine.connect() as connection:
        assert outbox.take(connection, 1)
    with engine.connect() as connection:
        assert outbox.count(connection, "waiting") == 1


@pytest.mark.cluster
def test_two_takers_at_once_get_different_pages(postgres_url):
    engine = open_store(postgres_url)
    queue(engine, [page(OUTLET, key) for key in range(4)])
    with engine.begin() as first, engine.begin() as second:
        assert len({*outbox.take(first, 2), *outbox.take(second, 4)}) == 4
    engine.dispose()


def test_outcomes_in_any_order_and_repeated_give_one_report(engine, store_url):
    messages = [*map(result, range(6)), letter(1), letter(7)]
    queue(engine, [page(OUTLET, key) for key in (*range(6), 7)])
    store(engine, *messages)
    first = report(store_url), letters(engine)
    for seed in range(3):
        store(engine, *random.Random(seed).choices(messages, k=12))
    assert (report(store_url), letters(engine)) == first
    assert (first[0][0]["articles"], len(first[1]), unfinished(engine)) == (6, 2, 0)


def test_a_result_that_the_store_refuses_costs_that_result_alone(engine, monkeypatch):
    write = Aggregator.write

    def refuse(self, events):
        if any(event.capture.url.endswith("/1") and hasattr(event, "voices") for event in events):
            raise sa.exc.IntegrityError("INSERT", {"name": "Grace Holt"}, ValueError("no room"))
        write(self, events)

    monkeypatch.setattr(Aggregator, "write", refuse)
    queue(engine, [page(OUTLET, key) for key in range(3)])
    assert store(engine, *map(result, range(3))) == {("counted", ""): 2, ("failed", "refused"): 1}
    assert [(each.stage, each.detail) for each in letters(engine)] == [("aggregator", "no room")]
    assert unfinished(engine) == 0


def test_a_replayed_letter_stays_closed_when_it_is_delivered_again(engine):
    queue(engine, [page(OUTLET, 1)])
    store(engine, letter(1))
    with engine.begin() as connection:
        dead_letters.replay(connection, *letters(engine))
    store(engine, letter(1))
    assert (letters(engine), unfinished(engine)) == ([], 1)


def test_retention_drops_only_finished_pages_and_changes_no_figure(engine, store_url, monkeypatch):
    monkeypatch.setattr(retention, "CHUNK", 2)
    queue(engine, [page(OUTLET, key) for key in range(5)])
    store(engine, *map(result, range(3)), letter(3))
    before = report(store_url)
    age(engine, days=29)
    assert retention.expire(engine, days=30) == retention.expire(engine, days=1e12) == 0
    age(engine, days=31)
    assert retention.expire(engine, days=30) == 4
    assert (done(engine), unfinished(engine), report(store_url)) == (0, 1, before)
    (expired,) = letters(engine)
    with engine.connect() as connection:
        assert (expired.reason, expired.detail, dead_letters.content(connection, expired)) == ("x", "", None)
        with pytest.raises(InputError, match="no longer in the store"):
            dead_letters.replay(connection, expired)


@pytest.mark.cluster
def test_the_documented_backup_and_restore_of_sqlite_hold_for_a_store_in_use(tmp_path):
    programs, db = program("sqlite3", conda="sqlite", debian="sqlite3").parent, tmp_path / "newsvoices.db"
    engine = open_store(db)
    store(engine, result(1))
    twin = tmp_path / "twin.db"  # A report in this process would keep the store itself open during the restore.
    store(open_store(twin), result(1))
    follow("VACUUM INTO", tmp_path, programs)
    store(engine, result(2))
    log = tmp_path / "newsvoices.db-wal"
    left_by_a_kill = log.read_bytes()
    engine.dispose()
    log.write_bytes(left_by_a_kill)
    follow("cp backup.db", tmp_path, programs)
    assert report(db) == report(twin) != []


@pytest.mark.cluster
def test_a_missing_privilege_gives_one_line(postgres_url, cli):
    engine, role = open_store(postgres_url), f"{sa.make_url(postgres_url).database}_guest"
    with engine.begin() as connection:
        connection.execute(sa.text(f"CREATE ROLE {role} LOGIN"))
    engine.dispose()
    run = cli("migrate", "--db", sa.make_url(postgres_url).set(username=role))
    assert (run.returncode, len(run.stderr.splitlines())) == (2, 1), run.stderr
    assert "permission denied" in run.stderr


@pytest.mark.cluster
def test_work_leaves_a_server_that_has_become_read_only(postgres_url):
    engine = open_store(postgres_url)
    with engine.begin() as connection:  # Only this pooled connection, as after a failover.
        connection.execute(sa.text("SET default_transaction_read_only = on"))
    asyncio.run(asyncio.wait_for(in_transaction(engine, outbox.put, [page(OUTLET, 1)]), 60))
    assert unfinished(engine) == 1
    engine.dispose()


@pytest.mark.cluster
def test_a_transaction_that_the_server_ends_for_idleness_is_an_outage(postgres_url):
    engine = open_store(postgres_url)
    with pytest.raises(sa.exc.DBAPIError) as caught, engine.begin() as connection:
        connection.execute(sa.text("SET idle_in_transaction_session_timeout = 1"))
        wait_until(lambda: outbox.unfinished(connection), "the server to end it", 60)
    assert store_failed(caught.value)


def free(engine):
    with contextlib.suppress(StoreBusy), hold(engine):
        return True


def test_one_run_holds_a_store_at_a_time(engine):
    with hold(engine), pytest.raises(StoreBusy, match="another run is using this store"), hold(engine):
        pass
    wait_until(lambda: free(engine), "the lock to end")  # PostgreSQL notices a closed connection a moment later.
