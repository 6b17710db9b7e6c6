"""A Faust agent that feeds a host. An offset is committed only after its output is confirmed."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

import faust
import faust.app
from aiokafka.errors import KafkaError

from newsvoices.runtime.host import CPU_BATCH, Host
from newsvoices.runtime.kafka.connection import REQUEST_SECONDS, brokers, sasl, tls
from newsvoices.runtime.kafka.publisher import Publisher
from newsvoices.runtime.messages import Message
from newsvoices.runtime.tasks import race
from newsvoices.settings import Settings
from newsvoices.topology import Service

LINGER_SECONDS = 0.25
SESSION_SECONDS = 10
"""How soon the partitions of a replica that died go to the others."""


class _App(faust.App):
    logger = logging.getLogger("faust")

    class BootStrategy(faust.app.BootStrategy):
        enable_kafka_producer = False  # Faust's own commits past a send that failed.

    async def on_first_start(self) -> None:
        """Makes no data folder: there are no tables, and the file system may be read-only."""


class Worker:
    """One membership of a service's consumer group."""

    def __init__(self, service: Service, settings: Settings, host: Host, publisher: Publisher) -> None:
        self._host, self._publisher = host, publisher
        self._topics = {topic.address(settings.kafka_prefix): topic for topic in service.reads}
        self._batch = max(host.batch, 4 * CPU_BATCH) * host.workers
        self._app = _App(service.group(settings.kafka_prefix), **_options(settings, buffer=2 * self._batch))
        self._app.agent(self._app.topic(*self._topics), name=service.name)(self._agent)
        self._fault: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()

    async def run(self, stop: asyncio.Event) -> None:
        """Works until a stop, then finishes and commits the batch in hand."""
        try:
            await race(self._start_and_watch(), self._raise_fault(), stop.wait())
        except BaseException:
            self._app.conf.stream_wait_empty = False  # The batch in hand will never be acknowledged.
            raise
        finally:
            await self._app.stop()

    async def _start_and_watch(self) -> None:
        await self._app.start()
        await self._app.wait_until_stopped()
        raise KafkaError(f"the consumer stopped ({self._app.crash_reason!r})")

    async def _raise_fault(self) -> None:
        raise await asyncio.shield(self._fault)

    async def _agent(self, stream: Any) -> None:
        async for events in stream.noack_take(self._batch, within=LINGER_SECONDS):
            try:
                await self._publisher.send(await self._host.process(self._messages(events)))
            except Exception as error:
                # Faust would restart the agent, and go on past this batch.
                self._fault.set_result(error)
                await asyncio.Future()
            for event in events:
                await stream.ack(event)

    def _messages(self, events: Sequence[Any]) -> list[Message]:
        return [Message(self._topics[event.message.topic], None, event.message.value or b"") for event in events]


def _options(settings: Settings, buffer: int) -> dict[str, Any]:
    context, login = tls(settings), sasl(settings)
    credentials: Any = context and faust.SSLCredentials(context)
    if login:
        mechanism, username, password = login
        credentials = faust.SASLCredentials(
            username=username, password=password, ssl_context=context, mechanism=mechanism
        )
    return {
        "broker": [f"kafka://{broker}" for broker in brokers(settings)],
        "broker_credentials": credentials,
        "broker_client_id": settings.kafka_prefix,
        "broker_commit_interval": 1,
        "broker_heartbeat_interval": 1,
        "broker_request_timeout": REQUEST_SECONDS,
        "broker_session_timeout": SESSION_SECONDS,
        "broker_rebalance_timeout": REQUEST_SECONDS,
        "consumer_auto_offset_reset": "earliest",
        "key_serializer": "raw",  # A codec that fails drops its message, so the host does the parsing.
        "value_serializer": "raw",
        "store": "memory://",
        "stream_buffer_maxsize": buffer,
        "stream_recovery_delay": 0,
        "table_standby_replicas": 0,
        "topic_allow_declare": False,
        "topic_disable_leader": True,
        "web_enabled": False,
        "loop": asyncio.get_running_loop(),
    }
