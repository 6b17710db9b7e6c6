"""The web pages in a WARC file."""

import datetime as dt
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Literal

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from newsvoices.crawler.imports.records import Found, page_record
from newsvoices.dates import timestamp, zoned
from newsvoices.errors import InputError
from newsvoices.schemas.events import MAX_PAGE_BYTES
from newsvoices.urls import absolute

_HTTP_HEADER_BYTES = 32 * 2**10


def read_warc(file: IO[bytes], changed: dt.datetime) -> Iterator[Found]:
    """Each response, resource or conversion. Only those that are HTML, and were served with status 200, are pages."""
    number = 0
    try:
        for number, record in enumerate(ArchiveIterator(file, parse_http=False, quirks_mode=True), 1):
            block = record.reader.read(MAX_PAGE_BYTES + _HTTP_HEADER_BYTES)
            if "Content-Length" not in record.headers or len(block) + record.reader.consume() < record.content_length:
                raise InputError(f"the file ends in the middle of record {number}; the records before it were read")
            if record.record_type in (WarcRecordType.response, WarcRecordType.resource, WarcRecordType.conversion):
                try:
                    yield _page(record, block, changed)
                except InputError as error:
                    yield InputError(f"record {number}: {error}")
    except OSError as error:
        raise InputError(f"damaged after record {number} ({error}); the records before it were read") from None
    if not number:
        raise InputError("it holds no WARC record")


def _page(record: WarcRecord, block: bytes, changed: dt.datetime) -> Found:
    url = absolute((record.headers.get("WARC-Target-URI") or "").strip("<>"))
    if url is None:
        return None
    content_type = record.headers.get("Content-Type")
    if block.startswith(b"HTTP/"):
        headers = _response(block, "none").http_headers
        if headers.status_code != 200:
            return None
        content_type = headers.get("Content-Type")
    if "html" not in (content_type or "html").lower():
        return None
    if (
        "WARC-Truncated" in record.headers
        or "WARC-Segment-Number" in record.headers
        or len(block) < record.content_length
    ):
        raise InputError(f"only part of the page was archived, or it is larger than {MAX_PAGE_BYTES:,} bytes")
    moment = zoned(timestamp(record.headers.get("WARC-Date") or "")) or changed
    content = _payload(block) if block.startswith(b"HTTP/") else block
    return page_record(content, url, moment, content_type)


def _payload(block: bytes) -> bytes:
    """Some archivers store the body decoded, wholly or in part, and keep the headers that say it is not."""
    for layers in ("all", "content", "transfer"):
        with suppress(OSError, InputError):
            if body := _response(block, layers).reader.read(MAX_PAGE_BYTES + 1):
                return body
    return _response(block, "none").reader.read(MAX_PAGE_BYTES + 1)


def _response(block: bytes, layers: Literal["none", "content", "transfer", "all"]) -> WarcRecord:
    """A record of its own: a decoding error inside the archive's record would end the reading of the whole file."""
    response = WarcRecord()
    response.set_bytes_payload(block)
    response.is_http = True
    try:
        response.parse_http(auto_decode=layers)
    except OSError as error:
        raise InputError(f"its HTTP headers cannot be read ({error})") from None
    return response
