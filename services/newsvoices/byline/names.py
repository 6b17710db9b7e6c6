"""Reads the names in a byline."""

from collections.abc import Sequence
from itertools import chain, repeat

from newsvoices.byline.credits import Credit, credit_after, credit_of, label_above
from newsvoices.byline.extents import ABBREVIATED, MOST_WORDS, is_agency, is_personal, name_end, without_job
from newsvoices.byline.vocabulary import BOUNDARY, COLLECTIVE, END, KEYWORDS, PERSONAL, Vocabulary, Word
from newsvoices.people.lexicon import fold
from newsvoices.schemas.bylines import Mark

_NOT_NAME = int(~Mark.NAME)


class Name:
    """A run of words that may be a name, with the label before it, the words after it and its markup."""

    def __init__(self, words: list[Word], credit: Credit | None, label: list[Word], following: list[Word], marks: int):
        self.words, self.credit, self.label, self.following, self.marks = words, credit, label, following, marks
        self.kinds = frozenset[str]().union(*(word.kinds for word in words))
        text = ("" if "unspaced" in self.kinds else " ").join(word.text for word in words)
        self.text = text.strip("-'‘’_ " if words[-1].kinds & ABBREVIATED else "-'‘’_. ")
        self.key = name_key(self.text)
        self.collective = bool(self.kinds & COLLECTIVE) and _is_collective(words)
        self.personal = not self.collective and is_personal(words)


def name_key(text: str) -> str:
    """What two spellings of a name have in common."""
    return "".join(filter(str.isalnum, text.lower() if text.isascii() else fold(text)))


def read_names(text: str, vocabulary: Vocabulary, marks: Sequence[int] = (), above: str = "") -> list[Name]:
    """The names of a line, in order. The line above may end in their label."""
    words, word_marks = _words(text, vocabulary, marks)
    names: list[Name] = []
    label, credit, at = label_above(vocabulary.words(above)), None, 0
    while words[at] is not END:
        end = name_end(words, at)
        if end == at:
            label.append(words[at])
            at += 1
            continue
        credit = credit_of(label, credit, bool(names)) if label else credit
        run = without_job([word for word in words[at:end] if word.text != ","], words[end])
        if 0 < len(run) <= MOST_WORDS:
            following = [word for word in words[end : end + 6] if word is not BOUNDARY] or [END]
            after = credit_after(following)
            if after == "writing" and (credit or ("unspaced" in run[0].kinds and not is_personal(run))):
                after = None  # What stands there may be a town, or the subject of a sentence.
            names.append(Name(run, after or credit, label, following, word_marks[at]))
        label, at = [], end
    return [name for name in names if len(name.key) > 1]


def _is_collective(words: Sequence[Word]) -> bool:
    """Whether words show an agency, a desk or a firm. Jane Post is a person."""
    if len(words) == 2 and "given" in words[0].kinds and not words[0].text.isupper():
        return "collectives" in words[0].kinds or "teams" in words[1].kinds
    return any("collectives" in word.kinds or is_agency(word, len(words) == 1) for word in words)


def _words(text: str, vocabulary: Vocabulary, marks: Sequence[int]) -> tuple[list[Word], list[int]]:
    """The words of all pieces, with a boundary after each piece, and the marks of each word."""
    words: list[Word] = []
    word_marks: list[int] = []
    earlier: list[Word] = []
    for piece, mark in zip(text.split("\t"), chain(marks, repeat(0)), strict=False):
        found = vocabulary.words(piece)
        if _are_halves(earlier, found) and (word_marks[-1] ^ mark) & _NOT_NAME == 0:
            del words[-1], word_marks[-1]
        words += [*found, BOUNDARY]
        word_marks += [mark] * (len(found) + 1)
        earlier = found
    if "," in text:
        _turn_inverted_names(words)
    return [*words, END, END, END], word_marks


def _are_halves(first: list[Word], second: list[Word]) -> bool:
    """Whether two neighbouring elements hold a given name and a family name."""
    if len(first) != 1 or len(second) != 1 or (first[0].kinds | second[0].kinds) & (KEYWORDS | COLLECTIVE):
        return False
    return "given" in first[0].kinds and "upper" in second[0].kinds


def _turn_inverted_names(words: list[Word]) -> None:
    """Turns "Doe, Jane" round, when that is all that the text or a part between semicolons holds."""
    ends = [n for n, word in enumerate(words) if word.text == ";"] + [len(words) - 1]
    for start, end in zip([0, *(end + 1 for end in ends)], ends, strict=False):
        commas = [n for n in range(start, end) if words[n].text == ","]
        if len(commas) == 1 and _is_inverted(family := words[start : commas[0]], given := words[commas[0] + 1 : end]):
            words[start:end] = [*given, *family, BOUNDARY]


def _is_inverted(family: list[Word], given: list[Word]) -> bool:
    if not family or not 0 < len(given) <= 3 or not all("particles" in word.kinds for word in family[:-1]):
        return False
    if any(word.kinds & (KEYWORDS | COLLECTIVE) or "upper" not in word.kinds for word in (family[-1], *given)):
        return False
    unlisted = len(given) == 1 and family[-1].text.istitle() and "given" not in family[-1].kinds
    return unlisted or all(word.kinds & PERSONAL for word in given)
