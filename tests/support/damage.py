"""Seeded damage to sample files, for the tests of parsers."""

import random

_TEXTS = [*"<>&\"'/=;,\t\r\n\0 [{:@%#-0é²\ufffe", "&#0;", "&#xD800;", "\\ud800", "<!--", "9" * 30, "1e999", "http://["]
_PIECES = [*(text.encode() for text in _TEXTS), b"", b"\xff", b"\xff\xfe", b"\x1f\x8b"]


def damaged(content, count):
    """Copies of some text or bytes, each with up to three places overwritten, added to or cut out."""
    rng = random.Random(len(content))
    for _ in range(count):
        copy = bytearray(content.encode() if isinstance(content, str) else content)
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(copy))
            copy[place : place + rng.choice((0, 1, 4, 12))] = rng.choice(_PIECES)
        yield bytes(copy)
