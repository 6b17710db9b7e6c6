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
    labels = [_label(text, words) for text in texts]
    repeats = Counter(tuple(text[: len(label)]) for text, label in zip(texts, labels, strict=True) if label)

    def is_personal(place: int) -> bool:
        """Explainers also ask and answer, but nobody in them says *I* outside quotation marks."""
        own = (w for n in paragraphs[place + 1] for w, m in zip(*_marked(readings[n]), strict=True) if not m)
        is_labelled = any(
            (label := labels[p]) and repeats[tuple(texts[p][: len(label)])] > 1 for p in (place, place + 1)
        )
        is_labelled |= bool(labels[place]) and lower(texts[place][0]) in words.turn_labels
        return is_labelled or not words.own_voice.isdisjoint(map(lower, own))

    if len(pairs) < 2 or 2 * sum(map(is_personal, pairs)) < max(len(pairs), 3):
        return readings
    readings = list(readings)
    for question, following in pairwise([*pairs, pairs[-1] + 2]):
        for place in range(question, min(following, question + 1 + _LONGEST_ANSWER)):
            for number in paragraphs[place]:
                is_first = number == paragraphs[place][0] and (labels[place] or range(0)).stop <= len(
                    readings[number].sentence.words
                )
                label = labels[place] if is_first else None
                readings[number] = _turn(readings[number], label, asks[place], words)
    return readings


def _marked(reading: Reading) -> tuple[list[str], list[int]]:
    return reading.sentence.words, reading.sentence.marks


def _label(text: list[str], words: Lexicon) -> range | None:
    """The words before the colon in *Ana Gil: …*, or the letter in *Q. …*."""
    if len(text) > 2 and lower(text[0]) in words.turn_labels and text[1] in _LABEL_ENDS:
        return range(1)
    colon = next((place for place, word in enumerate(text[: _LONGEST_LABEL + 1]) if word == ":"), 0)
    return range(colon) if colon and text[0][0].isupper() and text[colon - 1][0].isupper() else None


def _turn(reading: Reading, label: range | None, is_question: bool, words: Lexicon) -> Reading:
    text = reading.sentence.words
    start = label.stop if label else 0
    while start < len(text) and text[start] in _LABEL_ENDS:
        start += 1
    is_name = (
        label and len("".join(text[: label.stop]).replace(".", "")) > 3 and lower(text[0]) not in words.turn_labels
    )
    speaker = label if is_name and not is_question else None
    names = ([speaker] if speaker else []) + [name for name in reading.names if name.start >= start]
    answer = Statement(speaker=speaker, fragments=[range(start, len(text))], is_answer=True)
    statements = [] if is_question or start == len(text) else [answer]
    return replace(reading, names=names, statements=statements, votes=(-1.0, -1.0), is_question=is_question)
