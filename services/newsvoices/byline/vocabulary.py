"""The words of bylines, from the `[bylines]` table of each language's file."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from babel import Locale

from newsvoices import languages
from newsvoices.people.lexicon import lexicon

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
"""Kana and Han characters, whose words no space divides."""

_LABELS = frozenset(("writing", "pictures", "pictures_after", "editing", "source", "places", "noise"))
_MARKS = r"\t|•·,;:()\[\]{}<>【】《》「」『』〖〗、。،؛।/\\!?\"“”„«»›‹©=*#~—–―→"
_TOKEN = re.compile(rf"[{UNSPACED}]+(?:·[{UNSPACED}]+)*|[{_MARKS}]|[^\s{_MARKS}{UNSPACED}]+")
_CONTACT = re.compile(r"(?:https?:)?//\S+|\bwww\.\S+|(?<![\w.+-])[\w.+-]*@[\w.-]+|</?[a-z][^<>]*>|\b[a-z]+=\"[^\"]*\"")
_HOST = re.compile(r"[\w.-]{2,}\.(?:[a-z]{2}|com|org|net|info|news)")
_NICKNAME = re.compile(r'(?<=[a-z]) ["“][A-Z][a-z]+["”](?= [A-Z])')
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match


class Word(NamedTuple):
    """A token with the lists that hold it, and with one of the shapes `mark`, `number`, `lower` and `upper`.

    A word in a script without case counts as `upper`, and also as `caseless`.
    """

    text: str
    kinds: frozenset[str]


END = Word("", frozenset(("mark",)))
BOUNDARY = Word("\t", frozenset(("mark",)))
"""Stands where an inline element starts or ends."""

KEYWORDS = _LABELS | {"by", "additional", "jobs", "titles", "conjunctions", "mark", "number"}
"""The kinds of word that stand between names."""

COLLECTIVE = frozenset(("collectives", "agencies"))
PERSONAL = frozenset(("given", "initial"))


def _calendar_words(lang: str) -> Iterator[tuple[str, str]]:
    locale = Locale.parse(lang)
    for width in ("wide", "abbreviated"):
        for name in locale.months["format"][width].values():
            yield name.lower().split()[-1].rstrip("."), "months"
    for name in locale.days["format"]["wide"].values():
        yield name.lower(), "noise"


class Vocabulary:
    """A language's words with the English ones, which templates keep in any language."""

    def __init__(self, lang: str | None) -> None:
        self._lexicon = lexicon(lang)
        tables = languages.tables("bylines")
        self._kinds: dict[str, set[str]] = {word: {"collectives"} for word in lexicon("en").organisations}
        for word in self._lexicon.organisations:
            self._kinds[word] = {"collectives"}
        for code in ("en", lang) if lang in tables else tables:
            for kind, words in tables[code or ""].items():
                for word in unicodedata.normalize("NFKC", words).split():
                    self._kinds.setdefault(word, set()).add(kind)
        for code in ("en", lang) if lang in tables else ("en",):
            for word, kind in _calendar_words(code or ""):
                self._kinds.setdefault(word, set()).add(kind)
        self._surnames = "".join(table.get("surnames", "") for table in tables.values())
        self._given = frozenset(tables["zh"]["given_characters"])
        unspaced = sorted((w for w in self._kinds if len(w) > 1 and _IS_UNSPACED(w)), key=len, reverse=True)
        self._keywords = re.compile("|".join(w for w in unspaced if self._kinds[w] & _LABELS) or "(?!)")
        self._collectives = tuple(w for w in unspaced if self._kinds[w] & {"collectives", "agencies"})
        self._compound_heads = tuple(w for w, kinds in self._kinds.items() if "compound_heads" in kinds)
        self._word = lru_cache(maxsize=16384)(self._describe)

    def words(self, text: str) -> list[Word]:
        """The tokens of a text. Addresses, handles and stray tags become dividers."""
        if not text.isascii() or not text.isprintable():
            text = self._keywords.sub(r" \g<0> ", unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)))
        return list(map(self._word, _TOKEN.findall(_CONTACT.sub("|", _NICKNAME.sub("", text)))))

    def _describe(self, text: str) -> Word:
        key = text.lower().rstrip(".")
        kinds = set(self._kinds.get(key, ()))
        if not kinds and "-" in key:
            kinds = self._kinds.get(key.rpartition("-")[2], set()) & {"teams", "collectives", "jobs"}
        if not kinds and key.endswith(self._compound_heads):
            kinds.add("collectives")
        if key.rstrip("0123456789").endswith("admin"):
            kinds.add("accounts")
        if "teams" in kinds:
            kinds.add("collectives")
        if "degrees" in self._kinds.get(key.replace(".", ""), ()) and not (text.istitle() and text.isalpha()):
            kinds.add("titles")
        letters = sum(map(str.isalpha, text))
        if text[0].isdigit() and (letters < 5 or not text[-1].isalpha()):
            kinds.add("number")
        elif not letters:
            kinds.add("mark")
        elif text.islower():
            kinds.add("lower")
        else:
            kinds.add("upper")
            if text.lower() == text.upper():
                kinds.add("caseless")
        if _HOST.fullmatch(text):
            kinds.add("host")
        if letters == 1 and text[0].isupper():
            joins = {"capital_conjunction"} if len(text) == 1 and "conjunctions" in kinds else set()
            kinds = {"upper", "initial"} | joins | (kinds & {"noise"} if len(text) == 1 else set())
        elif re.fullmatch(r"(?:\w\.-?)+\w?", text) and text.isupper() and "titles" not in kinds:
            kinds.add("initial")
        elif _IS_UNSPACED(text):
            kinds.add("unspaced")
            if any(word in text for word in self._collectives) or (
                len(text) > 2 and self._kinds.get(text[-1]) == {"collectives"}
            ):
                kinds.add("collectives")
            elif text[0] in self._surnames and len(text) <= 3:
                kinds.add("surname")
                if len(text) > 1 and self._given.issuperset(text[1:]):
                    kinds.add("given")
        elif len(text) == 3 and text[0] in self._surnames and key not in self._kinds:  # As Korean names are.
            kinds.add("surname")
        elif letters > 1 and kinds.isdisjoint(("links", "ranks")) and self._is_given_name(key):
            kinds.add("given")
        return Word(text, frozenset(kinds))

    def _is_given_name(self, key: str) -> bool:
        """The world's names include many a language's articles, as Die and Le."""
        return not self._lexicon.is_function_word(key) and bool(self._lexicon.name_use(key.partition("-")[0]))


vocabulary = lru_cache(maxsize=32)(Vocabulary)
