"""Child processes that run stages, under limits of time and memory."""

import asyncio
import contextlib
import math
import os
import pickle
import signal
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import psutil
import structlog

from newsvoices.errors import UsageError
from newsvoices.runtime.child import CPU, LENGTH, Loaded, Result, frame
from newsvoices.settings import Settings
from newsvoices.stage import Rejected
from newsvoices.telemetry import CHILD_DEATHS
from newsvoices.topology import Service

log = structlog.get_logger(__name__)

COMMAND = (sys.executable, "-P", "-c", "from newsvoices.runtime.child import main; main()")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
TICK = 0.1
"""Seconds between two looks at a busy child."""
PATIENCE = 20
"""The time limit is on CPU time, so a busy machine blames no page. A child that only waits gets this multiple."""
BLOAT_MEGABYTES = 256
"""A child that keeps this much more than it needed to load is replaced, so that one huge page has no lasting cost."""
CORES_PER_GPU_CHILD, MOST_GPU_CHILDREN = 3, 4
"""A child on a GPU keeps up with about two that extract, and each holds its own share of the GPU's memory."""


class Usage(NamedTuple):
    """CPU time, and resident memory: CUDA reserves far more address space than it uses."""

    seconds: float
    megabytes: float


class Child:
    """One process, which is started when it is first needed and again after each death."""

    _process: asyncio.subprocess.Process
    _loaded_megabytes: float

    def __init__(self, services: Sequence[Service], settings: Settings) -> None:
        self._services, self._settings = services, settings
        self._started = False
        self.loaded: Mapping[str, Loaded] = {}

    @property
    def on_gpu(self) -> bool:
        return any(stage.provider != CPU for stage in self.loaded.values())

    async def start(self) -> None:
        """Loads the stages. A second try tells a child that was killed from one that cannot load."""
        for _ in range(2):
            self._process = await asyncio.create_subprocess_exec(
                *COMMAND,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=ONE_THREAD | os.environ,
                process_group=0,  # Ctrl-C is for the parent alone.
                limit=2**20,
            )
            self._started = True
            if (reply := await self._exchange((self._services, self._settings))) is not None:
                break
            await self._process.wait()
        else:
            raise UsageError(f"a child process {self._fate()} while it loaded the models")
        if isinstance(reply, UsageError):
            raise reply
        self.loaded, self._loaded_megabytes = reply, self._usage().megabytes

    async def run(self, service: Service, values: Sequence[bytes]) -> list[Result] | Rejected:
        """One result for each value, or the reason why the whole batch failed."""
        if not self._started:
            await self.start()
        exchange = asyncio.create_task(self._exchange((service, values)))
        try:
            fault = await self._watch(exchange)
        finally:
            exchange.cancel()
        if fault:
            CHILD_DEATHS.labels(fault.reason).inc()
            log.warning("a child process ended", stage=service.name, cause=fault.detail)
        if fault or (not self.on_gpu and self._usage().megabytes - self._loaded_megabytes > BLOAT_MEGABYTES):
            await self.stop()
        return fault or exchange.result()

    async def stop(self) -> None:
        if self._started:
            self._started = False
            if self._process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self._process.pid, signal.SIGKILL)
            await self._process.communicate(b"")

    async def _exchange(self, request: object) -> Any:
        """The reply, or None if the child died."""
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(frame(request))
            await self._process.stdin.drain()
            header = await self._process.stdout.readexactly(LENGTH.size)
            return pickle.loads(await self._process.stdout.readexactly(*LENGTH.unpack(header)))
        except (asyncio.IncompleteReadError, ConnectionError):
            return None

    async def _watch(self, exchange: asyncio.Task[Any]) -> Rejected | None:
        seconds, megabytes = self._settings.page_seconds, self._settings.worker_megabytes
        deadline = self._usage().seconds + seconds * self._settings.threads
        for _ in range(math.ceil(PATIENCE * seconds / TICK)):  # Ticks, unlike a clock, stand still in a suspended run.
            await asyncio.wait([exchange], timeout=TICK)
            if exchange.done():
                if exchange.result() is not None:
                    return None
                await self._process.wait()
                return Rejected("crashed", f"the process {self._fate()}")
            usage = self._usage()
            if usage.megabytes - self._loaded_megabytes > megabytes:
                return Rejected("out_of_memory", f"it took more than {megabytes} MB (NEWSVOICES_WORKER_MEGABYTES)")
            if usage.seconds > deadline:
                break
        return Rejected("timeout", f"it took more than {seconds:g} s (NEWSVOICES_PAGE_SECONDS)")

    def _usage(self) -> Usage:
        try:
            process = psutil.Process(self._process.pid)
            return Usage(sum(process.cpu_times()[:2]), process.memory_info().rss / 2**20)
        except psutil.NoSuchProcess:
            return Usage(0, 0)

    def _fate(self) -> str:
        status = self._process.returncode or 0
        return f"ended on signal {-status}" if status < 0 else f"ended with status {status}"


class Pool:
    """Children that each hold the same stages, so that any of them can take the next batch."""

    def __init__(self, services: Sequence[Service], settings: Settings, size: int) -> None:
        self._children = [Child(services, settings) for _ in range(size)]
        # The child that was used last is lent first, so the others start only when there is work for them.
        self._idle = asyncio.LifoQueue[Child]()
        self.first = self._children[0]
        self.size, self._size_was_set = size, settings.workers is not None

    async def __aenter__(self) -> Self:
        try:
            await self.first.start()
        except BaseException:
            await self.first.stop()
            raise
        if self.first.on_gpu and not self._size_was_set:
            self.size = min(math.ceil(self.size / CORES_PER_GPU_CHILD), MOST_GPU_CHILDREN)
        for child in reversed(self._children[: self.size]):
            self._idle.put_nowait(child)
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(child.stop() for child in self._children))

    @contextlib.asynccontextmanager
    async def child(self) -> AsyncIterator[Child]:
        """Lends a child, once one is idle."""
        child = await self._idle.get()
        try:
            yield child
        finally:
            self._idle.put_nowait(child)
