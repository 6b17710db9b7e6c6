"""When a Faust worker commits and how it ends, with a stand-in for the stage."""

import asyncio
import threading
import uuid

import pytest
from aiokafka import AIOKafkaConsumer
from aiokafka.consumer.subscription_state import SubscriptionState
from aiokafka.errors import KafkaError

from newsvoices.runtime.kafka.publisher import open_publisher
from newsvoices.runtime.kafka.topics import open_cluster
from newsvoices.runtime.kafka.worker import Worker
from newsvoices.runtime.messages import Message
from newsvoices.settings import Settings
from newsvoices.topology import CRAWLER, EXTRACTOR, FETCHED
from tests.support.servers import free_port

EVENTS = 100


class Stage:
    """Host and publisher in one. The first batch is confirmed only once `confirm` is set."""

    batch, workers = 4, 1

    def __init__(self):
        self.confirm, self.overtaken, self.sent = asyncio.Event(), asyncio.Event(), 0

    async def process(self, messages):
        return messages

    async def send(self, messages):
        if messages[0].value == b"0":
            await self.confirm.wait()
        self.sent += len(messages)
        self.overtaken.set()


@pytest.mark.cluster
def test_a_slow_batch_holds_back_commits_alone_and_outlasts_a_long_pause_a_stop_and_a_rebalance(broker, monkeypatch):
    settings = Settings(kafka_brokers=broker.address, kafka_prefix=f"t{uuid.uuid4().hex[:8]}", kafka_partitions=1)
    rival = {"group_id": EXTRACTOR.group(settings.kafka_prefix), "enable_auto_commit": False}

    async def run():
        async with asyncio.timeout(120), open_cluster(settings) as cluster:
            await cluster.ensure_topics()
            async with open_publisher(CRAWLER, settings) as publisher:
                await publisher.send([Message(FETCHED, None, b"%d" % number) for number in range(EVENTS)])
            stage, stop = Stage(), asyncio.Event()
            working = asyncio.create_task(Worker(EXTRACTOR, settings, stage, stage).run(stop))
            await stage.overtaken.wait()
            monkeypatch.setattr(SubscriptionState, "fetcher_idle_time", 86_400)
            await asyncio.sleep(2.5)  # Faust commits, and sends a heartbeat, each second.
            assert await cluster.backlog([EXTRACTOR]) == {"extractor": EVENTS}

            stop.set()
            other = AIOKafkaConsumer(FETCHED.address(settings.kafka_prefix), bootstrap_servers=broker.address, **rival)
            joining = asyncio.create_task(other.start())
            await asyncio.sleep(2.5)
            assert not joining.done()  # The worker is still a member, and the group waits for it.
            stage.confirm.set()
            await asyncio.gather(working, joining)
            await other.stop()
            assert await cluster.backlog([EXTRACTOR]) == {"extractor": EVENTS - stage.sent}

    asyncio.run(run())


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_faust_worker_that_loses_its_broker_reports_an_outage_and_no_traceback(capfd):
    settings = Settings(kafka_brokers=f"127.0.0.1:{free_port()}")

    async def run():
        async with asyncio.timeout(120):
            await Worker(EXTRACTOR, settings, Stage(), publisher=None).run(asyncio.Event())

    threads = set(threading.enumerate())
    with pytest.raises(KafkaError):
        asyncio.run(run())
    for thread in set(threading.enumerate()) - threads:
        thread.join()
    assert "Traceback" not in capfd.readouterr().err
