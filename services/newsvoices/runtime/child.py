"""A child process: it loads stages, then answers each batch that arrives on standard input."""

import ctypes
import gc
import logging
import os
import pickle
import pkgutil
import signal
import struct
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

from pydantic import ValidationError

from newsvoices.errors import UsageError
from newsvoices.runtime.messages import Message, malformed, raised
from newsvoices.schemas.events import Event, UncountedPage
from newsvoices.stage import Rejected, Skipped, Stage
from newsvoices.topology import Service

LENGTH = struct.Struct("!Q")
CPU = "CPUExecutionProvider"
PR_SET_PDEATHSIG = 1

Result = Message | UncountedPage | Rejected


@dataclass(frozen=True, slots=True)
class Loaded:
    """The models of a stage, and where they run."""

    models: Mapping[str, str]
    provider: str


def frame(item: object) -> bytes:
    """An object as it crosses the pipe, in either direction."""
    body = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)) + body


def _receive() -> Any:
    header = sys.stdin.buffer.read(LENGTH.size)
    if not header:
        raise EOFError
    return pickle.loads(sys.stdin.buffer.read(*LENGTH.unpack(header)))


def _send(pipe: BinaryIO, item: object) -> None:
    pipe.write(frame(item))
    pipe.flush()


def _process(service: Service, stage: Stage[Any, Event], values: Sequence[bytes]) -> list[Result]:
    results: dict[int, Result] = {}
    events: dict[int, Any] = {}
    for place, value in enumerate(values):
        try:
            events[place] = service.reads[0].event.model_validate_json(value)
        except ValidationError as error:
            results[place] = malformed(error)
    for (place, event), outcome in zip(events.items(), stage.process(list(events.values())), strict=True):
        results[place] = _result(service, event, outcome)
    return [results[place] for place in range(len(values))]


def _result(service: Service, event: Event, outcome: Event | Skipped | Rejected) -> Result:
    match outcome:
        case Skipped(reason, failed, date, lang):
            return UncountedPage(
                capture=event.capture, stage=service.name, reason=reason, failed=failed, date=date, lang=lang
            )
        case Rejected():
            return outcome
        case _:
            return Message.of(service.writes[0], outcome)


def _serve(pipe: BinaryIO) -> None:
    services, settings = _receive()
    try:
        stages = {service.name: pkgutil.resolve_name(service.stage)(settings) for service in services}
    except UsageError as error:
        _send(pipe, error)
        return
    gc.freeze()  # The models' tables live as long as the process, so the collector need not walk them.
    _send(pipe, {name: Loaded(dict(stage.models), getattr(stage, "provider", CPU)) for name, stage in stages.items()})
    while True:
        service, values = _receive()
        reply: list[Result] | Rejected
        try:
            reply = _process(service, stages[service.name], values)
        except Exception as error:
            reply = raised(error)
        _send(pipe, reply)


def main() -> None:
    """Runs until the parent ends, however it ends."""
    if sys.platform == "linux":  # A parser that hangs would never notice that its pipe has closed.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints must not enter the pipe.
    gc.set_threshold(50_000)  # Events hold no cycles, so frequent collections would find nothing.
    logging.disable()  # Parsers complain of each odd page, whose outcome says enough.
    try:
        _serve(pipe)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)
