"""The words around a post: when it was posted, who by, and the buttons that only posts have.

A page's language is not yet known when its posts are sought, so the words of all languages apply.
"""

import re
from functools import cache

from newsvoices import languages

WORD = re.compile(r"[^\W\d_]+")
_DIGIT = re.compile(r"\d")
_NUMERIC_TIME = re.compile(r"\d(?:[:h][0-5]\d|[./-] ?\d\d?[./-] ?\d)")
_SEPARATORS = " :：,;|·•»«›–—()/"
_AROUND_CUE = " ()[]»\t\r\n\xa0"
_LONGEST_TIME = 100


@cache
def _words(*kinds: str) -> frozenset[str]:
    tables = languages.tables("posts").values()
    return frozenset(word for table in tables for kind in kinds for word in table.get(kind, "").split())


@cache
def _phrases(kind: str) -> frozenset[str]:
    return frozenset(phrase for table in languages.tables("posts").values() for phrase in table.get(kind, ()))


def introduces_another(text: str) -> bool:
    """Whether the name after a text is not the author's, as after "in reply to" or "@"."""
    return text[-30:].lower().rstrip(": ").endswith(("@", "→", "↳", *_phrases("before_other_name")))


def is_cue(text: str) -> bool:
    """Whether a text is a label such as "Reply", "Posts: 12" or "Re: a title"."""
    return text[:200].partition(":")[0].strip(_AROUND_CUE).lower() in _phrases("cues")


def is_time(text: str) -> bool:
    """Whether a short text holds a date, a time of day or an age such as "two hours ago"."""
    if len(text) > _LONGEST_TIME:
        return False
    numbered = _DIGIT.search(text)
    if numbered and _NUMERIC_TIME.search(text):
        return True
    words = set(WORD.findall(text.lower()))
    if words <= _time_words():
        return not words.isdisjoint(_words("months", "days", "units") if numbered else _words("days", "ago"))
    if not numbered or len(words) > 8:
        return False
    return bool(words & _words("months") or (words & _words("ago") and words & _words("units")))


def _time_words() -> frozenset[str]:
    return _words("months", "days", "units", "ago", "fillers")


def split_name(text: str, timed: bool) -> tuple[str, str, str]:
    """Splits "Posted by Ana on 3 May" into the words before the name, the name, and the words after it."""
    tokens = text.split()

    def frames(token: str, kind: str) -> bool:
        word = token.strip(_SEPARATORS + "-").lower()
        if not word or word in _words(kind):
            return True
        if not timed or (word[0].isalpha() and word[-1].isdigit()):
            return False
        return _time_words().issuperset(WORD.findall(word))

    start, end = 0, len(tokens)
    while start < end and frames(tokens[start], "before_name"):
        start += 1
    while start < end and frames(tokens[end - 1], "after_name"):
        end -= 1
    return " ".join(tokens[:start]), " ".join(tokens[start:end]).strip(":：,;|·• "), " ".join(tokens[end:])
