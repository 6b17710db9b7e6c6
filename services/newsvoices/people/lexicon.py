"""The words with which a language speaks of people, from the `[people]` table of its file."""

import gzip
import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from newsvoices import languages

Binary = Literal["F", "M"]
NameUse = Literal["F", "M", "shared"]

NAME_TABLES = Path(__file__).with_name("given_names.tsv.gz")
_USES: dict[str, NameUse] = {"F": "F", "M": "M", "shared": "shared"}
_SIDES: dict[str, Binary] = {"women": "F", "men": "M"}
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\u0131": "i", "ð": "d", "þ": "th"})
_SHORTEST_COMPOUND_HEAD = 4


@lru_cache(maxsize=65536)
def fold(word: str) -> str:
    """A word without case or accents, as names are compared."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(c for c in letters if not unicodedata.combining(c)).translate(_PLAIN_LETTERS)


@lru_cache(maxsize=65536)
def lower(word: str) -> str:
    """A word as the lexicon spells it. Accents stay, since they tell *él* from *el*."""
    return unicodedata.normalize("NFC", word.lower())


@cache
def _name_tables() -> dict[str, dict[str, NameUse]]:
    tables: dict[str, dict[str, NameUse]] = {}
    for line in gzip.decompress(NAME_TABLES.read_bytes()).decode().splitlines():
        name, use, names = line.split("\t")
        tables.setdefault(name, {}).update(dict.fromkeys(names.split(","), _USES[use]))
    return tables


@cache
def firms() -> frozenset[str]:
    """The folded names of organisations that could be taken for people."""
    lines = Path(__file__).with_name("firms.txt").read_text("utf-8").splitlines()
    return frozenset(fold(line) for line in lines if not line.startswith("#"))


class Lexicon:
    """One language's pronouns, titles, roles and given names. A language without a file has the world's names."""

    def __init__(self, lang: str | None) -> None:
        data = languages.table(lang, "people")

        def words(key: str) -> frozenset[str]:
            return frozenset(data.get(key, "").split())

        def gendered(key: str) -> dict[str, Binary]:
            return {word: gender for side, gender in _SIDES.items() for word in data.get(side, {}).get(key, "").split()}

        self.pronouns = gendered("pronouns")
        self.titles = gendered("titles")
        self.determiners = gendered("determiners")
        self.nouns = gendered("nouns")
        self.roles = words("roles")
        self.noun = lru_cache(maxsize=16384)(self._noun)
        self.subject_pronouns = words("subject_pronouns")
        self.neutral_pronouns = words("neutral_pronouns")
        self.plural_pronouns = words("plural_pronouns")
        self.first_person = words("first_person")
        self.indefinite = words("indefinite")
        self.link_words = words("link_words")
        self.phrase_breaks = words("phrase_breaks")
        self.conjunctions = words("conjunctions")
        self.organisations = words("organisations")
        self.neutral_titles = words("neutral_titles")
        self.turn_labels = words("turn_labels")
        self.epicene = words("epicene")
        self._article_endings = words("article_endings")
        self._feminine = re.compile(f"(?:{data.get('feminine', '(?!)')})$")
        self.articles = words("articles")
        self.identity_words = words("identity_words")
        self.own_voice = words("own_voice")
        self.generations = words("generations")
        self.subject_ending = tuple(words("subject_ending"))
        self.natural_gender: bool = data.get("natural_gender", False)
        self.neither: tuple[str, ...] = tuple(data.get("neither", ()))
        self.case_endings = tuple(sorted(words("case_endings"), key=lambda ending: (len(ending), ending)))
        self.generic_masculine: bool = data.get("generic_masculine", False)
        self.head_last: bool = data.get("head_last", False)
        self._compound_nouns: bool = data.get("compound_nouns", False)
        self._name_endings = [(re.compile(f"{pattern}$"), stem) for pattern, stem in data.get("name_endings", ())]
        self._genitive = re.compile(f"(?:{data.get('genitive', '(?!)')})$")
        self._same_roles: dict[str, str] = {
            word: group.split()[0] for group in data.get("same_roles", ()) for word in group.split()
        }
        self.general_roles = frozenset(map(self.role_key, words("general_roles")))
        self.outsider_roles = frozenset(map(self.role_key, words("outsider_roles")))
        own: dict[str, NameUse] = {fold(name): gender for name, gender in gendered("names").items()}
        own.update({fold(name): "shared" for name in words("shared_names")})
        tables = _name_tables()
        self._name_tables = (own, tables.get(data.get("name_table", ""), {}), tables["world"])

    def stems(self, word: str) -> list[str]:
        """The word itself, then each form that it would have without a case ending."""
        cut = (word[: -len(ending)] for ending in self.case_endings if word.endswith(ending))
        return [word, *(stem for stem in cut if len(stem) > 2)]

    def uninflected(self, name: str) -> str:
        """A name without the case ending that it most likely has."""
        if self.name_use(name) and not name.endswith(self.subject_ending):
            return name
        return next((rule.sub(stem, name) for rule, stem in self._name_endings if rule.search(name)), name)

    def is_genitive(self, word: str) -> bool:
        """Whether a word's ending makes it the owner of the noun that follows."""
        return bool(self._genitive.search(word))

    def is_feminine(self, word: str) -> bool:
        """Whether an unlisted noun has an ending that only women's roles have."""
        return bool(self._feminine.search(word))

    def is_organisation(self, word: str) -> bool:
        return not self.organisations.isdisjoint(self.stems(word))

    def is_function_word(self, word: str) -> bool:
        return word in self.determiners or word in self.articles or word in self.indefinite or word in self.link_words

    def role_key(self, word: str) -> str:
        """One spelling for a role's inflected forms, compounds and abbreviations."""
        key = self.noun(word) or (self.stems(word)[-1] if self.head_last else word)
        return self._same_roles.get(key, key)

    def name_use(self, given_name: str) -> NameUse | None:
        """Who bears a given name, by the most local table that has it."""
        key = fold(given_name)
        return next((table[key] for table in self._name_tables if key in table), None)

    def _noun(self, word: str) -> str | None:
        """The listed noun for a person that a lower-case word is a form or a compound of."""
        forms = [*self.stems(word), *map(word.removesuffix, self._article_endings)]
        if self._compound_nouns:
            forms += [word[start:] for start in range(3, len(word) - _SHORTEST_COMPOUND_HEAD + 1)]
        return next((form for form in forms if form in self.nouns or form in self.roles), None)


lexicon = lru_cache(maxsize=64)(Lexicon)
