"""The address guard is tried on loopback only: 127.0.0.1 stands for the internet, and 127.0.0.2 for the inside."""

import gzip
import itertools
import shutil
import socket
import ssl
import subprocess
import time
import zlib
from ipaddress import ip_address

import pytest

from newsvoices.crawler import fetch as fetching
from newsvoices.crawler.failures import FetchError
from newsvoices.crawler.fetch import PAGE, fetch, fetch_page
from newsvoices.crawler.guard import Guard, is_public
from newsvoices.errors import UsageError
from tests.support.sites import Reply, crawl, outcomes, redirect, rss, settings

OUTSIDE, INSIDE = ip_address("127.0.0.1"), ip_address("127.0.0.2")


def guard(**names):
    """Each name resolves to its first list of addresses once, and to its last from then on."""

    async def resolve(name):
        if name[0].isdigit():
            return [ip_address(name)]
        answers = names.get(name.removesuffix(".test"))
        if not answers:
            raise socket.gaierror
        return answers.pop(0) if len(answers) > 1 else answers[0]

    return Guard(lambda address: address != INSIDE, resolve)


def reason(url, guard=None, **changes):
    with pytest.raises(FetchError) as refusal:
        fetch(url, settings(**changes), PAGE, guard)
    return refusal.value.reason


def test_only_addresses_on_the_open_internet_are_public():
    private = """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1
        :: ::1 fe80::1 fd00::1 fec0::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1::"""
    assert [text for text in private.split() if is_public(ip_address(text))] == []
    assert all(is_public(ip_address(text)) for text in ("11.1.2.3", "2a00::1", "::ffff:11.1.2.3", "64:ff9b::11.1.2.3"))


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "2130706433", "127.1", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_by_default_however_it_is_spelt(serve, name):
    site = serve()
    assert reason(f"http://{name}:{site.server_port}/news/a", allow_private=False) == "private_address"
    assert site.log == []


def test_name_with_any_private_address_is_refused(serve):
    site = serve()
    assert reason(f"http://paper.test:{site.server_port}/", guard(paper=[[OUTSIDE, INSIDE]])) == "private_address"
    assert site.log == []


def test_connection_goes_to_the_address_that_was_checked(serve):
    site = serve()
    url = f"http://paper.test:{site.server_port}/news/a"
    assert b"/news/a" in fetch(url, settings(), PAGE, guard(paper=[[OUTSIDE], [INSIDE]])).content
    assert site.log[0].headers["Host"] == f"paper.test:{site.server_port}"


def test_next_address_is_tried_when_one_refuses(serve):
    site = serve()
    addresses = guard(paper=[[ip_address("127.0.0.3"), OUTSIDE]])
    assert fetch(f"http://paper.test:{site.server_port}/news/a", settings(), PAGE, addresses).status == 200


def test_no_redirect_or_link_leads_the_crawler_inside(engine, serve):
    inside = serve(address=str(INSIDE))
    hidden = f"http://hidden.test:{inside.server_port}"
    robots = serve({"/robots.txt": redirect(f"{hidden}/robots.txt")})
    links = ("/go", f"{inside.url}/news/direct", f"{robots.url}/news/robots", "/news/good")
    site = serve({"/feed": rss(*links), "/go": redirect(f"{hidden}/news/moved"), "/moved": redirect(hidden)})
    summary = crawl(engine, f"{site.url}/feed", f"{site.url}/moved", guard=guard(hidden=[[INSIDE]]))
    refused = dict.fromkeys(("/news/moved", "/news/direct", "/news/robots"), "private_address")
    assert outcomes(engine) == refused | {"/news/good": None}
    assert "--allow-private" in summary.feed_errors[f"{site.url}/moved"]
    assert reason(f"{site.url}/go", guard(hidden=[[INSIDE]])) == "private_address"
    assert inside.log == []


def test_refused_pages_are_fetched_once_private_addresses_are_allowed(engine, serve):
    inside = serve(address=str(INSIDE))
    site = serve({"/feed": rss(f"{inside.url}/news/a")})
    assert crawl(engine, f"{site.url}/feed", guard=guard(), allow_private=False).failed == 1
    assert crawl(engine).fetched == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_certificate_is_checked_against_the_name_and_not_the_address(serve, tmp_path, monkeypatch):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=paper"
    subprocess.run([*make.split(), "-addext", "subjectAltName=DNS:paper.test"], cwd=tmp_path, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    site = serve(tls=context)
    site.routes["/go"] = redirect(f"https://other.test:{site.server_port}/news/a")
    url, names = f"https://paper.test:{site.server_port}", guard(paper=[[OUTSIDE]], other=[[OUTSIDE]])
    assert reason(f"{url}/news/a", names) == "tls_failed"
    monkeypatch.setattr(fetching, "_tls", lambda: ssl.create_default_context(cafile=tmp_path / "cert"))
    assert fetch(f"{url}/news/a", settings(), PAGE, names).status == 200
    assert reason(f"{url}/go", names) == "tls_failed"


def trickle():
    while True:
        yield b" "
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (Reply(gzip.compress(bytes(30_000_000), 1), headers={"Content-Encoding": "gzip"}), "too_large"),
        (Reply(itertools.repeat(bytes(2**16))), "too_large"),
        (Reply(b"\x1f\x8b junk", headers={"Content-Encoding": "gzip"}), "bad_encoding"),
        (Reply(gzip.compress(bytes(range(256)))[:-30], headers={"Content-Encoding": "gzip"}), "bad_encoding"),
        (Reply(itertools.repeat(b"%PDF"), headers={"Content-Type": "application/pdf"}), "not_html"),
        (Reply([b"half"], headers={"Content-Length": 100}), "connection_lost"),
        (Reply(headers={"Content-Length": "many"}), "bad_answer"),
        (redirect("/page"), "redirect_loop"),
        (redirect("file:///etc/hostname"), "bad_url"),
        (Reply(status=403), "http_403"),
    ],
)
def test_bad_answer_is_refused_with_its_reason(serve, reply, expected):
    assert reason(serve({"/page": reply}).url + "/page") == expected


def test_trickling_answer_meets_the_limit_on_total_time(serve):
    assert reason(serve({"/page": Reply(trickle())}).url + "/page", fetch_timeout=0.3) == "timeout"


@pytest.mark.parametrize(
    ("body", "encoding"), [(gzip.compress(b"<p>"), "gzip"), (zlib.compress(b"<p>"), "deflate"), (b"<p>", "gzip")]
)
def test_body_is_decompressed_if_it_truly_is_compressed(serve, body, encoding):
    site = serve({"/page": Reply(body, headers={"Content-Encoding": encoding})})
    assert fetch_page(f"{site.url}/page", settings()).content == b"<p>"


def test_escapes_in_a_link_are_sent_as_they_came(serve):
    site = serve({"/go": redirect("/news/a\xf1o?from=http%3A%2F%2Fx")})
    fetch_page(f"{site.url}/go", settings())
    assert site.paths[-1] == "/news/a%F1o?from=http%3A%2F%2Fx"


def test_long_or_undecodable_headers_cost_no_page(sqlite, serve):
    headers = {"Content-Type": "text/html; name=a\xf1o", "Content-Security-Policy": "x" * 20_000}
    site = serve({"/feed": rss("/a"), "/a": Reply("<p>", headers=headers)})
    assert crawl(sqlite, f"{site.url}/feed").fetched == 1


def test_request_is_honest_and_a_password_stays_with_its_host(serve):
    other = serve()
    site = serve({"/go": Reply(status=302, headers={"Location": f"{other.url}/news/a", "Set-Cookie": "a=1"})})
    fetch_page(f"http://me:secret@{site.name}/go", settings(contact="desk@paper.example\r\nX: y"))
    first, second = site.log[0].headers, other.log[0].headers
    assert first["User-Agent"].startswith("newsvoices/") and "desk@paper.example" in first["User-Agent"]
    assert first["Authorization"] == "Basic bWU6c2VjcmV0"
    assert (first["X"], second["Authorization"], second["Cookie"]) == (None, None, None)


def test_proxy_carries_requests_and_the_guard_still_holds(serve):
    proxy = serve({"*": "<p>"})
    assert fetch("http://paper.test/a", settings(proxy=proxy.url), PAGE, guard()).content == b"<p>"
    assert reason("http://hidden.test/a", guard(hidden=[[INSIDE]]), proxy=proxy.url) == "private_address"
    assert proxy.paths == ["http://paper.test/a"]


def test_bad_proxy_is_named_without_its_password():
    with pytest.raises(UsageError, match=r"^NEWSVOICES_PROXY") as refusal:
        fetch("http://paper.test/a", settings(proxy="socks://me:secret@x"), PAGE, guard())
    assert "secret" not in str(refusal.value)
