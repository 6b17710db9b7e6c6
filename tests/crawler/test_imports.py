import csv
import datetime as dt
import gzip
import io
import json
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsvoices.crawler.imports import ImportOptions, import_paths
from newsvoices.crawler.imports.texts import csv_rows
from newsvoices.crawler.lists import Source
from newsvoices.crawler.sources import add_feeds
from newsvoices.errors import UsageError
from newsvoices.urls import article_id
from tests.support.damage import damaged
from tests.support.sites import stored

TEXT = 'La alcaldesa, María Ibáñez, dijo: "sí; mañana".\nSegundo párrafo.'
HEADER = ["outlet", "date", "title", "text", "authors"]
ROWS = [["Diario", "2025-03-04", "Año", TEXT, "Ana Gil"], ["Diario", "2025-03-25", "Otro", "Otro texto.", ""]]
EXPECTED = [
    ("Diario", dt.date(2025, 3, 4), "Año", TEXT, "Ana Gil"),
    ("Diario", dt.date(2025, 3, 25), "Otro", "Otro texto.", None),
]


def table(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


def with_dates(*dates):
    return table([[row[0], date, *row[2:]] for row, date in zip(ROWS, dates, strict=True)])


@pytest.fixture
def load(sqlite, tmp_path):
    """Saves a file, imports it, and gives the problems."""

    def load(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        problems = []
        import_paths(sqlite, [tmp_path / name], ImportOptions(**options), on_problem=problems.append)
        return [problem.removeprefix(f"{tmp_path / name}: ") for problem in problems]

    return load


def texts(engine):
    return [(p.capture.outlet, p.article.date, p.article.title, p.article.text, p.byline) for p in stored(engine)]


OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
VARIANTS = {
    "clean.csv": table(),
    "semicolons.CSV": table(delimiter=";").encode("utf-8-sig"),
    "excel.csv": ("sep=;\r\n" + table(delimiter=";")).encode("cp1252"),
    "unmarked.txt": table(delimiter="\t").encode("utf-16-be"),
    "unicode.txt": table(delimiter="\t").encode("utf-16"),
    "pipes.csv.gz": gzip.compress(table(delimiter="|").encode()),
    "mac.csv": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "titled.csv": "Text\nArticles, March 2025,,,\n\n,,,,\n" + table([[], ROWS[0], [""] * 5, HEADER, ROWS[1], []]),
    "spanish.csv": table(header=[" MEDIO", "Fecha de publicación", "TÍTULO", "Texto ", "Autor"]),
    "pandas.csv": table([[0, *ROWS[0]], [1, *ROWS[1][:4], "NaN"]], ["", *HEADER]),
    "day first.csv": with_dates("04/03/2025", "25/03/2025"),
    "month first.csv": with_dates("3/4/25 10:30 PM", "3/25/25 9:00 AM"),
    "dots.csv": with_dates("4.3.2025", "2025.03.25"),
    "words.csv": with_dates("martes, 4 de marzo de 2025", "March 25th, 2025 at 9pm"),
    "short words.csv": with_dates("04-Mar-25", "2025eko martxoaren 25a"),
    "numbers.csv": with_dates("45720", "20250325"),
    "compact.csv": with_dates("202503041030", "20250325103000"),
    "weekdays.csv": with_dates("Tue 04/03/2025", "martes, 25/03/2025"),
    "chinese.csv": with_dates("2025年3月4日", "２０２５/３/２５"),
    "statistics.csv": with_dates("04MAR2025:10:30:00", "20250325.0"),
    "times.csv": with_dates("2025-03-04T23:30:00-05:00", "Tue, 25 Mar 2025 09:00:00 GMT"),
    "lines.jsonl": "\ufeff" + "\n\n".join(map(json.dumps, OBJECTS)),
    "array.json": json.dumps(OBJECTS, indent=1),
    "nested.ndjson": json.dumps(
        {"Source": {"name": "Diario"}, "publishedAt": 1741089600000, "Headline": "Año", "body": TEXT.split("\n")}
        | {"authors": [{"name": "Ana Gil"}]}
    )
    + f"\n{json.dumps(OBJECTS[1] | {'authors': None})}",
}


@pytest.mark.parametrize("name", VARIANTS)
def test_file_as_people_save_it_imports_like_a_clean_one(sqlite, load, name):
    assert load(name, VARIANTS[name]) == []
    assert texts(sqlite) == EXPECTED
    load("again.csv", table())
    assert len({page.capture.article_id for page in stored(sqlite)}) == 2


@pytest.mark.parametrize("text", ["Iruñeko alkateak esan du", "Íñigo Pérez\nEl niño comió", "It’s\ndon’t", "£5"])
def test_short_western_file_from_excel_keeps_its_letters(sqlite, load, text):
    assert load("a.csv", f"text\n{text}\n".encode("cp1252")) == []
    assert [row[3] for row in texts(sqlite)] == text.split("\n")


@pytest.mark.parametrize("encoding", ["mac-roman", "cp850"])
def test_older_encodings_of_excel_are_told_from_running_text(sqlite, load, encoding):
    text = "La reunión terminó el miércoles sin más acuerdo que volver a verse en otoño según explicó la ministra."
    assert load("a.csv", f"text\r{text}\r".encode(encoding)) == []
    assert texts(sqlite)[0][3] == text


def test_row_that_looks_like_a_header_costs_none_above_it(sqlite, load):
    assert load("a.csv", "id,text\n1,one\n2,Content\nID,TEXT\n3,three\n") == []
    assert [row[3] for row in texts(sqlite)] == ["one", "Content", "three"]


@pytest.mark.parametrize(
    ("date", "day"),
    [
        ("2025-03-04 23:30:00 UTC", "2025-03-05"),
        ("Tue Mar 04 2025 23:30:00 GMT-0500 (Eastern Standard Time)", "2025-03-05"),
        ("Tuesday, 04-Mar-25 23:30:00 GMT", "2025-03-05"),
        ("4 de febrero de 2025, mar", "2025-02-04"),
        ("25/03/65", "1965-03-25"),
    ],
)
def test_day_is_that_of_the_outlet_and_never_decades_ahead(sqlite, load, date, day):
    assert load("a.csv", f"text;date\na;{date}\n", timezone="Europe/Madrid") == []
    assert texts(sqlite)[0][1].isoformat() == day


def test_byline_past_the_limit_is_refused_and_not_cut(sqlite, load):
    (problem,) = load("a.csv", f"text,authors\na,{'Ana Gil; ' * 500}\nb,Ana Gil\n")
    assert problem.startswith("line 2: its byline is longer than 4,000") and len(texts(sqlite)) == 1


def test_date_that_could_be_read_two_ways_is_named_and_never_guessed(sqlite, load):
    (problem,) = load("a.csv", with_dates("04/03/2025", "03/03/2025"))
    assert problem.startswith("line 2: the date '04/03/2025' is ambiguous") and "--date-order" in problem
    assert load("b.csv", with_dates("04/03/2025", "03/03/2025"), date_order="mdy") == []
    assert [text[1].isoformat() for text in texts(sqlite)] == ["2025-03-03", "2025-04-03", "2025-03-03"]


def test_file_that_mixes_both_orders_settles_nothing(load):
    (problem,) = load("a.csv", "text,date\na,25/03/2025\nb,03/25/2025\nc,04/03/2025\n")
    assert problem.startswith("line 4") and "ambiguous" in problem


def test_bad_rows_are_reported_by_line_and_the_rest_go_on(sqlite, load):
    rows = 'date,text\n,"Él\ndijo"\nsoon,b\n2025-02-30,c\n2025-03-04,\n,too,many\n,"open\n,Añó ?\n,"Más, sí"\n'
    problems = load("a.csv", rows.encode().replace(b"?", b"\xe9"))
    assert [problem.partition(":")[0] for problem in problems] == [f"line {number}" for number in range(4, 10)]
    assert [text[3] for text in texts(sqlite)] == ["Él\ndijo", "Más, sí"]


def test_bad_json_lines_are_reported_by_line_and_the_rest_go_on(sqlite, load):
    lines = ["{", "[]", '{"id": 1}', '{"text": 5}', '{"text": "\\ud800"}', "[" * 100_000, '{"text": "a\\u0000b"}']
    assert [problem[:6] for problem in load("a.jsonl", "\n".join(lines))] == [f"line {n}" for n in range(1, 7)]
    assert texts(sqlite) == [("unknown", None, None, "ab", None)]


def test_quotation_marks_that_never_pair_up_end_the_reading(load):
    assert "too many quotation marks" in load("a.csv", "id,text\n" + 'x",y,"z\n' * 20_000)[-1]


def test_text_with_tabs_and_no_quoting_keeps_its_quotation_marks(sqlite, load):
    assert load("a.tsv", 'title\ttext\nA\t"Yes," she said.\nB\t"No."\n') == []
    assert texts(sqlite)[0][3] == '"Yes," she said.'


def test_columns_that_are_not_recognised_can_be_named(sqlite, load):
    content = "Words;When;Title\nSome text;2025-03-04;T\n"
    assert load("a.csv", content) == [
        'no column holds the text (found: Words, When, Title); name it "text", or pass --column text=HEADER'
    ]
    assert "no column is named 'Wards'" in load("a.csv", content, columns=["text=Wards"])[0]
    assert load("a.csv", content, columns=["text=words", "date=When"], outlet="Own") == []
    assert texts(sqlite) == [("Own", dt.date(2025, 3, 4), "T", "Some text", None)]


@pytest.mark.parametrize("options", [{"columns": ["colour=x"]}, {"timezone": "Mars"}, {"language": "Klingon"}])
def test_bad_option_is_refused_before_anything_is_read(load, options):
    with pytest.raises(UsageError):
        load("a.csv", table(), **options)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", b"PK\x03\x04", "save the sheet as CSV"),
        ("a.opml", "<opml>", "feeds add"),
        ("a.csv", "", "no column holds the text"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "a"}\n' * 999)[:-9], "cut short"),
        ("a.jsonl.gz", gzip.compress(b"{" * 30_000_000, 1), "a line is longer"),
        ("a.html.gz", gzip.compress(b" " * 30_000_000, 1), "larger than"),
        (
            "a.mhtml",
            "Content-Type: multipart/related; boundary=X\n\n--X\nContent-Type: text/html\n\n" + "p" * 10**7,
            "end",
        ),
        ("a.warc", "junk", "no WARC record"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_file_that_cannot_be_read_gets_one_message(load, name, content, cause):
    (problem,) = load(name, content)
    assert cause in problem


def test_import_resumes_and_puts_nothing_twice(engine, tmp_path):
    path, stop = tmp_path / "a.jsonl", threading.Event()
    path.write_text("\n".join("bad" if n == 250 else json.dumps({"text": f"Text {n}"}) for n in range(501)))
    assert import_paths(engine, [path], on_problem=lambda _: stop.set(), stop=stop).imported == 250
    summary = import_paths(engine, [path], on_problem=lambda _: None)
    assert (summary.imported, summary.known, summary.bytes_read) == (250, 250, summary.bytes_total)
    assert len(stored(engine)) == 500


def test_import_under_another_outlet_is_a_later_revision(engine, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("url,text\nhttps://www.paper.example/a?utm_source=x,Text\n")
    for outlet in (None, "Right", "Right"):
        import_paths(engine, [path], ImportOptions(outlet=outlet))
    first, second = (page.capture for page in stored(engine))
    assert (first.outlet, second.outlet) == ("paper.example", "Right")
    assert first.article_id == second.article_id == article_id("http://paper.example/a")
    assert first.captured_at < second.captured_at


def test_different_texts_whose_url_is_a_front_page_are_not_merged_into_one(sqlite, load):
    load("a.csv", "url,text\nhttps://paper.example/,One\nhttps://paper.example/,Two\n")
    assert len({page.capture.article_id for page in stored(sqlite)}) == 2


def record(url, body=b"<html>page", headers="", status=200, kind="response"):
    block = f"HTTP/1.1 {status} OK\r\n{headers}\r\n".encode() + body if kind == "response" else body
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Date: 2020-01-02T03:04:05Z\r\nWARC-Target-URI: <{url}>\r\n"
    return f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def test_warc_gives_its_pages_however_their_bodies_were_stored(sqlite, load):
    zipped, both = gzip.compress(b"<html>page"), "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n"
    records = [
        record("http://paper.example/plain", headers="Content-Type: text/html; charset=koi8-r\r\n"),
        record("http://paper.example/encoded", b"%x\r\n%b\r\n0\r\n\r\n" % (len(zipped), zipped), both),
        record("http://paper.example/dechunked", zipped, both),
        record("http://paper.example/decoded", headers=both),
        record("http://paper.example/resource", kind="resource"),
        record("http://paper.example/request", kind="request"),
        record("http://paper.example/missing", status=404),
        record("http://paper.example/image", headers="Content-Type: image/png\r\n"),
        record("dns:paper.example"),
        record("http://paper.example/bomb", gzip.compress(bytes(30_000_000), 1), "Content-Encoding: gzip\r\n"),
    ]
    add_feeds(sqlite, [Source("https://www.paper.example/feed", "The Paper")])
    (problem,) = load("a.warc.gz", b"".join(map(gzip.compress, records)))
    assert problem.startswith("record 10: the page is larger")
    pages = stored(sqlite)
    assert [page.content() for page in pages] == [b"<html>page"] * 5
    assert {(page.capture.outlet, page.capture.captured_at.year) for page in pages} == {("The Paper", 2020)}
    assert pages[0].content_type == "text/html; charset=koi8-r"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kept", [0.15, 0.5, 0.85])
def test_truncated_warc_keeps_its_good_records_and_says_so(sqlite, load, pack, kept):
    first, second = (pack(record(f"http://paper.example/{name}", bytes(range(200)))) for name in "ab")
    (problem,) = load("archive", first + second[: int(len(second) * kept)])
    assert "the records before it were read" in problem
    assert [page.capture.url for page in stored(sqlite)] == ["http://paper.example/a"]


def test_first_segment_of_a_page_is_not_taken_for_the_whole(load):
    segment = record("http://paper.example/a").replace(b"WARC-Date", b"WARC-Segment-Number: 1\r\nWARC-Date")
    assert "only part of the page" in load("a.warc", segment)[0]


def test_any_damage_to_a_file_gives_records_or_messages(sqlite, load):
    archive = record("http://paper.example/a", gzip.compress(b"<p>"), "Content-Encoding: gzip\r\n") * 2
    files = [*VARIANTS.items(), ("a.warc", archive), ("a.warc.gz", gzip.compress(archive, mtime=0))]
    problems = [problem for name, content in files for copy in damaged(content, 8) for problem in load(name, copy)]
    assert problems and stored(sqlite)


def test_folder_of_saved_pages_gives_each_page_under_its_own_url(sqlite, tmp_path):
    files = {
        "a.html": "<!-- saved from url=(0023)https://paper.example/a -->\n<html>",
        "a_files/advert.html": "<html>advert",
        "b.HTM": '<html><link href="https://paper.example/b" rel="canonical">',
        "c.mhtml": "Content-Type: multipart/related; boundary=X\n\n--X\nContent-Type: text/html\n"
        "Content-Location: https://paper.example/c\nContent-Transfer-Encoding: quoted-printable\n\n<p a=3D1>\n--X--",
        "d.html": '<html><link href="https://paper.example/" rel="canonical">',
        "d-2024/story?id=7": "<!DOCTYPE html><p>",
        "notes.txt": "to do",
        "._a.html": "\0",
    }
    for name, content in files.items():
        (tmp_path / "saved" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "saved" / name).write_text(content)
    summary = import_paths(sqlite, [tmp_path / "saved"])
    assert [page.capture.url for page in stored(sqlite)] == [*(f"https://paper.example/{n}" for n in "abc"), None, None]
    assert (summary.skipped, summary.problems, stored(sqlite)[2].content()) == (1, 0, b"<p a=1>")


_CELL = st.text(st.sampled_from([*'ab ñ,;|\t"\n'])).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(_CELL, _CELL), min_size=1), st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-16"]))
def test_any_table_that_csv_writes_is_read_back(rows, separator, encoding):
    file = io.BytesIO(table(rows, ["Title", "Text"], delimiter=separator).encode(encoding))
    assert [(row["title"], row["text"]) for _, row in csv_rows(file, {})] == rows
