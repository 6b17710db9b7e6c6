"""The wording of notices, offers and walls, from the table `page` of each language."""

import re
from dataclasses import dataclass
from functools import cache

from newsvoices import languages


@dataclass(frozen=True, slots=True)
class Phrases:
    """Patterns for text in lower case. Each holds a language's phrases and the English ones, which templates keep."""

    labels: re.Pattern[str]
    """Whole lines that are never part of an article."""
    pointers: re.Pattern[str]
    """The start of a line that points to another article or credits a picture."""
    gates: re.Pattern[str]
    """Ways to say that the rest is for subscribers."""
    offers: re.Pattern[str]
    """Words of a subscription offer."""
    consent: re.Pattern[str]
    """Ways in which a site asks for consent."""
    privacy: re.Pattern[str]
    """Words of a consent notice."""
    errors: re.Pattern[str]
    """Headlines of error pages and robot checks."""
    published: re.Pattern[str]
    updated: re.Pattern[str]
    today: re.Pattern[str]
    yesterday: re.Pattern[str]


_SHAPES = {
    "labels": r"^\W*(?:{})\W*$",
    "pointers": r"^\W*(?:{})\s*[:：|>»→]",
    "today": r"\b(?:{})\b",
    "yesterday": r"\b(?:{})\b",
}


@cache
def phrases_for(lang: str | None) -> Phrases:
    """The phrases to look for on a page in that language."""
    tables = languages.table(lang, "page"), languages.table("en", "page")

    def pattern(name: str) -> re.Pattern[str]:
        listed = (phrase.strip() for table in tables for phrase in table.get(name, "").split(","))
        return re.compile(_SHAPES.get(name, "{}").format("|".join(map(re.escape, filter(None, listed)))))

    return Phrases(*map(pattern, Phrases.__match_args__))


def is_reported(text: str) -> bool:
    """Whether a line quotes someone, so that a phrase in it is not the site's own."""
    return any(mark in text for mark in '"“”„«»')
