"""Finds the subscription offer at which a page stops its article."""

import re

from newsvoices.extractor.layout import Layout
from newsvoices.extractor.phrases import Phrases, is_reported

_GATE_NAME = re.compile(r"pay-?wall|pay-?gate|reg-?wall|barrier|premium|piano|subscriber|locked|paid-?content|\bgate\b")
_LONGEST_OFFER_LINE = 400
_BEFORE_END, _AFTER_END = 12, 6
"""Lines around the body's end in which an offer may start."""


def without_offer(layout: Layout, lines: list[int], phrases: Phrases) -> tuple[list[int], bool]:
    """The body without the offer, and whether it ends there. One that more text follows has stopped nothing."""
    if not lines:
        return lines, False

    def sells(at: int) -> bool:
        line = layout.lines[at]
        return line.size < _LONGEST_OFFER_LINE and bool(phrases.offers.search(line.text.lower()))

    for at in range(max(lines[0], lines[-1] - _BEFORE_END), min(lines[-1] + _AFTER_END + 1, len(layout.lines))):
        if not sells(at):
            continue
        text = layout.lines[at].text.lower()
        says_so = bool(phrases.gates.search(text)) and not is_reported(text)
        boxes = (layout.starts[node] for node in layout.ancestors(at, 5) if _GATE_NAME.search(layout.names(node)))
        box_start = next((start for start in boxes if start > lines[0]), None)
        if box_start is None and not says_so:
            continue
        for start in (box_start or at, at) if says_so else (box_start or at,):
            rest = [line for line in lines if line >= start]
            if layout.size(line for line in rest if not sells(line)) < max(80, layout.size(rest) / 2):
                return lines[: len(lines) - len(rest)], True
        if says_so:
            lines = [line for line in lines if line != at] or lines
    return lines, False
