"""Decompression that cannot be made to fill the memory."""

import zlib

from newsvoices.crawler.failures import FetchError

GZIP_MAGIC = b"\x1f\x8b"


def inflate(body: bytes, limit: int) -> bytes:
    """What gzip or zlib data holds, up to one byte past the limit."""
    try:
        return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, limit + 1)
    except zlib.error:
        raise FetchError("bad_encoding") from None
