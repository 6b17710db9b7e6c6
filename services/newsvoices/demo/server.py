"""Serves the invented outlets as real sites do: pages, feeds and robots.txt."""

import datetime as dt
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import format_datetime
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import jinja2

from newsvoices.demo.compose import Site, compose_sites
from newsvoices.demo.texts import slug
from newsvoices.errors import UsageError

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("newsvoices.demo"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters |= {"slug": slug, "rfc822": format_datetime}
_TYPES = {"html": "text/html", "xml": "application/xml", "txt": "text/plain"}

_Routes = dict[str, tuple[str, dict[str, Any]]]
"""The template of each path, and what fills it."""


@contextmanager
def serve_outlets(host: str = "127.0.0.1", port: int = 0) -> Iterator[dict[str, str]]:
    """Serves every outlet in a thread, and yields the URL of each feed with its outlet's name."""
    sites = compose_sites(dt.datetime.now(dt.UTC).date())
    try:
        server = _Server((host, port), _routes(sites))
    except OSError as error:
        raise UsageError(f"the demo's outlets cannot listen on {host}:{port} ({error.strerror})") from None
    with server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield {f"http://{host}:{server.server_port}/{site.path}/feed.xml": site.outlet.name for site in sites}
        finally:
            server.shutdown()


def _routes(sites: list[Site]) -> _Routes:
    routes: _Routes = {"/robots.txt": ("robots.txt", {"sites": sites})}
    for site in sites:
        routes[f"/{site.path}/"] = "home.html", {"site": site}
        routes[f"/{site.path}/feed.xml"] = f"{site.outlet.feed}.xml", {"site": site}
        for piece in site.pieces:
            if piece.state != "gone":
                routes[f"/{site.path}/{piece.path}"] = "article.html", {"site": site, "piece": piece}
    return routes


class _Server(ThreadingHTTPServer):
    def __init__(self, address: tuple[str, int], routes: _Routes) -> None:
        super().__init__(address, _Handler)
        self.routes = routes


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        route = self.server.routes.get(self.path.partition("?")[0])
        if route is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        template, context = route
        body = _TEMPLATES.get_template(template).render(context, origin=f"http://{self.headers['Host']}").encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{_TYPES[template.rpartition('.')[2]]}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The crawler's summary already accounts for every request."""
