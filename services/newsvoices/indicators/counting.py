"""The rules, as counts of one article."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from newsvoices.people.lexicon import fold
from newsvoices.schemas.articles import Author, Voices
from newsvoices.schemas.base import Byline, Gender
from newsvoices.schemas.events import TaggedArticle
from newsvoices.store.results import digest
from newsvoices.store.tables.results import COUNTS, GENDER_COUNTS

GENDERS: tuple[Gender | None, ...] = ("F", "M", "X", None)
"""In the order of `GENDER_COUNTS`."""

_COUNT_OF = dict(zip(GENDERS, GENDER_COUNTS, strict=True))
_WORD = re.compile(r"\w+")


def words(text: str) -> list[str]:
    """Without case, accents or punctuation, as names, headlines and sections are compared."""
    return _WORD.findall(text.lower() if text.isascii() else " ".join(map(fold, text.split())))


@lru_cache(maxsize=16384)
def key(name: str) -> int:
    """The same for every spelling of a name that `words` makes alike."""
    return digest(" ".join(words(name)))


def count(event: TaggedArticle) -> dict[str, int]:
    """A value for each of `COUNTS`."""
    voices, counts = event.voices or Voices(), dict.fromkeys(COUNTS, 0)

    def add(rule: str, gender: Gender | None, amount: int = 1) -> None:
        counts[f"{rule}_{_COUNT_OF[gender]}"] += amount

    statements = quotes_of_sources(voices)
    for place, source in enumerate(voices.sources):
        add("sources", source.gender)
        add("quotes", source.gender, statements[place])
    for quote in voices.quotes:
        if quote.source is not None:
            tokens = event.article.text[quote.start : quote.end].split()
            add("words", voices.sources[quote.source].gender, sum(1 for token in tokens if _WORD.search(token)))
    for person in voices.people:
        add("mentions", person.gender)
    for author in event.authors:
        if author.kind == "person":
            add("authors", author.gender)
    return counts | {
        "fq_women": voices.sentences_f,
        "fq_men": voices.sentences_m,
        "posts": event.discussion.posts,
        "commenters": len(set(event.discussion.commenters)),
    }


def quotes_of_sources(voices: Voices) -> Counter[int | None]:
    """How many quotes each source has, by their place."""
    return Counter(source for source, _ in {(quote.source, quote.statement) for quote in voices.quotes})


def byline_gender(authors: Iterable[Author]) -> Byline:
    """`mixed` as soon as two known genders differ; otherwise one unknown author makes it unknown."""
    genders = {author.gender for author in authors if author.kind == "person"}
    if len(genders - {None}) > 1:
        return "mixed"
    if None in genders:
        return "unknown"
    return "women" if "F" in genders else "men" if "M" in genders else "other" if genders else "none"
