"""Gender by evidence: what the text says of a person outranks their given name, and weak evidence gives unknown."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from newsvoices.people.lexicon import fold, lexicon
from newsvoices.schemas.base import Gender

ClueKind = Literal["statement", "title", "pronoun", "grammar", "nearby pronoun", "masculine noun"]

_WEIGHTS: dict[ClueKind, int] = {
    "statement": 100,
    "title": 6,
    "pronoun": 4,
    "grammar": 4,
    "nearby pronoun": 2,
    "masculine noun": 2,
}
"""A nearby pronoun may be someone else's, and some languages use masculine job titles for women too."""

_GIVEN_NAME_WEIGHT = 3
_REPEATS = 20
"""Repeating a clue only breaks ties, since one mistake about whose it is would repeat too."""


@dataclass(frozen=True, slots=True)
class Clue:
    """Words of the text that show a person's gender."""

    gender: Gender
    kind: ClueKind
    words: str


def judge(name: str | None, lang: str | None, clues: Iterable[Clue] = ()) -> tuple[Gender | None, str]:
    """A person's gender and the reason for it. A lone word is taken for a surname, so it shows nothing."""
    reasons = [(_WEIGHTS[clue.kind], clue.gender, f"{clue.kind}: {clue.words}") for clue in clues]
    given, *rest = (name or "").split() or [""]
    use = given_name_use(given, lang) if rest else None
    if use:
        reasons.append((_GIVEN_NAME_WEIGHT, use, f"given name: {given}"))
    if not reasons:
        return None, "no evidence"
    if len({gender for _, gender, _ in reasons}) > 1:
        totals = Counter[Gender]()
        for (weight, gender), count in Counter(reason[:2] for reason in reasons).items():
            totals[gender] += weight * _REPEATS + min(count, _REPEATS - 1)
        (winner, most), (_, second) = totals.most_common(2)
        if most == second:
            return None, "conflicting evidence"
        reasons = [reason for reason in reasons if reason[1] == winner]
    return max(reasons)[1:]


@lru_cache(maxsize=4096)
def given_name_use(given: str, lang: str | None) -> Gender | None:
    """F or M when nearly all who bear a given name are so. An unlisted double name goes by its first half."""
    words, first_half = lexicon(lang), given.partition("-")[0]
    if len(fold(first_half).strip(".")) < 2 or "." in given:
        return None
    use = words.name_use(given) or (words.name_use(first_half) if given.rpartition("-")[2][:1].isupper() else None)
    return None if use == "shared" else use
