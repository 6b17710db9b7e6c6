"""Compression by ISA-L, which is several times as fast as zlib and writes the same format."""

from isal import isal_zlib

from newsvoices.crawler.failures import FetchError

GZIP_MAGIC = b"\x1f\x8b"

checksum = isal_zlib.crc32


def deflate(content: bytes) -> bytes:
    """The content in zlib's format."""
    return isal_zlib.compress(content, 1)


def inflate(body: bytes, limit: int, whole: bool = False) -> bytes:
    """What gzip or zlib data holds, up to one byte past the limit. Data cut short is refused if it must be `whole`."""
    stream = isal_zlib.decompressobj(isal_zlib.MAX_WBITS | 32)
    try:
        content: bytes = stream.decompress(body, limit + 1)
    except isal_zlib.error:  # type: ignore[misc]  # Its stubs give the class as an instance.
        raise FetchError("bad_encoding") from None
    if whole and not stream.eof and len(content) <= limit:
        raise FetchError("bad_encoding")
    return content
