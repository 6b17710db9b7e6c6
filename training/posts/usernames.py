"""Labels without people: a field that holds a rare username is the authors' field (Liu et al., 2012)."""

import gzip
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from newsvoices.byline.posts import identity
from training.posts.examples import Example, Reading

_PIECE = re.compile(r"[^\W\d_]+|\d+")
_CHARACTERS_PER_LANGUAGE = 1_000_000
_LONGEST_WORD = 20


class WordModel:
    """A bigram model of running text, backed off to single words and then to letters."""

    def __init__(self, texts: Iterable[str]) -> None:
        words = [word for text in texts for word in _PIECE.findall(text.lower())]
        self._total = len(words)
        self._words = Counter(words)
        self._pairs = Counter(pairwise(words))

    @classmethod
    def from_folder(cls, folder: Path) -> "WordModel":
        """Reads the start of each `.txt.gz` file."""
        texts = []
        for path in sorted(folder.glob("*.txt.gz")):
            with gzip.open(path, "rt", encoding="utf-8") as file:
                texts.append(file.read(_CHARACTERS_PER_LANGUAGE))
        return cls(texts)

    def log_probability(self, name: str) -> float:
        """That of the likeliest way to break a name into words, such as "travel bug 61"."""
        letters = "".join(_PIECE.findall(name.lower()))
        best = [(0.0, "")]
        for end in range(1, len(letters) + 1):
            starts = range(max(end - _LONGEST_WORD, 0), end)
            words = ((best[start], letters[start:end]) for start in starts)
            best.append(max((score + self._score(before, word), word) for (score, before), word in words))
        return best[-1][0]

    def _score(self, before: str, word: str) -> float:
        if pairs := self._pairs[before, word]:
            return math.log(pairs / self._words[before])
        return math.log(0.4 * (self._words[word] or 10.0 ** -len(word)) / self._total)


def rarest(usernames: Iterable[str], model: WordModel, share: float) -> set[str]:
    """The given share of the names that are least likely to be anything but a username."""
    ranked = sorted(set(map(identity, usernames)), key=lambda name: (model.log_probability(name), name))
    return set(ranked[: math.ceil(share * len(ranked))])


def automatic_examples(reading: Reading, rare: set[str]) -> Iterator[Example]:
    """Labels every field of a page on which a rare name occurs, unless the page is a list of threads."""
    fields = [field for field in reading.records.fields if not field.declared]
    holds_name = [any(identity(text) in rare for text in field.values.values()) for field in fields]
    if any(holds_name) and not _is_thread_list(reading):
        for field, is_author in zip(fields, holds_name, strict=True):
            yield Example(reading.thread.site, field, is_author)


def _is_thread_list(reading: Reading) -> bool:
    """Whether the longest field, counting the body as one, is a link."""
    longest = max(reading.records.fields, key=lambda field: sum(map(len, field.values.values())))
    longer_than_body = sum(map(len, longest.values.values())) > sum(map(len, reading.records.texts))
    return longer_than_body and longest.features.get("linked", 0) > 0.5
