"""One HTTP request: to a checked address, within limits of size and time, and following no redirect by itself."""

import asyncio
import datetime as dt
import ipaddress
import socket
import ssl
import tempfile
from base64 import b64encode
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import cache

import httpx

from newsvoices import __version__, urls
from newsvoices.crawler.compression import GZIP_MAGIC, inflate
from newsvoices.crawler.failures import FetchError
from newsvoices.crawler.listings import MAX_LISTING_BYTES
from newsvoices.dates import timestamp, zoned
from newsvoices.errors import UsageError
from newsvoices.schemas.events import MAX_PAGE_BYTES
from newsvoices.settings import Settings

AGENT = "newsvoices"
"""The name to which robots.txt rules apply."""
MAX_REDIRECTS = 10
MAX_RETRY_AFTER = 86_400

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_SPOOL_BYTES = 1_000_000  # The rest of a body waits on disk, so that many endless ones cannot fill the memory.
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_NO_PAGES = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip", "application/vnd.")
_LOOKUPS = ThreadPoolExecutor(64, "dns")  # In the loop's few threads, slow names would hold up the others.
_tls = cache(httpx.create_ssl_context)


@dataclass(frozen=True, slots=True)
class Wanted:
    """What a request is for."""

    accept: str
    limit: int
    refused_types: tuple[str, ...] = ()
    cut: bool = False
    """Whether a longer body is cut at the limit, instead of being refused."""


PAGE = Wanted("text/html, application/xhtml+xml, */*;q=0.5", MAX_PAGE_BYTES, _NO_PAGES)
LISTING = Wanted("application/rss+xml, application/atom+xml, application/xml;q=0.9, */*;q=0.8", MAX_LISTING_BYTES)
ROBOTS = Wanted("text/plain, */*;q=0.5", 500 * 2**10, cut=True)


@dataclass(frozen=True, slots=True)
class Response:
    """A success, or the news that nothing has changed."""

    url: str
    status: int
    headers: httpx.Headers
    content: bytes = b""
    gzipped: bytes | None = None
    """The content as it came, if that was in gzip."""

    @property
    def content_type(self) -> str | None:
        """The header, which may name the encoding."""
        return self.headers.get("content-type") or None


@dataclass(frozen=True, slots=True)
class Redirect:
    """Where to ask instead."""

    location: str
    permanent: bool


def is_public(address: Address) -> bool:
    """Whether the address is on the open internet. An IPv4 address inside an IPv6 one is judged as itself."""
    if isinstance(address, ipaddress.IPv6Address):
        inner = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped
        if inner := inner or address.sixtofour:
            return is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


async def resolve(name: str) -> list[Address]:
    """The addresses of a host, from the system's resolver."""
    with suppress(ValueError):
        return [ipaddress.ip_address(name)]
    loop = asyncio.get_running_loop()
    found = await loop.run_in_executor(_LOOKUPS, socket.getaddrinfo, name, None, 0, socket.SOCK_STREAM)
    return [ipaddress.ip_address(entry[4][0]) for entry in found]


@dataclass(frozen=True, slots=True)
class Guard:
    """Decides which addresses may be reached."""

    permits: Callable[[Address], bool] = is_public
    resolve: Callable[[str], Awaitable[list[Address]]] = resolve

    @classmethod
    def of(cls, settings: Settings) -> "Guard":
        """The guard that the settings ask for."""
        return cls(lambda _: True) if settings.allow_private else cls()

    async def addresses(self, name: str) -> list[Address]:
        """The host's addresses, if every one is permitted."""
        try:
            found = await self.resolve(name)
        except (OSError, UnicodeError):
            raise FetchError("dns_failed") from None
        if not all(map(self.permits, found)):
            raise FetchError("private_address")
        return found


class Client:
    """Keeps one connection, for requests made one after another. It sends no cookies."""

    def __init__(self, settings: Settings, guard: Guard) -> None:
        self._guard = guard
        self._timeout = settings.fetch_timeout
        self._proxy = proxy(settings)
        contact = f"; +{' '.join(settings.contact.split())}" if settings.contact else ""
        self._agent = f"{AGENT}/{__version__} (news research crawler{contact})".encode()
        self._transport = httpx.AsyncHTTPTransport(verify=_tls(), proxy=self._proxy)
        self._name = ""
        self._addresses: list[str] = []

    async def aclose(self) -> None:
        """Closes the connection."""
        await self._transport.aclose()

    async def get(self, url: str, wanted: Wanted, headers: Mapping[str, str] | None = None) -> Response | Redirect:
        """The answer to one request. Every failure, an HTTP error among them, is a FetchError."""
        try:
            async with asyncio.timeout(self._timeout):
                answer = await self._send(httpx.URL(url), {"Accept": wanted.accept, **(headers or {})})
                async with aclosing(answer):
                    return await _read(url, answer, wanted)
        except TimeoutError:
            raise FetchError("timeout") from None
        except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError):
            raise FetchError("bad_url") from None
        except (httpx.ConnectError, httpx.ProxyError) as error:
            raise FetchError("tls_failed" if "SSL" in str(error) else "connection_failed") from None
        except (httpx.TransportError, ssl.SSLError):
            raise FetchError("connection_lost") from None

    async def _send(self, url: httpx.URL, given: Mapping[str, str]) -> httpx.Response:
        """Connects to the very address that was checked, so that a second DNS answer cannot change it."""
        name = url.raw_host.decode()
        if name != self._name:
            await self.aclose()  # The pool knows addresses only, and would reuse another name's TLS session.
            self._addresses, self._name = await self._route(name), name
        headers = [(b"Host", url.netloc), (b"User-Agent", self._agent), (b"Accept-Encoding", b"gzip")]
        headers += [(key.encode(), value.encode()) for key, value in given.items()]
        if url.userinfo:
            headers.append((b"Authorization", b"Basic " + b64encode(f"{url.username}:{url.password}".encode())))
        while True:
            address, *others = self._addresses
            target = url if address == name else url.copy_with(host=address)
            extensions = {"sni_hostname": name, "timeout": {"connect": self._timeout / 6 if others else None}}
            request = httpx.Request("GET", target, headers=headers, extensions={} if self._proxy else extensions)
            try:
                return await self._transport.handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if not others:
                    raise
                self._addresses = others

    async def _route(self, name: str) -> list[str]:
        try:
            addresses = await self._guard.addresses(name)
        except FetchError as error:
            # Behind a proxy, it may be that only the proxy can resolve outside names.
            if not (self._proxy and error.reason == "dns_failed"):
                raise
        return [name] if self._proxy else [str(address) for address in addresses]


def proxy(settings: Settings) -> httpx.Proxy | None:
    """The proxy of the settings, if any."""
    if settings.proxy is None:
        return None
    if url := urls.absolute(settings.proxy.get_secret_value()):
        with suppress(httpx.InvalidURL):
            return httpx.Proxy(url)
    raise UsageError("NEWSVOICES_PROXY: not the URL of an HTTP proxy; write it as http://host:port")


async def _read(url: str, answer: httpx.Response, wanted: Wanted) -> Response | Redirect:
    status, headers = answer.status_code, answer.headers
    if answer.has_redirect_location:
        if location := urls.absolute(headers["location"], url):
            return Redirect(location, permanent=status in (301, 308))
        raise FetchError("bad_url")
    if status == 304:
        await answer.aread()  # There is no body, but a connection is kept only once its answer has been read.
        return Response(url, status, headers)
    if not answer.is_success:
        raise FetchError(f"http_{status}", retry_after=_retry_after(headers) if status in (429, 503) else 0)
    if headers.get("content-type", "").lower().startswith(wanted.refused_types):
        raise FetchError("not_html")

    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        async for chunk in answer.aiter_raw():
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
    content = inflate(body, wanted.limit, whole=not wanted.cut) if gzipped or encoding == "deflate" else body
    if len(content) > wanted.limit and not wanted.cut:
        raise FetchError("too_large")
    return Response(url, status, headers, content[: wanted.limit], gzipped)


def _retry_after(headers: httpx.Headers) -> float:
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
