"""Hosts the aggregator, and decides what a refused write costs."""

import asyncio
import datetime as dt
from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sa
from pydantic import ValidationError

from newsvoices.aggregator.writer import Aggregator
from newsvoices.errors import UsageError
from newsvoices.runtime.host import Outcomes
from newsvoices.runtime.messages import Message, dead_letter, malformed, raised
from newsvoices.runtime.outages import describe, store_failed, with_store
from newsvoices.schemas.events import TaggedArticle, UncountedPage
from newsvoices.schemas.faults import DeadLetter
from newsvoices.settings import Settings
from newsvoices.stage import Rejected
from newsvoices.store import dead_letters, outbox
from newsvoices.telemetry import BATCH_SIZE, FETCH_TO_STORE, STAGE_SECONDS
from newsvoices.topology import AGGREGATOR

Ending = TaggedArticle | UncountedPage | DeadLetter
STAGE = AGGREGATOR.name


class Sink:
    """`endings` counts what it has stored, by `counted`, `skipped` or `failed` and by reason."""

    batch, workers = 64, 1

    def __init__(self, engine: sa.Engine, settings: Settings) -> None:
        self._engine, self._aggregator, self._outcomes = engine, Aggregator(engine, settings), Outcomes(STAGE)
        self.endings = Counter[tuple[str, str]]()

    async def process(self, messages: Sequence[Message]) -> list[Message]:
        self._outcomes.check()
        BATCH_SIZE.labels(STAGE).observe(len(messages))
        with STAGE_SECONDS.labels(STAGE).time():
            if await self._store([self._parse(message) for message in messages]):
                for message in messages:
                    await self._store_alone(message)
        return []

    async def _store_alone(self, message: Message) -> None:
        if rejected := await self._store([self._parse(message)]):
            letter = dead_letter(message.value, STAGE, rejected)
            # If the letter is refused too, then its capture is what the store cannot hold.
            if await self._store([letter]) and await self._store([letter.model_copy(update={"capture": None})]):
                raise UsageError(f"the store refuses every write ({rejected.detail}); nothing is lost")

    def _parse(self, message: Message) -> Ending:
        try:
            event = message.topic.event.model_validate_json(message.value)
        except ValidationError as error:
            return dead_letter(message.value, STAGE, malformed(error))
        assert isinstance(event, Ending)
        return event

    async def _store(self, endings: Sequence[Ending]) -> Rejected | None:
        if rejected := await with_store(lambda: asyncio.to_thread(self._try_to_write, endings)):
            return rejected
        for ending in endings:
            self._count(ending)
        return None

    def _try_to_write(self, endings: Sequence[Ending]) -> Rejected | None:
        try:
            self._write(endings)
        except Exception as error:
            if store_failed(error):
                raise
            return Rejected("refused", describe(error)) if isinstance(error, sa.exc.StatementError) else raised(error)
        return None

    def _write(self, endings: Sequence[Ending]) -> None:
        outcomes = [outcome for ending in endings if (outcome := _outcome(ending))]
        # The letter comes first: if the run dies between the two writes, its page is not yet done.
        with self._engine.begin() as connection:
            arrivals = outbox.queued_at(connection, [outcome.capture for outcome in outcomes])
            dead_letters.put(connection, [ending for ending in endings if isinstance(ending, DeadLetter)])
        self._aggregator.write(outcomes)
        now = dt.datetime.now(dt.UTC)
        for arrival in arrivals:
            FETCH_TO_STORE.observe((now - arrival).total_seconds())

    def _count(self, ending: Ending) -> None:
        if isinstance(ending, DeadLetter) and ending.stage == STAGE:
            self._outcomes.record_dead(ending)
        else:
            self._outcomes.record("stored")
        match ending:
            case DeadLetter(reason=reason):
                self.endings["failed", reason] += 1
            case UncountedPage(reason=reason):
                self.endings["failed" if ending.failed else "skipped", reason] += 1
            case TaggedArticle(voices=None):
                self.endings["skipped", "unsupported_language"] += 1
            case TaggedArticle():
                self.endings["counted", ""] += 1


def _outcome(ending: Ending) -> TaggedArticle | UncountedPage | None:
    """A dead letter counts in coverage as a failed page, which outlasts the letter."""
    if not isinstance(ending, DeadLetter):
        return ending
    if ending.capture is None:
        return None
    return UncountedPage(capture=ending.capture, stage=ending.stage, reason=ending.reason, failed=True)
