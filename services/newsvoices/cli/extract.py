"""`newsvoices extract`."""

import datetime as dt
import gc
import gzip
import signal
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsvoices.cli.options import Jsonl, load_settings
from newsvoices.cli.rows import Row, answer, print_rows, read_rows
from newsvoices.errors import InputError, UsageError

if TYPE_CHECKING:
    from newsvoices.reading import PageReader
    from newsvoices.settings import Settings

_ALONE = 16
"""Pages that are read before other processes are worth starting."""
_BATCH = 8

app = typer.Typer()


@app.command()
def extract(
    pages: Annotated[
        list[str] | None, typer.Argument(metavar="PATH|URL...", help="Saved pages, which may be gzipped, or addresses.")
    ] = None,
    jsonl: Jsonl = None,
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Allow private, loopback and link-local addresses.")
    ] = False,
    workers: Annotated[
        int | None, typer.Option(help="Processes that share a long list of files.", show_default="one for each core")
    ] = None,
) -> None:
    """Read pages into articles with their authors and posts.

    JSON Lines rows hold id and path, and optionally url and fetched_at.
    """
    if bool(pages) == bool(jsonl):
        raise UsageError("extract: give either pages or --jsonl FILE")
    settings = load_settings(allow_private=allow_private or None, workers=workers)
    _reader(settings)  # A faulty model is a bad call, not a fault of each row.
    if pages and any(map(_is_url, pages)):
        rows: Iterable[Row] = (answer({"id": page, "path": page}, partial(_read_named, settings)) for page in pages)
    else:
        rows = _share(read_rows(jsonl) if jsonl else ({"id": page, "path": page} for page in pages or ()), settings)
    print_rows(rows)


@cache
def _reader(settings: "Settings") -> "PageReader":
    from newsvoices.reading import PageReader

    return PageReader(settings)


def _share(rows: Iterator[Row | InputError], settings: "Settings") -> Iterator[Row]:
    """The answers in order, from every core once the list proves long."""
    gc.freeze()  # The collector then skips the loaded models, and forked workers share their memory.
    for row in islice(rows, None if settings.workers == 1 else _ALONE):
        yield from _answers(settings, [row])
    if not (first := list(islice(rows, _BATCH))):
        return

    from concurrent.futures import Future, ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool

    from newsvoices.cores import available_cores

    workers = settings.workers or available_cores()
    pending: deque[Future[list[Row]]] = deque()
    with ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as pool:
        try:
            for batch in chain([first], iter(lambda: list(islice(rows, _BATCH)), [])):
                pending.append(pool.submit(_answers, settings, batch))
                if len(pending) > 2 * workers:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        except BrokenProcessPool:
            raise UsageError("extract: a worker was killed, perhaps for lack of memory; try --workers 1") from None


def _answers(settings: "Settings", rows: list[Row | InputError]) -> list[Row]:
    return [answer(row, partial(_read_file, settings)) for row in rows]


def _is_url(page: str) -> bool:
    return page.lower().startswith(("http://", "https://"))


def _read_named(settings: "Settings", row: Row) -> Row:
    from newsvoices.crawler.fetch import fetch_page

    if not _is_url(row["path"]):
        return _read_file(settings, row)
    page = fetch_page(row["path"], settings)
    reading = _reader(settings).read(page.content, page.url, dt.datetime.now(dt.UTC), page.content_type)
    return reading.model_dump(mode="json")


def _read_file(settings: "Settings", row: Row) -> Row:
    path, url = row.get("path"), row.get("url")
    if not isinstance(path, str):
        raise InputError('the row has no "path" string')
    if not isinstance(url, str | None):
        raise InputError('"url" is not a string')
    return _reader(settings).read(read_page(path), url or None, _moment(row.get("fetched_at"))).model_dump(mode="json")


def read_page(path: str) -> bytes:
    """A file's bytes, up to one past the limit, so that the reader refuses a larger one."""
    from newsvoices.schemas.events import MAX_PAGE_BYTES

    try:
        with Path(path).open("rb") as file:
            source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            return source.read(MAX_PAGE_BYTES + 1)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read ({getattr(error, 'strerror', None) or error})") from None


def _moment(value: object) -> dt.datetime | None:
    if not value:
        return None
    with suppress(ValueError):
        if (moment := dt.datetime.fromisoformat(str(value))).year >= 1990:
            return moment if moment.tzinfo else moment.replace(tzinfo=dt.UTC)
    raise InputError('"fetched_at" is not the time of a fetch; write it as 2025-03-31T18:00:00Z')
