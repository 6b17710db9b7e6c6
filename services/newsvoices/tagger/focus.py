"""Who a text has lately been about, and so who a pronoun, a description or an omitted subject is likely to mean."""

from collections import defaultdict, deque
from dataclasses import dataclass

from newsvoices.people.gender import Clue, judge
from newsvoices.people.lexicon import lexicon
from newsvoices.schemas.base import Gender
from newsvoices.tagger.cast import Individual
from newsvoices.tagger.clues import Description, describe_phrase

SPEAKER, SUBJECT, INTRODUCED, NAMED, OBLIQUE, TALKED_ABOUT = 3.5, 2.6, 2.2, 1.2, 0.3, -2.0
"""How likely someone is to be meant by what follows. Each sentence that passes takes one off."""

_GENDER_UNKNOWN = 0.5
_FORGOTTEN = -25.0
_REMEMBERED = 60

Party = Individual | str
"""An individual, or the words for an organisation."""


@dataclass(frozen=True, slots=True)
class _Appearance:
    sentence: int
    weight: float
    party: Party


class Focus:
    """A bounded memory of the text so far. `sentence` is the number of the one being read."""

    def __init__(self, lang: str) -> None:
        self._lang, self._words = lang, lexicon(lang)
        self.sentence = 0
        self.genders_seen: set[Gender | None] = set()
        self._recent: deque[_Appearance] = deque(maxlen=_REMEMBERED)
        self._by_role: dict[str, deque[Individual]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        self._words_seen: set[str] = set()

    def finish_sentence(self, text: list[str]) -> None:
        self.sentence += 1
        self._words_seen.update(text)

    def note(self, weight: float, party: Party) -> None:
        self._recent.append(_Appearance(self.sentence, weight, party))
        if isinstance(party, Individual):
            self.genders_seen.add(party.gender)

    def learn(self, individual: Individual, description: Description) -> None:
        """Adds a description, so that its roles can later stand for the individual."""
        individual.learn(description.clues, description.roles)
        for role in description.roles:
            self._by_role[role].append(individual)

    def lately(self, sentences: int, weight: float = TALKED_ABOUT) -> set[Party]:
        """All who had at least that weight in this sentence or in that many before it."""
        return {a.party for a in self._recent if a.weight >= weight and self.sentence - a.sentence <= sentences}

    def likeliest_party(self) -> Party | None:
        return self._best(self._recent, None)

    def likeliest(self, gender: Gender | None = None) -> Individual | None:
        """The likeliest individual who may be of that gender."""
        best = self._best([a for a in self._recent if isinstance(a.party, Individual)], gender)
        return best if isinstance(best, Individual) else None

    def _best(self, appearances: list[_Appearance] | deque[_Appearance], gender: Gender | None) -> Party | None:
        best, best_weight = None, _FORGOTTEN
        for appearance in reversed(appearances):
            weight = appearance.weight - (self.sentence - appearance.sentence)
            if weight > best_weight and gender and isinstance(appearance.party, Individual):
                known = appearance.party.gender
                weight = weight if known == gender else _FORGOTTEN if known else weight - _GENDER_UNKNOWN
            if weight > best_weight:
                best, best_weight = appearance.party, weight
        return best

    def protagonist(self) -> Individual:
        """The named person whom the text has been most about, or else someone unnamed."""
        weights: dict[Individual, float] = defaultdict(float)
        for appearance in self._recent:
            if isinstance(appearance.party, Individual) and appearance.party.parts:
                weights[appearance.party] += max(appearance.weight, OBLIQUE)
        return max(weights, key=weights.__getitem__, default=Individual(self._lang))

    def claim(self, individual: Individual | None, pronoun: str) -> bool:
        """Gives a pronoun to someone just named, even against their given name, if nobody else could be meant."""
        gender = self._words.pronouns.get(pronoun)
        if not individual or not gender or individual.clues or gender in self.genders_seen:
            return False
        if individual.last_named is None or self.sentence - individual.last_named > 1:
            return False
        if (self._words_seen & self._words.outsider_roles) - individual.roles:  # *The suspect fled. Ann Lee said he…*
            return False
        individual.learn([Clue(gender, "pronoun", pronoun)])
        return True

    def by_pronoun(self, pronoun: str) -> Individual | None:
        nearest = self.likeliest()
        return nearest if self.claim(nearest, pronoun) else self.likeliest(self._words.pronouns.get(pronoun))

    def by_description(self, phrase: list[str], kind: str) -> Individual:
        """Whoever *the minister* stands for, or else someone new and unnamed."""
        words = self._words
        description = describe_phrase(phrase, kind, words)
        individual = None
        if phrase[-1 if words.head_last else 0] not in words.indefinite:
            details = {words.role_key(word) for word in phrase if len(word) > 3 and not words.is_function_word(word)}
            individual = self._already_known(phrase, description, details)
            description = Description(description.clues, description.roles | details)
        individual = individual or Individual(self._lang)
        self.learn(individual, description)
        return individual

    def _already_known(self, phrase: list[str], description: Description, details: set[str]) -> Individual | None:
        words, roles, gender = self._words, description.roles, judge(None, self._lang, description.clues)[0]
        bearers = [i for role in roles for i in reversed(self._by_role.get(role, ()))]
        bearers = [i for i in bearers if not gender or i.gender in (gender, None)]
        is_bare = words.phrase_breaks.isdisjoint(phrase) and len(details) <= 3 and "s" not in phrase
        if exact := next((i for i in bearers if 3 * len(details & i.roles) >= 2 * len(details)), None):
            return exact
        if bearers and (is_bare or len(bearers[0].roles) == 1):
            return bearers[0]
        if is_bare and not roles.isdisjoint(words.general_roles):
            return self.likeliest(gender)
        # *The striker*, in a text that has spoken of no striker, is someone already known. *The witness* is not.
        is_definite = phrase[0] in words.articles or phrase[0] in words.determiners or len(phrase) == words.head_last
        if is_bare and is_definite and roles.isdisjoint(self._words_seen) and roles.isdisjoint(words.outsider_roles):
            return self._only_fitting(gender)
        return None

    def _only_fitting(self, gender: Gender | None) -> Individual | None:
        named = [party for party in self.lately(3, SUBJECT) if isinstance(party, Individual) and party.parts]
        fitting = [individual for individual in named if not gender or individual.gender == gender]
        if len(fitting) > 1 or self._words.natural_gender:
            fitting = [individual for individual in fitting if not individual.roles]
        return fitting[0] if len(fitting) == 1 else None
