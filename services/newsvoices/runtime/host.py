"""Runs one stage in a pool, and decides what a failure costs. Both runtimes host a stage through this."""

from collections import deque
from collections.abc import Sequence
from typing import Literal, Protocol

import structlog

from newsvoices.errors import UsageError
from newsvoices.runtime.child import Result
from newsvoices.runtime.messages import Message, dead_letter
from newsvoices.runtime.pool import Child, Pool
from newsvoices.runtime.tasks import together
from newsvoices.schemas.events import UncountedPage
from newsvoices.schemas.faults import DeadLetter
from newsvoices.stage import Rejected
from newsvoices.telemetry import BATCH_SIZE, MODEL_INFO, OUTCOMES, STAGE_SECONDS
from newsvoices.topology import DEAD, UNCOUNTED, Service

log = structlog.get_logger(__name__)

CPU_BATCH, GPU_BATCH = 4, 64
"""Small batches share work evenly among cores. A GPU is fast only on large ones."""
WINDOW, MOST_DEAD = 100, 50


class Host(Protocol):
    """What a runtime feeds: up to `workers` batches at once, of `batch` messages each."""

    batch: int
    workers: int

    async def process(self, messages: Sequence[Message]) -> list[Message]:
        """The messages to send on. The inputs may be acknowledged once those are safe."""


class Outcomes:
    """Records how each event left a stage."""

    def __init__(self, stage: str) -> None:
        self._stage = stage
        self._dead = deque[bool](maxlen=WINDOW)
        self._last_cause = ""

    def record(self, outcome: Literal["emitted", "stored", "skipped", "failed"], reason: str = "") -> None:
        OUTCOMES.labels(self._stage, outcome, reason).inc()
        self._dead.append(False)

    def record_dead(self, letter: DeadLetter) -> None:
        OUTCOMES.labels(self._stage, "dead_letter", letter.reason).inc()
        self._dead.append(True)
        self._last_cause = f"{letter.reason}: {letter.detail}"
        # The detail may quote the page, and a log outlasts an erasure.
        log.warning("dead letter", stage=self._stage, reason=letter.reason)

    def check(self) -> None:
        """Stops a stage that refuses most of its input, since the fault is then unlikely to be the input's."""
        if (dead := sum(self._dead)) > MOST_DEAD:
            raise UsageError(
                f"the {self._stage} stage stopped, since {dead} of its last {len(self._dead)} events became dead "
                f"letters ({self._last_cause}); see `newsvoices dead-letters list`; the other pages still wait"
            )


class StageHost:
    """Turns each message into exactly one: the stage's output, an uncounted page or a dead letter."""

    def __init__(self, service: Service, pool: Pool) -> None:
        self._service, self._pool, self._outcomes = service, pool, Outcomes(service.name)
        self.batch = GPU_BATCH if pool.first.on_gpu else CPU_BATCH
        self.workers = pool.size
        loaded = pool.first.loaded[service.name]
        for model, version in loaded.models.items():
            MODEL_INFO.labels(service.name, model, version, loaded.provider).set(1)
            log.info("loaded", stage=service.name, model=model, version=version, provider=loaded.provider)

    async def process(self, messages: Sequence[Message]) -> list[Message]:
        self._outcomes.check()
        values = [message.value for message in messages]
        batches = await together(*(self._run(values[n : n + self.batch]) for n in range(0, len(values), self.batch)))
        results = [result for batch in batches for result in batch]
        return [self._route(*pair) for pair in zip(values, results, strict=True)]

    async def _run(self, values: Sequence[bytes]) -> list[Result]:
        async with self._pool.child() as child:
            BATCH_SIZE.labels(self._service.name).observe(len(values))
            with STAGE_SECONDS.labels(self._service.name).time():
                reply = await child.run(self._service, values)
                # Even a batch of one is tried again, since its child may have died of something else.
                return [await self._alone(child, value) for value in values] if isinstance(reply, Rejected) else reply

    async def _alone(self, child: Child, value: bytes) -> Result:
        reply = await child.run(self._service, [value])
        return reply if isinstance(reply, Rejected) else reply[0]

    def _route(self, value: bytes, result: Result) -> Message:
        match result:
            case Rejected():
                self._outcomes.record_dead(letter := dead_letter(value, self._service.name, result))
                return Message.of(DEAD, letter)
            case UncountedPage():
                self._outcomes.record("failed" if result.failed else "skipped", result.reason)
                return Message.of(UNCOUNTED, result)
            case Message():
                self._outcomes.record("emitted")
                return result
