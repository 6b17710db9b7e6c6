"""Finds the files under some paths, and reads each as what its first bytes show it to be."""

import datetime as dt
import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import IO, cast

from newsvoices.crawler.compression import GZIP_MAGIC
from newsvoices.crawler.imports import texts
from newsvoices.crawler.imports.records import Found, ImportOptions
from newsvoices.crawler.imports.saved import read_mhtml, read_page
from newsvoices.crawler.imports.warc import read_warc
from newsvoices.errors import InputError

_HTML = re.compile(rb"<(?:!doctype\s+html|html|head|body|title|meta|article|div|p|!-- saved from)[\s>]", re.IGNORECASE)
_LIST = re.compile(rb"<(?:opml|rss|feed|rdf:RDF|urlset|sitemapindex)[\s>]")
_MIME = re.compile(rb"^Content-Type: multipart/related", re.IGNORECASE | re.MULTILINE)
_PAGE_SUFFIXES = {".html", ".htm", ".xhtml", ".shtml"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
_LINES_SUFFIXES = {".jsonl", ".ndjson"}
_BINARY = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")
_PARTS = re.compile(r"(.+)[_.-](?:files?|archivos|fitxategiak|fitxers|fichiers|Dateien|arquivos|ficheiros|bestanden)")
_EARLIEST = dt.datetime(1995, 1, 1, tzinfo=dt.UTC)


def files_under(path: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """In order of name, without hidden files or the folders in which browsers keep a saved page's parts."""
    if not path.is_dir():
        yield path
        return
    for folder, folders, names in os.walk(path, onerror=on_error):
        stems = {Path(name).stem for name in names}
        parts = {name for name in folders if (match := _PARTS.fullmatch(name)) and match[1] in stems}
        folders[:] = sorted(name for name in folders if name not in parts and not name.startswith((".", "__MACOSX")))
        yield from (file for name in sorted(names) if name[0] != "." and (file := Path(folder, name)).is_file())


def read_file(path: Path, raw: BufferedReader, named: bool, options: ImportOptions) -> Iterator[Found]:
    """The records of an open file. One of no known kind is a fault if the user `named` it, and else is passed over."""
    changed = dt.datetime.fromtimestamp(os.fstat(raw.fileno()).st_mtime, dt.UTC)
    if changed < _EARLIEST:  # Archives and images often zero their files' times.
        changed = dt.datetime.now(dt.UTC)
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}

    @contextmanager
    def reopen() -> Iterator[IO[bytes]]:
        with path.open("rb") as again:
            yield _unzipped(again)

    try:
        file = _unzipped(raw)
        start = file.read1(2048).replace(b"\x00", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        file.seek(0)
        if start.startswith(b"WARC/") or ".warc" in suffixes:
            raw.seek(0)
            yield from read_warc(raw, changed)
        elif start.startswith(b"<") and _LIST.search(start):
            yield InputError("a feed or a list of feeds, which `feeds add` or `run` takes") if named else None
        elif suffixes & _PAGE_SUFFIXES or (start.startswith(b"<") and _HTML.search(start)):
            yield read_page(file, changed)
        elif _MIME.search(start):
            yield read_mhtml(file, changed)
        elif start.startswith(_BINARY) and (named or suffixes & _TABLE_SUFFIXES):
            yield InputError("a workbook, PDF or ZIP file; save the sheet as CSV, or unpack the archive")
        elif rows := _row_reader(start, suffixes, named):
            yield from texts.read_texts(file, reopen, rows, changed, options)
        else:
            yield None
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        raise InputError(f"it is damaged or cut short ({error}); what came before was read") from None


def _row_reader(start: bytes, suffixes: set[str], named: bool) -> texts.RowReader | None:
    if suffixes & _TABLE_SUFFIXES:
        return texts.csv_rows
    if not (named or suffixes & _LINES_SUFFIXES):
        return None
    if re.match(rb"\[\s*\{", start):
        return texts.json_array_rows
    return texts.json_lines_rows if start.startswith(b"{") or suffixes & _LINES_SUFFIXES else texts.csv_rows


def _unzipped(raw: BufferedReader) -> BufferedReader:
    zipped = raw.read(2) == GZIP_MAGIC
    raw.seek(0)
    return cast("BufferedReader", gzip.GzipFile(fileobj=raw)) if zipped else raw
