"""Decompression that cannot be made to fill the memory."""

import zlib

from newsvoices.crawler.failures import FetchError

GZIP_MAGIC = b"\x1f\x8b"


def inflate(body: bytes, limit: int, whole: bool = False) -> bytes:
    """What gzip or zlib data holds, up to one byte past the limit. Data cut short is refused if it must be `whole`."""
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        content = stream.decompress(body, limit + 1)
    except zlib.error:
        raise FetchError("bad_encoding") from None
    if whole and not stream.eof and len(content) <= limit:
        raise FetchError("bad_encoding")
    return content
