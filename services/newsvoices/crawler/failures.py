"""Why a request gave nothing, and when to try again."""

import random

from newsvoices.errors import InputError

SOON = 10
"""Seconds. A retry within this time is made even by a run that stops when its work is done."""
_LONGEST_BACKOFF = 6 * 3600

_PASSING = {
    "dns_failed": "the host's name could not be resolved",
    "connection_failed": "no connection could be made",
    "connection_lost": "the connection broke before the answer was whole",
    "bad_answer": "the answer is not valid HTTP, or its headers pass the limit",
    "tls_failed": "the TLS handshake failed, or the certificate is not trusted",
    "timeout": "the answer took too long",
    "robots_unreachable": "robots.txt could not be read, which forbids crawling for now",
}
_LASTING = {
    "private_address": (
        "the address is private, loopback or link-local; if you trust it, pass --allow-private or set"
        " NEWSVOICES_ALLOW_PRIVATE=1"
    ),
    "robots_disallowed": "robots.txt forbids it",
    "bad_url": "not a valid HTTP or HTTPS URL, or it redirects to none",
    "redirect_loop": "it redirects too many times",
    "redirected_away": "it redirects to a front page, or to a page for signing in, paying or consent",
    "too_large": "it is larger than the limit",
    "bad_encoding": "its compression is damaged or of an unknown kind",
    "unreadable": "the answer could not be read; the log has the cause",
    "not_html": "not a web page",
    "not_a_feed": "not a feed or a sitemap",
    "no_feeds": "a web page that leads to no feed or news sitemap; give a feed's own URL",
    "entity_expansion": "it declares XML entities that expand into other entities",
}


class FetchError(InputError):
    """`reason` is a short code for coverage and metrics, and the message is a sentence for the user."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        sentence = _PASSING.get(reason) or _LASTING.get(reason)
        super().__init__(sentence or f"the server answered HTTP {reason.removeprefix('http_')}")
        self.reason = reason
        self.retry_after = retry_after

    @property
    def brief(self) -> bool:
        """Whether the server is there, with a fault that may be gone within seconds."""
        return self.reason in ("connection_lost", "http_408", "http_429") or self.reason.startswith("http_5")

    @property
    def passing(self) -> bool:
        """Whether a later try may succeed."""
        return self.brief or self.reason in _PASSING

    @property
    def missing(self) -> bool:
        """Whether the server said that it has nothing to give, or its redirects led nowhere."""
        return not self.passing and self.reason.startswith(("http_", "redirect_loop", "bad_url"))

    def backoff(self, attempts: int) -> float:
        """The seconds to wait after this many failures in a row: quick tries if they may help, then doubling."""
        quick = attempts <= (2 if self.brief else 1 if self.reason == "timeout" else 0)
        seconds = attempts if quick else min(60 << min(attempts - 1, 10), _LONGEST_BACKOFF)
        return max(seconds * random.uniform(0.75, 1.25), self.retry_after)
