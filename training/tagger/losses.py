"""What the teacher and the student each minimise, per word."""

import torch
from torch import Tensor
from torch.nn import functional

from newsvoices.tagger.encoding import COLUMNS
from training.tagger.batches import Batch
from training.tagger.examples import KIND, OUTSIDE, SPEAKER, WORD_HEADS

_HEAD_WEIGHTS = (1.0, 2.0, 1.5, 1.0, 1.5)
_LABEL_WEIGHT = 10.0
"""A sentence's label counts as much as this many words."""
_TEMPERATURE = 2.0
_LABELLED_SHARE = 0.2


def label_scores(scores: Tensor, batch: Batch) -> Tensor:
    """Scores for F, M and Other: the pooled votes of each sentence's words, against zero."""
    votes = scores[..., COLUMNS["label"]].masked_fill(~batch.firsts[..., None], -1e4)
    return functional.pad(votes.logsumexp(1), (0, 1))


def labelled_loss(scores: Tensor, batch: Batch) -> Tensor:
    """Cross-entropy against the classes that the labels allow."""

    def entropy(scores: Tensor, allowed: Tensor) -> Tensor:
        barred = (allowed[..., None] >> torch.arange(scores.shape[-1], device=scores.device)) & 1 == 0
        return -scores.log_softmax(-1).masked_fill(barred, -1e4).logsumexp(-1)

    words = [entropy(scores[..., COLUMNS[head]], batch.allowed[..., place]) for place, head in enumerate(WORD_HEADS)]
    return _total(
        words, batch.allowed[..., SPEAKER] != OUTSIDE, entropy(label_scores(scores, batch), batch.labels), batch
    )


def imitation_loss(scores: Tensor, batch: Batch, teacher: Tensor) -> Tensor:
    """Divergence from the teacher's softened distributions, and a little of the labelled loss."""

    def divergence(own: Tensor, taught: Tensor) -> Tensor:
        own, taught = (own / _TEMPERATURE).log_softmax(-1), (taught / _TEMPERATURE).log_softmax(-1)
        return (taught.exp() * (taught - own)).sum(-1)

    teacher = teacher.float()
    words = [divergence(scores[..., COLUMNS[head]], teacher[..., COLUMNS[head]]) for head in WORD_HEADS]
    speaks = 1 - (teacher[..., COLUMNS["speaker"]] / _TEMPERATURE).softmax(-1)[..., 0]
    labels = divergence(label_scores(scores, batch), label_scores(teacher, batch))
    return _total(words, speaks, labels, batch) + _LABELLED_SHARE * labelled_loss(scores, batch)


def _total(words: list[Tensor], speaks: Tensor, labels: Tensor, batch: Batch) -> Tensor:
    """Only a speaker has a kind."""
    words[KIND] = words[KIND] * speaks
    weighted = sum(weight * losses for weight, losses in zip(_HEAD_WEIGHTS, words, strict=True))
    return ((weighted * batch.firsts).sum() + _LABEL_WEIGHT * labels.sum()) / batch.firsts.sum()
