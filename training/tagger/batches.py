"""Examples of like length as padded tensors."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from newsvoices.tagger.encoding import PAD, Encoder, Window
from training.tagger.examples import ANY, WORD_HEADS, Example
from training.tagger.network import DEVICE


class Batch(NamedTuple):
    """A row for each sentence. `firsts` marks each word's first piece, which carries that word's labels and scores."""

    pieces: Tensor
    features: Tensor
    firsts: Tensor
    allowed: Tensor
    labels: Tensor


def batches(examples: list[Example], encoder: Encoder, pieces: int, rng: random.Random) -> list[Batch]:
    """Batches of about that many pieces, shuffled. The few sentences of several windows are left out."""
    encoded = [(example, encoder.windows(example.sentence, example.lang)) for example in examples]
    rows = [(example, windows[0]) for example, windows in encoded if len(windows) == 1]
    rows.sort(key=lambda row: len(row[1].pieces) * rng.uniform(0.9, 1.1))
    found = list(map(_batch, _groups(rows, pieces)))
    return rng.sample(found, len(found))


def _groups(rows: list[tuple[Example, Window]], pieces: int) -> Iterator[list[tuple[Example, Window]]]:
    start = 0
    while start < len(rows):
        end = start + max(1, pieces // max(16, len(rows[start][1].pieces)))
        yield rows[start:end]
        start = end


def _batch(rows: list[tuple[Example, Window]]) -> Batch:
    shape = len(rows), max(len(window.pieces) for _, window in rows)
    pieces, features, firsts = np.full(shape, PAD, np.int32), np.zeros(shape, np.int32), np.zeros(shape, bool)
    allowed = np.full((*shape, len(WORD_HEADS)), ANY, np.uint8)
    for row, (example, window) in enumerate(rows):
        pieces[row, : len(window.pieces)] = window.pieces
        features[row, : len(window.pieces)] = window.features
        firsts[row, window.firsts] = True
        allowed[row, window.firsts] = example.allowed
    labels = np.array([example.label for example, _ in rows], np.uint8)
    return Batch(*(torch.tensor(array, device=DEVICE) for array in (pieces, features, firsts, allowed, labels)))
