"""A name as it stands in a sentence: its words without titles or case endings."""

from collections.abc import Iterator
from dataclasses import dataclass

from newsvoices.people.lexicon import Lexicon, fold, lower
from newsvoices.tagger.decoding import Reading
from newsvoices.tagger.segments import Sentence

_APOSTROPHES = ("'", "’")
_LONGEST_NAME = 12


@dataclass(frozen=True, slots=True)
class Mention:
    """`parts` are the name's words as written, so that *Al-Maeena* and *J.* are one each."""

    sentence: int
    words: range
    parts: tuple[str, ...]


def find_mentions(readings: list[Reading], words: Lexicon) -> list[Mention]:
    """Every name in a text, in order, and each surname of one of them that stands as a speaker."""
    mentions = [
        mention
        for number, reading in enumerate(readings)
        for name in reading.names
        if (mention := _mention(reading.sentence, number, name, words)) and not _is_organisation(reading, mention)
    ]
    surnames = {fold(part) for mention in mentions for part in mention.parts[1:] if part[0].isupper()}
    named = {(mention.sentence, word) for mention in mentions for word in mention.words}
    for number, reading in enumerate(readings):
        for speaker in {statement.speaker for statement in reading.statements if statement.speaker}:
            word = reading.sentence.words[speaker.start]
            lone = len(speaker) == 1 and word[0].isupper() and (number, speaker.start) not in named
            if lone and not surnames.isdisjoint(map(fold, words.stems(word))):
                mentions.append(Mention(number, speaker, (word,)))
    mentions.sort(key=lambda mention: (mention.sentence, mention.words.start))
    return list(_without_endings(mentions, readings, words)) if words.case_endings else mentions


def _mention(sentence: Sentence, number: int, name: range, words: Lexicon) -> Mention | None:
    first, end, text = name.start, name.stop, sentence.words

    def is_title(word: str) -> bool:
        return lower(word) in words.titles or lower(word) in words.roles

    while first < end and (not text[first][0].isalpha() or (first + 1 < end and is_title(text[first]))):
        if words.name_use(text[first]) and text[first + 1 : first + 2] != ["."] and end - first == 2:
            break
        first += 1
    while first < end and (not text[end - 1][0].isalpha() or text[end - 1].islower()):
        if end - first > 2 and text[end - 2] == "-":
            break
        end -= 1
    if (
        end + 1 < len(text)
        and text[end] == "-"
        and sentence.attached(end)
        and text[end + 1].istitle()
        and words.head_last
    ):
        end += 2
    if first == end or end - first > _LONGEST_NAME:
        return None
    parts: list[str] = []
    for word in range(first, end):
        if parts and sentence.attached(word):
            parts[-1] += text[word]
        else:
            parts.append(text[word])
    if len(parts) > 1 and parts[-1].endswith(tuple(f"{mark}S" for mark in _APOSTROPHES)):
        parts[-1] = parts[-1][:-2]
    return Mention(number, range(first, end), tuple(parts))


def _is_organisation(reading: Reading, mention: Mention) -> bool:
    """Whether the name is all of a speaker that is no person, such as *Morgan Stanley*."""
    return any(s.kind == "organisation" and s.speaker == mention.words for s in reading.statements)


def _without_endings(mentions: list[Mention], readings: list[Reading], words: Lexicon) -> Iterator[Mention]:
    """A form that the text itself shows bare, or that its inflected forms share, outranks the language's rules."""
    forms = {part for mention in mentions for part in mention.parts}
    bare = {part for mention in mentions for part in mention.parts[:-1]}
    bare |= {m.parts[-1] for m in mentions if _noun_follows(readings[m.sentence], m, words)}
    by_rule = {form: form if form in bare else words.uninflected(form) for form in forms}
    shown = {*bare, *(form for form in forms if by_rule[form] == form)}
    for mention in mentions:
        last = mention.parts[-1]
        stem = last if last in bare else next((s for s in words.stems(last)[1:] if s in shown), by_rule[last])
        yield Mention(mention.sentence, mention.words, (*mention.parts[:-1], stem))


def _noun_follows(reading: Reading, mention: Mention, words: Lexicon) -> bool:
    """Where the last word of a phrase takes the ending, a name that a role follows has none."""
    last, following = mention.parts[-1], reading.sentence.words[mention.words.stop : mention.words.stop + 1]
    if not words.head_last or not following or words.is_genitive(last):
        return False
    within_speaker = any(
        s.speaker and {mention.words[-1], mention.words.stop} <= {*s.speaker} for s in reading.statements
    )
    return (within_speaker and following[0][0].isalpha()) or (not last.endswith("k") and bool(words.noun(following[0])))
