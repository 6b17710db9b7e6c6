"""Varies the names in examples, so that the model reads gender from evidence and treats women and men alike."""

import gzip
import random
from dataclasses import replace

import numpy as np

from newsvoices.people.lexicon import NAME_TABLES, lexicon, lower
from newsvoices.tagger.segments import Sentence
from training.tagger.examples import ANY, BEGIN, KIND, MAN, NAME, OTHER, SPEAKER, WOMAN, Example

_OPPOSITE = {"F": "M", "M": "F"}
_BITS = {"F": WOMAN, "M": MAN}
_UNMARKED_PERSON = 4


class Augmenter:
    """Draws given names from the examples and from the name tables, and surnames from the examples."""

    def __init__(self, examples: list[Example], rng: random.Random) -> None:
        self._rng = rng
        table = [line.split("\t") for line in gzip.decompress(NAME_TABLES.read_bytes()).decode().splitlines()]
        self._listed = {g: [n.title() for _, use, names in table if use == g for n in names.split(",")] for g in "FM"}
        self._seen: dict[tuple[str, str], list[str]] = {}
        self._surnames: list[str] = []
        for example in examples:
            for name, gender in _full_names(example):
                self._seen.setdefault((example.lang, gender), []).append(example.sentence.words[name.start])
                if example.lang != "eu":
                    self._surnames.append(example.sentence.words[name[-1]])

    def __call__(self, example: Example) -> Example:
        """The example with other names. Where only a given name shows the speaker's gender, that may swap or go."""
        names = _full_names(example)
        if not names:
            return example
        speaker = _speaker_shown_by_name(example, names)
        chance = self._rng.random()
        if speaker and chance < 0.1:
            return _without_given_name(example, speaker)
        words = list(example.sentence.words)
        swapped = speaker if chance > 0.55 else None
        for name, gender in names:
            if name == swapped:
                words[name.start] = self._given(example.lang, _OPPOSITE[gender])
            elif self._rng.random() < 0.5:
                words[name.start] = self._given(example.lang, gender)
            if example.lang != "eu" and self._rng.random() < 0.25:
                words[name[-1]] = self._rng.choice(self._surnames)
        example = replace(example, sentence=replace(example.sentence, words=words))
        return _mirrored(example) if swapped else example

    def _given(self, lang: str, gender: str) -> str:
        seen = self._seen.get((lang, gender))
        name = self._rng.choice(seen if seen and self._rng.random() < 0.55 else self._listed[gender])
        return name if lexicon(lang).name_use(name) == gender else self._given(lang, gender)


def _full_names(example: Example) -> list[tuple[range, str]]:
    """Names of two or more words with one given name of known gender. Where names are unlabelled, they are guessed."""
    words, use = example.sentence.words, lexicon(example.lang).name_use
    runs = example.runs(NAME)
    if example.allowed[0, NAME] == ANY:
        capital = [word.istitle() and len(word) > 2 for word in words]
        runs = [range(i, i + 2) for i in range(1, len(words) - 1) if capital[i - 1 : i + 2] == [False, True, True]]
    return [
        (run, gender)
        for run in runs
        if len(run) > 1
        and (gender := use(words[run.start])) in _OPPOSITE
        and words[run.start + 1] != "-"
        and (len(run) == 2 or not use(words[run.start + 1]))
    ]


def _speaker_shown_by_name(example: Example, names: list[tuple[range, str]]) -> range | None:
    speakers, known = example.runs(SPEAKER), lexicon(example.lang)
    if len(speakers) != 1 or example.label not in (WOMAN, MAN):
        return None
    speaker, words = speakers[0], [lower(word) for word in example.sentence.words]
    for name, gender in names:
        if name.start in speaker and example.label == _BITS[gender] == example.allowed[name.start, KIND]:
            nearby = words[max(0, speaker.start - 4) : name.start] + words[name.stop : speaker.stop + 4]
            marked = any(w in known.titles or known.noun(w) in known.nouns for w in nearby)
            if not marked and known.pronouns.keys().isdisjoint(words) and (name == speaker or not known.determiners):
                return name
    return None


def _mirrored(example: Example) -> Example:
    allowed = example.allowed.copy()
    allowed[example.allowed[:, KIND] == example.label, KIND] = WOMAN + MAN - example.label
    return replace(example, allowed=allowed, label=WOMAN + MAN - example.label)


def _without_given_name(example: Example, name: range) -> Example:
    old, gone = example.sentence, name.start
    allowed = np.delete(example.allowed, gone, axis=0)
    allowed[gone, [SPEAKER, NAME]] = example.allowed[gone, SPEAKER], BEGIN
    allowed[allowed[:, KIND] == example.label, KIND] = _UNMARKED_PERSON
    sentence = Sentence(
        old.words[:gone] + old.words[gone + 1 :],
        old.spans[:gone] + old.spans[gone + 1 :],
        old.marks[:gone] + old.marks[gone + 1 :],
    )
    return Example(sentence, example.lang, allowed, OTHER)
