"""An outage pauses work. It is never an event's fault."""

import asyncio
import sqlite3
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import sqlalchemy as sa
import structlog

from newsvoices.errors import UsageError

log = structlog.get_logger(__name__)
T = TypeVar("T")

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 5.0
PAST_A_LIMIT = "54"
"""The class of PostgreSQL's errors for a value that is too large, which psycopg counts as operational."""
NO_PRIVILEGE = "42501"

paused = Counter[str]()
"""How many pieces of work are waiting for each dependency."""


def store_failed(error: Exception) -> bool:
    """Whether the store is at fault, rather than what was written to it."""
    if not isinstance(error, sa.exc.DBAPIError):
        return False
    state = getattr(error.orig, "sqlstate", None) or ""
    if error.connection_invalidated or state == NO_PRIVILEGE:
        return True
    return isinstance(error, sa.exc.OperationalError | sa.exc.InterfaceError) and not state.startswith(PAST_A_LIMIT)


def describe(error: BaseException) -> str:
    """The driver's own words on one line, without the statement or its values."""
    cause = getattr(error, "orig", None) or error
    return str(cause).partition("\n")[0] or type(cause).__name__


async def outlast(dependency: str, is_outage: Callable[[Exception], bool], work: Callable[[], Awaitable[T]]) -> T:
    """Tries the work again and again for as long as it meets an outage."""
    seconds = FIRST_PAUSE
    while True:
        try:
            return await work()
        except Exception as error:
            if not is_outage(error):
                raise
            if seconds == FIRST_PAUSE:
                log.warning(f"paused until the {dependency} is back", cause=describe(error))
        paused[dependency] += 1
        try:
            await asyncio.sleep(seconds)
        finally:
            paused[dependency] -= 1
        seconds = min(2 * seconds, LONGEST_PAUSE)


async def with_store(work: Callable[[], Awaitable[T]]) -> T:
    """Waits for a server that is away or a file that is busy. A file that cannot be written ends the run."""
    try:
        return await outlast("store", _may_come_back, work)
    except sa.exc.OperationalError as error:
        raise UsageError(
            f"the store cannot be written ({describe(error)}); nothing is lost: "
            "free some disk space or fix its permissions, and run the command again"
        ) from None


async def in_transaction(engine: sa.Engine, work: Callable[..., T], *args: Any) -> T:
    """Calls `work(connection, *args)` in a thread."""

    def transact() -> T:
        with engine.begin() as connection:
            return work(connection, *args)

    return await with_store(lambda: asyncio.to_thread(transact))


def _may_come_back(error: Exception) -> bool:
    if isinstance(cause := getattr(error, "orig", None), sqlite3.Error):
        return getattr(cause, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    return store_failed(error)
