"""Pages that a browser or a script saved."""

import datetime as dt
import email
import email.policy
from typing import IO

from newsvoices.crawler.discovery import saved_url
from newsvoices.crawler.imports.records import Record, page_record
from newsvoices.errors import InputError
from newsvoices.schemas.events import MAX_PAGE_BYTES
from newsvoices.urls import absolute


def read_page(file: IO[bytes], changed: dt.datetime) -> Record:
    """One HTML file."""
    content = file.read(MAX_PAGE_BYTES + 1)
    return page_record(content, saved_url(content), changed)


def read_mhtml(file: IO[bytes], changed: dt.datetime) -> Record:
    """The page in a browser's single-file archive. It stands first, before its images, which are not read."""
    parts = list(email.message_from_bytes(file.read(MAX_PAGE_BYTES), policy=email.policy.compat32).walk())
    for part in parts:
        if part.get_content_type() == "text/html" and isinstance(content := part.get_payload(decode=True), bytes):
            if part is parts[-1] and file.read(1):
                raise InputError(f"the page does not end within the first {MAX_PAGE_BYTES:,} bytes")
            url = absolute(str(part.get("Content-Location", ""))) or saved_url(content)
            return page_record(content, url, changed, f"text/html; charset={part.get_content_charset('')}")
    raise InputError("the archive holds no HTML page")
