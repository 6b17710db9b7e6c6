"""What the methods of attribution have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from newsvoices.style.texts import Indices, Scores

Arrays = Mapping[str, NDArray[Any]]


class Scorer(Protocol):
    """A trained method. It is rebuilt from its arrays alone, so that a saved model holds no code."""

    arrays: Arrays

    def score(self, texts: Sequence[str]) -> Scores:
        """Higher is more alike."""


@dataclass(frozen=True, slots=True)
class Trial:
    """The scores that some training texts got from a model that had not seen them."""

    texts: Indices
    scores: Scores
