"""Follows a text from sentence to sentence, and decides who each speaker is."""

from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import pairwise

from newsvoices.people.gender import Clue, judge
from newsvoices.people.lexicon import firms, fold, lexicon
from newsvoices.tagger.cast import Cast, Individual
from newsvoices.tagger.clues import describe_name, is_body, is_complement
from newsvoices.tagger.decoding import Reading, Statement
from newsvoices.tagger.focus import SPEAKER, SUBJECT, Focus, Party
from newsvoices.tagger.mentions import Mention, find_mentions
from newsvoices.tagger.prominence import note_pronouns, note_subject, weigh

_POSSESSIVES = (["'", "s"], ["’", "s"])


@dataclass(frozen=True, slots=True)
class Speech:
    """A statement with those who make it: usually one party, and none when that is unknown."""

    sentence: int
    statement: Statement
    parties: tuple[Party, ...]

    @property
    def speakers(self) -> list[Individual]:
        return [party for party in self.parties if isinstance(party, Individual)]

    @property
    def organisation(self) -> str | None:
        return next((party for party in self.parties if isinstance(party, str)), None)


class Resolver:
    """Reads one text. `speeches` and `named` are in the text's order."""

    def __init__(self, readings: list[Reading], lang: str) -> None:
        self._lang, self._words, self._focus = lang, lexicon(lang), Focus(lang)
        self.speeches: list[Speech] = []
        self.named: list[Individual] = []
        mentions = find_mentions(readings, self._words)
        self._cast = Cast(mentions, lang, self._words)
        by_sentence = defaultdict(list)
        for mention in mentions:
            by_sentence[mention.sentence].append(mention)
        for number, reading in enumerate(readings):
            self._read(reading, by_sentence[number])
            self._focus.finish_sentence(reading.lowered)

    def _read(self, reading: Reading, mentions: list[Mention]) -> None:
        focus, words = self._focus, self._words
        heads = [(statement, self._heads(reading, statement, mentions)) for statement in reading.statements]
        headed = {mention: statement for statement, names in heads for mention in names}
        found = {mention: self._identify(reading, mention, headed.get(mention)) for mention in mentions}
        if reading.is_question:
            return
        if not any(statement.speaker for statement in reading.statements):
            note_subject(focus, reading, mentions, words)
        waiting = deque(mentions)

        def note_names(before: int) -> None:
            while waiting and waiting[0].words.start < before:
                mention = waiting.popleft()
                focus.note(weigh(reading, mention, mention is mentions[0], words), found[mention])

        resolved: dict[range | None, tuple[Party, ...]] = {}
        for statement, names in heads:
            note_names((statement.speaker or statement.cue or range(1)).start)
            if not statement.speaker or statement.speaker not in resolved:
                resolved[statement.speaker] = tuple(found[name] for name in names) or self._resolve(reading, statement)
            self.speeches.append(Speech(focus.sentence, statement, resolved[statement.speaker]))
            for party in resolved[statement.speaker]:
                focus.note(SPEAKER, party)
            for speaker in self.speeches[-1].speakers:
                speaker.has_spoken = True
        note_names(len(reading.lowered))
        if words.natural_gender:
            note_pronouns(focus, reading, found, words)

    def _heads(self, reading: Reading, statement: Statement, mentions: list[Mention]) -> list[Mention]:
        """The names that are the speaker, unlike those in *Lee's lawyer* or *a spokesman for Lee*."""
        speaker, text, words = statement.speaker or range(0), reading.lowered, self._words
        heads = []
        for mention in (m for m in mentions if m.words.start < speaker.stop and m.words.stop > speaker.start):
            start, stop = mention.words.start, mention.words.stop
            if words.head_last:
                owns = stop < speaker.stop and text[stop].isalpha() and words.is_genitive(text[stop - 1])
            else:
                owns = text[stop : stop + 2] in _POSSESSIVES and stop + 2 < speaker.stop
            if not owns and not is_complement(text[speaker.start : start], words):
                heads.append(mention)
        if any(not words.conjunctions.isdisjoint(text[a.words.stop : b.words.start]) for a, b in pairwise(heads)):
            return heads
        return [mention for mention in heads[:1] if statement.kind != "organisation" or mention.words == speaker]

    def _identify(self, reading: Reading, mention: Mention, statement: Statement | None) -> Individual:
        sole = statement if statement and statement.kind != "organisation" else None
        description = describe_name(reading, mention.words, sole, self._words)
        individual = self._cast.identify(mention, judge(None, self._lang, description.clues)[0])
        self._focus.learn(individual, description)
        self.named.append(individual)
        return individual

    def _resolve(self, reading: Reading, statement: Statement) -> tuple[Party, ...]:
        """The speaker of a statement that names nobody."""
        focus, words, speaker = self._focus, self._words, statement.speaker
        if statement.is_answer:
            goes_on = self.speeches and self.speeches[-1].statement.is_answer
            return self.speeches[-1].parties if goes_on else (focus.protagonist(),)
        if not speaker:
            is_implied = statement.omitted and (statement.cue or focus.lately(1, SUBJECT))
            return (party,) if is_implied and (party := focus.likeliest_party()) else ()
        phrase, written = reading.lowered[speaker.start : speaker.stop], reading.sentence.phrase(speaker)
        word = phrase[-1] if len(phrase) == 1 or phrase[-2] == "-" else ""
        if word in words.first_person:
            return ()
        if word in words.neutral_pronouns and (individual := focus.likeliest()) and individual.gender == "X":
            return (individual,)
        is_group = statement.kind == "organisation" or word in words.plural_pronouns
        if is_group or fold(written.partition(",")[0]) in firms() or is_body(phrase, words):
            return (written,)
        if word not in words.subject_pronouns:
            return (focus.by_description(phrase, statement.kind),)
        individual = focus.by_pronoun(word) or Individual(self._lang)
        if gender := words.pronouns.get(word):
            individual.learn([Clue(gender, "pronoun", word)])
        return (individual,)
