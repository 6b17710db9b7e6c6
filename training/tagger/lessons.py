"""The sentences on which one network imitates another. They need no labels, so they can be varied freely."""

import random
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from newsvoices.people.lexicon import lexicon, lower
from newsvoices.tagger.encoding import word_class
from newsvoices.tagger.segments import Sentence
from training.tagger import corpora
from training.tagger.examples import CUE, OUTSIDE, Example, labelled

_TELLING_CHANGES, _PLAIN_CHANGES = 0.3, 0.05
"""The share of words that are replaced: of names, roles and cues, and of all others."""


class Lessons:
    """One language's news."""

    def __init__(self, data: Path, lang: str, known: list[Example]) -> None:
        self._lang, self._sentences = lang, corpora.unlabelled(data, lang)
        as_cue, anywhere = Counter[str](), Counter[str]()
        for example in (example for example in known if example.lang == lang):
            for word, cue in zip(example.sentence.words, example.allowed[:, CUE], strict=True):
                anywhere[lower(word)] += 1
                as_cue[lower(word)] += cue != OUTSIDE
        self._cues = {word for word, times in as_cue.items() if 2 * times >= anywhere[word]}
        counts = Counter(word for sentence in self._sentences for word in sentence.words if word.isalpha())
        alike = defaultdict[str, list[str]](list)
        self._stand_ins: dict[str, tuple[float, list[str]]] = {}
        for word, count in counts.items():
            if len(word) > 3 and counts[lower(word)] <= count:  # The others are mostly grammar, or open a sentence.
                kind = self._kind(word)
                alike[kind] += [word] * round(count**0.5)
                self._stand_ins[word] = _PLAIN_CHANGES if kind.startswith("plain") else _TELLING_CHANGES, alike[kind]
        self._weights = list(map(self._weight, self._sentences))

    def draw(self, count: int, rng: random.Random) -> list[Example]:
        """A sample that favours speech and women's names, with some words replaced by others of their kind."""
        sample = rng.choices(self._sentences, self._weights, k=min(count, 2 * len(self._sentences)))
        return [labelled(replace(s, words=[self._vary(word, rng) for word in s.words]), self._lang) for s in sample]

    def _kind(self, word: str) -> str:
        """Words of one kind can stand in for each other. A like ending keeps most of the grammar."""
        kind = "cue" if lower(word) in self._cues else word_class(word, self._lang)
        if kind.startswith("name"):
            return "given name"
        return f"capital {kind}" if word[0].isupper() else f"{kind} {word[-2:] if kind == 'plain' else word[-1]}"

    def _vary(self, word: str, rng: random.Random) -> str:
        chance, others = self._stand_ins.get(word, (0, []))
        return rng.choice(others) if rng.random() < chance else word

    def _weight(self, sentence: Sentence) -> int:
        uses = {lexicon(self._lang).name_use(word) for word in sentence.words[:-1] if word.istitle()}
        speaks = any(sentence.marks) + 2 * (not self._cues.isdisjoint(map(lower, sentence.words)))
        return 1 + 2 * speaks + 2 * ("F" in uses) + ("M" in uses)
