"""A trained model: how it is made, saved and asked."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal, Self

import numpy as np

from newsvoices.errors import UsageError
from newsvoices.schemas.base import Frozen
from newsvoices.style.calibration import Calibration
from newsvoices.style.copies import near_copies
from newsvoices.style.method import Scorer, Trial
from newsvoices.style.ngrams import tokens
from newsvoices.style.texts import Indices, Text, number_authors, same_topic_groups, unseen_groups

Method = Literal["ngrams", "function-words", "transformer"]
Fit = Callable[[Sequence[Text], Indices, Sequence[list[Indices]]], tuple[Scorer, list[Trial]]]
"""Takes texts, their authors' numbers and ways to group them. Gives a scorer, and a trial for each grouping."""

MOST_TEXTS = 20_000
"""Memory grows with the square of the texts."""
SURE_TOKENS = 100
BATCH = 256
_SCORERS = {
    "ngrams": ("ridge", "Ridge"),
    "function-words": ("function_words", "FunctionWordSvm"),
    "transformer": ("transformer", "Transformer"),
}
"""Named, so that one method never waits for another's libraries."""


class Tally(Frozen):
    """How many texts were given to their author, first or among the first five."""

    texts: int
    right: int
    in_top_five: int

    @classmethod
    def of(cls, ranks: Indices) -> Self:
        return cls(texts=len(ranks), right=int((ranks == 0).sum()), in_top_five=int((ranks < 5).sum()))


class Card(Frozen):
    """All of a model but its arrays."""

    format: Literal[1] = 1
    method: Method
    topics: dict[str, tuple[str, ...]]
    """Each author's training topics, with the authors in the order of the scores."""
    calibration: Calibration
    held_out: Tally
    same_topic: Tally
    """Training texts that were held out while their author's others on that topic stayed."""
    digests: tuple[str, ...]
    checksum: str = ""


class Candidate(Frozen):
    author: str
    probability: float


class Answer(Frozen):
    """The authors whom a text most resembles, best first."""

    candidates: tuple[Candidate, ...]
    sure: bool


@dataclass(frozen=True, slots=True)
class StyleModel:
    """Tells which of a closed set of authors a text most resembles."""

    card: Card
    scorer: Scorer

    @classmethod
    def train(cls, texts: Sequence[Text], method: Method = "ngrams", fit: Fit | None = None) -> Self:
        """Fits a method, and calibrates it on held-out texts that have no near-duplicate to give them away."""
        if len(texts) > MOST_TEXTS:
            raise UsageError(f"{len(texts):,} training texts are more than the limit of {MOST_TEXTS:,}; use fewer")
        authors, labels = number_authors(texts)
        fit = fit or import_module(f"newsvoices.style.{_SCORERS[method][0]}").fit
        scorer, trials = fit(texts, labels, [unseen_groups(texts), same_topic_groups(texts)])
        copied = near_copies([text.text for text in texts], spare_longest=False)
        unseen, same = (Trial(t.texts[~copied[t.texts]], t.scores[~copied[t.texts]]) for t in trials)
        if not len(unseen.texts):
            raise UsageError("the training texts are near-duplicates of each other; add texts that differ")
        calibration = Calibration.learn(unseen.scores, labels[unseen.texts])

        def tally(trial: Trial) -> Tally:
            order = np.argsort(-calibration.probabilities(trial.scores), axis=1)
            return Tally.of(np.nonzero(order == labels[trial.texts, None])[1])

        topics: dict[str, set[str]] = {author: set() for author in authors}
        for text in texts:
            if text.topic and text.split != "validation":
                topics[text.author].add(text.topic)
        card = Card(
            method=method,
            topics={author: tuple(sorted(own)) for author, own in topics.items()},
            calibration=calibration,
            held_out=tally(unseen),
            same_topic=tally(same),
            digests=tuple(text.digest for text in texts),
        )
        return cls(card, scorer)

    def predict(self, texts: Sequence[str], top: int = 5) -> list[Answer]:
        """The `top` candidates for each text."""
        authors, calibration, answers = list(self.card.topics), self.card.calibration, []
        for start in range(0, len(texts), BATCH):
            batch = texts[start : start + BATCH]
            scores = self.scorer.score(batch)
            for text, row, sure in zip(batch, calibration.probabilities(scores), calibration.sure(scores), strict=True):
                best = np.argsort(-row, kind="stable")[:top]
                candidates = tuple(Candidate(author=authors[place], probability=row[place]) for place in best)
                answers.append(Answer(candidates=candidates, sure=bool(sure) and _long_enough(text)))
        return answers

    def save(self, folder: Path) -> None:
        """Writes `style.json` and `style.npz`."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            np.savez(folder / "style.npz", allow_pickle=False, **self.scorer.arrays)
            card = self.card.model_copy(update={"checksum": _checksum(folder / "style.npz")})
            (folder / "style.json").write_text(card.model_dump_json(indent=1) + "\n", "utf-8")
        except OSError as error:
            raise UsageError(f"{folder}: the model cannot be written ({error.strerror})") from None

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Reads what `save` wrote."""
        try:
            card = Card.model_validate_json((folder / "style.json").read_bytes())
            if _checksum(folder / "style.npz") != card.checksum:
                raise UsageError(f"{folder}: style.npz does not match its checksum; copy or train the model again")
            module, name = _SCORERS[card.method]
            with np.load(folder / "style.npz", allow_pickle=False) as saved:
                scorer = getattr(import_module(f"newsvoices.style.{module}"), name)(dict(saved))
            if scorer.score(["a"]).shape[1:] != (len(card.topics), len(card.calibration.weights)):
                raise UsageError(f"{folder}: style.json does not match style.npz; copy or train the model again")
        except (OSError, KeyError, ValueError):
            raise UsageError(f"{folder}: not a style model; make one with `newsvoices style train`") from None
        return cls(card, scorer)


def _long_enough(text: str) -> bool:
    return sum(token[0].isalpha() for token in tokens(text)) >= SURE_TOKENS


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
