"""The language of a text, whatever its page declares."""

from functools import cache
from typing import Any

import pycld2

_SAMPLE = 300
"""Characters read at each of three places, so that a long text costs no more than a short one."""

_SHORT = 300
"""Below this many bytes CLD2 is often sure and wrong."""

_PLAIN_BY_SCRIPT = {"el", "ko", "zh"}

_MOST_OF_IT = 70
"""The percentage of a mixed text that settles its language."""

_EASILY_MISTAKEN = {"an", "lb", "nn", "oc", "vo", "wa"}
"""Rare languages that a short text in a large neighbour is often taken for."""

_ISO_CODES = {"iw": "he", "jw": "jv", "nn": "no", "zh-Hant": "zh"}
"""For CLD2's own codes."""


def detect_language(text: str, expected: str | None = None) -> str | None:
    """The ISO 639-1 code, or None for a text without letters. `expected` can confirm a guess, but never replace it."""
    if len(text) > 3 * _SAMPLE:
        text = " ".join(text[start : start + _SAMPLE] for start in range(0, len(text) - 2, len(text) // 3))
    if not any(map(str.isalpha, text)):
        return None
    return _plain_language(text, expected) or str(_identifier().classify(text)[0])


def _plain_language(text: str, expected: str | None) -> str | None:
    """CLD2's answer, if it is the expected one or a long text leaves no doubt. CLD2 has nothing to load."""
    try:
        is_reliable, size, ((_, code, percent, _), *_) = pycld2.detect(text, isPlainText=True, bestEffort=True)
    except (pycld2.error, UnicodeError):  # It refuses control characters.
        return None
    code = _ISO_CODES.get(code, code)
    is_plain = is_reliable and (size >= _SHORT or code in _PLAIN_BY_SCRIPT) and percent >= _MOST_OF_IT
    return code if (is_plain or code == expected) and len(code) == 2 and code != "un" else None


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
