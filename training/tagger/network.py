"""The encoder with its heads, its batches and its loss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from newsvoices.tagger.encoding import COLUMNS, FEATURES, PAD, WIDTH, Encoder, Window
from training.tagger.examples import ANY, KIND, OUTSIDE, SPEAKER, WORD_HEADS, Example

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_HEAD_WEIGHTS = (1.0, 2.0, 1.5, 1.0, 1.5)
_LABEL_WEIGHT = 10.0
"""A sentence's label counts as much as this many words."""


class Network(nn.Module):
    """A pretrained encoder, cut to `layers` and to the rows of `pieces`, that scores every piece for every head."""

    def __init__(self, base: str, layers: int, pieces: Sequence[int] | None = None) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            base,
            num_hidden_layers=layers,
            add_pooling_layer=False,
            hidden_dropout_prob=0,
            attention_probs_dropout_prob=0,
        )
        if pieces is not None:
            kept = self.encoder.get_input_embeddings().weight.detach()[list(pieces)]
            self.encoder.set_input_embeddings(nn.Embedding.from_pretrained(kept, freeze=False))  # type: ignore[no-untyped-call]
        width = self.encoder.config.hidden_size
        self.features = nn.Embedding(FEATURES, width)
        self.heads = nn.Linear(width, WIDTH)
        nn.init.normal_(self.features.weight, std=0.005)
        nn.init.normal_(self.heads.weight, std=0.01)
        with torch.no_grad():
            self.heads.bias[COLUMNS["label"]] = -5.0

    def forward(self, pieces: Tensor, features: Tensor) -> Tensor:
        embedded = self.encoder.get_input_embeddings()(pieces) + self.features(features)
        with torch.autocast(DEVICE, torch.bfloat16):
            hidden = self.encoder(inputs_embeds=embedded, attention_mask=pieces != PAD).last_hidden_state
        scores: Tensor = self.heads(hidden.float())
        return scores


@dataclass(frozen=True, slots=True)
class Batch:
    """Examples of like length. Each is its first window, which is all of nearly every sentence."""

    examples: list[Example]
    windows: list[Window]

    def word_scores(self, network: Network) -> list[Tensor]:
        """For each example, a row of scores for each word."""
        pieces = pad_sequence([torch.tensor(w.pieces) for w in self.windows], batch_first=True, padding_value=PAD)
        features = pad_sequence([torch.tensor(w.features) for w in self.windows], batch_first=True)
        scores = network(pieces.to(DEVICE), features.to(DEVICE))
        rows = [row for row, window in enumerate(self.windows) for _ in window.firsts]
        firsts = [first for window in self.windows for first in window.firsts]
        return list(scores[rows, firsts].split([len(window.firsts) for window in self.windows]))


def batches(examples: list[Example], encoder: Encoder, pieces: int) -> Iterator[Batch]:
    """Batches of about that many pieces, shortest first. Sentences of several windows are left out."""
    encoded = [(example, encoder.windows(example.sentence, example.lang)) for example in examples]
    batch = Batch([], [])
    for example, (window,) in sorted((e for e in encoded if len(e[1]) == 1), key=lambda e: len(e[1][0].pieces)):
        batch.examples.append(example)
        batch.windows.append(window)
        if len(batch.windows) * len(window.pieces) >= pieces:
            yield batch
            batch = Batch([], [])
    if batch.windows:
        yield batch


def label_scores(words: list[Tensor]) -> Tensor:
    """Scores for F, M and Other: the pooled votes of each sentence's words, against zero."""
    votes = pad_sequence([scores[:, COLUMNS["label"]] for scores in words], batch_first=True, padding_value=-1e4)
    return nn.functional.pad(votes.logsumexp(1), (0, 1))


def loss(batch: Batch, words: list[Tensor]) -> Tensor:
    """Cross-entropy against the allowed classes, or against the teacher's distribution, per word."""
    scores = torch.cat(words)
    allowed = torch.tensor(np.concatenate([example.allowed for example in batch.examples]), device=DEVICE)
    taught = torch.tensor([example.scores is not None for example in batch.examples], device=DEVICE)
    taught_words = taught.repeat_interleave(torch.tensor([len(w) for w in words], device=DEVICE))
    teacher = [
        torch.zeros_like(own) if example.scores is None else torch.tensor(example.scores, device=DEVICE).float()
        for example, own in zip(batch.examples, words, strict=True)
    ]
    labels = torch.tensor([example.label for example in batch.examples], device=DEVICE)
    total = _LABEL_WEIGHT * _entropy(label_scores(words), labels, label_scores(teacher), taught).sum()
    teacher_words = torch.cat(teacher)
    for place, head in enumerate(WORD_HEADS):
        columns = COLUMNS[head]
        losses = _entropy(scores[:, columns], allowed[:, place], teacher_words[:, columns], taught_words)
        if place == KIND:
            losses = losses * (allowed[:, SPEAKER] != OUTSIDE) * (allowed[:, KIND] != ANY)
        total = total + _HEAD_WEIGHTS[place] * losses.sum()
    return total / len(scores)


def _entropy(scores: Tensor, allowed: Tensor, teacher: Tensor, taught: Tensor) -> Tensor:
    log_p = scores.log_softmax(-1)
    barred = (allowed[:, None].long() >> torch.arange(scores.shape[-1], device=DEVICE)) & 1 == 0
    hard = -log_p.masked_fill(barred, -1e4).logsumexp(-1)
    return torch.where(taught, nn.functional.kl_div(log_p, teacher.softmax(-1), reduction="none").sum(-1), hard)
