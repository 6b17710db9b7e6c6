"""The default method: kernel ridge regression on each view of the n-grams.

One factorisation serves all authors, and also gives the exact scores that any group of texts would get if held out.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import blas, lapack

from newsvoices.style import ngrams
from newsvoices.style.method import Arrays, Trial
from newsvoices.style.texts import Indices, Scores, Text

Matrix = NDArray[np.float32]

PENALTY = 0.1
_DENSE_SHARE = 0.03
"""An n-gram that this share of texts use is multiplied faster as a dense column."""
_STRIP = 1024


class Ridge:
    """Scores a text by its likeness to each training text, times what that text says for each author."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    def score(self, texts: Sequence[str]) -> Scores:
        bags = ngrams.views(ngrams.encode(texts), self.arrays["common"])
        return np.stack([self._score_view(*view) for view in zip(ngrams.VIEWS, bags, strict=True)], axis=-1)

    def _score_view(self, view: str, bags: Sequence[ngrams.Hashes]) -> Matrix:
        grams, weights, data, indices, indptr, votes = (
            self.arrays[f"{view}_{part}"] for part in ("grams", "weights", "data", "indices", "indptr", "votes")
        )
        known = sparse.csr_array((data, indices, indptr), (len(grams), len(votes)))
        scores: Matrix = (ngrams.Vocabulary(grams, weights).vectors(bags) @ known).toarray() @ votes
        return scores


def fit(texts: Sequence[Text], labels: Indices, groupings: Sequence[list[Indices]]) -> tuple[Ridge, list[Trial]]:
    """Trains on all texts, and holds out each group of each grouping in turn."""
    encoded = ngrams.encode([text.text for text in texts])
    arrays: dict[str, NDArray[Any]] = {"common": ngrams.commonest(encoded)}
    held_out = []
    for view, bags in zip(ngrams.VIEWS, ngrams.views(encoded, arrays["common"]), strict=True):
        vocabulary = ngrams.Vocabulary.learn(bags)
        known = vocabulary.vectors(bags).T.tocsr()
        votes, scores = solve(gram_matrix(known), labels, groupings)
        parts = {"grams": vocabulary.grams, "weights": vocabulary.weights, "votes": votes}
        parts |= {"data": known.data, "indices": known.indices, "indptr": known.indptr}
        arrays |= {f"{view}_{part}": array for part, array in parts.items()}
        held_out.append(scores)
    return Ridge(arrays), [
        Trial(np.concatenate([np.empty(0, np.intp), *groups]), np.stack(scores, axis=-1))
        for groups, *scores in zip(groupings, *held_out, strict=True)
    ]


def gram_matrix(known: sparse.csr_array) -> Matrix:
    """The products of the columns with each other. Only the lower triangle is complete."""
    size = known.shape[1]
    is_dense = np.diff(known.indptr) > _DENSE_SHARE * size
    dense, rare = known[is_dense], known[~is_dense]
    by_text = rare.T.tocsr()
    gram = np.empty((size, size), np.float32, order="F")
    for start in range(0, size, _STRIP):
        (by_text[start : start + _STRIP] @ rare).toarray(out=gram.T[start : start + _STRIP])
    for start in range(0, dense.shape[0], _STRIP):
        gram = blas.ssyrk(1, dense[start : start + _STRIP].toarray().T, beta=1, c=gram, lower=True, overwrite_c=True)
    return gram


def solve(gram: Matrix, labels: Indices, groupings: Sequence[list[Indices]]) -> tuple[Matrix, list[Matrix]]:
    """Each text's vote for each author, and the held-out scores of each grouping. Overwrites `gram`."""
    gram[np.diag_indices_from(gram)] += PENALTY
    factor, _ = lapack.spotrf(gram, lower=True, overwrite_a=True)
    root, _ = lapack.strtri(factor, lower=True, overwrite_c=True)  # The inverse of `gram` is root.T @ root.
    targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    sizes = targets.sum(0)
    votes = blas.strmm(1, root, blas.strmm(1, root, targets, lower=True), lower=True, trans_a=True)

    def held_out(group: Indices) -> Matrix:
        columns = root[:, group]
        scores = targets[group] - np.linalg.solve(columns.T @ columns, votes[group])
        return _balanced(scores, sizes - targets[group].sum(0))

    return _balanced(votes, sizes), [np.concatenate([targets[:0], *map(held_out, groups)]) for groups in groupings]


def _balanced(scores: Matrix, sizes: Matrix) -> Matrix:
    """Keeps prolific authors from drawing every doubtful text."""
    return (scores / np.sqrt(sizes)).astype(np.float32)
