"""Turns sentences into the model's inputs. Training uses the same code."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from tokenizers import Tokenizer

from newsvoices.people.lexicon import lexicon, lower
from newsvoices.tagger.segments import CLOSING, INSIDE, OPENING, Sentence

HEADS = {
    "quote": ("outside", "begin", "inside"),
    "cue": ("none", "with speaker", "one omitted speaker", "impersonal"),
    "speaker": ("outside", "begin", "inside"),
    "kind": ("F", "M", "person", "organisation"),
    "name": ("outside", "begin", "inside"),
    "label": ("F", "M"),
}
"""The scores that the model gives each word, in order. `label` is the word's vote for the sentence's label."""

COLUMNS = {
    head: slice(start := sum(len(HEADS[earlier]) for earlier in list(HEADS)[:place]), start + len(classes))
    for place, (head, classes) in enumerate(HEADS.items())
}
LABELS = tuple(f"{head}: {name}" for head, classes in HEADS.items() for name in classes)
WIDTH = len(LABELS)

_WORD_CLASSES = ("plain", "name F", "name M", "name shared", "noun F", "noun M", "role", "organisation")
FEATURES = len(_WORD_CLASSES) * 4
"""Each word's class, times whether it is capitalised, times whether it is within quotation marks."""

_BEGIN, PAD, _END = range(3)
_PIECES_PER_WORD = 8
_WINDOW_PIECES = 190
_OVERLAP_WORDS = 10
_MARKS = {OPENING: "“", CLOSING: "”"}
_JOINERS = frozenset("'\u2019-")


@dataclass(frozen=True, slots=True)
class Window:
    """One row of model input. `firsts` locates the first piece of each word that this window answers for."""

    pieces: list[int]
    features: list[int]
    firsts: list[int]


class Encoder:
    """Tokenises word by word through a cache, which is many times faster than tokenising running text."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._word = lru_cache(maxsize=100_000)(self._encode_word)

    def windows(self, sentence: Sentence, lang: str) -> list[Window]:
        """Overlapping windows that answer for each word of a sentence exactly once, in order."""
        pieces: list[int] = []
        features: list[int] = []
        starts = [0]
        last_end, joined = -1, False
        for word, (start, end), mark in zip(sentence.words, sentence.spans, sentence.marks, strict=True):
            if mark in _MARKS:
                own, their_features = self._word(_MARKS[mark], mark == OPENING, False, lang)
            else:
                spaced = start != last_end or (not joined and word[0].isalnum())
                own, their_features = self._word(word, spaced, mark == INSIDE, lang)
            last_end, joined = end, start == last_end and word in _JOINERS
            pieces += own
            features += their_features
            starts.append(len(pieces))
        return list(_cut(pieces, features, starts))

    def _encode_word(self, word: str, spaced: bool, quoted: bool, lang: str) -> tuple[list[int], list[int]]:
        pieces = self._tokenizer.encode(f"▁{word}" if spaced else word, add_special_tokens=False).ids or [_END]
        if len(pieces) > _PIECES_PER_WORD:
            pieces = pieces[: _PIECES_PER_WORD - 2] + pieces[-2:]
        return pieces, [_WORD_CLASSES.index(word_class(word, lang)) * 4 + word[0].isupper() * 2 + quoted] * len(pieces)


def _cut(pieces: list[int], features: list[int], starts: list[int]) -> Iterator[Window]:
    """`starts` holds the place of each word's first piece, and then the number of pieces."""
    done, words = 0, len(starts) - 1
    while done < words:
        first = starts[max(0, done - _OVERLAP_WORDS)]
        fitting = bisect_left(starts, first + _WINDOW_PIECES) - 1
        answered = words if fitting == words else fitting - _OVERLAP_WORDS
        part = slice(first, starts[fitting])
        firsts = [start + 1 - first for start in starts[done:answered]]
        yield Window([_BEGIN, *pieces[part], _END], [0, *features[part], 0], firsts)
        done = answered


def word_class(word: str, lang: str) -> str:
    """What the language's tables say of a word, as one of a few classes."""
    words, plain = lexicon(lang), lower(word)
    if gender := words.titles.get(plain) or words.pronouns.get(plain):
        return f"noun {gender}"
    if word[0].isupper() and plain not in words.roles and plain not in words.organisations:
        use = next(filter(None, map(words.name_use, words.stems(word))), None)
        if use and (plain not in words.nouns or words.head_last):
            return f"name {use}"
    if noun := words.noun(plain):
        return f"noun {words.nouns[noun]}" if noun in words.nouns else "role"
    return "organisation" if words.is_organisation(plain) else "plain"
