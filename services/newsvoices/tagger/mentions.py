"""A name as it stands in a sentence: its words without titles or case endings."""

from collections.abc import Iterator
from dataclasses import dataclass

from newsvoices.people.lexicon import Lexicon, firms, fold, lower
from newsvoices.tagger.decoding import Reading
from newsvoices.tagger.segments import Sentence

_APOSTROPHES = ("'", "’")
_PARTICLES = frozenset({"von", "van", "bin", "ben", "dos"})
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
        if (mention := _mention(reading.sentence, number, name, words))
        and not _is_organisation(reading, mention, words)
    ]
    surnames = {fold(" ".join(m.parts[a:b])) for m in mentions for a in range(1, len(m.parts)) for b in (a + 1, None)}
    named = {(mention.sentence, word) for mention in mentions for word in mention.words}
    for number, reading in enumerate(readings):
        for speaker in {statement.speaker for statement in reading.statements if statement.speaker}:
            phrase = reading.sentence.phrase(speaker)
            is_new = phrase[0].isupper() and all((number, word) not in named for word in speaker)
            if is_new and not surnames.isdisjoint(map(fold, words.stems(phrase))):
                mentions.append(Mention(number, speaker, tuple(phrase.split())))
    mentions.sort(key=lambda mention: (mention.sentence, mention.words.start))
    return list(_without_endings(mentions, readings, words)) if words.case_endings else mentions


def _mention(sentence: Sentence, number: int, name: range, words: Lexicon) -> Mention | None:
    name = _trimmed(sentence.words, _completed(sentence, name, words), words)
    if not 0 < len(name) <= _LONGEST_NAME:
        return None
    return Mention(number, name, tuple(sentence.phrase(name).split()))


def _completed(sentence: Sentence, name: range, words: Lexicon) -> range:
    """With the given name, the initials or the second half of a surname that the model left out."""
    first, end, text = name.start, name.stop, sentence.words
    if len(name) == 1 and first > 1 and text[first - 1].istitle() and words.name_use(text[first - 1]):
        first -= not _is_title(text[first - 1], words)
    while first > 1 and text[first - 1] == "." and len(text[first - 2]) == 1 and text[first - 2].isupper():
        if lower(text[first - 2]) in words.titles or sentence.attached(first - 2):
            break
        first -= 2
    lacks_surname = end - first == 1 and words.name_use(text[first])
    if lacks_surname and end + 1 < len(text) and text[end] in _PARTICLES and text[end + 1].istitle():
        end += 2
    goes_on = end + 1 < len(text) and text[end] == "-" and sentence.attached(end) and text[end + 1].istitle()
    return range(first, end + 2 if goes_on and (words.head_last or end - first > 1) else end)


def _trimmed(text: list[str], name: range, words: Lexicon) -> range:
    """Without titles before it, or a possessive after it. *Earl* in *Earl Lee* is a given name."""
    first, end = name.start, name.stop
    while first < end and (not text[first][0].isalpha() or (first + 1 < end and _is_title(text[first], words))):
        is_listed = lower(text[first]) in words.titles or lower(text[first]) in words.roles
        if words.name_use(text[first]) and text[first + 1 : first + 2] != ["."] and (end - first == 2 or not is_listed):
            break
        first += 1
    while first < end and (not text[end - 1][0].isalpha() or text[end - 1].islower() or text[end - 1] == "S"):
        if end - first > 2 and text[end - 2] == "-":
            break
        end -= 1
    return range(first, end)


def _is_title(word: str, words: Lexicon) -> bool:
    plain = lower(word)
    return plain in words.titles or bool(words.noun(plain)) or words.is_feminine(plain)


def _is_organisation(reading: Reading, mention: Mention, words: Lexicon) -> bool:
    """A known firm, a speaker that is no person, or part of a longer name: *Lee Trust*, *el hospital Ana Gil*."""
    text, start, stop = reading.sentence.words, mention.words.start, mention.words.stop
    if words.head_last or words.natural_gender:
        is_within = stop < len(text) and text[stop].istitle() and words.is_organisation(lower(text[stop]))
    else:
        has_article = start > 1 and words.is_function_word(lower(text[start - 2 - (text[start - 2] in _APOSTROPHES)]))
        # Further into a sentence, *el presidente de la fundación Ana Gil* names a person.
        is_within = has_article and start < 4 and words.is_organisation(lower(text[start - 1]))
    is_speaker = any(s.kind == "organisation" and s.speaker == mention.words for s in reading.statements)
    return is_within or is_speaker or fold(" ".join(mention.parts)) in firms()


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
    phrases = (s.speaker for s in reading.statements if s.speaker and mention.words.stop in s.speaker)
    ends = [reading.sentence.words[phrase[-1]] for phrase in phrases if mention.words[-1] in phrase]
    if following[0][0].isalpha() and any(end.endswith(words.subject_ending) or words.is_genitive(end) for end in ends):
        return True
    return not last.endswith(words.subject_ending) and bool(words.noun(following[0]))
