"""The services on Apache Kafka and PostgreSQL, through the faults of production.

The tests share one cluster, and leave it running. Pages are published again only after an hour, so an event
that a service lost would show as a page that never ends.
"""

import json
import uuid
from unittest import mock

import psycopg
import pytest
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from newsvoices.errors import UsageError
from newsvoices.runtime.kafka import topics
from newsvoices.store import dead_letters
from newsvoices.store.database import open_store
from newsvoices.topology import EXTRACTED, FETCHED, SERVICES, STAGES, TAGGED, TOPICS
from tests.support.cluster import Cluster, administer
from tests.support.manual import follow
from tests.support.pipeline import Process, command, done, html, page, queue, report, site, unfinished
from tests.support.servers import Postgres, wait_until

pytestmark = pytest.mark.cluster

WAVES = {"killed": 120, "scaling": 160, "broker": 40, "store": 40, "drain": 40}
SLOW = {"FAULTS_DELAY": "0.03"}


def wave(outlet):
    return [page(outlet, key) for key in range(WAVES[outlet])]


@pytest.fixture(scope="module")
def feed():
    with site({f"story-{key}": html(f"crawled-{key}") for key in range(12)} | {"gone": None}) as url:
        yield url


@pytest.fixture(scope="module")
def local_db(feed, tmp_path_factory):
    """What one undisturbed local run makes of every page that these tests send."""
    folder = tmp_path_factory.mktemp("local")
    engine = open_store(folder / "newsvoices.db")
    queue(engine, [fetched for outlet in WAVES for fetched in wave(outlet)])
    engine.dispose()
    with Process(folder, "run", feed, "--once", "--allow-private", "--host-delay=0") as run:
        assert run.wait(600) == 0, run.output
    return folder / "newsvoices.db"


@pytest.fixture(scope="module")
def database():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def cluster(broker, database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("services")
    with Cluster(folder, broker.address, database.address, SLOW, allow_private=True, host_delay=0) as cluster:
        cluster.start()
        cluster.wait_until_ready()
        yield cluster


@pytest.fixture
def check(cluster, local_db):
    """Waits for the cluster, and compares its report with the local runtime's."""

    def check(outlet):
        cluster.settle()
        rows = report(cluster.db, "--outlet", outlet)
        assert rows and rows == report(local_db, "--outlet", outlet)
        assert letters(cluster) == []

    return check


def letters(cluster):
    with cluster.engine.connect() as connection:
        return dead_letters.find(connection)


def start_wave(cluster, outlet, busy="tagger"):
    """Returns when that service is in the middle of the wave."""
    (process,) = cluster.replicas[busy]
    before = process.metric("newsvoices_outcomes_total")
    queue(cluster.engine, wave(outlet))
    cluster.wait_until(lambda: process.metric("newsvoices_outcomes_total") > before, f"the {busy} to be busy")


def test_a_crawl_gives_the_local_runtime_s_report(cluster, check, feed, local_db):
    before = done(cluster.engine)
    command("feeds", "add", feed, "--db", cluster.db, env=cluster.env)
    cluster.wait_until(lambda: done(cluster.engine) == before + 13, "the crawl")
    (outlet,) = {row["outlet"] for row in report(local_db)} - set(WAVES)
    check(outlet)


def test_a_restore_loses_no_result_and_a_replay_of_every_topic_changes_no_figure(cluster, database, tmp_path):
    queue(cluster.engine, [page("restored", key) for key in range(4)])
    follow("pg_dump", tmp_path, database.programs, cluster.env)
    queue(cluster.engine, [page("restored", key) for key in range(4, 8)])
    cluster.settle()
    before, stages = report(cluster.db), [service.name for service in STAGES]
    with mock.patch.object(topics, "SESSION_SECONDS", 1), pytest.raises(UsageError, match="aggregator is running"):
        cluster.rewind("aggregator")
    cluster.kill("tagger")  # It stays in its group for some seconds, which `rewind` waits out.
    cluster.stop("crawler", "extractor", "byline", "aggregator")

    follow("pg_restore", tmp_path, database.programs, cluster.env)
    assert report(cluster.db) != before
    cluster.start("aggregator")
    cluster.wait_until(lambda: not cluster.backlog()["aggregator"], "the results to be read again")
    assert report(cluster.db) == before

    cluster.rewind(*stages)
    assert min(cluster.backlog()[name] for name in stages) >= 8
    cluster.start("crawler", *stages)
    cluster.settle()
    assert report(cluster.db) == before


def test_kill_9_of_each_service_in_turn_loses_nothing(cluster, check):
    start_wave(cluster, "killed", busy="aggregator")
    for name in SERVICES:
        cluster.kill(name)
        assert unfinished(cluster.engine)
        cluster.start(name)
    check("killed")


def test_taggers_go_from_1_to_3_to_1_under_load(cluster, check):
    fetched = wave("scaling")

    def under_load(condition, what):
        def trickle():
            queue(cluster.engine, fetched[-2:])
            del fetched[-2:]
            return condition()

        cluster.wait_until(trickle, what)

    cluster.start("tagger", "tagger")
    cluster.wait_until(lambda: all(each.get("/healthz") for each in cluster.replicas["tagger"]), "the new taggers")
    under_load(lambda: cluster.members("tagger") == 3, "three taggers")
    queue(cluster.engine, [fetched.pop() for _ in range(len(fetched) // 2)])
    cluster.wait_until(lambda: cluster.replicas["tagger"][-1].metric("newsvoices_outcomes_total"), "shared work")
    queue(cluster.engine, fetched)
    cluster.stop("tagger", "tagger")
    check("scaling")
    assert cluster.members("tagger") == 1


def test_an_outage_of_the_broker_pauses_work(cluster, check, broker):
    start_wave(cluster, "broker")
    broker.stop()
    try:
        for process in cluster.processes:
            cluster.wait_until(lambda: "broker" in process.get("/readyz").text, "the outage to show")  # noqa: B023
            assert (process.ready(), process.get("/healthz").status_code) == (False, 200)
        assert unfinished(cluster.engine)
    finally:
        broker.start()
    cluster.wait_until_ready()
    check("broker")


def test_an_outage_of_the_store_pauses_work(cluster, check, database):
    start_wave(cluster, "store", busy="extractor")
    database.stop()
    try:
        for process in (*cluster.replicas["crawler"], *cluster.replicas["aggregator"]):
            cluster.wait_until(lambda: "store" in process.get("/readyz").text, "the outage to show")  # noqa: B023
        cluster.wait_until(lambda: "paused until the store" in process.output, "the aggregator to pause")
        assert cluster.replicas["tagger"][0].ready()
    finally:
        database.start()
    cluster.wait_until_ready()
    check("store")


def test_a_store_that_turns_read_only_pauses_work_and_shows_in_readyz(cluster, database):
    def set_read_only(value):
        with psycopg.connect(database.address, autocommit=True) as connection:
            connection.execute(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
            connection.execute("SELECT pg_reload_conf()")

    (crawler,) = cluster.replicas["crawler"]
    set_read_only("on")
    try:
        cluster.wait_until(lambda: crawler.get("/readyz").text == "waiting for the store\n", "the pause to show")
        assert "read-only transaction" in crawler.output
    finally:
        set_read_only("off")
    cluster.wait_until_ready()


def test_sigterm_commits_all_that_a_service_has_sent_on(cluster, check):
    cluster.stop("tagger")
    queue(cluster.engine, wave("drain"))
    (byline,) = cluster.replicas["byline"]
    cluster.wait_until(lambda: cluster.backlog()["tagger"], "the byline service to be busy")
    cluster.stop("byline")
    cluster.wait_until(lambda: not cluster.backlog()["extractor"], "the extractor to finish")
    status = json.loads(command("status", "--format=json", env=cluster.env))
    assert status["byline"]["waiting"] + status["tagger"]["waiting"] == status["outbox"]["waiting"] == WAVES["drain"]
    assert "error" not in byline.output
    (crawler,) = cluster.replicas["crawler"]
    lag = status["tagger"]["waiting"]
    cluster.wait_until(lambda: crawler.metric("newsvoices_consumer_lag", stage="tagger") == lag, "the lag to show")
    cluster.start("byline", "tagger")
    check("drain")


def test_events_behind_a_malformed_one_go_on_and_unknown_fields_are_ignored(cluster):
    newer = page("newer", 1).model_dump(mode="json")
    newer["capture"]["mood"] = newer["weather"] = "fair"
    cluster.send(FETCHED, b"\xff\x00", None, b'{"capture": 7}', json.dumps(newer).encode())
    cluster.send(TAGGED, b"[]")
    cluster.wait_until(lambda: len(letters(cluster)) == 4, "the dead letters")
    cluster.settle()
    assert report(cluster.db, "--outlet=newer")[0]["articles"] == 1
    assert sorted((each.stage, each.reason) for each in letters(cluster)) == [
        ("aggregator", "malformed"),
        *[("extractor", "malformed")] * 3,
    ]
    assert command("dead-letters", "discard", "--reason=malformed", "--db", cluster.db) == "Discarded: 4\n"


def configure(broker, topic, **configs):
    """Replaces a topic's settings, if any are given, and returns them all."""
    if configs:
        changed = ConfigResource(ConfigResourceType.TOPIC, topic, configs)
        administer(broker.address, lambda admin: admin.alter_configs([changed]))
    whole = ConfigResource(ConfigResourceType.TOPIC, topic)
    (described,) = administer(broker.address, lambda admin: admin.describe_configs([whole]))
    return {name: value for name, value, *_ in described.resources[0][4]}


def test_an_output_that_the_broker_refuses_is_a_dead_letter_that_can_be_replayed(cluster, broker):
    topic = EXTRACTED.address(cluster.settings.kafka_prefix)

    def limit():
        return int(configure(broker, topic)["max.message.bytes"])

    configure(broker, topic, **{"max.message.bytes": "100"})
    cluster.wait_until(lambda: limit() == 100, "the lower limit")
    queue(cluster.engine, [page("refused", 1)])
    cluster.settle()
    assert [(each.stage, each.reason) for each in letters(cluster)] == [("extractor", "too_large")]
    command("topics", env=cluster.env)
    cluster.wait_until(lambda: limit() > 100, "the usual limit")
    command("dead-letters", "replay", "--all", "--db", cluster.db)
    cluster.settle()
    assert report(cluster.db, "--outlet=refused")[0]["articles"] == 1


def test_a_page_whose_event_is_lost_is_published_again_but_a_slow_one_is_not(cluster):
    cluster.stop("crawler", "extractor")
    cluster.env["NEWSVOICES_REPUBLISH_SECONDS"] = "0.2"
    cluster.start("crawler")
    (crawler,) = cluster.replicas["crawler"]
    queue(cluster.engine, [page("lost", 1)])
    cluster.wait_until(lambda: crawler.ready() and crawler.metric("newsvoices_consumer_lag") == 1, "the lag to show")
    assert cluster.backlog()["extractor"] == 1
    cluster.lose_events(FETCHED)
    cluster.start("extractor")
    cluster.settle()
    assert report(cluster.db, "--outlet=lost")[0]["articles"] == 1


def test_topics_can_be_run_again_and_keeps_an_operator_s_settings(broker):
    env = {"NEWSVOICES_KAFKA_BROKERS": broker.address, "NEWSVOICES_KAFKA_PREFIX": f"t{uuid.uuid4().hex[:8]}"}
    topic = FETCHED.address(env["NEWSVOICES_KAFKA_PREFIX"])
    assert command("topics", env=env | {"NEWSVOICES_KAFKA_PARTITIONS": "1"}).count(": 1 partitions") == len(TOPICS)
    configure(broker, topic, **{"retention.bytes": "1000000"})
    wait_until(lambda: configure(broker, topic)["retention.bytes"] == "1000000", "the operator's setting")
    env |= {"NEWSVOICES_KAFKA_PARTITIONS": "2", "NEWSVOICES_KAFKA_RETENTION_DAYS": "2"}
    assert command("topics", env=env) == command("topics", env=env | {"NEWSVOICES_KAFKA_PARTITIONS": "1"})
    wait_until(lambda: configure(broker, topic)["retention.ms"] == "172800000", "the new retention")
    assert configure(broker, topic)["retention.bytes"] == "1000000"


def test_a_service_works_over_tls_with_sasl(broker, postgres_url, tmp_path):
    secure = {
        "kafka_ca_file": broker.certificate,
        "kafka_sasl_mechanism": "SCRAM-SHA-512",
        "kafka_username": broker.username,
        "kafka_password": broker.password,
    }
    with Cluster(tmp_path, broker.secure_address, postgres_url, kafka_partitions=1, **secure) as cluster:
        queue(cluster.engine, [page("secure", 1)])
        cluster.start("crawler", "extractor")
        cluster.wait_until(lambda: cluster.backlog()["byline"] == 1, "the extractor's output")
        for wrong in (
            {"NEWSVOICES_KAFKA_PASSWORD": "wrong"},
            {"NEWSVOICES_KAFKA_CA_FILE": "", "NEWSVOICES_KAFKA_TLS": "1"},
        ):
            with Process(tmp_path, "topics", env=cluster.env | wrong) as refused:
                assert (refused.wait(600), len(refused.output.splitlines())) == (2, 1), refused.output
                assert "TLS and SASL" in refused.output


def test_a_service_waits_for_its_topics_and_stops_while_it_waits(broker, tmp_path):
    env = {"NEWSVOICES_KAFKA_BROKERS": broker.address, "NEWSVOICES_KAFKA_PREFIX": "absent"}
    with Process(tmp_path, "service", "byline", env=env) as service:
        service.wait_until(lambda: "run `newsvoices topics`" in service.output, "the advice")
        assert not service.ready()
        service.terminate()
        assert service.wait(60) == 0, service.output


def test_a_service_that_refuses_most_events_stops_and_leaves_the_rest_waiting(broker, postgres_url, tmp_path):
    with Cluster(tmp_path, broker.address, postgres_url, kafka_partitions=1) as cluster:
        cluster.send(EXTRACTED, *(b"%d" % number for number in range(100)))
        cluster.start("byline")
        (byline,) = cluster.processes
        assert byline.wait(600) == 2, byline.output
        assert "events became dead letters (malformed" in byline.output
        backlog = cluster.backlog()
        assert 0 < backlog["byline"] == 100 - backlog["aggregator"] < 50
