"""A service's `/metrics`, `/healthz` and `/readyz`, and the probes behind them."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence

import prometheus_client
import sqlalchemy as sa
import structlog
from aiohttp import web

from newsvoices.errors import UsageError
from newsvoices.runtime.kafka.topics import open_cluster
from newsvoices.runtime.outages import describe, paused
from newsvoices.runtime.upkeep import measure_store
from newsvoices.settings import Settings
from newsvoices.telemetry import CONSUMER_LAG, DEPENDENCY_UP
from newsvoices.topology import Service

log = structlog.get_logger(__name__)

PROBE_SECONDS, PATIENCE_SECONDS = 5, 10


class Health:
    """Alive while the event loop answers. Ready while the service works and all that it needs answers."""

    def __init__(self, settings: Settings, stop: asyncio.Event) -> None:
        self._settings, self._stop = settings, stop
        self._answers: dict[str, bool | None] = {}
        self.broker_found = asyncio.Event()
        self.working = False

    @contextlib.asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        app = web.Application()
        app.add_routes([web.get("/metrics", _metrics), web.get("/healthz", _alive), web.get("/readyz", self._ready)])
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        host, port = self._settings.host, self._settings.port
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise UsageError(f"cannot listen on {host}:{port} ({error.strerror}); choose another --port") from None
        log.info("serving metrics and health", host=host, port=runner.addresses[0][1])
        try:
            yield
        finally:
            await runner.cleanup()

    async def watch_broker(self, services: Sequence[Service]) -> None:
        """Measures these services' lag, which also shows that the broker answers and that the topics exist."""
        self._depend_on("broker")
        while True:
            try:
                async with open_cluster(self._settings) as cluster:
                    while True:
                        async with asyncio.timeout(PATIENCE_SECONDS):
                            lags = await cluster.backlog(services)
                        for name, lag in lags.items():
                            CONSUMER_LAG.labels(name).set(lag)
                        self._note("broker", None)
                        self.broker_found.set()
                        await asyncio.sleep(PROBE_SECONDS)
            except Exception as error:
                self._note("broker", error)
            await asyncio.sleep(1)

    async def watch_store(self, engine: sa.Engine) -> None:
        """Measures the outbox, which also shows that the store answers."""

        def measure() -> None:
            with engine.connect() as connection:
                measure_store(connection)

        self._depend_on("store")
        while True:
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await asyncio.to_thread(measure)
                self._note("store", None)
            except (sa.exc.SQLAlchemyError, TimeoutError) as error:
                self._note("store", error)
            await asyncio.sleep(PROBE_SECONDS)

    def _depend_on(self, dependency: str) -> None:
        self._answers[dependency] = None
        DEPENDENCY_UP.labels(dependency).set_function(lambda: self._is_up(dependency))

    def _is_up(self, dependency: str) -> bool:
        """A probe only reads, so it misses a full disk or a refused write. Paused work shows those."""
        return bool(self._answers[dependency]) and not paused[dependency]

    def _note(self, dependency: str, error: Exception | None) -> None:
        if (error is None) != self._answers[dependency]:
            if error:
                log.warning(f"the {dependency} does not answer", cause=describe(error))
            else:
                log.info(f"the {dependency} answers")
        self._answers[dependency] = error is None

    async def _ready(self, _: web.Request) -> web.Response:
        faults = [f"waiting for the {dependency}" for dependency in self._answers if not self._is_up(dependency)]
        if self._stop.is_set() or not self.working:
            faults.append("stopping" if self._stop.is_set() else "starting")
        return web.Response(status=503 if faults else 200, text="\n".join(faults or ["ready"]) + "\n")


async def _alive(_: web.Request) -> web.Response:
    return web.Response(text="alive\n")


async def _metrics(_: web.Request) -> web.Response:
    headers = {"Content-Type": prometheus_client.CONTENT_TYPE_LATEST}
    return web.Response(body=prometheus_client.generate_latest(), headers=headers)
