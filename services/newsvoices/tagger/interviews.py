"""Finds the answers of an interview, which have neither quotation marks nor cues."""

from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise

from newsvoices.people.lexicon import Lexicon, lower
from newsvoices.tagger.decoding import Reading, Statement

_LABEL_ENDS = frozenset(":.-–—")
_LONGEST_LABEL = 6
_LONGEST_QUESTION = 90
_LONGEST_ANSWER = 4


def with_answers(readings: list[Reading], words: Lexicon) -> list[Reading]:
    """The readings, with each answer as a statement. Questions are the reporter's, and quote nobody."""
    paragraphs = [list(group) for _, group in groupby(range(len(readings)), lambda n: readings[n].sentence.paragraph)]
    texts = [[word for number in paragraph for word in readings[number].sentence.words] for paragraph in paragraphs]
    asks = [text[-1] == "?" and len(text) <= _LONGEST_QUESTION for text in texts]
    pairs = [place for place in range(len(texts) - 1) if asks[place] and not asks[place + 1]]
    labels = [_label(readings[paragraph[0]]) for paragraph in paragraphs]
    repeats = Counter(tuple(text[: len(label)]) for text, label in zip(texts, labels, strict=True) if label)

    def is_personal(place: int) -> bool:
        """Explainers also ask and answer, but nobody in them says *I* outside quotation marks."""
        own = (w for n in paragraphs[place + 1] for w, m in zip(*_marked(readings[n]), strict=True) if not m)
        is_labelled = any(
            (label := labels[p]) and repeats[tuple(texts[p][: len(label)])] > 1 for p in (place, place + 1)
        )
        return is_labelled or not words.own_voice.isdisjoint(map(lower, own))

    if len(pairs) < 2 or 2 * sum(map(is_personal, pairs)) < max(len(pairs), 3):
        return readings
    readings = list(readings)
    for question, following in pairwise([*pairs, None]):
        end = question + 2 if following is None else min(following, question + 1 + _LONGEST_ANSWER)
        for place in range(question, end):
            for number in paragraphs[place]:
                label = labels[place] if number == paragraphs[place][0] else None
                readings[number] = _turn(readings[number], label, asks[place])
    return readings


def _marked(reading: Reading) -> tuple[list[str], list[int]]:
    return reading.sentence.words, reading.sentence.marks


def _label(reading: Reading) -> range | None:
    """The words before the colon in *Ana Gil: …* or *A: …*."""
    text = reading.sentence.words
    colon = next((place for place, word in enumerate(text[: _LONGEST_LABEL + 1]) if word == ":"), 0)
    return range(colon) if colon and text[0][0].isupper() and text[colon - 1][0].isupper() else None


def _turn(reading: Reading, label: range | None, is_question: bool) -> Reading:
    text = reading.sentence.words
    start = label.stop if label else 0
    while start < len(text) and text[start] in _LABEL_ENDS:
        start += 1
    speaker = label if label and len("".join(text[: label.stop]).replace(".", "")) > 3 and not is_question else None
    names = [name for name in reading.names if name.start >= start] + ([speaker] if speaker else [])
    if is_question or len(text) - start < 2 or (len(text) == 2 and len(text[0]) == 1):
        return replace(
            reading, names=sorted(names, key=min), statements=[], votes=(-1.0, -1.0), is_question=is_question
        )
    answer = Statement(speaker=speaker, fragments=[range(start, len(text))], is_answer=True)
    return replace(reading, names=sorted(names, key=min), statements=[answer], votes=(-1.0, -1.0))
