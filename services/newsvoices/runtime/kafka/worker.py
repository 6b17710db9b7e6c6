"""A Faust agent that feeds a host. An offset is committed only after its output is confirmed."""

import asyncio
from collections.abc import Sequence
from typing import Any

from aiokafka.errors import KafkaError

from newsvoices.runtime.host import CPU_BATCH, Host
from newsvoices.runtime.kafka.driver import new_app
from newsvoices.runtime.kafka.publisher import Publisher
from newsvoices.runtime.messages import Message
from newsvoices.runtime.tasks import race
from newsvoices.settings import Settings
from newsvoices.topology import Service

LINGER_SECONDS = 0.25


class Worker:
    """One membership of a service's consumer group."""

    def __init__(self, service: Service, settings: Settings, host: Host, publisher: Publisher) -> None:
        self._host, self._publisher = host, publisher
        self._topics = {topic.address(settings.kafka_prefix): topic for topic in service.reads}
        self._batch = max(host.batch, 2 * CPU_BATCH) * host.workers
        self._app = new_app(service.group(settings.kafka_prefix), settings, buffer=2 * self._batch)
        self._app.agent(self._app.topic(*self._topics), name=service.name)(self._agent)
        self._fault: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()

    async def run(self, stop: asyncio.Event) -> None:
        """Works until a stop, then finishes and commits the batches in hand."""
        try:
            await race(self._start_and_watch(), self._raise_fault(), stop.wait())
        except BaseException:
            self._app.conf.stream_wait_empty = False  # The batches in hand will never be acknowledged.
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
        """Keeps two batches in hand, so that no child waits for the broker or for the slowest page of another."""
        latest = None
        async with asyncio.TaskGroup() as group:
            async for events in stream.noack_take(self._batch, within=LINGER_SECONDS):
                before, latest = latest, group.create_task(self._handle(stream, events, latest))
                if before:
                    await before

    async def _handle(self, stream: Any, events: Sequence[Any], before: asyncio.Task[None] | None) -> None:
        messages = [Message(self._topics[event.message.topic], None, event.message.value or b"") for event in events]
        fault = None
        try:
            await self._publisher.send(await self._host.process(messages))
        except Exception as error:
            fault = error
        if before:  # Acknowledged out of order, an event would let Faust commit past those before it.
            await before
        if fault:  # Raised here, it would make Faust restart the agent, and go on past this batch.
            self._fault.set_result(fault)
            await asyncio.Future()
        for event in events:
            await stream.ack(event)
