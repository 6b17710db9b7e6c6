"""The contract of the three services between the crawler and the aggregator."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias, TypeVar

from newsvoices.schemas.events import Event

In = TypeVar("In", bound=Event, contravariant=True)
Out = TypeVar("Out", bound=Event, covariant=True)


@dataclass(frozen=True, slots=True)
class Skipped:
    """Nothing to count, for a reason such as `paywalled`. The day and language place it in coverage."""

    reason: str
    failed: bool = False
    date: dt.date | None = None
    lang: str | None = None


@dataclass(frozen=True, slots=True)
class Rejected:
    """The input is at fault, and becomes a dead letter. `reason` is a short code and `detail` a sentence."""

    reason: str
    detail: str = ""


Outcome: TypeAlias = Out | Skipped | Rejected


class Stage(Protocol[In, Out]):
    """A pure step that knows nothing of transport."""

    @property
    def models(self) -> Mapping[str, str]:
        """The version of each model that it runs."""

    def process(self, events: Sequence[In], /) -> Sequence[Outcome[Out]]:
        """One outcome for each event, in order. No outcome depends on the other events."""
