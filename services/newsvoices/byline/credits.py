"""What the words around a name credit it with."""

from collections.abc import Sequence
from typing import Literal

from newsvoices.byline.vocabulary import BOUNDARY, END, KEYWORDS, Word

Credit = Literal["writing", "by", "pictures", "editing", "source", "places"]

_CREDITS: tuple[Credit, ...] = ("writing", "pictures", "editing", "source", "by", "places")
"""When a label holds several, the first wins: "Story and photos by" is writing, and "Photos by" is not."""

_LIST_MARKS = frozenset(",、،/;")


def label_above(words: Sequence[Word]) -> list[Word]:
    """The end of the line above, if it introduces what follows, as "Written by" and "Photo:" do."""
    start = len(words)
    while start and words[start - 1].kinds & KEYWORDS:
        start -= 1
    introduces = bool(words) and (words[-1].text == ":" or "by" in words[-1].kinds)
    return [*words[start:], BOUNDARY] if introduces or (start == 0 and len(words) <= 3) else []


def credit_of(label: Sequence[Word], previous: Credit | None, after_name: bool) -> Credit | None:
    """The credit that the words before a name give. A bare comma or "and" carries the previous credit on."""
    kinds: set[str] = set()
    for word in label:
        if word is BOUNDARY or word.text == ":":
            continue
        if "conjunctions" in word.kinds or word.text in _LIST_MARKS:
            ends_job_title = after_name and "jobs" in kinds
            kinds = set() if ends_job_title else kinds.intersection(_CREDITS)
            previous = None if previous == "places" and "conjunctions" in word.kinds else previous
        elif word.kinds & {"mark", "number"}:
            kinds &= {"writing"} if word.text == "|" and not after_name else set()
            previous = None
        elif "unspaced" in word.kinds and word.kinds.intersection(_CREDITS):
            kinds = set(word.kinds)
        else:
            kinds |= word.kinds
    if "jobs" in kinds and not any(word.text == ":" for word in label):
        kinds.discard("editing")  # "By Political Editor Jane Doe"
    if "additional" in kinds:
        return "editing"
    return next((credit for credit in _CREDITS if credit in kinds), previous)


def credit_after(following: Sequence[Word]) -> Credit | None:
    """Chinese puts the word for a photograph or a report after its maker's name, at times with a town between."""
    word, then, third, *_ = [*following[following[0].text == "/" :], END, END, END]
    if then.text in (":", "/"):
        return None
    if "pictures_after" in word.kinds:
        return "pictures"
    is_town = "unspaced" in word.kinds and len(word.text) <= 4 and not word.kinds & KEYWORDS
    after_town = is_town and "writing_after" in then.kinds and third.text in ("", ")")
    return "writing" if after_town or ("writing_after" in word.kinds and "unspaced" not in then.kinds) else None
