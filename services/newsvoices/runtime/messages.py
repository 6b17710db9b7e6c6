"""Events as they travel: JSON, with a topic and a key."""

import traceback
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from newsvoices.errors import InputError
from newsvoices.printable import printable
from newsvoices.schemas.events import Event
from newsvoices.schemas.faults import DeadLetter
from newsvoices.stage import Rejected
from newsvoices.topology import Topic

MAX_DETAIL = 1000


@dataclass(frozen=True, slots=True)
class Message:
    """One event, which may not be well formed."""

    topic: Topic
    key: str | None
    value: bytes

    @classmethod
    def of(cls, topic: Topic, event: Event | DeadLetter) -> Self:
        return cls(topic, event.capture.article_id if event.capture else None, event.model_dump_json().encode())


def dead_letter(value: bytes, stage: str, rejected: Rejected) -> DeadLetter:
    """The record of an input that a stage refused."""
    try:
        capture = Event.model_validate_json(value).capture
    except ValidationError:
        capture = None
    detail = printable(rejected.detail[:MAX_DETAIL])
    return DeadLetter(
        capture=capture, stage=stage, reason=rejected.reason, detail=detail, compressed=zlib.compress(value)
    )


def malformed(error: ValidationError) -> Rejected:
    """Names the first fault of an event without quoting it."""
    fault = error.errors()[0]
    return Rejected("malformed", f"{'.'.join(map(str, fault['loc'])) or 'event'}: {fault['msg']}")


def raised(error: Exception) -> Rejected:
    """Blames an exception on the input."""
    if isinstance(error, InputError):
        return Rejected("bad_input", str(error))
    place = traceback.extract_tb(error.__traceback__)[-1]
    return Rejected("exception", f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}: {error}")
