"""Invented pages, and running `newsvoices` processes to send them through."""

import contextlib
import datetime as dt
import json
import os
import random
import subprocess
import sys
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import sqlalchemy as sa
from prometheus_client.parser import text_string_to_metric_families
from typer.testing import CliRunner

from newsvoices.cli import app
from newsvoices.schemas.events import FetchedPage
from newsvoices.store import outbox
from newsvoices.store.tables.pages import pages
from tests.support.articles import capture
from tests.support.servers import free_port, wait_until

ROOT = Path(__file__).parents[2]
SPEAKERS = [("Grace Holt", "She"), ("Peter Voss", "He"), ("Nadia Karim", "She"), ("Thomas Berg", "He")]
THINGS = ["bridge", "library", "harbour", "school", "market", "clinic", "tram line", "theatre", "reservoir", "park"]


def html(key, padding=""):
    """A short news page, which differs with the key."""
    chance = random.Random(str(key))
    day = dt.date(2025, 3, chance.randint(1, 28))
    paragraphs = [
        f"The council voted on Monday to rebuild the {chance.choice(THINGS)} at a cost of {chance.randint(2, 999)} "
        f"million pounds, after {chance.randint(2, 99)} months of debate about the future of the town centre."
    ]
    for name, pronoun in chance.sample(SPEAKERS, chance.randint(1, 3)):
        paragraphs.append(
            f"“We expect the new {chance.choice(THINGS)} to open within {chance.randint(2, 99)} weeks,” said {name}, "
            f"who leads the project. {pronoun} added that {chance.randint(2, 999)} people would work on it."
        )
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Council backs plan {key}</title>'
        f'<meta property="article:published_time" content="{day}T09:00:00Z"><meta property="og:type" content="article">'
        f'</head><body><article><h1>Council backs plan {key}</h1><p class="byline">By Ingrid Sole</p>'
        f"{''.join(f'<p>{paragraph}</p>' for paragraph in paragraphs)}</article><!--{padding}--></body></html>"
    ).encode()


def page(outlet, key, padding=""):
    """`key` ends the URL, so it may name a fault: see `tests.support.faulty`."""
    return FetchedPage(capture=capture(f"{outlet}/{key}", outlet), compressed=zlib.compress(html(key, padding), 1))


def queue(engine, fetched):
    with engine.begin() as connection:
        outbox.put(connection, fetched)


def done(engine):
    with engine.connect() as connection:
        return connection.scalar(sa.select(sa.func.count()).where(pages.c.state == "done"))


def unfinished(engine):
    with engine.connect() as connection:
        return outbox.unfinished(connection)


def command(*args, env=None):
    """Runs a quick command in this process, which saves its start-up, and returns what it printed."""
    result = CliRunner().invoke(app, list(map(str, args)), env=env, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def report(db, *options):
    """The rows by outlet and day under both main rules."""
    return [
        row
        for rule in ("sources", "fq")
        for row in json.loads(
            command("report", "--format=json", "--by=outlet,day", f"--rule={rule}", "--db", db, *options)
        )["rows"]
    ]


@contextlib.contextmanager
def site(bodies):
    """Serves pages by path and a feed that lists them, and yields the feed's URL. A body of None is a 404."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = feed if self.path == "/feed.xml" else bodies.get(self.path[1:])
            with contextlib.suppress(ConnectionError):
                self.send_response(404 if body is None else 200)
                self.send_header("Content-Type", "application/rss+xml" if body is feed else "text/html")
                self.send_header("Content-Length", str(len(body or b"")))
                self.end_headers()
                self.wfile.write(body or b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        origin = f"http://127.0.0.1:{server.server_port}"
        items = "".join(f"<item><link>{origin}/{path}</link></item>" for path in bodies)
        feed = f'<rss version="2.0"><channel><title>Harbour Post</title>{items}</channel></rss>'.encode()
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"{origin}/feed.xml"
        finally:
            server.shutdown()


class Process(subprocess.Popen):
    """A `newsvoices` command with the faulty stages, a port of its own, and a file for all that it prints."""

    def __init__(self, folder, *args, env=None, module="tests.support.faulty", **options):
        self.port = free_port()
        self.log = folder / f"{self.port}.log"
        env = os.environ | {"PYTHONPATH": str(ROOT), "NEWSVOICES_PORT": str(self.port)} | (env or {})
        with self.log.open("wb") as log:
            options = {"stdout": log, "stderr": log, "cwd": folder, "env": env, "process_group": 0} | options
            super().__init__([sys.executable, "-m", module, *map(str, args)], **options)

    def __exit__(self, *_):
        self.kill()
        self.wait()

    @property
    def output(self):
        return self.log.read_text()

    def get(self, path):
        """The response, or None while nothing listens."""
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{self.port}{path}", trust_env=False, verify=False, timeout=30)

    def ready(self):
        response = self.get("/readyz")
        return response is not None and response.status_code == 200

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        families = text_string_to_metric_families(self.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def wait_until(self, condition, what):
        return watch([self], condition, what)


def watch(processes, condition, what, seconds=600):
    """Like `wait_until`, but fails at once, with its log, if one of the processes ends."""

    def check():
        value = condition()
        for process in processes:
            assert value or process.poll() is None, f"{process.args[3:]} ended:\n{process.output}"
        return value

    try:
        return wait_until(check, what, seconds)
    except TimeoutError as error:
        error.add_note("\n".join(f"{process.args[3:]}:\n{process.output[-3000:]}" for process in processes))
        raise
