"""The Kafka services as real processes, with topics and consumer groups of their own."""

import asyncio
import uuid

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, RecordsToDelete

from newsvoices.runtime.kafka import topics
from newsvoices.settings import Settings
from newsvoices.store.database import open_store
from newsvoices.topology import SERVICES
from tests.support.pipeline import Process, command, unfinished, watch


class Cluster:
    """`settings` reach every service as variables, and so does `env`."""

    def __init__(self, folder, broker, db, env=None, module="tests.support.faulty", **settings):
        settings = {"db": db, "kafka_brokers": broker, "kafka_prefix": f"t{uuid.uuid4().hex[:8]}"} | settings
        self.settings = Settings(**settings)
        self.env = {f"NEWSVOICES_{name.upper()}": str(value) for name, value in settings.items()} | (env or {})
        self.db, self.engine, self._folder, self._module = db, open_store(db), folder, module
        self.replicas = {name: [] for name in SERVICES}
        topics.ask(self.settings, topics.Cluster.ensure_topics)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in SERVICES:
            self.kill(name)
        self.engine.dispose()

    @property
    def processes(self):
        return [process for replicas in self.replicas.values() for process in replicas]

    def start(self, *names, **options):
        for name in names or SERVICES:
            process = Process(self._folder, "service", name, env=self.env, module=self._module, **options)
            self.replicas[name].append(process)

    def kill(self, name):
        while self.replicas[name]:
            self.replicas[name].pop().__exit__()

    def stop(self, *names):
        """Sends SIGTERM to one replica for each name, and expects a clean end."""
        stopping = [self.replicas[name].pop() for name in names]
        for process in stopping:
            process.terminate()
        for process in stopping:
            with process:
                assert process.wait(600) == 0, process.output

    def wait_until(self, condition, what, seconds=600):
        return watch(self.processes, condition, what, seconds)

    def wait_until_ready(self):
        self.wait_until(lambda: all(process.ready() for process in self.processes), "every service to be ready")

    def backlog(self):
        return topics.ask(self.settings, topics.Cluster.backlog)

    def settle(self, seconds=600):
        """Waits until every page has its outcome and every event is committed."""
        self.wait_until(lambda: not unfinished(self.engine), "the outbox to empty", seconds)
        self.wait_until(lambda: not any(self.backlog().values()), "the topics to empty", seconds)

    def send(self, topic, *values):
        """Puts raw values in one partition, in order."""

        async def send():
            async with AIOKafkaProducer(bootstrap_servers=self.settings.kafka_brokers) as producer:
                for value in values:
                    await producer.send_and_wait(topic.address(self.settings.kafka_prefix), value, b"key", partition=0)

        asyncio.run(send())

    def members(self, name):
        """How many replicas share a service's partitions; none during a rebalance."""
        groups = [SERVICES[name].group(self.settings.kafka_prefix)]
        (response,) = administer(self.settings.kafka_brokers, lambda admin: admin.describe_consumer_groups(groups))
        group = response.to_object()["groups"][0]
        return len(group["members"]) if group["state"] == "Stable" else 0

    def lose_events(self, topic):
        name, numbers = topic.address(self.settings.kafka_prefix), range(self.settings.kafka_partitions)
        everything = {TopicPartition(name, number): RecordsToDelete(-1) for number in numbers}
        administer(self.settings.kafka_brokers, lambda admin: admin.delete_records(everything))

    def rewind(self, *names):
        for name in names:
            command("rewind", name, env=self.env)


def administer(broker, request):
    """The answer to `request(admin)`."""

    async def run():
        admin = AIOKafkaAdminClient(bootstrap_servers=broker)
        await admin.start()
        try:
            return await request(admin)
        finally:
            await admin.close()

    return asyncio.run(run())
