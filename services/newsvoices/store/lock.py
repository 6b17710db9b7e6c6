"""Says who may take pages from a store's outbox: one local run, or any number of crawlers on Kafka."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from newsvoices.errors import UsageError

ADVISORY_KEY = int.from_bytes(b"newsvoic")


class StoreBusy(UsageError):
    """Another process holds the store."""


@contextmanager
def hold(engine: sa.Engine, *, shared: bool = False) -> Iterator[None]:
    """Holds the store, or raises `StoreBusy`. The lock ends with the process, however that ends."""
    with _file_lock(engine) if engine.dialect.name == "sqlite" else _advisory_lock(engine, shared) as held:
        if not held:
            name = engine.url.database
            raise StoreBusy(f"{name}: another run is using this store; stop it first, or choose another with --db")
        yield


@contextmanager
def _file_lock(engine: sa.Engine) -> Iterator[bool]:
    path = Path(f"{Path(engine.url.database or '').resolve()}-lock")
    try:
        file = path.open("ab")
    except OSError as error:
        raise UsageError(f"{path}: cannot be written ({error.strerror}); choose another store with --db") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            held = False
        else:
            held = True
        yield held


@contextmanager
def _advisory_lock(engine: sa.Engine, shared: bool) -> Iterator[bool]:
    lock = sa.func.pg_try_advisory_lock_shared if shared else sa.func.pg_try_advisory_lock
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        try:
            yield bool(connection.scalar(sa.select(lock(ADVISORY_KEY))))
        finally:
            connection.invalidate()  # Back in the pool, it would keep the lock.
