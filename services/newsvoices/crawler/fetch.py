"""One HTTP request: to a checked address, within limits of size and time, and following no redirect by itself."""

import asyncio
import datetime as dt
import os
import re
import socket
import ssl
import tempfile
from base64 import b64encode
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from urllib.parse import quote

import aiohttp
import certifi
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.http import HttpProcessingError
from w3lib.url import safe_url_string
from yarl import URL

from newsvoices import __version__, urls
from newsvoices.crawler.compression import GZIP_MAGIC, inflate
from newsvoices.crawler.failures import FetchError
from newsvoices.crawler.guard import Address, Guard
from newsvoices.crawler.listings import MAX_LISTING_BYTES
from newsvoices.dates import timestamp, zoned
from newsvoices.errors import UsageError
from newsvoices.printable import printable
from newsvoices.schemas.events import MAX_PAGE_BYTES
from newsvoices.settings import Settings

AGENT = "newsvoices"
"""The name to which robots.txt rules apply."""
MAX_REDIRECTS = 10
MAX_RETRY_AFTER = 86_400

_SPOOL_BYTES = 1_000_000  # The rest of a body waits on disk, so that many endless ones cannot fill the memory.
_MAX_HEADERS, _MAX_HEADER_BYTES = 256, 32 * 2**10  # Some Content-Security-Policy headers pass aiohttp's own 8 KiB.
_NO_PAGES = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip", "application/vnd.")
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class Wanted:
    """What a request is for."""

    accept: str
    limit: int
    refused_types: tuple[str, ...] = ()
    cut: bool = False
    """Whether a longer body is cut after its last whole line within the limit, instead of being refused."""


PAGE = Wanted("text/html, application/xhtml+xml, */*;q=0.5", MAX_PAGE_BYTES, _NO_PAGES)
LISTING = Wanted("application/rss+xml, application/atom+xml, application/xml;q=0.9, */*;q=0.8", MAX_LISTING_BYTES)
ROBOTS = Wanted("text/plain, */*;q=0.5", 500 * 2**10, cut=True)


@dataclass(frozen=True, slots=True)
class Response:
    """A success, or the news that nothing has changed."""

    url: str
    status: int
    headers: Mapping[str, str]
    content: bytes = b""
    gzipped: bytes | None = None
    """The content as it came, if that was in gzip."""

    @property
    def content_type(self) -> str | None:
        """The header, which may name the encoding."""
        return printable(self.headers.get("content-type", "")) or None


@dataclass(frozen=True, slots=True)
class Redirect:
    """Where to ask instead."""

    location: str
    permanent: bool


class _Checked(dict[str, list[Address]], AbstractResolver):
    """The addresses that the guard passed, by name. No other is connected to, whatever DNS answers next."""

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        families = {4: socket.AF_INET, 6: socket.AF_INET6}
        return [
            ResolveResult(hostname=host, host=str(each), port=port, family=families[each.version], proto=0, flags=0)
            for each in self[host]
        ]

    async def close(self) -> None:
        pass


class Client:
    """Keeps its connection, for requests made one after another. It sends no cookies."""

    def __init__(self, settings: Settings, guard: Guard) -> None:
        self._guard, self._timeout, self._proxy = guard, settings.fetch_timeout, proxy(settings)
        self._checked = _Checked()
        resolver = aiohttp.ThreadedResolver() if self._proxy else self._checked
        contact = f"; +{printable(settings.contact)}" if settings.contact else ""
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=resolver, use_dns_cache=False),
            headers={
                "User-Agent": f"{AGENT}/{__version__} (news research crawler{contact})",
                "Accept-Encoding": "gzip",
            },
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=self._proxy,
            timeout=aiohttp.ClientTimeout(),
            middlewares=[_send_once],
            auto_decompress=False,
            max_headers=_MAX_HEADERS,
            max_field_size=_MAX_HEADER_BYTES,
        )

    async def aclose(self) -> None:
        """Closes the connection."""
        await self._session.close()

    async def get(self, url: str, wanted: Wanted, headers: Mapping[str, str] | None = None) -> Response | Redirect:
        """The answer to one request. Every failure, an HTTP error among them, is a FetchError."""
        try:
            async with asyncio.timeout(self._timeout), await self._send(url, wanted, headers or {}) as answer:
                return await _read(url, answer, wanted)
        except TimeoutError:
            raise FetchError("timeout") from None
        except aiohttp.ClientSSLError:
            raise FetchError("tls_failed") from None
        except (aiohttp.ClientConnectorError, aiohttp.ClientHttpProxyError):
            raise FetchError("connection_failed") from None
        except aiohttp.InvalidURL:
            raise FetchError("bad_url") from None
        except (aiohttp.ClientResponseError, HttpProcessingError):
            raise FetchError("bad_answer") from None
        except aiohttp.ClientError:
            raise FetchError("connection_lost") from None

    async def _send(self, url: str, wanted: Wanted, given: Mapping[str, str]) -> aiohttp.ClientResponse:
        target = as_requested(url)
        name = target.raw_host or ""
        if name not in self._checked:  # Not left to the resolver, which aiohttp never asks about an IP address.
            self._checked[name] = await self._addresses(name)
        headers = {"Accept": wanted.accept, **given}
        if target.raw_user or target.raw_password:
            credentials = f"{target.user or ''}:{target.password or ''}"
            headers["Authorization"] = f"Basic {b64encode(credentials.encode()).decode()}"
        tls = _tls() if target.scheme == "https" else True
        return await self._session.get(target.with_user(None), headers=headers, allow_redirects=False, ssl=tls)

    async def _addresses(self, name: str) -> list[Address]:
        try:
            return await self._guard.addresses(name)
        except FetchError as error:
            if self._proxy and error.reason == "dns_failed":
                return []  # It may be that only the proxy can resolve outside names.
            raise


@lru_cache(256)
def as_requested(url: str) -> URL:
    """The URL as a browser would send it. yarl's own quoting would undo escapes such as `%3A`."""
    try:
        return URL(safe_url_string(url), encoded=True)
    except ValueError:
        raise FetchError("bad_url") from None


async def _send_once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp repeats at once a request whose connection breaks, which would break the host's delay."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError):
        raise FetchError("connection_lost") from None


@cache
def _tls() -> ssl.SSLContext:
    """Trusts certifi's authorities, since Python on macOS may know none, unless the environment names others."""
    named = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    return ssl.create_default_context(cafile=None if named else certifi.where())


def proxy(settings: Settings) -> URL | None:
    """The proxy of the settings, if any."""
    if settings.proxy is None:
        return None
    if url := urls.absolute(settings.proxy.get_secret_value()):
        with suppress(ValueError):
            return URL(url)
    raise UsageError("NEWSVOICES_PROXY: not the URL of an HTTP proxy; write it as http://host:port")


async def _read(url: str, answer: aiohttp.ClientResponse, wanted: Wanted) -> Response | Redirect:
    status, headers = answer.status, answer.headers
    if status in (301, 302, 303, 307, 308) and "location" in headers:
        link = _UNDECODED.sub(lambda byte: quote(byte[0], errors="surrogateescape"), headers["location"])
        if location := urls.absolute(link, url):
            return Redirect(location, permanent=status in (301, 308))
        raise FetchError("bad_url")
    if status == 304:
        return Response(url, status, headers)
    if not 200 <= status < 300:
        raise FetchError(f"http_{status}", retry_after=_retry_after(headers) if status in (429, 503) else 0)
    if headers.get("content-type", "").lower().startswith(wanted.refused_types):
        raise FetchError("not_html")

    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        async for chunk in answer.content.iter_any():
            spool.write(chunk)
            if spool.tell() > wanted.limit:
                break
        if spool.tell() > wanted.limit and not wanted.cut:
            raise FetchError("too_large")
        spool.seek(0)
        body = spool.read()
    gzipped = body if body.startswith(GZIP_MAGIC) else None
    encoding = headers.get("content-encoding", "").lower()
    if encoding in ("br", "zstd"):
        raise FetchError("bad_encoding")
    packed = gzipped or encoding == "deflate"
    content = inflate(body, wanted.limit, whole=len(body) <= wanted.limit) if packed else body
    if len(content) > wanted.limit:
        if not wanted.cut:
            raise FetchError("too_large")
        content = content[: content.rfind(b"\n", 0, wanted.limit) + 1]
    return Response(url, status, headers, content, gzipped)


def _retry_after(headers: Mapping[str, str]) -> float:
    value = headers.get("retry-after", "").strip()
    if value.isdecimal():
        return min(float(value), MAX_RETRY_AFTER)
    if moment := zoned(timestamp(value)):
        wait = moment - dt.datetime.now(dt.UTC)
        return min(max(wait.total_seconds(), 0), MAX_RETRY_AFTER)
    return 0


async def follow(get: Callable[[str], Awaitable[Response | Redirect]], url: str, most: int = MAX_REDIRECTS) -> Response:
    """The answer at the end of the redirects."""
    for _ in range(most + 1):
        answer = await get(url)
        if isinstance(answer, Response):
            return answer
        url = answer.location
    raise FetchError("redirect_loop")


def fetch(url: str, settings: Settings, wanted: Wanted, guard: Guard | None = None) -> Response:
    """Fetches one URL that the user named, and blocks until it has."""

    async def get(start: str) -> Response:
        async with aclosing(Client(settings, guard or Guard.of(settings))) as client:
            return await follow(lambda location: client.get(location, wanted), start)

    if start := urls.absolute(url):
        return asyncio.run(get(start))
    raise FetchError("bad_url")


def fetch_page(url: str, settings: Settings) -> Response:
    """The web page at a URL. A failure is a FetchError, which is an InputError."""
    return fetch(url, settings, PAGE)
