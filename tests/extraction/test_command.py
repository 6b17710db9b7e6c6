import gzip
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.support.pages import HEADLINE, TEXT, page


def rows_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_long_list_keeps_its_order_and_a_bad_row_costs_only_itself(cli, tmp_path):
    (tmp_path / "a.html").write_bytes(gzip.compress(page(head="", dateline="<p>2 days ago</p>").encode()))
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b" " * 20_000_000, 1))
    rows = [{"id": number, "path": "a.html", "fetched_at": "2025-03-16T12:00:00Z"} for number in range(60)]
    faults = {
        3: ({"path": "missing.html"}, "missing.html: cannot be read"),
        20: ({"path": None}, '"path"'),
        31: ({"fetched_at": "Tuesday"}, '"fetched_at"'),
        40: ({"url": 7}, '"url"'),
        59: ({"path": "bomb.gz"}, "larger than"),
    }
    for number, (change, _) in faults.items():
        rows[number] |= change
    done = cli("extract", "--jsonl", "-", "--workers", 2, stdin="\n".join(map(json.dumps, rows)))
    found = rows_of(done)
    assert (done.returncode, done.stderr, [row["id"] for row in found]) == (1, "", list(range(60)))
    assert all(message in found[number]["error"] for number, (_, message) in faults.items())
    assert {(row["text"], row["date"]) for row in found if row["id"] not in faults} == {(TEXT, "2025-03-14")}


@pytest.fixture
def served(tmp_path):
    (tmp_path / "a.html").write_text(page(), "utf-8")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/a.html"
        server.shutdown()


def test_files_and_addresses_may_be_mixed(cli, served):
    done = cli("extract", "a.html", served, "--allow-private")
    assert done.returncode == 0
    assert [(row["id"], row["title"]) for row in rows_of(done)] == [("a.html", HEADLINE), (served, HEADLINE)]


def test_private_address_is_refused_by_default(cli, served):
    done = cli("extract", served)
    assert done.returncode == 1
    assert "private" in rows_of(done)[0]["error"]


def test_call_without_pages_is_a_usage_error(cli):
    done = cli("extract")
    assert (done.returncode, done.stderr) == (2, "newsvoices: extract: give either pages or --jsonl FILE\n")
