"""Turns sentences into the model's inputs. Training uses the same code."""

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
        encoded = []
        joined = False
        for index, (word, mark) in enumerate(zip(sentence.words, sentence.marks, strict=True)):
            attached = sentence.attached(index)
            if mark == OPENING:
                pieces, feature = self._word("“", True, lang)
            elif mark == CLOSING:
                pieces, feature = self._word("”", False, lang)
            else:
                pieces, feature = self._word(word, not attached or (word[0].isalnum() and not joined), lang)
            joined = attached and word in _JOINERS
            encoded.append((pieces, feature + (mark == INSIDE)))
        windows, done = [], 0
        while done < len(encoded):
            window = _window(encoded, done)
            windows.append(window)
            done += len(window.firsts)
        return windows

    def _encode_word(self, word: str, spaced: bool, lang: str) -> tuple[list[int], int]:
        pieces = self._tokenizer.encode(f"▁{word}" if spaced else word, add_special_tokens=False).ids
        if len(pieces) > _PIECES_PER_WORD:
            pieces = pieces[: _PIECES_PER_WORD - 2] + pieces[-2:]
        return pieces or [_END], _WORD_CLASSES.index(_word_class(word, lang)) * 4 + word[0].isupper() * 2


def _window(encoded: list[tuple[list[int], int]], done: int) -> Window:
    pieces, features = [_BEGIN], [0]
    firsts: list[int] = []
    for index in range(max(0, done - _OVERLAP_WORDS), len(encoded)):
        word, feature = encoded[index]
        if len(pieces) + len(word) > _WINDOW_PIECES:
            del firsts[-_OVERLAP_WORDS:]
            break
        if index >= done:
            firsts.append(len(pieces))
        pieces += word
        features += [feature] * len(word)
    return Window([*pieces, _END], [*features, 0], firsts)


def _word_class(word: str, lang: str) -> str:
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
