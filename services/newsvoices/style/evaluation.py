"""How often a model names the right author, within their training topics and outside them."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import binomtest

from newsvoices.errors import UsageError
from newsvoices.schemas.base import Frozen
from newsvoices.style.model import StyleModel, Tally
from newsvoices.style.texts import Text


class Accuracy(Frozen):
    """The accuracy on one group of texts, with its 95% Wilson interval. An empty group has no figures."""

    group: str
    texts: int
    accuracy: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    top_5: float | None = None


class Evaluation(Frozen):
    """Texts that the model was trained on, and texts by authors that it lacks, are counted and left out."""

    authors: int
    chance: float
    rows: tuple[Accuracy, ...]
    trained_on: int
    unknown_author: int


def evaluate(model: StyleModel, texts: Sequence[Text]) -> Evaluation:
    """Scores the model. A corpus with no same-topic text takes that figure from texts held out in training."""
    topics, digests = model.card.topics, set(model.card.digests)
    known = [text for text in texts if text.author in topics]
    fresh = [text for text in known if text.digest not in digests]
    if not fresh:
        raise UsageError(
            f"no text to evaluate on: {len(known)} were trained on and {len(texts) - len(known)} are by other authors; "
            "give new texts by the model's authors"
        )
    answers = model.predict([text.text for text in fresh], top=5)
    listed = ([*(each.author for each in answer.candidates)] for answer in answers)
    ranks = np.array([[*names, text.author].index(text.author) for text, names in zip(fresh, listed, strict=True)])
    labelled = np.array([bool(text.topic and topics[text.author]) for text in fresh])
    same = np.array([text.topic in topics[text.author] for text in fresh])
    tallies = {"all": Tally.of(ranks), "cross-topic": Tally.of(ranks[labelled & ~same])}
    if same.any() or not model.card.same_topic.texts:
        tallies["same-topic"] = Tally.of(ranks[same])
    else:
        tallies["same-topic, held out in training"] = model.card.same_topic
    tallies["sure"] = Tally.of(ranks[[answer.sure for answer in answers]])
    return Evaluation(
        authors=len(topics),
        chance=1 / len(topics),
        rows=tuple(_accuracy(*item) for item in tallies.items()),
        trained_on=len(known) - len(fresh),
        unknown_author=len(texts) - len(known),
    )


def _accuracy(group: str, tally: Tally) -> Accuracy:
    if not tally.texts:
        return Accuracy(group=group, texts=0)
    low, high = binomtest(tally.right, tally.texts).proportion_ci(method="wilson")
    accuracy, top_5 = tally.right / tally.texts, tally.in_top_five / tally.texts
    return Accuracy(group=group, texts=tally.texts, accuracy=accuracy, ci_low=low, ci_high=high, top_5=top_5)
