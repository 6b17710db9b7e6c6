"""Cuts a text into paragraphs, sentences and words, and pairs its quotation marks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from newsvoices import languages
from newsvoices.people.lexicon import lower
from newsvoices.schemas.base import Span

OUTSIDE, OPENING, INSIDE, CLOSING = range(4)
"""A word's place with respect to the outermost quotation marks."""

_WORD = re.compile(r"\w[\w\u0300-\u036f\u00ad]{0,59}|``|''|[^\s\u200b-\u200f\ufeff\ud800-\udfff]")
# A line that breaks before a lower-case letter, with no stop, is only wrapped. Where many are, so is any long line.
_WRAP = re.compile(r"(?<![.!?:\r\n])\r?\n(?=[a-zß-ÿ])")
_PARAGRAPH = re.compile(rf"\S(?:[^\r\n]+|{_WRAP.pattern})*")
_WRAPPED_PARAGRAPH = re.compile(rf"\S(?:[^\r\n]+|{_WRAP.pattern}|(?<=[^\r\n]{{40}})(?<![.!?:])\r?\n(?=\S))*")
_CLOSERS = {
    '"': ('"', "”", "“", "''"),
    "``": ("''", '"'),
    "''": ("''", '"'),
    "“": ("”", '"', "“", "''"),
    "”": ("”",),
    "„": ("“", "”", '"'),
    "«": ("»",),
    "»": ("«",),
    "\u2018": ("\u2019", "'"),
    "'": ("'", "\u2019"),
    "\u201a": ("\u2018", "\u2019"),
}
_SINGLE = frozenset("\u2018\u2019\u201a'")
_DOUBLE_CLOSERS = frozenset('"”“»')
_RUN_ON_PARAGRAPHS = 4
_LONGEST_SENTENCE = 1000
"""Words after which a text without stops is cut, so that the work on it stays in proportion."""
_STOPS = frozenset(".!?…")
_BEFORE_OPENING = frozenset(" \t\n\r\u00a0\u202f([:—\u2013-/'\u2019")


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words with their offsets in the whole text. A quotation of several sentences stays in one."""

    words: list[str]
    spans: list[Span]
    marks: list[int]
    paragraph: int = 0

    def attached(self, index: int) -> bool:
        """Whether a word follows the one before it with no space."""
        return index > 0 and self.spans[index - 1][1] == self.spans[index][0]

    def span(self, words: range) -> Span:
        """The offsets of a range of words."""
        return self.spans[words[0]][0], self.spans[words[-1]][1]

    def phrase(self, words: range) -> str:
        """A range of words as they are written."""
        return "".join(self.words[i] if self.attached(i) else f" {self.words[i]}" for i in words).lstrip()


def whole_sentence(text: str) -> Sentence:
    """A text that is known to be one sentence."""
    return _read(text, 0, len(text), 0)


def split_sentences(text: str, lang: str) -> list[Sentence]:
    """Every sentence of a text, in order."""
    pattern = _WRAPPED_PARAGRAPH if 4 * len(_WRAP.findall(text)) >= text.count("\n") else _PARAGRAPH
    paragraphs = [_read(text, *match.span(), number) for number, match in enumerate(pattern.finditer(text))]
    for number, paragraph in enumerate(paragraphs):
        if paragraph.marks and paragraph.marks[-1] == INSIDE and OPENING in paragraph.marks:
            _run_on(paragraphs[number + 1 : number + 1 + _RUN_ON_PARAGRAPHS])
    sentences = []
    for number, paragraph in enumerate(paragraphs):
        first = 0
        for end in _sentence_ends(paragraph, lang):
            for start in range(first, end, _LONGEST_SENTENCE):
                part = slice(start, min(end, start + _LONGEST_SENTENCE))
                sentences.append(Sentence(paragraph.words[part], paragraph.spans[part], paragraph.marks[part], number))
            first = end
    return sentences


def _run_on(following: list[Sentence]) -> None:
    """Marks the paragraphs of a quotation that was left open, if one of them closes it and none opens another."""
    for count, paragraph in enumerate(following, 1):
        if any(paragraph.marks):
            return
        closing = next((place for place, word in enumerate(paragraph.words) if word in _DOUBLE_CLOSERS), None)
        if closing is not None:
            for within in following[: count - 1]:
                within.marks[:] = [INSIDE] * len(within.marks)
            paragraph.marks[: closing + 1] = [INSIDE] * closing + [CLOSING]
            return


def _read(text: str, start: int, end: int, number: int) -> Sentence:
    spans = list(map(re.Match.span, _WORD.finditer(text, start, end)))
    words = [text[a:b] for a, b in spans]
    marks = [OUTSIDE] * len(words)
    for opening, closing in _pair_marks(text, words, spans):
        marks[opening:closing] = [OPENING] + [INSIDE] * (closing - opening - 1)
        if closing < len(words):
            marks[closing] = CLOSING
    return Sentence(words, spans, marks, number)


def _pair_marks(text: str, words: list[str], spans: list[Span]) -> Iterator[Span]:
    """Word indices of each outermost pair. A quotation left open closes just past the paragraph's end."""
    opening, depth, single = -1, 0, -1
    for index, word in enumerate(words):
        if word not in _CLOSERS and word != "\u2019":
            continue
        start, end = spans[index]
        before, after = text[start - 1] if index else " ", text[end : end + 1] or " "
        leads = before in _BEFORE_OPENING and not after.isspace() and after not in ",;:)"
        if opening >= 0:
            if word == words[opening] and (word == "«" or (leads and word == "“")):
                depth += 1
            elif word in _CLOSERS[words[opening]] and not (leads and word == '"' and words[opening] != '"'):
                depth -= 1
                if not depth:
                    yield opening, index
                    opening = -1
        elif word not in _SINGLE:
            if word in "«„" or leads or (word in '“"' and (not index or (after.isalpha() and not before.isdigit()))):
                opening, depth, single = index, 1, -1
        elif single >= 0 and word in _CLOSERS[words[single]] and not before.isspace() and not after.isalnum():
            yield single, index
            single = -1
        elif word in _CLOSERS and leads and after.isalpha() and before not in "'\u2019":
            single = index
    if opening >= 0:
        yield opening, len(words)


@cache
def _stop_rules(lang: str) -> tuple[frozenset[str], bool]:
    rules = languages.table(lang, "sentences")
    return frozenset(rules.get("abbreviations", "").split()), rules.get("dotted_ordinals", False)


def _sentence_ends(paragraph: Sentence, lang: str) -> Iterator[int]:
    words, marks = paragraph.words, paragraph.marks
    abbreviations, dotted_ordinals = _stop_rules(lang)
    for index in range(1, len(words) - 1):
        word = words[index]
        if word not in _STOPS and marks[index] != CLOSING:
            continue
        previous, following = words[index - 1], words[index + 1]
        opens = marks[index + 1] == OPENING
        if marks[index] == INSIDE or paragraph.attached(index + 1):
            continue
        if not (opens or following[0].isupper() or following[0].isdigit() or following in "¿¡"):
            continue
        if marks[index] == CLOSING:
            if previous == "." or (previous in _STOPS and opens):
                yield index + 1
        elif word != "." or not (
            (len(previous) == 1 and previous.isalpha() and not opens)
            or lower(previous) in abbreviations
            or (dotted_ordinals and previous.isdigit() and len(previous) < 3)
        ):
            yield index + 1
    if words:
        yield len(words)
