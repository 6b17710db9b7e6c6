"""Lists of feeds: OPML, CSV or one URL to a line."""

import io
import os
import re
import zoneinfo
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lxml import etree
from w3lib.encoding import html_to_unicode

from newsvoices.crawler import markup
from newsvoices.errors import InputError, UsageError
from newsvoices.spreadsheets import Table, by_field, checked, language_code, lines_of, read_table
from newsvoices.urls import absolute

MAX_LIST_BYTES = 20_000_000

_FIELDS = ("feed", "url", "homepage", "outlet", "name", "title", "group", "language", "timezone")
_URL_FIELDS = {"feed", "url", "homepage"}
_DOMAIN = re.compile(r"(?:[\w-]+\.)+[^\W\d_]{2,}(?::\d+)?(?:/\S*)?")
_FILE_SUFFIXES = (".csv", ".tsv", ".txt", ".opml", ".xml", ".rss", ".json", ".jsonl", ".list", ".xlsx", ".gz", ".html")
_OUTLINE = re.compile(r"<(/?)outline\b", re.IGNORECASE)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_OUTLINE_VALUE = re.compile(
    r"""\s(xmlUrl|htmlUrl|url|text|title|language|timezone)\s*=\s*(["'])(.{0,4096}?)\2(?=\s+[\w:.-]+\s*=|\s*/?>)""",
    re.IGNORECASE | re.DOTALL,
)
_SECOND_URL = re.compile(r"[\s;]https?://", re.IGNORECASE)
_BULLET = re.compile(r"\W+|\d+[.)]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

_Found = Iterator[tuple[int, Mapping[str, str] | InputError]]


@dataclass(frozen=True, slots=True)
class Source:
    """A feed, sitemap or home page, and what the user said of its outlet."""

    url: str
    outlet: str | None = None
    group: str | None = None
    language: str | None = None
    timezone: str | None = None


def read_sources(arguments: Sequence[str]) -> tuple[list[Source], list[str]]:
    """The sources that URLs and paths of lists name, and a message for each bad row of a list."""
    sources, problems = [], []
    for argument in arguments:
        if "://" not in argument and os.path.exists(argument):  # noqa: PTH110 (a Path raises on long names)
            found, faults = _read_list(Path(argument))
            sources += found
            problems += faults
        elif url := source_url(argument):
            sources.append(Source(url))
        else:
            raise UsageError(f"{argument}: neither an HTTP URL nor a file; give a feed, a home page or a list of them")
    return sources, problems


def source_url(text: str) -> str | None:
    """The URL that a person means, who may leave out its scheme or use that of a feed reader."""
    text = re.sub(r"^feed:(?://)?", "", text.strip().strip("<>"), flags=re.IGNORECASE)
    if _DOMAIN.fullmatch(text) and not text.partition("/")[0].lower().endswith(_FILE_SUFFIXES):
        text = f"https://{text}"
    url = absolute(text)
    return url and url.partition("#")[0]


def label(text: str | None) -> str | None:
    """A name on one line, or None for an empty one."""
    return " ".join(_CONTROL.sub(" ", text or "").split())[:200] or None


def given_language(text: str | None) -> str | None:
    """The code of a language that the user named."""
    if text and not language_code(text):
        raise InputError(f"{text[:40]!r} is not a known language; give its two-letter code, such as es")
    return language_code(text) if text else None


def given_timezone(text: str | None) -> str | None:
    """The IANA name of a time zone that the user named, in any letter case."""
    if text and text.lower() not in _timezones():
        raise InputError(f"{text[:40]!r} is not a time zone; give its IANA name, such as Europe/Madrid")
    return _timezones()[text.lower()] if text else None


@cache
def _timezones() -> dict[str, str]:
    return {name.lower(): name for name in zoneinfo.available_timezones()}


def _read_list(path: Path) -> tuple[list[Source], list[str]]:
    sources, problems = [], []
    try:
        for line, row in _rows(path):
            try:
                sources.append(_source(row))
            except InputError as error:
                problems.append(f"{path}: line {line}: {error}")
    except (OSError, InputError) as error:
        raise UsageError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    if not sources:
        raise UsageError(problems[0] if problems else f"{path}: lists no feed")
    return sources, problems


def _source(row: Mapping[str, str] | InputError) -> Source:
    if isinstance(row, InputError):
        raise row
    cells = {field: checked(text) for field, text in row.items()}
    link = cells.get("feed") or cells.get("url") or cells.get("homepage")
    if not link:
        raise InputError("it has no URL")
    if _SECOND_URL.search(link):
        raise InputError("it has several URLs in one cell; give each a row")
    if not (url := source_url(link)):
        raise InputError(f"{link[:80]!r} is not an HTTP URL")
    return Source(
        url,
        outlet=label(cells.get("outlet") or cells.get("name") or cells.get("title")),
        group=label(cells.get("group")),
        language=given_language(cells.get("language")),
        timezone=given_timezone(cells.get("timezone")),
    )


def _rows(path: Path) -> _Found:
    with path.open("rb") as file:
        content = file.read(MAX_LIST_BYTES + 1)
    if len(content) > MAX_LIST_BYTES:
        raise InputError(f"larger than {MAX_LIST_BYTES:,} bytes; split the list")
    if content.startswith(b"PK\x03\x04"):
        raise InputError("a workbook or an archive; save the sheet as CSV")
    text = html_to_unicode(None, content)[1]
    if re.search(r"<(?:opml|outline)\b", text, re.IGNORECASE):
        return _opml_rows(text)
    if re.match(r"\s*(?:<(?!https?:)|\{)", text):
        raise InputError("not a list of feeds in OPML, CSV or plain text; to follow a feed, give its URL")
    lines = ["\n" if re.match(r"\s*#(?![,;\t\d])", line) else line for line in lines_of(io.BytesIO(content))]
    table = read_table(iter(lines), _FIELDS, {})
    is_header = table.columns.keys() & _URL_FIELDS or (table.columns and sum(map(bool, table.header)) > 1)
    if is_header and not any(map(_is_url, table.header)):
        return _csv_rows(table)
    return _plain_rows(lines, tabular=path.suffix.lower() in (".csv", ".tsv"), table=table)


def _is_url(cell: str) -> bool:
    return "://" in cell and source_url(cell) is not None


def _no_urls(table: Table) -> InputError:
    return InputError(f'no column holds URLs (found: {table.describe()}); name it "url"')


def _csv_rows(table: Table) -> _Found:
    rows, columns = list(table.rows), table.columns
    if not columns.keys() & _URL_FIELDS:
        holding = (at for _, cells in rows if isinstance(cells, list) for at, cell in enumerate(cells) if _is_url(cell))
        if (place := next(holding, None)) is None:
            raise _no_urls(table)
        columns = {field: at for field, at in columns.items() if at != place} | {"url": place}
    for line, cells in rows:
        yield line, cells if isinstance(cells, InputError) else by_field(cells, columns)


def _plain_rows(lines: Iterable[str], tabular: bool, table: Table) -> _Found:
    """With no header, a line holds a URL and perhaps a name. What stands above the first URL is a title."""
    between = r"[,;\t]" if tabular else r"[;\t]|,(?=\s|https?://)|(?<!\s)\s+(?=https?://)"
    separators, started = re.compile(f'("[^"]*")|{between}'), False
    for number, line in enumerate(lines, 1):
        parts = separators.split(line.partition(" #")[0])
        cells = [part.strip(' "\r\n') for part in parts if part]
        cells = [part for cell in cells if cell for part in (cell.split(None, 1) if "://" in cell else [cell])]
        links = list(filter(_is_url, cells)) or list(filter(source_url, cells))
        names = [cell for cell in cells if cell not in links and not _BULLET.fullmatch(cell)]
        started |= bool(links)
        for link in links or (cells[:1] if started else []):
            yield number, {"url": link, "name": names[0] if links and len(names) == 1 else ""}
    if not started and table.header:
        raise _no_urls(table)


def _opml_rows(text: str) -> _Found:
    """Read by pattern, since exports often hold bare quotation marks, ampersands and HTML in their attributes."""
    pieces = _OUTLINE.split(_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text))
    line = pieces[0].count("\n") + 1
    folders: list[str] = []
    for closing, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        found = reversed(_OUTLINE_VALUE.findall(piece, 0, 50_000))
        values = {name.lower(): markup.unescape(value) for name, _, value in found}
        name = values.get("text") or values.get("title", "")
        name = "" if _is_url(name) else name
        if "xmlurl" in values:
            group = next((folder for folder in reversed(folders) if folder), "")
            language = language_code(values.get("language", "")) or ""  # Feed readers write "unknown" and the like.
            details = {"title": name, "group": group, "language": language, "timezone": values.get("timezone", "")}
            yield line, {"feed": values["xmlurl"], **details}
        if closing:
            del folders[-1:]
        elif not re.search(r"""["'\s]/>\s*(?:</?\w+>\s*)*$""", piece[-200:].rstrip()):
            folders.append("" if "xmlurl" in values else name)
        elif "xmlurl" not in values and values.keys() & {"htmlurl", "url"}:
            yield line, InputError("the outline has a link but no xmlUrl; name its feed there")
        line += piece.count("\n")


def to_opml(sources: Iterable[Source]) -> bytes:
    """A list that feed readers open, and that is read back as it was: a folder for each group."""
    root = etree.Element("opml", version="2.0")
    etree.SubElement(etree.SubElement(root, "head"), "title").text = "newsvoices feeds"
    folders: dict[str | None, etree._Element] = {None: etree.SubElement(root, "body")}
    for source in sources:
        if source.group and source.group not in folders:
            folders[source.group] = etree.SubElement(folders[None], "outline", text=source.group)
        values = {"type": "rss", "text": source.outlet or source.url, "xmlUrl": source.url}
        values |= {"language": source.language or "", "timezone": source.timezone or ""}
        etree.SubElement(folders[source.group], "outline", {name: value for name, value in values.items() if value})
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)
