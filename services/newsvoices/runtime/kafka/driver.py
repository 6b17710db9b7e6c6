"""Faust as a plain consumer: no tables, no producer and no web server."""

import asyncio
import contextlib
import logging
from typing import Any

import faust
import faust.app
from aiokafka.errors import KafkaError
from faust.transport.drivers import aiokafka as stock
from faust.types import TP

from newsvoices.runtime.kafka.connection import REQUEST_SECONDS, SESSION_SECONDS, brokers, sasl, tls
from newsvoices.settings import Settings

_LOGGER = logging.getLogger("faust")  # A subclass would log under this module's name, at our own level.


class _Thread(stock.AIOKafkaConsumerThread):
    """Its failure reaches the app, which raises it. Faust would also print it, and raise it again in the thread."""

    logger = _LOGGER

    def on_crash(self, msg: str, *fmt: Any, **kwargs: Any) -> None:
        pass

    def _start_thread(self) -> None:
        with contextlib.suppress(KafkaError):
            super()._start_thread()


class _Consumer(stock.Consumer):
    logger = _LOGGER

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    def on_buffer_full(self, tp: TP) -> None:
        """The full buffer holds the fetcher back by itself. Faust would put it to sleep for a second at a time."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """The lag shows a stall. In a long outage Faust would log an error for each partition every few seconds."""


class _Transport(stock.Transport):
    Consumer = _Consumer


class _App(faust.App):
    logger = _LOGGER

    class BootStrategy(faust.app.BootStrategy):
        enable_kafka_producer = False  # Faust's own commits past a send that failed.

    async def on_first_start(self) -> None:
        """Makes no data folder: there are no tables, and the file system may be read-only."""

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)

    async def _on_partitions_revoked(self, revoked: set[TP]) -> None:
        if self.should_stop:  # Replicas that stop together start a rebalance, which waits for the work in hand.
            await self._consumer_wait_empty(self.consumer, self.log)
        else:
            await super()._on_partitions_revoked(revoked)

    def _on_rebalance_when_stopped(self) -> None:
        """Faust would close the connections under its last commit, and then wait for that for ever."""


def new_app(group: str, settings: Settings, buffer: int) -> faust.App:
    """A member of a consumer group, on the running loop, that reads `buffer` events ahead."""
    return _App(
        group,
        broker=[f"kafka://{broker}" for broker in brokers(settings)],
        broker_credentials=_credentials(settings),
        broker_client_id=settings.kafka_prefix,
        broker_commit_interval=1,
        broker_heartbeat_interval=1,
        # An outage may last any time, and Faust never rejoins a group that it left for being idle.
        broker_max_poll_interval=10**9,
        broker_request_timeout=REQUEST_SECONDS,
        broker_session_timeout=SESSION_SECONDS,
        broker_rebalance_timeout=REQUEST_SECONDS,
        consumer_auto_offset_reset="earliest",
        consumer_metadata_max_age_ms=REQUEST_SECONDS * 1000,  # How soon added partitions are read.
        key_serializer="raw",  # A codec that fails drops its message, so the host does the parsing.
        value_serializer="raw",
        store="memory://",
        stream_buffer_maxsize=buffer,
        stream_recovery_delay=0,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
        loop=asyncio.get_running_loop(),
    )


def _credentials(settings: Settings) -> faust.SASLCredentials | faust.SSLCredentials | None:
    context = tls(settings)
    if login := sasl(settings):
        mechanism, username, password = login
        return faust.SASLCredentials(username=username, password=password, ssl_context=context, mechanism=mechanism)
    return faust.SSLCredentials(context) if context else None
