"""Where a link leads, as far as telling profiles from headlines needs."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

_PARTS = re.compile(r"(?:(?:[a-z]+:)?//(?:www\.)?([^/?#]*))?[./]*([^#]*)")
_PATTERN = re.compile(r"(?:[\w.]+\?)?[^\W\d]*")
_SIGNS = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Link:
    """A host, and the path and query on it, in lower case."""

    host: str
    target: str

    @property
    def pattern(self) -> str:
        """The start of the target, which all profiles of a site share."""
        return _PATTERN.findall(self.target)[0]  # type: ignore[no-any-return]

    def holds(self, text: str) -> bool:
        """Whether the address spells out the text."""
        letters = _SIGNS.sub("", text.lower())
        return len(letters) > 1 and letters in _SIGNS.sub("", self.host + self.target)

    def same_page(self, page: "Link") -> bool:
        """Whether it stays on the page."""
        return self.host == page.host and self.target.partition("?")[0] in ("", page.target.partition("?")[0])


def read_link(href: str, page: Link | None = None) -> Link:
    """Any text gives a link. One without a host is on the page's own."""
    host, target = _PARTS.findall(href.strip().lower())[0]
    return Link(host or (page.host if page else ""), unquote(target))
