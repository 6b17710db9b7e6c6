"""The language of a text, judged from the text alone."""

from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

_SAMPLE = 200
"""Characters read at each of three places, so that a long text costs no more than a short one."""

_EASILY_MISTAKEN = {"an", "lb", "nn", "oc", "vo", "wa"}
"""Rare languages that a short text in a large neighbour is often taken for."""


@cache
def _identifier() -> LanguageIdentifier:
    full = LanguageIdentifier.from_model_file(MODEL_FILE)
    full.set_languages([code for code in full.labels if len(code) == 2 and code not in _EASILY_MISTAKEN])
    # A copy lets go of the weights of the languages that were left out.
    return LanguageIdentifier(
        full.nb_ptc, full.nb_pc, full.nb_classes, full.tk_nextmove, full.tk_output, tk_row=full.tk_row
    )


def detect_language(text: str) -> str | None:
    """The ISO 639-1 code, or None for a text without letters."""
    if len(text) > 3 * _SAMPLE:
        text = " ".join(text[start : start + _SAMPLE] for start in range(0, len(text) - 2, len(text) // 3))
    if not any(map(str.isalpha, text)):
        return None
    code: str = _identifier().classify(text)[0]
    return code
