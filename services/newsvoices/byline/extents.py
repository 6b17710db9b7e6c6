"""Where a name starts and ends in a row of words. Each row closes with a few `END`s, so that looking ahead is safe."""

from collections.abc import Sequence

from newsvoices.byline.vocabulary import COLLECTIVE, KEYWORDS, PERSONAL, Word

MOST_WORDS = 7
ABBREVIATED = frozenset(("initial", "suffixes", "particles"))
_INNER = frozenset(("particles", "links"))


def is_personal(words: Sequence[Word]) -> bool:
    """Whether words start as a person's full name does. TOI Desk starts with an acronym, though Toi is a name."""
    first = words[0]
    if len(words) == 1 or "initial" in first.kinds:
        return "surname" in first.kinds or len(words) > 1
    acronym = first.text.isupper() and not words[1].text.isupper() and len(first.text) > 2
    return bool(first.kinds & {"given", "surname"}) and not acronym


def is_agency(word: Word, alone: bool) -> bool:
    """Whether a word names an agency. Among other words, Ani and Sid are given names."""
    return "agencies" in word.kinds and (alone or len(word.text) > 5 or not word.text.istitle())


def name_end(words: Sequence[Word], start: int) -> int:
    """Where the name that starts at a word ends, which is `start` when none does."""
    first, second = words[start], words[start + 1]
    if _is_keyword(words, start) and not _opens_name(first, second):
        return start
    if "unspaced" in first.kinds:
        padded = len(first.text) == len(second.text) == 1 and "unspaced" in second.kinds
        return start + 1 + (padded and not second.kinds & KEYWORDS)
    if ("lower" in first.kinds and first.kinds & _INNER) or "capital_conjunction" in first.kinds:
        return start
    end = start + 1
    while end - start <= 2 * MOST_WORDS and (step := _continuation(words, start, end)):
        end += step
    return end


def without_job(run: list[Word], following: Word) -> list[Word]:
    """Drops the start of a job title from the end of a name: "Jane Doe Senior Political" before "Reporter"."""
    if following.kinds & {"jobs", "teams"}:
        while run and run[-1].kinds & (COLLECTIVE | {"ranks"}) and not (len(run) == 2 and is_personal(run)):
            run.pop()
    return run


def _is_keyword(words: Sequence[Word], at: int) -> bool:
    """Months and units count only beside a number, since April and Min are names too."""
    kinds = words[at].kinds
    if "months" in kinds:
        return "number" in words[at + 1].kinds or ("number" in words[at - 1].kinds and "given" not in kinds)
    return not kinds.isdisjoint(KEYWORDS) or ("units" in kinds and "number" in words[at - 1].kinds)


def _opens_name(word: Word, following: Word) -> bool:
    """Whether a listed word starts a name here, as in "Del Jones" and "Video Desk" but not "Von Anna Roth"."""
    if not word.text.istitle() or "upper" not in following.kinds or word.kinds & {"by", "titles"}:
        return False
    if "teams" in following.kinds:
        return not word.kinds & {"places", "conjunctions"}
    given = "given" in word.kinds and not word.kinds & {"writing", "pictures"}
    return given and not following.kinds & (KEYWORDS | PERSONAL)


def _continuation(words: Sequence[Word], start: int, at: int) -> int:
    """How many words from `at` on belong to the name that has run since `start`."""
    last, word, following = words[at - 1], words[at], words[at + 1]
    if last.text.endswith(".") and not last.kinds & ABBREVIATED and len(last.text) > 3:
        return 0
    if word.text == ",":
        return 2 if "suffixes" in following.kinds and at - start > 1 else 0
    if "conjunctions" in word.kinds:
        return 2 if _is_second_surname(words, at + 1, "surname_joins" in word.kinds and at - start > 1) else 0
    if "mark" in word.kinds or "unspaced" in word.kinds:
        return 0
    if "lower" in words[start].kinds:
        return "teams" in word.kinds or ("lower" in word.kinds and not _is_keyword(words, at))
    if word.kinds & _INNER and not word.text.istitle():
        return _inner_words(words, start, at)
    return _belongs(words[start:at], word, following, _is_keyword(words, at))


def _belongs(run: Sequence[Word], word: Word, following: Word, is_keyword: bool) -> bool:
    """Whether the next word is more of the name, rather than a job, an employer or the rest of a sentence."""
    last, collective = run[-1], any(inner.kinds & COLLECTIVE for inner in run)
    person = is_personal(run) and not collective
    if "suffixes" in word.kinds:
        return len(run) > 1
    if "teams" in word.kinds:
        return (
            "collectives" in following.kinds if person else collective or len(run) == 1 or "jobs" not in following.kinds
        )
    if "jobs" in word.kinds:
        return "collectives" in last.kinds and not is_personal(run)
    if person and ("links" in word.kinds or (is_agency(word, False) and not last.text.isupper())):
        return False
    if "capital_conjunction" in word.kinds and len(run) > 1 and last.text.isupper():
        return False
    if not is_keyword:
        return "upper" in word.kinds or ("teams" in last.kinds and "host" in word.kinds)
    if "particles" in word.kinds:
        return "upper" in following.kinds and bool(run[0].kinds & PERSONAL)
    needs_surname = len(run) == 1 and "given" in last.kinds
    return (
        needs_surname and word.text.istitle() and following.text != ":" and not word.kinds & {"by", "places", "months"}
    )


def _is_second_surname(words: Sequence[Word], at: int, likely: bool) -> bool:
    """Whether the word after "and" is too little for a name of its own, as in "Ortega y Gasset"."""
    word = words[at]
    alone = word.text.istitle() and not words[at + 1].kinds & {"upper", "particles"}
    return (
        alone and not word.kinds & COLLECTIVE and (likely or "given" not in word.kinds) and not _is_keyword(words, at)
    )


def _inner_words(words: Sequence[Word], start: int, at: int) -> int:
    """The length of "van der Berg" or "of Tokyo", or 0 where the small word ends the name instead."""
    end = at
    while words[end].kinds & _INNER and not words[end].text.istitle():
        end += 1
    if "upper" not in words[end].kinds or _is_keyword(words, end):
        return 0
    if "links" in words[at].kinds and at - start > 1 and not words[at - 1].kinds & COLLECTIVE:
        return 0
    if "by" in words[at].kinds and not words[start].kinds & PERSONAL:
        return 0
    return end + 1 - at
