"""Three views of a text, each a bag of hashed n-grams: its words, its frame, and its opening."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Hashes = NDArray[np.uint32]

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""Scripts without spaces, in which each character is a token: Thai, Lao, Burmese, Khmer, kana and Han."""
VIEWS = ("words", "frame", "opening")

_TOKEN = re.compile(rf"[^\W{UNSPACED}]+|\S|\n")
_DIGIT = re.compile(r"\d")
_FRAME_WORDS = 300
_OPENINGS = (20, 60)
_MIX = np.uint32(0x9E3779B1)
_EDGE, _WORD, _CAPITALISED = 1, 2, 3


def tokens(text: str) -> list[str]:
    """Words, punctuation and line breaks, with every digit as 0."""
    return _TOKEN.findall(_DIGIT.sub("0", text))


class _Codes(dict[str, int]):
    """A token's hash. The two lowest bits say whether it is a word, and whether it has a capital."""

    def __missing__(self, token: str) -> int:
        shape = _CAPITALISED if token[0].isupper() else _WORD if token[0].isalpha() else 0
        code = self[token] = zlib.crc32(token.encode()) & ~3 | shape
        return code


def encode(texts: Sequence[str]) -> list[Hashes]:
    """The hash of each token, between marks for the start and the end."""
    code = _Codes().__getitem__
    return [np.array([_EDGE, *map(code, tokens(text)), _EDGE], np.uint32) for text in texts]


def commonest(encoded: Sequence[Hashes]) -> Hashes:
    """The tokens that most texts use, which are mainly function words."""
    codes, counts = np.unique(np.concatenate([np.unique(text) for text in encoded]), return_counts=True)
    return codes[np.argsort(-counts, kind="stable")[:_FRAME_WORDS]]


def _ngrams(codes: Hashes, longest: int) -> Hashes:
    grams = [codes]
    for length in range(1, longest):
        grams.append((grams[-1][:-1] ^ (grams[-1][:-1] >> 15)) * _MIX + codes[length:])
    return np.concatenate(grams)


def views(encoded: Sequence[Hashes], common: Hashes) -> Iterator[list[Hashes]]:
    """The n-grams of every text, for each of `VIEWS` in turn. In the frame, all but common words are masked."""
    yield [_ngrams(text, 2) for text in encoded]
    codes = np.concatenate(encoded)
    masked = np.where((codes & _WORD == 0) | np.isin(codes, common), codes, codes & 3)
    yield [_ngrams(text, 3) for text in np.split(masked, np.cumsum([len(text) for text in encoded[:-1]], dtype=int))]
    yield [np.concatenate([_ngrams(text[:length], 2) for length in _OPENINGS]) for text in encoded]


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The n-grams that two or more training texts use, in order, each weighed by its rarity."""

    grams: Hashes
    weights: NDArray[np.float32]

    @classmethod
    def learn(cls, bags: Sequence[Hashes]) -> Self:
        grams, users = np.unique(np.concatenate([_counted(bag)[0] for bag in bags]), return_counts=True)
        rarity = 1 + np.log((1 + len(bags)) / (1 + users[users > 1]))
        # The root keeps common words, which carry style, from being drowned by rare ones, which carry topic.
        return cls(grams[users > 1], np.sqrt(rarity, dtype=np.float32))

    def vectors(self, bags: Sequence[Hashes]) -> sparse.csr_array:
        """One row of unit length for each bag."""
        columns, values = [], []
        for grams, counts in map(_counted, bags):
            places = np.searchsorted(self.grams, grams).clip(max=len(self.grams) - 1)
            known = self.grams[places] == grams
            weighed = (1 + np.log(counts[known], dtype=np.float32)) * self.weights[places[known]]
            columns.append(places[known].astype(np.int32))
            values.append(weighed / np.linalg.norm(weighed))
        starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        return sparse.csr_array((np.concatenate(values), np.concatenate(columns), starts), (len(bags), len(self.grams)))


def _counted(bag: Hashes) -> tuple[Hashes, NDArray[np.intp]]:
    return np.unique(bag, return_counts=True)
