"""Removes what would name an author outright: bylines, credits, datelines, addresses and the names themselves."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from newsvoices import languages
from newsvoices.style.ngrams import UNSPACED

_SPACED_LETTER = rf"[^\W\d_{UNSPACED}]"
_BYLINE_LENGTH = 100
_BRACKETED = re.compile(r"[(（\[【][^()（）\[\]【】]{1,300}[)）\]】]")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{0,64}@[A-Za-z_][\w-]*(?:\.[\w-]+)*", re.ASCII)
_SENTENCE_END = re.compile(r"[.!?。！？][\"”»]?$")
_DASH = r"\s*\.?\s*[-\u2013—]+\s*"
_PLACE = r"(?P<place>[^\W\d][^\d,()\n]{1,30}?)"
_WIRE_DATELINE = re.compile(rf"{_PLACE}(?:,[^()\n]{{1,30}})?\s*\([^\W\d][\w/ ]{{1,20}}\){_DASH}")
_BARE_DATELINE = re.compile(rf"{_PLACE}(?:,[^,()\n]{{1,20}}){{0,2}}(?: +[-\u2013—]+ *| *(?:—|--|\.-) *)")


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = self[code] = unicodedata.normalize("NFD", chr(code).lower())[0] if code < 0x530 else chr(code)
        return folded


_FOLDING = _Folding()


def _bare_letters(text: str) -> str:
    """Without capitals and accents, and of the same length, so that offsets hold."""
    return text.translate(_FOLDING)


def name_key(name: str) -> str:
    """The same for every spelling of a name that differs only in case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", _bare_letters(name))


def _whole(pattern: str, words: str) -> str:
    """Keeps a pattern for some words from matching inside longer words, in a script that has spaces."""
    return pattern if re.match(f"[{UNSPACED}]", words) else rf"(?<!{_SPACED_LETTER}){pattern}(?!{_SPACED_LETTER})"


def _spellings(key: str) -> str:
    return _whole(r"[\W_]{0,2}".join(key), key)


@cache
def _marker(kind: str) -> str:
    listed = [_bare_letters(marker) for table in languages.tables("style").values() for marker in table.get(kind, [])]
    return "|".join(_whole(re.escape(marker), marker) for marker in sorted(listed, key=len, reverse=True))


def is_correspondent(author: str, role: str, text: str) -> bool:
    """Whether the byline, the role or the text beside the name credits someone who is not a staff reporter."""
    marker, name = _marker("correspondents"), _spellings(name_key(author))
    beside = rf"(?:{marker})\W{{0,3}}{name}|{name}\W{{0,3}}(?:{marker})"
    return role == "correspondent" or bool(
        re.search(marker, _bare_letters(f"{role} {author}")) or re.search(beside, _bare_letters(text))
    )


def remove_signatures(text: str, author: str) -> tuple[str, str | None]:
    """The text without its byline, credits, addresses and dateline, and the place that the dateline gave."""
    own = re.compile(_spellings(name_key(author)))
    credit = re.compile(rf"\W*(?:{_marker('credits')})")

    def is_credit(part: str) -> bool:
        return bool(own.search(_bare_letters(part)) or credit.match(_bare_letters(part)))

    def is_byline(line: str) -> bool:
        if _SENTENCE_END.search(line):
            return len(line) <= 2 * len(author) + 10 and bool(own.search(_bare_letters(line)))
        return len(line) <= _BYLINE_LENGTH and is_credit(line)

    text = _ADDRESS.sub("", _BRACKETED.sub(lambda found: "" if is_credit(found[0]) else found[0], text))
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    kept = [line for place, line in enumerate(lines) if 3 <= place < len(lines) - 3 or not is_byline(line)]
    text, place = _remove_dateline("\n".join(kept))
    # A surname alone, as in "Doe reported from Lima", gives its owner away too.
    *given, surname = author.split()
    if given and len(surname) > 2:
        text = re.sub(
            _whole(f"(?={re.escape(surname[0].upper())})(?i:{re.escape(surname)})", surname), "", _cut(text, own)
        )
    return text, place


def _remove_dateline(text: str) -> tuple[str, str | None]:
    local = (pattern for table in languages.tables("style").values() for pattern in table.get("datelines", []))
    found = next(filter(None, (re.match(pattern, text) for pattern in local)), None) or _WIRE_DATELINE.match(text)
    if not found and (bare := _BARE_DATELINE.match(text)):
        opens_sentence = not text[bare.end() :][:1].islower()
        found = bare if bare["place"].isupper() or (bare["place"].istitle() and opens_sentence) else None
    return (text[found.end() :].lstrip(), found.groupdict().get("place") or None) if found else (text, None)


def _cut(text: str, pattern: re.Pattern[str]) -> str:
    for found in reversed(list(pattern.finditer(_bare_letters(text)))):
        text = text[: found.start()] + text[found.end() :]
    return text


def remove_names(text: str, keys: Iterable[str]) -> str:
    """The text without any spelling of the names that have those keys, and without the gaps that they leave."""
    keys = sorted(keys, key=len, reverse=True)
    while True:
        letters = name_key(text)
        present = [_spellings(key) for key in keys if key in letters]
        shorter = _cut(text, re.compile("|".join(present))) if present else text
        if shorter == text:
            return re.sub(" {2,}", " ", text).strip()
        text = shorter
