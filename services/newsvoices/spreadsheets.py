"""Reads CSV as people save it: in any encoding, with any separator, and with titles and empty rows around the table."""

import csv
import io
import re
import statistics
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, islice
from typing import IO

from w3lib.encoding import html_to_unicode, read_bom

from newsvoices import languages
from newsvoices.errors import InputError
from newsvoices.schemas.events import MAX_PAGE_BYTES

HEADER_LINES = 50
"""The header must be among this many lines."""

_SEPARATORS = ",;\t|"
_UNDECODED = re.compile("[\ud800-\udfff]")


def lines_of(file: IO[bytes]) -> Iterator[str]:
    """The text's lines with their ends. A byte that is wrong in its encoding becomes a lone surrogate."""
    encoding = read_bom(file.read(4))[0]
    file.seek(0)
    if encoding is None:
        # A vote of lines, so that one damaged row does not decide how all the others are read.
        telling = (line for line in iter(lambda: file.readline(20_000), b"") if not line.isascii())
        guesses = [html_to_unicode(None, line.replace(b"<", b" "))[0] for line in islice(telling, 200)]
        encoding = statistics.mode(sorted(guesses, key=lambda name: name != "utf-8") or ["utf-8"])
        file.seek(0)
    errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
    text = io.TextIOWrapper(file, encoding, errors, newline="")
    try:
        while line := text.readline(MAX_PAGE_BYTES + 1):
            if len(line) > MAX_PAGE_BYTES:
                raise InputError(f"a line is longer than {MAX_PAGE_BYTES:,} characters; the rest was not read")
            yield line.lstrip("\ufeff").replace("\x00", "")
    finally:
        if not file.closed:
            text.detach()


def checked(text: str) -> str:
    """The text without outer spaces, if every byte of it could be decoded."""
    if not text.isascii() and _UNDECODED.search(text):
        raise InputError("it holds bytes that are wrong in the file's encoding; save the file as UTF-8")
    return text.replace("\x00", "").strip()


@lru_cache(1024)
def fold(name: str) -> str:
    """A column's name without case, accents, spaces, punctuation or a note in brackets."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name[:100].partition("(")[0].casefold())))


@cache
def _known_names(field: str) -> list[str]:
    found = languages.tables("columns")
    ordered = sorted(found, key=lambda code: code != "en")
    return [fold(name) for code in ordered for name in found[code].get(field, ())]


def find_columns(header: Sequence[str], fields: Iterable[str], given: Mapping[str, str]) -> dict[str, int]:
    """The place of each field's column: the one that the user named, or else that with the likeliest name."""
    folded = [fold(name) for name in header]
    places = {field: folded.index(fold(name)) for field, name in given.items() if fold(name) in folded}
    for field in fields:
        free = (folded.index(name) for name in _known_names(field) if name in folded)
        if field not in given and (place := next((at for at in free if at not in places.values()), None)) is not None:
            places[field] = place
    return places


def by_field(cells: Sequence[str], columns: Mapping[str, int]) -> dict[str, str]:
    """A row's cells. Some programs leave out the empty ones at its end."""
    return {field: cells[place] for field, place in columns.items() if place < len(cells)}


def language_code(text: str) -> str | None:
    """The ISO 639-1 code of `es`, `es-MX`, `spa` or `Spanish`, or None."""
    if match := re.fullmatch(r"([A-Za-z]{2})(?:[-_][\w-]+)?", text):
        return match[1].lower()
    return _language_names().get(fold(text))


@cache
def _language_names() -> dict[str, str]:
    return {fold(name): code for code, found in languages.tables("language").items() for name in found["names"]}


@dataclass(frozen=True, slots=True)
class Table:
    """A header, the place of each field that it names, and the rows below it with their line numbers.

    If no row names a field, `columns` is empty, the header is the first row, and that is among the rows too.
    """

    header: list[str]
    columns: dict[str, int]
    rows: Iterator[tuple[int, list[str] | InputError]]

    def describe(self) -> str:
        """The names in the header, for a message."""
        return ", ".join(repr(name[:40])[1:-1] for name in self.header[:20] if name) or "nothing"


def read_table(lines: Iterator[str], fields: Sequence[str], given: Mapping[str, str]) -> Table:
    """Takes the separator and the row that name the most fields as the table's own."""
    csv.field_size_limit(MAX_PAGE_BYTES)
    head = list(islice(lines, HEADER_LINES))
    best: tuple[tuple[int, int, int], str, list[str], dict[str, int]] = ((0, 0, 0), ",", [], {})
    for separator in _SEPARATORS:
        seen = []
        for number, cells in _rows(iter(head), separator):
            if isinstance(cells, list) and cells not in seen:
                columns = find_columns(cells, fields, given)
                # Of two rows that tie, the upper is a title. Without any names, the widest row shows the separator.
                rank = (len(columns), sum(map(bool, cells)), number if columns else -number)
                best = max(best, (rank, separator, cells, columns), key=lambda choice: choice[0])
                seen.append(cells)
    (_, _, line), separator, header, columns = best
    rows = _rows(chain(head, lines), separator)
    return Table(header, columns, _below(rows, line, header) if columns else rows)


def _below(
    rows: Iterator[tuple[int, list[str] | InputError]], line: int, header: list[str]
) -> Iterator[tuple[int, list[str] | InputError]]:
    for number, cells in rows:
        if number <= line or cells == header:
            continue
        if isinstance(cells, list) and any(cells[len(header) :]):
            cells = InputError(
                f"it has {len(cells)} cells and the header {len(header)}; quote cells that hold separators"
            )
        yield number, cells


def _rows(lines: Iterator[str], separator: str) -> Iterator[tuple[int, list[str] | InputError]]:
    """Each row that is not empty. After a stray quotation mark, reading resumes on the next line."""
    again: deque[str] = deque()
    taken: list[str] = []

    def take() -> str:
        taken.append(again.popleft() if again else next(lines, ""))
        return taken[-1]

    number = 1
    while True:
        taken.clear()
        row: list[str] | InputError
        try:
            row = next(csv.reader(iter(take, ""), delimiter=separator, strict=True, skipinitialspace=True))
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            # Paired marks that CSV does not allow are those of a text that was written out with no quoting at all.
            unquoted = taken[0].count('"') % 2 == 0 and separator == "\t"
            row = taken[0].split(separator) if unquoted else InputError("a quotation mark is not closed or not doubled")
        if isinstance(row, InputError):
            yield number, row
        elif any(cells := [cell.strip() for cell in row]):
            yield number, cells
        number += len(taken)
