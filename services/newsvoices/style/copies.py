"""Finds near-duplicates: texts of which half or more also stands in other texts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_MIX = np.uint64(0x9E3779B97F4A7C15)


def _shingles(text: str) -> NDArray[np.uint64]:
    """Hashes of one in eight runs of 32 bytes, which is about five words or eleven Chinese characters."""
    hashes = np.frombuffer("".join(text.lower().split()).encode().ljust(32), np.uint8).astype(np.uint64)
    for width in (1, 2, 4, 8, 16):
        hashes = (hashes[:-width] ^ (hashes[:-width] >> 29)) * _MIX + hashes[width:]
    hashes *= _MIX
    return np.unique(np.append(hashes[hashes >> 61 == 0], hashes.min()))


def near_copies(texts: Sequence[str], *, spare_longest: bool) -> NDArray[np.bool_]:
    """Marks each near-duplicate. With `spare_longest`, the longest of a set of copies is not marked."""
    order = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
    shingles = [_shingles(texts[index]) for index in order]
    owners = np.repeat(order, [len(own) for own in shingles])
    _, firsts, kinds, counts = np.unique(
        np.concatenate(shingles), return_index=True, return_inverse=True, return_counts=True
    )
    shared = counts[kinds] > 1
    if spare_longest:
        shared[firsts] = False
    return 2 * np.bincount(owners, shared) >= np.bincount(owners)
