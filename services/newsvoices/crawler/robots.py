"""What a robots.txt allows this crawler, by RFC 9309."""

import datetime as dt
import re
from dataclasses import dataclass
from functools import lru_cache

from protego import Protego

from newsvoices.crawler.fetch import AGENT, as_requested

MAX_CRAWL_DELAY = 3600

_AGENT_LINE = re.compile(r"^[ \t]*user-agent[ \t]*:[ \t]*([a-z_-]+).*", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Robots:
    """The rules of one origin, or the reason why they are not known."""

    origin: str
    host: str
    rules: str
    failure: str | None
    expires_at: dt.datetime

    def allows(self, url: str) -> bool:
        """Whether the rules let this crawler fetch the URL."""
        return _parse(self.rules).can_fetch(str(as_requested(url)), AGENT)

    @property
    def crawl_delay(self) -> float:
        """The seconds that the host asks for between two requests."""
        delay = _parse(self.rules).crawl_delay(AGENT) or 0
        return min(delay, MAX_CRAWL_DELAY) if delay > 0 else 0

    @property
    def sitemaps(self) -> tuple[str, ...]:
        """The links to sitemaps, as they are written."""
        return tuple(_parse(self.rules).sitemaps)


@lru_cache(256)
def _parse(rules: str) -> Protego:
    """Protego would take the group of `news` for ours, and not that of `newsvoices/1.0`."""
    lines = rules.replace("\r", "\n")
    return Protego.parse(
        _AGENT_LINE.sub(lambda line: f"User-agent: {AGENT if line[1].lower() == AGENT else 'other'}", lines)
    )
