"""Puts what was read and resolved into the form that users get."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from newsvoices.people.lexicon import lexicon
from newsvoices.schemas.articles import Quote, Voices
from newsvoices.schemas.base import Gender, Span
from newsvoices.tagger.decoding import Label, Reading
from newsvoices.tagger.interviews import with_answers
from newsvoices.tagger.segments import OUTSIDE, Sentence
from newsvoices.tagger.speakers import Resolver, Speech

_LABELS: dict[Gender | None, Label] = {"F": "F", "M": "M"}


def find_voices(readings: list[Reading], lang: str) -> Voices:
    """The quotes, sources and people of one text."""
    readings = with_answers(readings, lexicon(lang))
    resolver = Resolver(readings, lang)
    speeches = [
        (speech, span) for speech, span in _with_speaker_spans(resolver.speeches, readings) if _counts(speech, readings)
    ]
    sources = {who: who.person() for speech, _ in speeches for who in speech.speakers}
    places = {who: place for place, who in enumerate(sources)}
    quotes = []
    for number, (speech, speaker_span) in enumerate(speeches):
        sentence, statement = readings[speech.sentence].sentence, speech.statement
        who = speech.speakers[0] if speech.speakers else None
        for fragment in statement.fragments:
            start, end = sentence.span(fragment)
            quote = Quote(
                start=start,
                end=end,
                kind="direct" if statement.is_answer else _kind(sentence, fragment),
                cue=sentence.span(statement.cue) if statement.cue else None,
                speaker_span=speaker_span,
                speaker=who.name if who else speech.organisation,
                speaker_type="person" if who else "org" if speech.organisation else None,
                gender=sources[who].gender if who else None,
                source=places[who] if who else None,
                statement=number,
            )
            quotes.append(quote)
    labels = Counter(sentence_labels(readings, resolver.speeches))
    return Voices(
        quotes=tuple(quotes),
        sources=tuple(sources.values()),
        people=tuple(who.person() for who in dict.fromkeys(resolver.named)),
        sentences_f=labels["F"],
        sentences_m=labels["M"],
    )


def _with_speaker_spans(speeches: list[Speech], readings: list[Reading]) -> Iterator[tuple[Speech, Span | None]]:
    """Speech that goes on without naming its speaker again points to where they last stood."""
    span, last = None, None
    for speech in speeches:
        if speech.statement.speaker:
            span = readings[speech.sentence].sentence.span(speech.statement.speaker)
        elif speech.parties != last:
            span = None
        last = speech.parties
        yield speech, span


def _counts(speech: Speech, readings: list[Reading]) -> bool:
    """With neither cue nor speaker, words are speech only if they fill their sentence and someone said them."""
    statement = speech.statement
    if statement.cue or statement.speaker or statement.is_answer:
        return bool(statement.fragments)
    fills = 3 * sum(map(len, statement.fragments)) > 2 * len(readings[speech.sentence].sentence.words)
    return fills and bool(speech.parties)


def sentence_labels(readings: list[Reading], speeches: list[Speech]) -> list[Label]:
    """The model's label for each sentence. Where it names its one speaker, the whole text's evidence decides.

    So a bare surname counts as its full name would, and an unfamiliar name is not guessed at.
    """
    labels = [reading.label for reading in readings]
    for number, group in groupby(speeches, lambda speech: speech.sentence):
        reading, spoken = readings[number], [speech for speech in group if speech.statement.fragments]
        speakers = {who for speech in spoken for who in speech.speakers}
        phrases = [speech.statement.speaker for speech in spoken if speech.statement.speaker and speech.speakers]
        if len(speakers) == 1 and any(name.start in phrase for name in reading.names for phrase in phrases):
            labels[number] = _LABELS.get(speakers.pop().gender, "Other")
    return labels


def _kind(sentence: Sentence, fragment: range) -> Literal["direct", "indirect", "mixed"]:
    marked = {sentence.marks[word] != OUTSIDE for word in fragment if sentence.words[word][0].isalnum()}
    return "mixed" if len(marked) > 1 else "direct" if True in marked else "indirect"
