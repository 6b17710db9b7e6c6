"""Gives a topic to each text that has no section."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import normalize

from newsvoices.errors import UsageError
from newsvoices.style.ngrams import tokens

Origin = Literal["sections", "classifier", "clusters"]

CLUSTERS = 6
_LEAST_LABELLED_SHARE = 0.1
_DIMENSIONS = 50


def assign_topics(texts: Sequence[str], sections: Sequence[str | None], seed: int) -> tuple[list[str], Origin]:
    """Each text's section, or the one that a classifier learns from the others. With too few sections, clusters."""
    labelled = {index: section for index, section in enumerate(sections) if section}
    varied = len(set(labelled.values())) > 1
    if varied and len(labelled) == len(texts):
        return list(labelled.values()), "sections"
    if not any(map(_terms, texts)):
        raise UsageError("the stories hold no words from which to tell their topics; give each a topic")
    vectors = TfidfVectorizer(analyzer=_terms, sublinear_tf=True, max_features=50_000).fit_transform(texts)
    if varied and len(labelled) >= _LEAST_LABELLED_SHARE * len(texts):
        guesses = RidgeClassifier().fit(vectors[list(labelled)], list(labelled.values())).predict(vectors)
        return [labelled.get(index, str(guess)) for index, guess in enumerate(guesses)], "classifier"
    reduced = TruncatedSVD(min(_DIMENSIONS, *vectors.shape), random_state=seed).fit_transform(vectors)
    clusters = KMeans(CLUSTERS, n_init=10, random_state=seed).fit_predict(normalize(reduced))
    return [f"cluster {number + 1}" for number in clusters], "clusters"


def _terms(text: str) -> list[str]:
    words = [token for token in tokens(text.lower()) if token.isalpha()]
    return [*words, *map(" ".join, pairwise(words))]
