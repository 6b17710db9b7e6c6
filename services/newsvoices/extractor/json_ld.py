"""JSON-LD as templates write it: wrapped in comments, escaped as HTML, or followed by more text."""

import html
import json
import re
from typing import Any

from lxml.html import HtmlElement

MAX_DEPTH = 50
"""Deeper JSON counts as broken, so that nothing that reads it can run out of stack."""

_WRAPPING = re.compile(r"^[\s/*]*(?:<!\[CDATA\[|<!--)?[\s/*]*")
_HUGE_REFERENCE = re.compile(r"(?<=&#)\d{8,}")


def is_json_ld(script: HtmlElement) -> bool:
    """Whether a script's type is that of JSON-LD."""
    return "ld+json" in script.get("type", "").lower()


def source_of(script: HtmlElement) -> str:
    """A script's JSON, without what wraps or escapes it."""
    source = _WRAPPING.sub("", script.text or "")
    return _unescape(source) if source.startswith(("{&quot;", "[{&quot;")) else source


def value_of(script: HtmlElement) -> Any:
    """The first value in a script, or None if it is broken."""
    try:
        value, _ = json.JSONDecoder(strict=False).raw_decode(source_of(script))
    except (ValueError, RecursionError):
        return None
    level = [value]
    for _ in range(MAX_DEPTH):
        groups = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        if not (level := [item for group in groups for item in group]):
            return value
    return None


def unescaped(text: str) -> str:
    """Text from JSON, which templates escape once or twice, and which may hold half of a surrogate pair."""
    return _unescape(_unescape(text)).encode(errors="ignore").decode()


def _unescape(text: str) -> str:
    """`html.unescape` raises on a number of thousands of digits. Like `&#0;`, it names no character."""
    return html.unescape(_HUGE_REFERENCE.sub("0", text)) if "&" in text else text
