"""Pages that stand where an article should: paywall stubs, consent walls, error pages and lists of teasers."""

import re
from dataclasses import dataclass
from typing import Literal

from newsvoices.extractor.declared import Declared
from newsvoices.extractor.layout import Layout
from newsvoices.extractor.phrases import Phrases

Obstacle = Literal["paywalled", "consent_wall", "error_page", "not_article"]

_GATE_NAME = re.compile(r"pay-?wall|pay-?gate|reg-?wall|barrier|premium|piano|subscriber|locked|paid-?content|\bgate\b")
_CONSENT_NAME = re.compile(r"cookie|consent|gdpr|\bcmp|didomi|onetrust")
_LONGEST_STUB = 1200
_LONGEST_UNEXPLAINED_STUB = 400
_LONGEST_ERROR = 1200
_LONGEST_CONSENT = 5000
_SHORTEST_DATED, _SHORTEST_UNDATED = 80, 250


def size(layout: Layout, lines: list[int]) -> int:
    """The length of some lines together."""
    return sum(layout.lines[at].size for at in lines)


@dataclass(frozen=True, slots=True)
class Gate:
    """A body without the subscription offer in it, and whether it ends at such an offer."""

    body: list[int]
    closed: bool


def find_gate(layout: Layout, body: list[int], phrases: Phrases) -> Gate:
    """Looks for an offer near the body's end. One that more of the article follows has stopped nothing."""
    if not body:
        return Gate(body, closed=False)
    for at in range(max(body[0], body[-1] - 12), min(body[-1] + 7, len(layout.lines))):
        line = layout.lines[at]
        if line.size > 400 or not phrases.offers.search(text := line.text.lower()):
            continue
        box = next((n for n in layout.ancestors(at, 5) if _GATE_NAME.search(layout.names(n))), None)
        start = layout.starts[box] if box and layout.starts[box] > body[0] else at
        if start != at and size(layout, [other for other in body if start <= other < at]) > 200:
            start = at
        said = phrases.gates.search(text) and not re.search('[“”"«»„]', text)
        if not (said or (box and layout.starts[box] >= start)):
            continue
        after = [other for other in body if other >= start]
        unrelated = [other for other in after if not phrases.offers.search(layout.lines[other].text.lower())]
        if size(layout, unrelated) < max(100, size(layout, after) / 2):
            return Gate([other for other in body if other < start], closed=True)
        if said:
            return Gate([other for other in body if other != at], closed=False)
    return Gate(body, closed=False)


def is_stub(text: str, length: int, gate: Gate, declared: Declared) -> bool:
    """Whether most of the text is missing. Many pages that declare a paywall send all of it."""
    locked = (
        str(declared.article.get("isAccessibleForFree")).lower() == "false"
        or declared.meta.get("article:content_tier") == "locked"
    )
    words = str(declared.article.get("wordCount", ""))
    if (locked or gate.closed) and words.isdecimal() and len(words) < 7 and int(words):
        return length < int(words) * 3
    if gate.closed:
        return length < _LONGEST_STUB
    return locked and length < (_LONGEST_STUB if text.endswith(("…", "...", "…]")) else _LONGEST_UNEXPLAINED_STUB)


def is_consent_wall(layout: Layout, body: list[int], dated: bool, phrases: Phrases) -> bool:
    """Whether the site's request for consent is all that there is. A report about cookies asks for nothing."""
    length = size(layout, body)
    if length > _LONGEST_CONSENT:
        return False
    lines = body if length >= _SHORTEST_DATED else list(range(min(len(layout.lines), 100)))
    texts = {at: layout.lines[at].text.lower() for at in lines}
    on_privacy = size(layout, [at for at, text in texts.items() if phrases.privacy.search(text)])
    if on_privacy <= size(layout, lines) / 2:
        return False
    if any(phrases.consent.search(text) and not re.search('[“”"«»„]', text) for text in texts.values()):
        return True
    buttons = (element.text_content().lower() for element in layout.elements if element.tag == "button")
    return not dated and any(phrases.consent.search(text) for text in buttons)


def is_error_page(titles: list[str], length: int, dated: bool, phrases: Phrases) -> bool:
    """Whether a short page is headed by an error. A dated one must be headed by little else."""
    for title in map(str.lower, titles):
        if length < _LONGEST_ERROR and phrases.errors.search(title):
            return not dated or len(phrases.errors.sub("", title).strip()) < 8
    return False


def is_too_short(length: int, dated: bool) -> bool:
    """Whether there is too little text even for a news brief."""
    return length < (_SHORTEST_DATED if dated else _SHORTEST_UNDATED)


def is_listing(layout: Layout, body: list[int]) -> bool:
    """Whether most of the text is teasers, each beside a linked headline."""

    def is_teaser(at: int) -> bool:
        before = layout.lines[max(at - 2, 0) : at + 1]
        return layout.lines[at].size < 500 and any(line.linked > 0.9 and line.size > 20 for line in before)

    return size(layout, list(filter(is_teaser, body))) > 0.8 * size(layout, body)
