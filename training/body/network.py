"""A small network in which each line consults its neighbours and the boxes around it."""

import torch
from torch import Tensor, nn

from newsvoices.extractor.body.features import BOXES

_EMBEDDING, _WIDTH, _MESSAGE, _ROUNDS = 16, 64, 12, 3
_NEAREST = 3
"""Ancestors that are read one by one. All are also pooled."""
_OFFSETS = (-2, -1, 1, 2)
_REACH = 8


class Round(nn.Module):
    """Each line sends a message, and reads those of its neighbours and the means of those in its boxes."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.send = nn.Linear(_WIDTH, _MESSAGE)
        self.read = nn.Linear(_WIDTH + _MESSAGE * (len(_OFFSETS) + BOXES + 5), _WIDTH)
        self.dropout = nn.Dropout(0.15)
        self.write = nn.Linear(_WIDTH, _WIDTH)

    def forward(self, state: Tensor, near: Tensor, ranges: Tensor, weights: Tensor) -> Tensor:
        normal = self.norm(state)
        messages = self.send(normal).tanh()
        sums = nn.functional.pad(torch.cat([messages * weights, weights], 1).cumsum(0), (0, 0, 1, 0))
        pooled = _rows(sums, ranges[..., 1]) - _rows(sums, ranges[..., 0])
        means = pooled[..., :-1] / (pooled[..., -1:] + 0.5)
        heard = torch.cat([normal, _rows(messages, near).flatten(1), means.flatten(1)], 1)
        updated: Tensor = state + self.write(self.dropout(self.read(heard).relu()))
        return updated


class Network(nn.Module):
    """The log-odds that each line is part of the body. Several pages may be joined into one input."""

    def __init__(self, tokens: int, measures: int) -> None:
        super().__init__()
        self.tokens = nn.Embedding(tokens, _EMBEDDING, padding_idx=0)
        self.tokens.weight.data *= 0.05
        self.enter = nn.Linear(measures + _EMBEDDING * (_NEAREST + 2), _WIDTH)
        self.rounds = nn.ModuleList(Round() for _ in range(_ROUNDS))
        self.leave = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 1))

    def forward(self, measures: Tensor, words: Tensor, names: Tensor, ancestors: Tensor, boxes: Tensor) -> Tensor:
        around = _rows(self._bags(names), ancestors)
        nearest, pooled = around[:, :_NEAREST].flatten(1), around.amax(1)
        state = self.enter(torch.cat([measures, self._bags(words), nearest, pooled], 1)).relu()

        row = torch.ones_like(ancestors[:, :1]).cumsum(0) - 1
        first, stop = boxes[:, -1, :1], boxes[:, -1, 1:]
        near = (row + torch.tensor(_OFFSETS)).maximum(first).minimum(stop - 1)
        starts = torch.cat([(row - _REACH).maximum(first), row + 1, boxes[:, 1, :1], row + 1], 1)
        stops = torch.cat([row, (row + 1 + _REACH).minimum(stop), row, boxes[:, 1, 1:]], 1)
        ranges = torch.cat([boxes, torch.stack([starts, stops], 2)], 1)
        weights = measures[:, :1] + 0.1
        for step in self.rounds:
            state = step(state, near, ranges, weights)
        scores: Tensor = self.leave(state)[:, 0]
        return scores

    def _bags(self, tokens: Tensor) -> Tensor:
        bags: Tensor = self.tokens(tokens).sum(1)
        return bags


def _rows(table: Tensor, places: Tensor) -> Tensor:
    return nn.functional.embedding(places, table)
