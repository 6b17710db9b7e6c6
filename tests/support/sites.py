"""Small web sites on loopback that keep a log, and a way to crawl them."""

import asyncio
import contextlib
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from xml.sax.saxutils import escape

import sqlalchemy as sa

from newsvoices.crawler.crawl import Crawler
from newsvoices.schemas.events import FetchedPage
from newsvoices.settings import Settings
from newsvoices.store.tables.pages import pages


@dataclass
class Reply:
    """A body that is not bytes or text is an iterable of chunks, sent until it ends or the client leaves."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: Message
    time: float


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def in_turn(*replies):
    """Gives each reply once, and the last from then on."""
    left = list(replies)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


def item(link, extra=""):
    return f"<item><link>{escape(link)}</link>{extra}</item>"


def rss(*items, head=""):
    """Each item is a link, or an element from `item`."""
    body = "".join(each if each.startswith("<") else item(each) for each in items)
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{head}{body}</channel></rss>'


def sitemap(*links, root="urlset"):
    tag = "url" if root == "urlset" else "sitemap"
    return f"<{root}>{''.join(f'<{tag}><loc>{escape(link)}</loc></{tag}>' for link in links)}</{root}>"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        request = Request(self.path, self.headers, time.monotonic())
        self.server.log.append(request)
        default = f"<html><body>{self.path}</body></html>" if self.path.startswith("/news/") else Reply(status=404)
        reply = self.server.routes.get(self.path, self.server.routes.get("*", default))
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        whole = isinstance(body, bytes)
        self.send_response(reply.status)
        for name, value in (
            ({"Content-Length": len(body)} if whole else {"Connection": "close"}) | reply.headers
        ).items():
            self.send_header(name, str(value))
        with contextlib.suppress(OSError):
            self.end_headers()
            for chunk in [body] if whole else body:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """Serves `routes`: by path, a body, a Reply or a function of the request. Any path under /news/ is a page."""

    def __init__(self, routes=None, address="127.0.0.1", tls=None):
        super().__init__((address, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes, self.log = routes or {}, []
        self.name = f"{address}:{self.server_port}"
        self.url = f"http://{self.name}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, *_):
        """Clients leave in the middle of an answer on purpose."""

    def close(self):
        self.shutdown()
        self.server_close()

    @property
    def paths(self):
        return [request.path for request in self.log]

    def shortest_pause(self):
        return min(later.time - earlier.time for earlier, later in pairwise(self.log))


def settings(**changes):
    return Settings(**{"allow_private": True, "host_delay": 0} | changes)


def crawl(engine, *sources, guard=None, **changes):
    """One run that stops when it is done."""
    crawler = Crawler(engine, settings(**changes), guard=guard)
    crawler.add_sources(sources)
    return asyncio.run(crawler.run(once=True, stop=asyncio.Event(), sole=True))


def stored(engine):
    """The outbox, oldest first."""
    with engine.connect() as connection:
        events = connection.scalars(sa.select(pages.c.event).order_by(pages.c.id))
        return [FetchedPage.model_validate_json(event) for event in events]


def outcomes(engine):
    """The failure of each stored page, or None, by its path."""
    return {"/" + page.capture.url.split("/", 3)[3]: page.failure for page in stored(engine)}
