"""Puts what users already have in the outbox: WARC files, saved pages, and CSV or JSON Lines of texts."""

import dataclasses
import datetime as dt
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import sqlalchemy as sa
import structlog

from newsvoices.crawler.compression import checksum
from newsvoices.crawler.frontier import crawl_transaction
from newsvoices.crawler.imports.files import files_under, read_file
from newsvoices.crawler.imports.records import Found, ImportOptions, Record
from newsvoices.crawler.imports.texts import given_columns
from newsvoices.crawler.lists import given_language, given_timezone, label
from newsvoices.crawler.outlets import Claims
from newsvoices.errors import InputError, UsageError
from newsvoices.schemas.articles import Capture
from newsvoices.schemas.events import FetchedPage
from newsvoices.store import outbox
from newsvoices.store.database import upsert
from newsvoices.store.tables.crawl import imported
from newsvoices.urls import site

__all__ = ["ImportOptions", "ImportSummary", "import_paths"]

UNKNOWN_OUTLET = "unknown"

_BATCH_RECORDS, _BATCH_BYTES = 200, 4_000_000
_log = structlog.get_logger(__name__)


@dataclasses.dataclass(slots=True)
class ImportSummary:
    """What an import has done so far."""

    imported: int = 0
    """Pages and texts put in the outbox."""
    known: int = 0
    """Those that an earlier import, or an earlier row, had already put there."""
    skipped: int = 0
    """Files in folders, and responses in WARC files, that are not web pages."""
    problems: int = 0
    """Bad rows, records and files."""
    bytes_read: int = 0
    bytes_total: int = 0


def import_paths(
    engine: sa.Engine,
    paths: Sequence[Path],
    options: ImportOptions | None = None,
    *,
    summary: ImportSummary | None = None,
    on_problem: Callable[[str], object] = _log.warning,
    stop: threading.Event | None = None,
) -> ImportSummary:
    """Reads files and folders, a batch at a time. What was put before is passed over, so a second call resumes.

    `summary` is kept up to date meanwhile. Each bad row or file goes to `on_problem`, and the rest go on.
    """
    summary, options = summary or ImportSummary(), _checked(options or ImportOptions())
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise UsageError(f"{path}: no such file or folder")
    summary.bytes_total = sum(file.stat().st_size for path in paths for file in files_under(path, lambda _: None))

    batch: list[Record] = []
    size = 0
    for found in _read(paths, options, summary):
        if stop and stop.is_set():
            break
        if found is None:
            summary.skipped += 1
        elif isinstance(found, InputError):
            summary.problems += 1
            on_problem(str(found))
        else:
            batch.append(found)
            size += len(found.article.text if found.article else found.compressed)
            if len(batch) >= _BATCH_RECORDS or size >= _BATCH_BYTES:
                _put(engine, batch, options, summary)
                batch, size = [], 0
    _put(engine, batch, options, summary)
    return summary


def _checked(options: ImportOptions) -> ImportOptions:
    given_columns(options)
    language, timezone = given_language(options.language), given_timezone(options.timezone)
    return dataclasses.replace(options, outlet=label(options.outlet), language=language, timezone=timezone)


def _read(paths: Sequence[Path], options: ImportOptions, summary: ImportSummary) -> Iterator[Found]:
    summary.bytes_read = 0
    for path in paths:
        unlisted: list[OSError] = []
        for file in files_under(path, unlisted.append):
            before = summary.bytes_read
            try:
                with file.open("rb") as raw:
                    for found in read_file(file, raw, file == path, options):
                        summary.bytes_read = before + raw.tell()
                        yield InputError(f"{file}: {found}") if isinstance(found, InputError) else found
                summary.bytes_read = before + file.stat().st_size
            except (OSError, InputError) as error:
                yield InputError(f"{file}: {getattr(error, 'strerror', None) or error}")
        yield from (InputError(f"{error.filename}: {error.strerror}") for error in unlisted)


def _put(engine: sa.Engine, records: Sequence[Record], options: ImportOptions, summary: ImportSummary) -> None:
    """A record that comes again but different, as under another outlet, becomes a slightly later revision."""
    with crawl_transaction(engine) as connection:
        earlier = sa.select(imported).where(imported.c.article_id.in_({record.article_id for record in records}))
        seen = {(row.article_id, row.captured_at): row._asdict() for row in connection.execute(earlier)}
        claims = Claims(connection, (site(record.url) for record in records if record.url))
        pages, changed = [], {}
        for record in records:
            key = record.article_id, record.captured_at
            mark = _mark(record, options)
            if key not in seen or seen[key]["checksum"] != mark:
                changes = seen[key]["changes"] + 1 if key in seen else 0
                changed[key] = seen[key] = dict(zip(imported.c.keys(), (*key, mark, changes), strict=True))
                pages.append(_page(record, changes, claims, options))
        if pages:
            insert = upsert(connection, imported)
            statement = insert.on_conflict_do_update(index_elements=imported.primary_key, set_=dict(insert.excluded))
            connection.execute(statement, list(changed.values()))
            outbox.put(connection, pages)
    summary.imported += len(pages)
    summary.known += len(records) - len(pages)


def _mark(record: Record, options: ImportOptions) -> int:
    said = (record.byline, record.outlet or options.outlet, record.language or options.language, options.timezone)
    content = record.article.model_dump_json().encode() if record.article else record.compressed
    return checksum(content, checksum(ascii(said).encode()))


def _page(record: Record, changes: int, claims: Claims, options: ImportOptions) -> FetchedPage:
    capture = Capture(
        article_id=record.article_id,
        url=record.url,
        outlet=record.outlet or options.outlet or (claims.outlet(site(record.url)) if record.url else UNKNOWN_OUTLET),
        captured_at=record.captured_at + dt.timedelta(microseconds=changes),
        language=record.language or options.language,
        timezone=options.timezone,
    )
    return FetchedPage(
        capture=capture,
        compressed=record.compressed,
        content_type=record.content_type,
        article=record.article,
        byline=record.byline,
    )
