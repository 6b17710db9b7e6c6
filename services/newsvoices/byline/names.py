"""Reads the names in a byline, and what each is credited with."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Literal

from newsvoices.byline.vocabulary import Vocabulary, Word
from newsvoices.people.lexicon import fold
from newsvoices.schemas.bylines import Mark

Credit = Literal["writing", "by", "pictures", "editing", "source", "places"]

_CREDITS: tuple[Credit, ...] = ("writing", "pictures", "editing", "source", "by", "places")
"""When a label holds several, the first wins: "Story and photos by" is writing, and "Photos by" is not."""

_KEYWORDS = frozenset((*_CREDITS, "pictures_after", "jobs", "titles", "conjunctions", "noise", "mark", "number"))
_INNER = frozenset(("particles", "links"))
_COLLECTIVE = frozenset(("collectives", "agencies"))
_PERSONAL = frozenset(("given", "initial"))
_ABBREVIATED = frozenset(("initial", "suffixes", "particles"))
_LIST_MARKS = frozenset(",、،/;")
_END = Word("", frozenset(("mark",)))
_BOUNDARY = Word("\t", frozenset(("mark",)))
_MOST_WORDS = 7
_NOT_NAME = int(~Mark.NAME)


@dataclass(slots=True)
class Name:
    """A run of words that may be a name, with its surroundings."""

    words: list[Word]
    credit: Credit | None
    label: list[Word]
    following: list[Word]
    marks: int
    text: str = ""
    key: str = ""

    def __post_init__(self) -> None:
        text = ("" if self.has("unspaced") else " ").join(word.text for word in self.words)
        self.text = text.strip("-'‘’_ " if self.words[-1].kinds & _ABBREVIATED else "-'‘’_. ")
        self.key = name_key(self.text)

    def has(self, kind: str) -> bool:
        """Whether any of its words is of that kind."""
        return any(kind in word.kinds for word in self.words)

    @property
    def personal(self) -> bool:
        """Whether it is shaped as a person's full name."""
        return _is_personal(self.words) and not self.collective

    @property
    def collective(self) -> bool:
        """Whether its words show an agency, a desk or a firm. Jane Post and Ani Petrosyan are people."""
        if len(self.words) == 2 and "given" in self.words[0].kinds and not self.words[0].text.isupper():
            return "collectives" in self.words[0].kinds or "teams" in self.words[1].kinds
        return self.has("collectives") or any(_is_agency(word, self.words) for word in self.words)


def name_key(text: str) -> str:
    """What two spellings of a name have in common."""
    return "".join(filter(str.isalnum, fold(text)))


def _is_agency(word: Word, words: Sequence[Word]) -> bool:
    return "agencies" in word.kinds and (len(words) == 1 or len(word.text) > 5 or not word.text.istitle())


def _is_personal(words: Sequence[Word]) -> bool:
    first = words[0]
    if len(words) == 1 or "initial" in first.kinds:
        return "surname" in first.kinds or len(words) > 1
    acronym = first.text.isupper() and len(first.text) > 2 and not words[1].text.isupper()
    return bool(first.kinds & {"given", "surname"}) and not acronym


def read_names(text: str, vocabulary: Vocabulary, marks: Sequence[int] = (), above: str = "") -> list[Name]:
    """The names of a line, in order. The line above may end in their label, such as "Written by"."""
    words: list[Word] = []
    word_marks: list[int] = []
    earlier: list[Word] = []
    for piece, mark in zip(text.split("\t"), chain(marks, repeat(0)), strict=False):
        found = vocabulary.words(piece)
        if _are_halves(earlier, found) and (word_marks[-1] ^ mark) & _NOT_NAME == 0:
            del words[-1], word_marks[-1]
        words += [*found, _BOUNDARY]
        word_marks += [mark] * (len(found) + 1)
        earlier = found
    words = _upright(words) + [_END] * 3
    names: list[Name] = []
    label, credit, at = _label_above(vocabulary.words(above)), None, 0
    while words[at] is not _END:
        end = _name_end(words, at)
        if end == at:
            label.append(words[at])
            at += 1
            continue
        run = _trim([word for word in words[at:end] if "mark" not in word.kinds or word.text == "&"], words[end])
        credit = _credit(label, credit, bool(names))
        if run and len(run) <= _MOST_WORDS:
            following = [word for word in words[end : end + 6] if word is not _BOUNDARY] or [_END]
            own = "pictures" if _signs_picture(following) else credit
            names.append(Name(run, own, label, following, word_marks[at]))
        label, at = [], end
    return [name for name in names if len(name.key) > 1]


def _are_halves(first: list[Word], second: list[Word]) -> bool:
    """Whether two neighbouring elements hold a given name and a family name."""
    if len(first) != 1 or len(second) != 1 or first[0].kinds & _KEYWORDS:
        return False
    return "given" in first[0].kinds and "upper" in second[0].kinds and not second[0].kinds & (_KEYWORDS | _COLLECTIVE)


def _upright(words: list[Word]) -> list[Word]:
    """Turns "Doe, Jane" round, when that is all that the text or a part between semicolons holds."""
    start = 0
    for end, word in enumerate(words):
        if word.text == ";" or end == len(words) - 1:
            part, commas = words[start:end], [n for n in range(start, end) if words[n].text == ","]
            if len(commas) == 1 and len(part) <= 5:
                family, given = words[start : commas[0]], words[commas[0] + 1 : end]
                if _is_inverted(family, given):
                    words[start:end] = [*given, *family, _BOUNDARY]
            start = end + 1
    return words


def _is_inverted(family: list[Word], given: list[Word]) -> bool:
    if not family or not given or family[-1].kinds & (_KEYWORDS | _COLLECTIVE):
        return False
    return all("particles" in w.kinds for w in family[:-1]) and all(w.kinds & _PERSONAL for w in given)


def _label_above(words: list[Word]) -> list[Word]:
    start = len(words)
    while start and words[start - 1].kinds & _KEYWORDS:
        start -= 1
    closed = words and (words[-1].text == ":" or "by" in words[-1].kinds)
    return [*words[start:], _BOUNDARY] if closed or (start == 0 and len(words) <= 3) else []


def _credit(label: list[Word], previous: Credit | None, after_name: bool) -> Credit | None:
    """What the words before a name credit it with. A bare comma or "and" carries the previous credit on."""
    kinds: set[str] = set()
    for word in label:
        if word is _BOUNDARY or word.text == ":":
            continue
        if "conjunctions" in word.kinds or word.text in _LIST_MARKS:
            kinds &= set() if after_name and "jobs" in kinds else set(_CREDITS)
        elif "mark" in word.kinds or "number" in word.kinds:
            kinds &= {"writing"} if word.text == "|" and not after_name else set()
            previous = None
        elif "unspaced" in word.kinds and word.kinds.intersection(_CREDITS):
            kinds = set(word.kinds)
        else:
            kinds |= word.kinds
    if "jobs" in kinds and not any(word.text == ":" or "unspaced" in word.kinds for word in label):
        kinds.discard("editing")
    if "additional" in kinds:
        return "editing"
    found = next((credit for credit in _CREDITS if credit in kinds), None)
    return found or (None if previous == "places" and "conjunctions" in kinds else previous)


def _signs_picture(following: list[Word]) -> bool:
    """Chinese puts the word for a photograph after its taker's name."""
    rest = following[following[0].text == "/" :]
    return bool(rest) and "pictures_after" in rest[0].kinds and (len(rest) == 1 or rest[1].text not in (":", "/"))


def _is_keyword(words: list[Word], at: int) -> bool:
    kinds = words[at].kinds
    if "months" in kinds:
        return "number" in words[at + 1].kinds or (at > 0 and "number" in words[at - 1].kinds and "given" not in kinds)
    return not kinds.isdisjoint(_KEYWORDS)


def _name_end(words: list[Word], start: int) -> int:
    """Where the name that starts at a word ends, which is `start` when none does."""
    first, second = words[start], words[start + 1]
    if _is_keyword(words, start) and not _opens_name(first, second):
        return start
    if "unspaced" in first.kinds:
        padded = (
            len(first.text) == len(second.text) == 1 and "unspaced" in second.kinds and not second.kinds & _KEYWORDS
        )
        return start + 1 + padded
    if "lower" in first.kinds and first.kinds & _INNER:
        return start
    end = start + 1
    while end - start <= 2 * _MOST_WORDS and (step := _continuation(words, start, end)):
        end += step
    return end


def _opens_name(word: Word, following: Word) -> bool:
    """Whether a listed word is a given name here, as in "Per Hansen" and "Di Stefano" but not "Von Anna Roth"."""
    capitals = word.text.istitle() and "upper" in following.kinds
    if capitals and "teams" in following.kinds and not word.kinds & {"by", "places", "conjunctions", "titles"}:
        return True
    return (
        capitals
        and "given" in word.kinds
        and word.kinds.isdisjoint(("by", "titles", "writing", "pictures"))
        and not following.kinds & (_KEYWORDS | _PERSONAL)
    )


def _continuation(words: list[Word], start: int, at: int) -> int:
    """How many words from `at` on belong to the name that has run since `start`."""
    run, last, word, following = words[start:at], words[at - 1], words[at], words[at + 1]
    if last.text.endswith(".") and not last.kinds & _ABBREVIATED and len(last.text) > 3:
        return 0
    if "suffixes" in word.kinds:
        return int(len(run) > 1)
    if word.text == ",":
        return 2 if "suffixes" in following.kinds and len(run) > 1 else 0
    if "mark" in word.kinds and "conjunctions" not in word.kinds:
        return 0
    if "lower" in run[0].kinds:
        return int("teams" in word.kinds or ("lower" in word.kinds and not _is_keyword(words, at)))
    collective = any(inner.kinds & _COLLECTIVE for inner in run)
    person = _is_personal(run) and not collective
    if "conjunctions" in word.kinds:
        joined = _is_lone_word(words, at + 1) and not following.kinds & (_COLLECTIVE | _PERSONAL)
        return 2 if joined and not following.text.isupper() else 0
    if word.kinds & _INNER and not word.text.istitle():
        return _inner_words(words, start, at, person)
    if "teams" in word.kinds:
        return int(
            "collectives" in following.kinds
            if person
            else (collective or len(run) == 1 or "jobs" not in following.kinds)
        )
    if "jobs" in word.kinds:
        return int(
            last.kinds & {"teams", "collectives"} != set() and not _is_personal(run) and "ranks" not in last.kinds
        )
    if person and ("links" in word.kinds or (_is_agency(word, run) and not last.text.isupper())):
        return 0
    if _is_keyword(words, at):
        surname = len(run) == 1 and "given" in last.kinds and word.text.istitle() and "months" not in word.kinds
        return int(
            (surname and following.text != ":" and not word.kinds & {"by", "places"})
            or _is_title_particle(word, following, run)
        )
    return int(
        ("upper" in word.kinds or ("teams" in last.kinds and "host" in word.kinds)) and "unspaced" not in word.kinds
    )


def _is_title_particle(word: Word, following: Word, run: list[Word]) -> bool:
    return "particles" in word.kinds and "upper" in following.kinds and bool(run[0].kinds & _PERSONAL)


def _is_lone_word(words: list[Word], at: int) -> bool:
    return (
        "upper" in words[at].kinds and not _is_keyword(words, at) and not (words[at + 1].kinds & {"upper", "particles"})
    )


def _inner_words(words: list[Word], start: int, at: int, person: bool) -> int:
    """The length of "van der Berg" or "of Tokyo", or 0 where the small word ends the name instead."""
    end = at
    while words[end].kinds & _INNER and not words[end].text.istitle():
        end += 1
    if "upper" not in words[end].kinds or _is_keyword(words, end):
        return 0
    if "links" in words[at].kinds and (person or (at - start > 1 and not words[at - 1].kinds & _COLLECTIVE)):
        return 0
    if "by" in words[at].kinds and not words[start].kinds & _PERSONAL:
        return 0
    return end + 1 - at


def _trim(run: list[Word], following: Word) -> list[Word]:
    """Drops the words that belong to the job title after a name: "Jane Doe Senior Political" before "Reporter"."""
    if following.kinds & {"jobs", "teams"}:
        while (
            run
            and run[-1].kinds & {"ranks", "collectives", "agencies"}
            and (len(run) != 2 or "given" not in run[0].kinds)
        ):
            run.pop()
    return run
