"""Which addresses the crawler may reach."""

import asyncio
import ipaddress
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from newsvoices.crawler.failures import FetchError
from newsvoices.settings import Settings

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_LOOKUPS = ThreadPoolExecutor(64, "dns")  # In the loop's few threads, slow names would hold up the others.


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
