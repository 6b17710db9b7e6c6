"""Follows a text from sentence to sentence, and decides who each speaker is."""

from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import pairwise

from newsvoices.people.gender import Clue, judge
from newsvoices.people.lexicon import firms, fold, lexicon, lower
from newsvoices.schemas.base import Gender
from newsvoices.tagger.cast import Cast, Individual
from newsvoices.tagger.clues import Description, describe_name, describe_phrase, is_body, is_complement
from newsvoices.tagger.decoding import Reading, Statement
from newsvoices.tagger.mentions import Mention, find_mentions
from newsvoices.tagger.segments import OUTSIDE

# How likely someone is to be meant by what follows. Each sentence that passes takes one off.
_SPEAKER, _SUBJECT, _NAMED, _OBLIQUE, _TALKED_ABOUT = 3.5, 2.6, 1.2, 0.3, -2.0
_FORGOTTEN = -8.0
_REMEMBERED = 60
_POSSESSIVES = (["'", "s"], ["’", "s"])


@dataclass(frozen=True, slots=True)
class Speech:
    """A statement with its speakers: usually one, and none when they are a group or unknown."""

    sentence: int
    statement: Statement
    speakers: tuple[Individual, ...]
    organisation: str | None = None

    @property
    def who(self) -> tuple[tuple[Individual, ...], str | None]:
        return self.speakers, self.organisation


@dataclass(frozen=True, slots=True)
class _Appearance:
    sentence: int
    weight: float
    who: Individual | str
    """An individual, or the words for an organisation."""


class Resolver:
    """Reads one text. `speeches` and `named` are in the text's order."""

    def __init__(self, readings: list[Reading], lang: str) -> None:
        self._lang, self._words = lang, lexicon(lang)
        self.speeches: list[Speech] = []
        self.named: list[tuple[Mention, Individual]] = []
        self._recent: deque[_Appearance] = deque(maxlen=_REMEMBERED)
        self._by_role: dict[str, deque[Individual]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        self._genders_seen: set[Gender | None] = set()
        self._words_seen: set[str] = set()
        mentions = find_mentions(readings, self._words)
        self._cast = Cast(mentions, lang, self._words)
        by_sentence = defaultdict(list)
        for mention in mentions:
            by_sentence[mention.sentence].append(mention)
        for number, reading in enumerate(readings):
            self._number, self._reading = number, reading
            self._text = [lower(word) for word in reading.sentence.words]
            self._read(by_sentence[number])
            self._words_seen.update(self._text)

    def _read(self, mentions: list[Mention]) -> None:
        statements = self._reading.statements
        heads = {id(s): self._heads(s, mentions) for s in statements}
        headed = {mention: s for s in statements for mention in heads[id(s)]}
        found = {mention: self._identify(mention, headed.get(mention)) for mention in mentions}
        if self._reading.is_question:
            return
        if not any(statement.speaker for statement in statements):
            self._note_subject(mentions)
        waiting = deque(mentions)
        resolved: dict[range | None, Speech] = {}
        for statement in statements:
            place = (statement.speaker or statement.cue or range(1)).start
            while waiting and waiting[0].words.start < place:
                self._note_mention(mention := waiting.popleft(), found[mention], mention is mentions[0])
            if statement.speaker and statement.speaker in resolved:
                speakers, organisation = resolved[statement.speaker].who
            else:
                who = tuple(found[mention] for mention in heads[id(statement)]) or self._resolve(statement)
                speakers, organisation = ((), who) if isinstance(who, str) else (who, None)
            resolved[statement.speaker] = Speech(self._number, statement, speakers, organisation)
            self._note_speech(resolved[statement.speaker])
        for mention in waiting:
            self._note_mention(mention, found[mention], mention is mentions[0])
        if self._words.natural_gender:
            self._note_pronouns(found)

    def _heads(self, statement: Statement, mentions: list[Mention]) -> list[Mention]:
        """The names that are the speaker, unlike those in *Lee's lawyer* or *a spokesman for Lee*."""
        speaker, text, words = statement.speaker, self._text, self._words
        if not speaker:
            return []
        inside = [m for m in mentions if m.words.start < speaker.stop and m.words.stop > speaker.start]
        heads: list[Mention] = []
        for mention in inside:
            start, stop = mention.words.start, mention.words.stop
            if words.head_last:
                owns = stop < speaker.stop and text[stop].isalpha() and words.is_genitive(text[stop - 1])
            else:
                owns = text[stop : stop + 2] in _POSSESSIVES and stop + 2 < speaker.stop
            if not owns and not is_complement(text[speaker.start : start], words):
                heads.append(mention)
        joined = any(not words.conjunctions.isdisjoint(text[a.words.stop : b.words.start]) for a, b in pairwise(heads))
        return (
            heads
            if joined
            else heads[:1]
            if statement.kind != "organisation"
            else [m for m in heads if m.words == speaker]
        )

    def _identify(self, mention: Mention, statement: Statement | None) -> Individual:
        sole = statement if statement and statement.kind != "organisation" else None
        description = describe_name(self._reading, mention.words, sole, self._words)
        individual = self._cast.identify(mention, judge(None, self._lang, description.clues)[0])
        self._learn(individual, description)
        self.named.append((mention, individual))
        return individual

    def _learn(self, individual: Individual, description: Description) -> None:
        individual.learn(description.clues, description.roles)
        for role in description.roles:
            self._by_role[role].append(individual)

    def _resolve(self, statement: Statement) -> tuple[Individual, ...] | str:
        """The speaker of a statement that names nobody."""
        words, speaker = self._words, statement.speaker
        if statement.is_answer:
            return self._interviewee()
        if not speaker:
            who = self._likeliest(with_organisations=True) if statement.omitted else None
            if not statement.cue and not self._follows_on():
                who = None
            return () if who is None else who if isinstance(who, str) else (who,)
        phrase = [word for word in self._text[speaker.start : speaker.stop] if word.isalpha() and word != "t"]
        if len(phrase) == 1 and (by_pronoun := self._resolve_pronoun(phrase[0], statement)) is not None:
            return by_pronoun
        written = self._reading.sentence.phrase(speaker)
        if statement.kind == "organisation" or fold(written.partition(",")[0]) in firms() or is_body(phrase, words):
            return written
        return (self._resolve_description(speaker, statement.kind),)

    def _interviewee(self) -> tuple[Individual, ...]:
        """Whoever gave the last answer, or else the person whom the introduction is most about."""
        if self.speeches and self.speeches[-1].statement.is_answer:
            return self.speeches[-1].speakers
        weights: dict[Individual, float] = defaultdict(float)
        for appearance in self._recent:
            if isinstance(appearance.who, Individual) and appearance.who.parts:
                weights[appearance.who] += max(appearance.weight, _OBLIQUE)
        return (max(weights, key=weights.__getitem__, default=Individual(self._lang)),)

    def _follows_on(self) -> bool:
        """Whether speech with no attribution comes right after a speaker or a sentence about someone."""
        return any(a.weight >= _SUBJECT and self._number - a.sentence <= 1 for a in self._recent)

    def _resolve_pronoun(self, pronoun: str, statement: Statement) -> tuple[Individual, ...] | None:
        words = self._words
        if pronoun in words.first_person:
            return ()
        if pronoun in words.neutral_pronouns and isinstance(who := self._likeliest(), Individual) and who.gender == "X":
            return (who,)
        if pronoun not in words.subject_pronouns or statement.kind == "organisation":
            return None
        gender = words.pronouns.get(pronoun)
        who = self._likeliest(gender)
        nearest = self._likeliest()
        if isinstance(nearest, Individual) and nearest is not who and self._may_overrule(nearest, gender):
            who = nearest
        individual = who if isinstance(who, Individual) else Individual(self._lang)
        if gender:
            individual.learn([Clue(gender, "pronoun", pronoun)])
        return (individual,)

    def _may_overrule(self, individual: Individual, gender: Gender | None) -> bool:
        """Whether a pronoun must be theirs despite their given name, since nobody else could be meant."""
        named_here = individual.last_named is not None and self._number - individual.last_named <= 1
        return named_here and not individual.clues and gender not in self._genders_seen

    def _resolve_description(self, speaker: range, kind: str) -> Individual:
        words, phrase = self._words, self._text[speaker.start : speaker.stop]
        description = describe_phrase(phrase, kind, words)
        gender = judge(None, self._lang, description.clues)[0]
        who: Individual | str | None = None
        if phrase[-1 if words.head_last else 0] not in words.indefinite:
            bearers = [i for role in description.roles for i in reversed(self._by_role.get(role, ()))]
            bearers = [i for i in bearers if not gender or i.gender in (gender, None)]
            qualifiers = {words.role_key(word) for word in phrase if len(word) > 3 and not words.is_function_word(word)}
            who = next((i for i in bearers if qualifiers <= i.roles), None)
            is_bare = words.phrase_breaks.isdisjoint(phrase) and len(qualifiers) <= 3 and "s" not in phrase
            if not who and bearers and (is_bare or len(bearers[0].roles) == 1):
                who = bearers[0]
            if not who and is_bare and not description.roles.isdisjoint(words.general_roles):
                who = self._likeliest(gender)
            elif not who and is_bare and self._is_new_word_for_someone(phrase, description):
                who = self._described_anew(gender)
            description = Description(description.clues, description.roles | qualifiers)
        individual = who if isinstance(who, Individual) else Individual(self._lang)
        self._learn(individual, description)
        return individual

    def _is_new_word_for_someone(self, phrase: list[str], description: Description) -> bool:
        """*The striker*, in a text that has spoken of no striker, is someone already known. *The witness* is not."""
        words = self._words
        is_definite = phrase[0] in words.articles or phrase[0] in words.determiners or len(phrase) == words.head_last
        is_new = self._words_seen.isdisjoint(description.roles)
        return is_definite and is_new and description.roles.isdisjoint(words.outsider_roles)

    def _described_anew(self, gender: Gender | None) -> Individual | None:
        """The one person, lately a subject or a speaker, whom the description can fit."""
        lately = {a.who for a in self._recent if a.weight >= _SUBJECT and self._number - a.sentence <= 3}
        fitting = [i for i in lately if isinstance(i, Individual) and i.parts and (not gender or i.gender == gender)]
        if len(fitting) > 1 or self._words.natural_gender:
            fitting = [individual for individual in fitting if not individual.roles]
        return fitting[0] if len(fitting) == 1 else None

    def _likeliest(self, gender: Gender | None = None, with_organisations: bool = False) -> Individual | str | None:
        best, best_weight = None, _FORGOTTEN
        for appearance in reversed(self._recent):
            weight = appearance.weight - (self._number - appearance.sentence)
            if weight <= best_weight or (isinstance(appearance.who, str) and not with_organisations):
                continue
            if gender and isinstance(appearance.who, Individual) and (known := appearance.who.gender) != gender:
                if known or weight - 0.5 <= best_weight:
                    continue
                weight -= 0.5
            best, best_weight = appearance.who, weight
        return best

    def _note(self, weight: float, who: Individual | str) -> None:
        self._recent.append(_Appearance(self._number, weight, who))
        if isinstance(who, Individual):
            self._genders_seen.add(who.gender)

    def _note_speech(self, speech: Speech) -> None:
        self.speeches.append(speech)
        for speaker in speech.speakers:
            speaker.has_spoken = True
            self._note(_SPEAKER, speaker)
        if speech.organisation:
            self._note(_SPEAKER, speech.organisation)

    def _note_mention(self, mention: Mention, individual: Individual, is_first: bool) -> None:
        start, stop, words = mention.words.start, mention.words.stop, self._words
        if self._reading.is_quoted(start):
            weight = _TALKED_ABOUT
        elif words.head_last:
            inflected = self._text[stop - 1] != lower(mention.parts[-1]) and not self._text[stop - 1].endswith(
                words.subject_ending
            )
            weight = _OBLIQUE if inflected else _SUBJECT if is_first else _NAMED
        elif start and self._text[start - 1] in words.phrase_breaks:
            weight = _OBLIQUE
        else:
            # Where subjects are omitted, a sentence that opens with its verb names only other people.
            first = self._text[0]
            leads = start < 2 or words.natural_gender or words.is_function_word(first) or bool(words.noun(first))
            weight = _SUBJECT if is_first and (leads or "," in self._text[1:5]) else _NAMED
        self._note(weight, individual)

    def _note_subject(self, mentions: list[Mention]) -> None:
        """A sentence that opens with *the minister* or *she* is about that person, who may speak next."""
        words, text = self._words, self._text
        if self._reading.sentence.marks[0] != OUTSIDE or (mentions and mentions[0].words.start < 10):
            return
        if text[0] in words.subject_pronouns and words.natural_gender:
            gender, nearest = words.pronouns[text[0]], self._likeliest()
            if isinstance(nearest, Individual) and self._may_overrule(nearest, gender):
                nearest.learn([Clue(gender, "pronoun", text[0])])
            if who := self._likeliest(gender):
                self._note(_SUBJECT, who)
            return
        opens = text[0] in words.determiners or text[0] in words.articles or text[0] in words.indefinite
        for place, word in enumerate(text[: 2 + words.natural_gender + words.head_last]):
            if self._reading.is_quoted(place) or not (opens or word.endswith(words.subject_ending)):
                continue
            if words.noun(word):
                self._note(_SUBJECT, self._resolve_description(range(place + 1), "person"))
                return
            if words.is_organisation(word):
                self._note(_SUBJECT, self._reading.sentence.phrase(range(place + 1)))
                return

    def _note_pronouns(self, found: dict[Mention, Individual]) -> None:
        """*Lee said she*, or *Lee and her team*, where nobody else nearby could be meant."""
        words, marks = self._words, self._reading.sentence.marks
        speakers = {word for statement in self._reading.statements for word in statement.speaker or ()}
        cue_ends = {statement.cue.stop for statement in self._reading.statements if statement.cue}
        later, named = deque(found), []
        for place, word in enumerate(self._text):
            self._genders_seen.add(words.nouns.get(word))
            while later and later[0].words.stop <= place:
                named.append(found[later.popleft()])
            gender = words.pronouns.get(word)
            if not gender or marks[place] != OUTSIDE or place in speakers:
                continue
            nearby = {a.who for a in self._recent if self._number - a.sentence <= 1 and isinstance(a.who, Individual)}
            nearby -= {found[mention] for mention in later} - set(named)
            owners = {i for i in nearby if i.gender in (gender, None)}
            reports = bool(named) and not cue_ends.isdisjoint(
                (place, place - (self._text[place - 1] in words.link_words))
            )
            if reports and word in words.subject_pronouns and self._may_overrule(named[-1], gender):
                named[-1].learn([Clue(gender, "pronoun", word)])
            elif reports and named[-1] in owners and (word not in words.subject_pronouns or len(owners) == 1):
                named[-1].learn([Clue(gender, "nearby pronoun", word)])
            elif len(owners) == 1 and (set(named) == owners or len(nearby) == 1):
                owners.pop().learn([Clue(gender, "nearby pronoun", word)])
            self._genders_seen.add(gender)
