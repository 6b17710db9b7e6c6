"""Reads the model's scores as names and statements, one sentence at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from newsvoices.people.lexicon import lower
from newsvoices.tagger.encoding import COLUMNS
from newsvoices.tagger.segments import CLOSING, INSIDE, OPENING, OUTSIDE, Sentence

Label = Literal["F", "M", "Other"]
Kind = Literal["F", "M", "person", "organisation"]

_KINDS: tuple[Kind, ...] = ("F", "M", "person", "organisation")
_LOOSE_ENDS = frozenset(",;:.-–—()")
_SURE = 0.4
_LONGEST_LAPSE = 5
_SPEAKER_REACH = 40
"""The most words between a cue and its speaker."""


@dataclass(slots=True)
class Statement:
    """What one speaker says in one sentence, as ranges of words. With no speaker, `omitted` says if one is implied."""

    cue: range | None = None
    speaker: range | None = None
    kind: Kind = "person"
    omitted: bool = True
    is_answer: bool = False
    fragments: list[range] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Reading:
    """What the model found in a sentence. `votes` are the scores of F and M, against zero for Other."""

    sentence: Sentence
    lowered: list[str]
    names: list[range]
    statements: list[Statement]
    votes: tuple[float, float]
    is_question: bool = False

    @property
    def label(self) -> Label:
        women, men = self.votes
        return "Other" if max(women, men) <= 0 else "F" if women > men else "M"

    def is_quoted(self, word: int) -> bool:
        """Whether a word belongs to someone's speech rather than to the reporter's."""
        return any(word in fragment for statement in self.statements for fragment in statement.fragments)


def read_scores(sentences: Sequence[Sentence], scores: NDArray[np.float32], head_last: bool) -> list[Reading]:
    """A reading of each sentence. In a `head_last` language, speech comes before its cue."""
    if not sentences:
        return []
    odds = np.exp(scores.clip(-30, 30))
    chances = {head: odds[:, columns] / odds[:, columns].sum(1, keepdims=True) for head, columns in COLUMNS.items()}
    quote, speaker, name = (_tags(chances[head]) for head in ("quote", "speaker", "name"))
    cue = (chances["cue"][:, 0] < 0.5).tolist()
    starts = np.cumsum([0, *(len(sentence.words) for sentence in sentences)]).tolist()
    votes = np.log(np.add.reduceat(odds[:, COLUMNS["label"]], starts[:-1])).tolist()
    readings = []
    for sentence, start, end, (women, men) in zip(sentences, starts[:-1], starts[1:], votes, strict=True):
        part = slice(start, end)
        statements: list[Statement] = []
        if sentence.marks[0] == INSIDE and OUTSIDE not in sentence.marks[:-1]:  # It runs on from another paragraph.
            statements = [Statement(fragments=[range(len(sentence.words))])]
        elif any(quote[part]) or any(cue[part]):
            attributing = [found or tag > 0 for found, tag in zip(cue[part], speaker[part], strict=True)]
            fragments = _fragments(sentence, quote[part], _interruption(sentence, quote[part], cue[part], attributing))
            spoken = {word for fragment in fragments for word in fragment}
            cues = _runs([2 * (found and word not in spoken) for word, found in enumerate(cue[part])])
            speakers = _trimmed(sentence, _runs([t * (word not in spoken) for word, t in enumerate(speaker[part])]))
            statements = list(_attributions(cues, speakers, chances["cue"][part], chances["kind"][part]))
            statements = _attach(fragments, statements, head_last)
            for statement in statements:
                statement.fragments = _sure(sentence, statement, chances["quote"][part], chances["cue"][part])
        readings.append(
            Reading(sentence, list(map(lower, sentence.words)), _runs(name[part]), statements, (women, men))
        )
    return readings


def _tags(chances: NDArray[np.float32]) -> list[int]:
    """0 outside, 1 begin and 2 inside. Being in a span at all is decided first."""
    return list(np.where(chances[:, 0] >= 0.5, 0, 1 + (chances[:, 2] > chances[:, 1])).tolist())


def _runs(tags: list[int]) -> list[range]:
    runs: list[range] = []
    for word, tag in enumerate(tags):
        if tag and runs and runs[-1].stop == word and (tag == 2 or len(runs[-1]) == 1):
            runs[-1] = range(runs[-1].start, word + 1)
        elif tag:
            runs.append(range(word, word + 1))
    return runs


def _trimmed(sentence: Sentence, runs: list[range]) -> list[range]:
    kept = ([word for word in run if sentence.words[word] not in _LOOSE_ENDS] for run in runs)
    return [range(words[0], words[-1] + 1) for words in kept if words]


def _interruption(sentence: Sentence, quote: list[int], cue: list[bool], attributing: list[bool]) -> range:
    """The attribution in *«It is late —said Gil—, too late»*, where the marks do not close around it."""
    for run in _runs([2 * (found and not tag) for found, tag in zip(attributing, quote, strict=True)]):
        is_set_off = run.start and sentence.words[run.start - 1] in _LOOSE_ENDS and sentence.marks[run.start] == INSIDE
        if is_set_off and cue[run.start] and not any(cue[w] and not sentence.marks[w] for w in range(len(cue))):
            return range(run.start, next((w for w in range(run.stop, len(quote)) if quote[w]), run.stop))
    return range(0)


def _fragments(sentence: Sentence, tags: list[int], interruption: range) -> list[range]:
    """A passage in quotation marks is speech as a whole, less any interruption, or not at all."""
    tags = list(tags)
    for marked, group in groupby(range(len(tags)), lambda word: sentence.marks[word] != OUTSIDE):
        words = list(group)
        if marked and 2 * sum(tags[word] > 0 or word in interruption for word in words) >= len(words):
            tags[words[0] : words[-1] + 1] = [2] * len(words)
        elif marked and sentence.marks[words[-1]] == CLOSING:
            tags[words[0] : words[-1] + 1] = [0] * len(words)
    for word in range(1, len(tags) - 1):
        if tags[word - 1] and tags[word + 1] and not tags[word]:
            tags[word] = 2
    tags[interruption.start : interruption.stop] = [0] * len(interruption)
    fragments = []
    for run in _runs([2 * (tag > 0) for tag in tags]):
        for trimmed in _trimmed(sentence, [run]):
            if sum(sentence.words[word][0].isalnum() for word in trimmed) > (sentence.marks[trimmed[0]] != OPENING):
                fragments.append(range(trimmed.start, run.stop) if sentence.marks[run[-1]] == INSIDE else trimmed)
    return fragments


def _gap(a: range, b: range) -> int:
    return max(a.start - b.stop, b.start - a.stop)


def _attributions(
    cues: list[range], speakers: list[range], cue_chances: NDArray[np.float32], kind_chances: NDArray[np.float32]
) -> Iterator[Statement]:
    def kind(speaker: range) -> Kind:
        chances = kind_chances[speaker.start : speaker.stop].mean(0)
        return _KINDS[int(chances.argmax())] if chances.max() > 0.5 else "person"

    for cue in cues:
        _, expressed, omitted, impersonal = cue_chances[cue.start : cue.stop].mean(0)
        # A speaker that follows its cue stands right beside it, while one that comes first may be far off.
        near = [(_gap(cue, s) * (1 if s.start < cue.start else 3), s.start, s) for s in speakers]
        distance, _, speaker = min(near, default=(_SPEAKER_REACH, 0, cue))
        if distance < (_SPEAKER_REACH if expressed > 0.25 else 1):
            yield Statement(cue, speaker, kind(speaker))
        else:
            yield Statement(cue, omitted=bool(omitted > max(impersonal, expressed / 2)))
    if not cues:
        yield from (Statement(None, speaker, kind(speaker)) for speaker in speakers)


def _sure(
    sentence: Sentence, statement: Statement, quote_chances: NDArray[np.float32], cue_chances: NDArray[np.float32]
) -> list[range]:
    """The statement's fragments, joined where no attribution parts them. Doubtful indirect speech is dropped."""
    attribution = [part.start for part in (statement.cue, statement.speaker) if part]
    joined: list[range] = []
    for fragment in statement.fragments:
        gap = range(joined[-1].stop, fragment.start) if joined else None
        if gap and len(gap) <= _LONGEST_LAPSE and not any(start in gap for start in attribution):
            joined[-1] = range(joined[-1].start, fragment.stop)
        else:
            joined.append(fragment)
    spoken = [word for fragment in joined for word in fragment]
    if not spoken or any(sentence.marks[word] for word in spoken):
        return joined
    introduces = sentence.words[-1] == ":" and spoken[-1] >= len(sentence.words) - 2
    cue = statement.cue
    chance = (1 - quote_chances[spoken, 0].mean()) * (1 - cue_chances[cue.start : cue.stop, 0].min() if cue else 1)
    is_attributed = cue or not statement.speaker or ":" in sentence.words
    return joined if chance >= _SURE and is_attributed and not introduces else []


def _attach(fragments: list[range], statements: list[Statement], head_last: bool) -> list[Statement]:
    """Gives each fragment to the nearest attribution, and of two as near, to the one on the language's usual side."""
    if not statements:
        return [Statement(fragments=fragments)] if fragments else []

    def distance(fragment: range, statement: Statement) -> tuple[int, bool]:
        anchor = statement.cue or statement.speaker or fragment
        return _gap(fragment, anchor), (anchor.start < fragment.start) == head_last

    for fragment in fragments:
        min(statements, key=lambda statement: distance(fragment, statement)).fragments.append(fragment)
    return statements
