"""Articles whose text is already extracted, in CSV or JSON Lines."""

import datetime as dt
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cache, lru_cache
from typing import IO, Any

from newsvoices import urls
from newsvoices.crawler.imports.records import Found, ImportOptions, Record
from newsvoices.crawler.lists import label, source_url
from newsvoices.dates import Order, cell_date, evident_order, local_day
from newsvoices.errors import InputError, UsageError
from newsvoices.schemas.articles import Article
from newsvoices.schemas.events import MAX_BYLINE_LENGTH, MAX_PAGE_BYTES
from newsvoices.spreadsheets import by_field, checked, find_columns, language_code, lines_of, read_table

FIELDS = ("text", "title", "url", "outlet", "date", "authors", "language", "section")

Rows = Iterator[tuple[str, Mapping[str, str] | InputError]]
"""Each row's place in its file, and its cells by field."""
RowReader = Callable[[IO[bytes], Mapping[str, str]], Rows]

_MISSING = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-"}
_MAX_ARRAY_BYTES = 5 * MAX_PAGE_BYTES


def given_columns(options: ImportOptions) -> dict[str, str]:
    """The header that the user named for each field."""
    pairs = [pair.partition("=") for pair in options.columns]
    for field, _, name in pairs:
        if field.strip().lower() not in FIELDS or not name:
            raise UsageError(f"--column {field}: write it as FIELD=HEADER, where FIELD is one of {', '.join(FIELDS)}")
    return {field.strip().lower(): name for field, _, name in pairs}


def read_texts(
    file: IO[bytes],
    reopen: Callable[[], AbstractContextManager[IO[bytes]]],
    rows: RowReader,
    changed: dt.datetime,
    options: ImportOptions,
) -> Iterator[Found]:
    """A record for each row. The file is read a second time only if some date could be read in two ways."""
    given = given_columns(options)

    @cache
    def order() -> Order | None:
        if options.date_order:
            return options.date_order
        with reopen() as again:
            dates = (row.get("date", "") for _, row in rows(again, given) if not isinstance(row, InputError))
            shown = set(filter(None, map(evident_order, dates)))
        return shown.pop() if len(shown) == 1 else None

    for place, row in rows(file, given):
        try:
            yield _record(row, changed, order, options)
        except InputError as error:
            yield InputError(f"{place}: {error}")


def _record(
    row: Mapping[str, str] | InputError, changed: dt.datetime, order: Callable[[], Order | None], options: ImportOptions
) -> Record:
    if isinstance(row, InputError):
        raise row
    cells = {field: checked(text) for field, text in row.items() if text.strip().lower() not in _MISSING}
    text = "\n".join(filter(None, map(str.strip, cells.get("text", "").splitlines())))
    if not text:
        raise InputError("it has no text")
    if len(cells.get("authors", "")) > MAX_BYLINE_LENGTH:
        raise InputError(f"its byline is longer than {MAX_BYLINE_LENGTH:,} characters; is that the right column?")
    if "://" in cells.get("outlet", ""):  # A column named "source" may hold either.
        cells.setdefault("url", cells.pop("outlet"))
    link = source_url(cells["url"]) if "url" in cells else None
    url = link and urls.clean(link)
    moment = cell_date(cells["date"], order) if "date" in cells else None
    article = Article(
        title=label(cells.get("title")),
        text=text,
        date=moment and local_day(moment, options.timezone),
        published_utc=moment.astimezone(dt.UTC) if moment and moment.tzinfo else None,
        section=label(cells.get("section")),
    )
    outlet = label(cells.get("outlet")) or options.outlet
    if url and not urls.is_front_page(url):
        identity = urls.article_id(url)
    else:
        identity = urls.digest(f"{outlet or (url and urls.site(url))}\n{article.date}\n{' '.join(text.split())}")
    language = language_code(cells.get("language", ""))
    return Record(
        identity, url, changed, article=article, byline=cells.get("authors"), outlet=outlet, language=language
    )


def csv_rows(file: IO[bytes], given: Mapping[str, str]) -> Rows:
    """The rows below the header."""
    table = read_table(lines_of(file), FIELDS, given)
    for field, name in given.items():
        if field not in table.columns:
            raise InputError(f"no column is named {name!r} (found: {table.describe()})")
    if "text" not in table.columns:
        raise InputError(
            f'no column holds the text (found: {table.describe()}); name it "text", or pass --column text=HEADER'
        )
    for line, cells in table.rows:
        if isinstance(cells, InputError):
            yield f"line {line}", cells
        elif len(cells) == 1 and len(table.columns) > 1:
            yield f"line {line}", InputError(f"it has one cell and the header {len(table.header)}")
        else:
            yield f"line {line}", by_field(cells, table.columns)


def json_lines_rows(file: IO[bytes], given: Mapping[str, str]) -> Rows:
    """One object to a line."""
    for number, line in enumerate(lines_of(file), 1):
        if line.strip():
            yield f"line {number}", _json_cells(_loads(line), given)


def json_array_rows(file: IO[bytes], given: Mapping[str, str]) -> Rows:
    """One array of objects, which has to be read whole."""
    content = file.read(_MAX_ARRAY_BYTES + 1)
    if len(content) > _MAX_ARRAY_BYTES:
        raise InputError(f"a JSON array of more than {_MAX_ARRAY_BYTES:,} bytes; save it as JSON Lines")
    if isinstance(objects := _loads(content), InputError):
        raise objects
    for number, found in enumerate(objects, 1):
        yield f"object {number}", _json_cells(found, given)


def _loads(text: str | bytes) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        return InputError(f"it is not JSON ({getattr(error, 'msg', error)})")


def _json_cells(found: Any, given: Mapping[str, str]) -> Mapping[str, str] | InputError:
    if not isinstance(found, dict):
        return found if isinstance(found, InputError) else InputError("it is not a JSON object")
    keys = _json_keys(tuple(found)[:200], tuple(given.items()))
    if "text" not in keys:
        names = ", ".join(repr(key[:40])[1:-1] for key in list(found)[:20])
        return InputError(f'no key holds the text (found: {names}); name it "text", or pass --column text=KEY')
    if not isinstance(found[keys["text"]], str | list | None):
        return InputError("its text is not a string")
    return {field: _cell(found[key], "\n" if field == "text" else "; ") for field, key in keys.items()}


@lru_cache(64)
def _json_keys(keys: tuple[str, ...], given: tuple[tuple[str, str], ...]) -> dict[str, str]:
    return {field: keys[at] for field, at in find_columns(keys, FIELDS, dict(given)).items()}


def _cell(value: Any, joiner: str) -> str:
    """Paragraphs and authors may come as a list, and an author or an outlet as an object with a name."""
    parts = (
        part.get("name") if isinstance(part, dict) else part for part in (value if isinstance(value, list) else [value])
    )
    return joiner.join(str(part) for part in parts if isinstance(part, str | int | float))
