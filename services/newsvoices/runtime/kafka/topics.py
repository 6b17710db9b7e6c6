"""Creates the topics, counts what waits in them, and sends a service back to their start."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from typing import Any, TypeVar

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import (
    CommitFailedError,
    GroupCoordinatorNotAvailableError,
    KafkaConnectionError,
    KafkaError,
    TopicAlreadyExistsError,
    UnknownTopicOrPartitionError,
    for_code,
)

from newsvoices.errors import UsageError
from newsvoices.runtime.kafka.connection import REQUEST_SECONDS, SESSION_SECONDS, client_options
from newsvoices.runtime.outages import describe
from newsvoices.settings import Settings
from newsvoices.topology import CONSUMERS, MAX_EVENT_BYTES, TOPICS, Service

T = TypeVar("T")
SET_ON_TOPIC = 1
"""Kafka's `DYNAMIC_TOPIC_CONFIG`."""
DAY_MS = 86_400_000


class Cluster:
    """The brokers, as an operator sees them. Get one from `open_cluster`."""

    def __init__(self, settings: Settings, admin: Any, reader: Any) -> None:
        self._settings, self._admin, self._reader = settings, admin, reader
        self._names = [topic.address(settings.kafka_prefix) for topic in TOPICS]

    async def ensure_topics(self) -> dict[str, int]:
        """Creates what is missing, adds partitions and sets limits. Returns each topic's number of partitions."""
        wanted, limits = self._settings.kafka_partitions, _limits(self._settings)
        present = await self._partitions()
        missing = [name for name in self._names if name not in present]
        if missing:
            new = [NewTopic(name, wanted, self._settings.kafka_replication, topic_configs=limits) for name in missing]
            _check((await self._admin.create_topics(new)).topic_errors)
        if narrow := {name: NewPartitions(wanted) for name, count in present.items() if count < wanted}:
            await self._admin.create_partitions(narrow)
        for name in present:
            await self._set_limits(name, limits)
        async with asyncio.timeout(REQUEST_SECONDS):  # Brokers learn of a change a moment after the controller.
            while True:
                present = await self._partitions()
                if all(present.get(name, 0) >= wanted for name in self._names):
                    return {name: present[name] for name in self._names}
                await asyncio.sleep(0.1)

    async def backlog(self, services: Iterable[Service] = CONSUMERS) -> dict[str, int]:
        """How many events each service has yet to commit."""
        present, lags = await self._partitions(), {}
        for service in services:
            partitions = self._read_by(service, present)
            committed = await self._committed(service.group(self._settings.kafka_prefix), partitions)
            first, end = await self._reader.beginning_offsets(partitions), await self._reader.end_offsets(partitions)
            lags[service.name] = sum(
                max(0, end[each] - max(first[each], committed[each].offset)) for each in partitions
            )
        return lags

    async def rewind(self, service: Service) -> int:
        """Makes a stopped service read all that its topics still hold, and returns how many events that is."""
        partitions = self._read_by(service, await self._partitions())
        options = {"group_id": service.group(self._settings.kafka_prefix), "enable_auto_commit": False}
        async with AIOKafkaConsumer(**client_options(self._settings), **options) as consumer:
            consumer.assign(partitions)
            for _ in range(2 * SESSION_SECONDS):  # A replica that was killed stays in its group for a session.
                with contextlib.suppress(CommitFailedError):
                    await consumer.commit(await consumer.beginning_offsets(partitions))
                    return (await self.backlog([service]))[service.name]
                await asyncio.sleep(1)
        raise UsageError(f"the {service.name} is running; stop all its replicas first")

    def _read_by(self, service: Service, present: dict[str, int]) -> list[Any]:
        names = [topic.address(self._settings.kafka_prefix) for topic in service.reads]
        if missing := [name for name in names if name not in present]:
            raise UnknownTopicOrPartitionError(f"{missing[0]} does not exist; run `newsvoices topics`")
        return [TopicPartition(name, number) for name in names for number in range(present[name])]

    async def _committed(self, group: str, partitions: list[Any]) -> Any:
        # While a new broker loads its groups, it names no coordinator, and then aiokafka gives no offsets.
        async with asyncio.timeout(REQUEST_SECONDS):
            while True:
                with contextlib.suppress(GroupCoordinatorNotAvailableError):
                    if offsets := await self._admin.list_consumer_group_offsets(group, partitions=partitions):
                        return offsets
                await asyncio.sleep(0.2)

    async def _partitions(self) -> dict[str, int]:
        # Asking for topics by name would make a broker create them, with its own defaults.
        topics = await self._admin.describe_topics()
        return {topic["topic"]: len(topic["partitions"]) for topic in topics if topic["topic"] in self._names}

    async def _set_limits(self, name: str, limits: dict[str, str]) -> None:
        # This request replaces all of a topic's settings, so those that an operator added are sent with it.
        (described,) = await self._admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name)])
        entries = described.to_object()["resources"][0]["config_entries"]
        own = {each["config_names"]: each["config_value"] for each in entries if each["config_source"] == SET_ON_TOPIC}
        if own | limits != own:
            (altered,) = await self._admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, name, own | limits)])
            _check([(name, code, message) for code, message, *_ in altered.resources])


@contextlib.asynccontextmanager
async def open_cluster(settings: Settings) -> AsyncIterator[Cluster]:
    admin, reader = AIOKafkaAdminClient(**client_options(settings)), AIOKafkaConsumer(**client_options(settings))
    try:
        await admin.start()
        await reader.start()
        yield Cluster(settings, admin, reader)
    finally:
        await reader.stop()
        await admin.close()


def ask(settings: Settings, question: Callable[[Cluster], Awaitable[T]]) -> T:
    """For a command. It says that the broker is away, where a service would wait for it."""

    async def answer() -> T:
        async with open_cluster(settings) as cluster:
            return await question(cluster)

    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    try:
        return asyncio.run(answer())
    except (KafkaError, OSError) as error:
        remedy = "; check NEWSVOICES_KAFKA_BROKERS, TLS and SASL" if isinstance(error, KafkaConnectionError) else ""
        raise UsageError(f"Kafka at {settings.kafka_brokers}: {describe(error)}{remedy}") from None


def _limits(settings: Settings) -> dict[str, str]:
    retention = max(1, round(settings.kafka_retention_days * DAY_MS))
    return {
        "cleanup.policy": "delete",
        "retention.ms": str(retention),
        "segment.ms": str(min(retention, DAY_MS)),  # Only a closed segment expires.
        "max.message.bytes": str(MAX_EVENT_BYTES),
    }


def _check(results: Sequence[tuple[str, int, str | None]]) -> None:
    for name, code, message in results:
        if code and for_code(code) is not TopicAlreadyExistsError:
            raise UsageError(f"{name}: {message or for_code(code).__name__}")
