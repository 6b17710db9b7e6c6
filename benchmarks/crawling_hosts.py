"""Hosts on loopback for the crawling benchmark. They serve real pages, and one in ten is slow or broken."""

import asyncio
import contextlib
import gzip
import time
from collections import defaultdict
from multiprocessing.connection import Connection
from pathlib import Path

FAULTS = ("slow", "error", "endless", "slow", "bomb", "trickle", "slow", "reset", "loop", "junk")
ARTICLES_PER_FEED = 3


def fault(host: int) -> str | None:
    return FAULTS[host // 10 % len(FAULTS)] if host % 10 == 0 else None


def address(host: int) -> str:
    return f"127.1.{host // 250}.{host % 250 + 1}"


def _head(status: int, *headers: str) -> bytes:
    return "\r\n".join([f"HTTP/1.1 {status} Status", *headers, "", ""]).encode()


def _reply(body: bytes, *headers: str, status: int = 200) -> bytes:
    return _head(status, f"Content-Length: {len(body)}", *headers) + body


def _feed(site: str, number: int) -> bytes:
    """Its own articles, and the first of its host's first feed again, under a tracking parameter."""
    paths = [f"/news/{number}/{article}" for article in range(ARTICLES_PER_FEED)] + [f"/news/0/0?utm_source={number}"]
    date = "<pubDate>Tue, 04 Mar 2025 09:00:00 GMT</pubDate>"
    items = "".join(f"<item><title>Story</title><link>{site}{path}</link>{date}</item>" for path in paths)
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{items}</channel></rss>'.encode()


class Hosts:
    def __init__(self, data: Path) -> None:
        self.pages = [path.read_bytes() for path in sorted((data / "pages/dev/html").glob("*.html.gz"))]
        self.bomb = gzip.compress(bytes(200_000_000), 1)
        self.times: dict[int, list[float]] = defaultdict(list)

    async def serve(self, host: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        site = "http://{}:{}".format(*writer.get_extra_info("sockname"))
        with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.IncompleteReadError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode().partition("?")[0]
                self.times[host].append(time.monotonic())
                if path == "/robots.txt":
                    writer.write(_reply(b"User-agent: *\nDisallow: /private\n"))
                elif path.startswith("/feed/"):
                    writer.write(_reply(_feed(site, int(path[6:])), "Content-Type: application/rss+xml"))
                else:
                    await self._page(host, path, writer)

    async def _page(self, host: int, path: str, writer: asyncio.StreamWriter) -> None:
        zipped = ("Content-Type: text/html", "Content-Encoding: gzip")
        match fault(host):
            case None | "slow" as kind:
                await asyncio.sleep(1 if kind else 0)
                feed, article = map(int, path.split("/")[2:])
                writer.write(
                    _reply(self.pages[(host * 31 + feed * ARTICLES_PER_FEED + article) % len(self.pages)], *zipped)
                )
            case "error":
                writer.write(_reply(b"", status=500))
            case "bomb":
                writer.write(_reply(self.bomb, *zipped))
            case "loop":
                writer.write(_reply(b"", f"Location: {path}", status=302))
            case "junk":
                writer.write(b"not HTTP\r\n\r\n")
                raise ConnectionResetError
            case "reset":
                raise ConnectionResetError
            case kind:
                writer.write(_head(200, "Content-Type: text/html"))
                while True:
                    writer.write(b" " if kind == "trickle" else bytes(2**18))
                    await writer.drain()
                    await asyncio.sleep(0.5 if kind == "trickle" else 0)


def run(data: Path, count: int, pipe: Connection) -> None:
    """Sends the hosts' URLs, serves until it is told to stop, and then sends the times of each host's requests."""

    async def main() -> None:
        hosts = Hosts(data)
        servers = [
            await asyncio.start_server(lambda *streams, host=host: hosts.serve(host, *streams), address(host), 0)
            for host in range(count)
        ]
        pipe.send(["http://{}:{}".format(*server.sockets[0].getsockname()) for server in servers])
        await asyncio.to_thread(pipe.recv)
        pipe.send(dict(hosts.times))

    asyncio.run(main())
