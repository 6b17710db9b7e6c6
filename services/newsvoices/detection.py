"""The language of a text, judged from the text alone."""

from functools import cache
from typing import Any

import pycld2

_SAMPLE = 300
"""Characters read at each of three places, so that a long text costs no more than a short one."""

_SHORT = 300
"""Below this many bytes CLD2 is often sure and wrong."""

_EASILY_MISTAKEN = {"an", "lb", "nn", "oc", "vo", "wa"}
"""Rare languages that a short text in a large neighbour is often taken for."""

_ISO_CODES = {"iw": "he", "jw": "jv", "nn": "no", "zh-Hant": "zh"}
"""For CLD2's own codes."""


def detect_language(text: str) -> str | None:
    """The ISO 639-1 code, or None for a text without letters."""
    if len(text) > 3 * _SAMPLE:
        text = " ".join(text[start : start + _SAMPLE] for start in range(0, len(text) - 2, len(text) // 3))
    if not any(map(str.isalpha, text)):
        return None
    return _plain_language(text) or str(_identifier().classify(text)[0])


def _plain_language(text: str) -> str | None:
    """The language of a long text that leaves no doubt. CLD2 has nothing to load."""
    try:
        is_reliable, size, ((_, code, percent, _), *_) = pycld2.detect(text, isPlainText=True)
    except (pycld2.error, UnicodeError):  # It refuses control characters.
        return None
    code = _ISO_CODES.get(code, code)
    return code if is_reliable and size >= _SHORT and percent >= 80 and len(code) == 2 else None


@cache
def _identifier() -> Any:
    """py3langid is better on short and mixed texts, but takes half a second and 100 MB to load."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    full = LanguageIdentifier.from_model_file(MODEL_FILE)
    full.set_languages([code for code in full.labels if len(code) == 2 and code not in _EASILY_MISTAKEN])
    # A copy lets go of the weights of the languages that were left out.
    return LanguageIdentifier(
        full.nb_ptc, full.nb_pc, full.nb_classes, full.tk_nextmove, full.tk_output, tk_row=full.tk_row
    )
