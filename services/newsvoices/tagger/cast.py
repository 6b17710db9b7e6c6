"""Groups a text's names into individuals. A name that could be either of two people joins neither."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from newsvoices.people.gender import Clue, judge
from newsvoices.people.lexicon import Lexicon, fold
from newsvoices.schemas.articles import Person
from newsvoices.schemas.base import Gender
from newsvoices.tagger.mentions import Mention

_MOST_NAMESAKES = 50
_MOST_CLUES = 50


@dataclass(eq=False, slots=True)
class Individual:
    """Someone in the text, with or without a name. `last_named` is a sentence's number."""

    lang: str
    parts: tuple[str, ...] = ()
    clues: list[Clue] = field(default_factory=list)
    roles: set[str] = field(default_factory=set)
    last_named: int | None = None
    has_spoken: bool = False

    @property
    def name(self) -> str | None:
        return " ".join(self.parts) or None

    @property
    def gender(self) -> Gender | None:
        return judge(self.name, self.lang, self.clues)[0]

    def learn(self, clues: Iterable[Clue], roles: Iterable[str] = ()) -> None:
        """Adds what a phrase has shown."""
        if len(self.clues) < _MOST_CLUES:
            self.clues += clues
        self.roles.update(roles)

    def person(self) -> Person:
        gender, evidence = judge(self.name, self.lang, self.clues)
        return Person(name=self.name, gender=gender, evidence=evidence)


class Cast:
    """The named individuals of one text, each under the fullest name that it gives them."""

    def __init__(self, mentions: list[Mention], lang: str, words: Lexicon) -> None:
        self._lang, self._words = lang, words
        self._bearers: dict[str, list[Individual]] = defaultdict(list)
        self._unplaced: dict[tuple[tuple[str, ...], Gender | None], Individual] = {}
        full_names = dict.fromkeys(mention.parts for mention in mentions if len(mention.parts) > 1)
        for parts in sorted(full_names, key=lambda parts: (-len(parts), "".join(parts).isupper(), -len(parts[0]))):
            if not self._fitting(parts):
                individual = Individual(lang, parts)
                for key in {key for part in parts for key in (fold(part), *fold(part).split("-"))}:
                    self._bearers[key].append(individual)

    def identify(self, mention: Mention, shown: Gender | None) -> Individual:
        """Who is meant. Call it in the text's order, with the gender that a title or noun shows at this place."""
        fitting = self._fitting(mention.parts)
        if shown and len(mention.parts) == 1:
            fitting = [i for i in fitting if i.gender == shown] or [i for i in fitting if i.gender is None]
        individual = self._choose(fitting, mention) or self._unplace(mention.parts, shown)
        individual.last_named = mention.sentence
        return individual

    def _fitting(self, parts: tuple[str, ...]) -> list[Individual]:
        short = [fold(part) for part in parts]
        bearers = self._bearers.get(short[-1], [])[:_MOST_NAMESAKES]
        if len(short) == 1:
            by_surname = [i for i in bearers if fold(i.parts[0]) != short[0]]
            return by_surname or bearers
        fitting = [i for i in bearers if _shortens(short, [fold(part) for part in i.parts], self._words)]
        return [i for i in fitting if len(i.parts) == len(parts)] or fitting

    @staticmethod
    def _choose(fitting: list[Individual], mention: Mention) -> Individual | None:
        named = [individual for individual in fitting if individual.last_named is not None]
        if len(named) < 2:
            return named[0] if named else fitting[0] if len(fitting) == 1 else None
        latest, earlier = sorted(named, key=lambda individual: -(individual.last_named or 0))[:2]
        speakers = [individual for individual in named if individual.has_spoken]
        if len(speakers) == 1 and speakers[0].last_named == latest.last_named:
            return speakers[0]
        is_fresh = mention.sentence - (latest.last_named or 0) <= 2 and latest.last_named != earlier.last_named
        return latest if is_fresh and (latest.has_spoken or not speakers) else None

    def _unplace(self, parts: tuple[str, ...], shown: Gender | None) -> Individual:
        key = tuple(map(fold, parts))
        for gender in (shown, None) if shown else (None, "F", "M"):
            known = self._unplaced.get((key, gender))
            if known and (gender == shown or not self._fitting(parts)) and (not shown or known.gender in (shown, None)):
                return known
        return self._unplaced.setdefault((key, shown), Individual(self._lang, parts))


def _shortens(short: list[str], full: list[str], words: Lexicon) -> bool:
    """*Ana Gil*, *A. Gil* and *Gil Ruiz* all shorten *Ana Gil Ruiz*. *Ana Gil* does not shorten *Ana Gil Jr.*"""
    if (full[-1].strip(".") in words.generations) != (short[-1].strip(".") in words.generations):
        return False
    if short[0] == full[0] or short[0] == f"{full[0][0]}.":
        rest = iter(key for part in full[1:] for key in dict.fromkeys((part, *part.split("-"))))
        return all(part in rest for part in short[1:])
    return any(full[place : place + len(short)] == short for place in range(1, len(full)))
