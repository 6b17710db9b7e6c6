"""A training sentence, and what is known of each of its words."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from newsvoices.tagger.encoding import HEADS
from newsvoices.tagger.segments import Sentence, Span

WORD_HEADS = tuple(head for head in HEADS if head != "label")
QUOTE, CUE, SPEAKER, KIND, NAME = range(len(WORD_HEADS))
ANY = 0b1111
OUTSIDE, BEGIN, INSIDE = 1, 2, 4
WOMAN, MAN, OTHER = 1, 2, 4
LABELS = {"F": WOMAN, "M": MAN, "Other": OTHER}

SpeakerType = Literal["F", "M", "U", "O", "-", "=", "?"]
"""A woman, a man, a person, an organisation or group, one omitted speaker, nobody in particular, or unlabelled."""

_KINDS = {"F": 1, "M": 2, "U": 4, "O": 8}
_CUES = {"-": 4, "=": 8}


@dataclass(frozen=True, slots=True)
class Attribution:
    """One labelled quote, in character offsets."""

    type: SpeakerType
    speaker: Span | None
    cue: Span | None
    fragments: list[Span]


@dataclass(frozen=True, slots=True)
class Example:
    """`allowed` holds, for each word and head, a bit for every class that may be right. `label` is the same for the
    sentence."""

    sentence: Sentence
    lang: str
    allowed: NDArray[np.uint8]
    label: int = ANY

    @property
    def is_empty(self) -> bool:
        """Whether nothing is known to be in the sentence."""
        return self.label not in (WOMAN, MAN) and not (self.allowed[:, [QUOTE, NAME]] == BEGIN).any()

    def runs(self, head: int) -> list[range]:
        """The labelled spans of a begin-inside-outside head, as word indices."""
        runs: list[range] = []
        for index, tag in enumerate(self.allowed[:, head].tolist()):
            if tag == INSIDE and runs and runs[-1].stop == index:
                runs[-1] = range(runs[-1].start, index + 1)
            elif tag in (BEGIN, INSIDE):
                runs.append(range(index, index + 1))
        return runs


def labelled(
    sentence: Sentence,
    lang: str,
    *,
    quotes: list[Attribution] | None = None,
    names: list[Span] | None = None,
    label: int = ANY,
) -> Example:
    """An example that trains only the heads for which labels are given."""
    allowed = np.full((len(sentence.words), len(WORD_HEADS)), ANY, np.uint8)

    def words(span: Span | None) -> list[int]:
        return [i for i, (start, end) in enumerate(sentence.spans) if span and start < span[1] and end > span[0]]

    def mark(head: int, spans: Iterable[Span | None]) -> None:
        allowed[:, head] = OUTSIDE
        for inside in map(words, spans):
            allowed[inside, head] = INSIDE
            allowed[inside[:1], head] = BEGIN

    if names is not None:
        mark(NAME, names)
    if quotes is not None:
        mark(QUOTE, (fragment for quote in quotes for fragment in quote.fragments))
        mark(SPEAKER, (quote.speaker for quote in quotes))
        allowed[:, CUE] = OUTSIDE
        for quote in quotes:
            allowed[words(quote.cue), CUE] = _CUES.get(quote.type, 2)
            allowed[words(quote.speaker), KIND] = _KINDS.get(quote.type, ANY)
    return Example(sentence, lang, allowed, label)


def implied_label(quotes: list[Attribution], full_names: list[Span]) -> int:
    """The sentence label that follows from its speakers. It is open where a speaker's full name was not judged."""
    if shown := sum({LABELS[quote.type] for quote in quotes if quote.type in LABELS}):
        return shown
    unjudged = [quote.speaker for quote in quotes if quote.type == "U" and quote.speaker]
    return ANY if any(start <= name[0] < end for start, end in unjudged for name in full_names) else OTHER
