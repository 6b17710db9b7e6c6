"""Running several coroutines as one, and stopping on a signal."""

import asyncio
import contextlib
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")
SIGNALS = (signal.SIGINT, signal.SIGTERM)


async def together(*work: Coroutine[Any, Any, T]) -> list[T]:
    """All the results. The first error cancels the rest, and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each) for each in work]
    except ExceptionGroup as errors:
        first = errors.exceptions[0]
    else:
        return [task.result() for task in tasks]
    raise first


async def race(*work: Coroutine[Any, Any, object]) -> None:
    """Runs until the first one returns or raises, and cancels the rest."""
    tasks = [asyncio.create_task(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()


async def pause(event: asyncio.Event, seconds: float) -> None:
    """Sleeps, but wakes when the event is set."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


def stop_on_signal(stop: asyncio.Event) -> None:
    """Makes Ctrl-C and SIGTERM set the event. A second signal ends the process at once, which loses nothing either."""

    def handle() -> None:
        stop.set()
        for number in SIGNALS:
            signal.signal(number, signal.SIG_DFL)

    for number in SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, handle)


async def until_signal() -> None:
    """Returns on Ctrl-C or SIGTERM."""
    stop_on_signal(stop := asyncio.Event())
    await stop.wait()
