"""Sends messages, and returns only when the broker has confirmed each one."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.errors import MessageSizeTooLargeError, RecordListTooLargeError

from newsvoices.runtime.host import Outcomes
from newsvoices.runtime.kafka.connection import client_options, with_broker
from newsvoices.runtime.messages import Message, dead_letter
from newsvoices.runtime.tasks import together
from newsvoices.schemas.faults import DeadLetter
from newsvoices.settings import Settings
from newsvoices.stage import Rejected
from newsvoices.topology import DEAD, MAX_EVENT_BYTES, Service


class Publisher:
    """Get one from `open_publisher`."""

    def __init__(self, service: Service, settings: Settings, producer: Any) -> None:
        self._service, self._prefix, self._producer = service, settings.kafka_prefix, producer
        self._outcomes = Outcomes(service.name)

    async def send(self, messages: Sequence[Message]) -> None:
        """Waits out an outage. A message that is too large becomes a dead letter without content."""
        await with_broker(lambda: together(*map(self._send_or_give_up, messages)))

    async def _send_or_give_up(self, message: Message) -> None:
        try:
            await self._send(message)
        except (MessageSizeTooLargeError, RecordListTooLargeError):
            await self._send(Message.of(DEAD, self._letter(message).model_copy(update={"compressed": b""})))

    async def _send(self, message: Message) -> None:
        key = message.key.encode() if message.key else None
        await self._producer.send_and_wait(message.topic.address(self._prefix), message.value, key)

    def _letter(self, message: Message) -> DeadLetter:
        if message.topic == DEAD:
            return DeadLetter.model_validate_json(message.value)
        detail = f"its output of {len(message.value):,} bytes is more than {message.topic.address(self._prefix)} takes"
        letter = dead_letter(message.value, self._service.name, Rejected("too_large", detail))
        self._outcomes.record_dead(letter)
        return letter


@contextlib.asynccontextmanager
async def open_publisher(service: Service, settings: Settings) -> AsyncIterator[Publisher]:
    # The store takes repeats and disorder in its stride, so the producer need not be idempotent.
    producer = AIOKafkaProducer(**client_options(settings), acks="all", max_request_size=MAX_EVENT_BYTES)
    try:
        await with_broker(producer.start)
        yield Publisher(service, settings, producer)
    finally:
        await producer.stop()
