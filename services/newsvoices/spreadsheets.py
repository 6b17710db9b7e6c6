"""Reads CSV as people save it: in any encoding, with any separator, and with titles and empty rows around the table."""

import csv
import io
import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, islice
from typing import IO

from w3lib.encoding import read_bom

from newsvoices import languages
from newsvoices.errors import InputError
from newsvoices.schemas.events import MAX_PAGE_BYTES

HEADER_LINES = 50
"""The header must be among this many lines."""

_SEPARATORS = ",;\t|"
_PIECE_BYTES = 20_000
_MOST_REREAD_LINES = 2_000_000
_WESTERN = ("cp1252", "mac-roman", "cp850")
_OTHERS = ("utf-16-le", "utf-16-be", "cp874", "cp932", "cp949", "big5", "gb18030", "koi8-r", "iso8859-2")
_ENCODINGS = (*_WESTERN, *_OTHERS, *(f"cp{number}" for number in range(1250, 1259)))
_UNDECODED = re.compile("[\ud800-\udfff]")


def lines_of(file: IO[bytes]) -> Iterator[str]:
    """The text's lines with their ends. A byte that is wrong in its encoding becomes a lone surrogate."""
    encoding = _encoding(file)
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


def _encoding(file: IO[bytes]) -> str:
    """UTF-8 if half of the lines beyond ASCII are valid in it, so that a damaged row costs no other."""
    start = file.read(4)
    file.seek(0)
    if marked := read_bom(start)[0]:
        return marked
    if b"\x00" in start:
        sample = file.read(_PIECE_BYTES)
    else:
        pieces = iter(lambda: file.readline(_PIECE_BYTES), b"")
        telling = list(islice((piece for piece in pieces if not piece.isascii()), 200))
        # A long line comes in pieces, each of which may start and end within a character.
        damaged = sum(
            piece.decode(errors="replace").count("\ufffd") > 4 * (len(piece) == _PIECE_BYTES) for piece in telling
        )
        if 2 * damaged <= len(telling):
            return "utf-8"
        sample = b"".join(telling)
    return _likeliest(sample)


def _likeliest(sample: bytes) -> str:
    """Favours what Excel writes for Western languages, since by its letters alone Basque passes for Polish."""
    import chardet  # Slow to load, and seldom needed.

    def weight(guess: chardet.DetectionDict) -> float:
        head_start = 0.02 if guess["encoding"] == "cp1252" else 0  # It settles a sample that shows next to nothing.
        return guess["confidence"] * (1 if guess["encoding"] in _WESTERN else 0.7) + head_start

    guesses = chardet.detect_all(sample, include_encodings=_ENCODINGS, ignore_threshold=True, compat_names=False)
    return max(guesses, key=weight)["encoding"] or "utf-8"


def checked(text: str) -> str:
    """The text without outer spaces, if every byte of it could be decoded."""
    if not text.isascii() and _UNDECODED.search(text):
        raise InputError("it holds bytes that are wrong in the file's encoding; save the file as UTF-8")
    return text.replace("\x00", "").strip()


@lru_cache(1024)
def lookup_key(name: str) -> str:
    """The name of a column, month or language without case, accents, spaces, punctuation or a note in brackets."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name[:100].partition("(")[0].casefold())))


@cache
def _known_names(field: str) -> list[str]:
    found = languages.tables("columns")
    ordered = sorted(found, key=lambda code: code != "en")
    return [lookup_key(name) for code in ordered for name in found[code].get(field, ())]


def find_columns(header: Sequence[str], fields: Iterable[str], given: Mapping[str, str]) -> dict[str, int]:
    """The place of each field's column: the one that the user named, or else that with the likeliest name."""
    keys = [lookup_key(name) for name in header]
    places = {field: keys.index(lookup_key(name)) for field, name in given.items() if lookup_key(name) in keys}
    for field in fields:
        free = (keys.index(name) for name in _known_names(field) if name in keys)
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
    return _language_names().get(lookup_key(text))


@cache
def _language_names() -> dict[str, str]:
    return {lookup_key(name): code for code, found in languages.tables("language").items() for name in found["names"]}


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
    best: tuple[tuple[int, int], int, str, list[str], dict[str, int]] = ((0, 0), 0, ",", [], {})
    for separator in _SEPARATORS:
        above = None
        for number, cells in _rows(iter(head), separator):
            if isinstance(cells, list):
                columns = find_columns(cells, fields, given)
                rank = len(columns), sum(map(bool, cells))  # Without any names, the widest row shows the separator.
                # Of two rows that tie, the upper is a title if they are neighbours, and else the lower is a record.
                if rank > best[0] or (rank == best[0] and columns and above is best[3]):
                    best = rank, number, separator, cells, columns
            above = cells
    _, line, separator, header, columns = best
    rows = _rows(chain(head, lines), separator)
    return Table(header, columns, _below(rows, line, header) if columns else rows)


def _below(
    rows: Iterator[tuple[int, list[str] | InputError]], line: int, header: list[str]
) -> Iterator[tuple[int, list[str] | InputError]]:
    names = [name[:100].lower() for name in header]
    for number, cells in rows:
        if number <= line or (isinstance(cells, list) and [cell[:100].lower() for cell in cells] == names):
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

    number, reread = 1, 0
    while True:
        taken.clear()
        row: list[str] | InputError
        try:
            row = next(csv.reader(iter(take, ""), delimiter=separator, strict=True, skipinitialspace=True))
        except StopIteration:
            return
        except csv.Error:
            if (reread := reread + len(taken) - 1) > _MOST_REREAD_LINES:
                raise InputError(
                    f"line {number}: too many quotation marks are not closed; the rest was not read"
                ) from None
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
