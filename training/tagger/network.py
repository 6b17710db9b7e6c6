"""The encoder with its heads. The teacher and the student differ only in size and in how they are trained."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from newsvoices.tagger.encoding import COLUMNS, FEATURES, PAD, WIDTH

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_POSITIONS = 192
_NOISY_SHARE = 1 / 3
"""Noise is slow to make, and this much of it is enough."""

torch.backends.cuda.enable_flash_sdp(False)  # On a CPU, its gradients are slow for short sentences.


class Dense(nn.Linear):
    """In training, its input can get the noise of rounding each sentence's values to `levels` steps.

    The noise grows with the range of the values, so the network learns to do without the outliers that coarsen int8.
    """

    levels = 0

    @classmethod
    def of(cls, weight: Tensor, bias: Tensor) -> "Dense":
        dense = cls(weight.shape[1], weight.shape[0], device=weight.device)
        dense.load_state_dict({"weight": weight, "bias": bias})
        return dense

    def forward(self, values: Tensor) -> Tensor:
        if self.training and self.levels and torch.rand(()) < _NOISY_SHARE:
            flat = values.flatten(1)
            step = (flat.max(1).values - flat.min(1).values) / self.levels
            noise = torch.empty_like(values).uniform_(-0.5, 0.5).masked_fill_(values == 0, 0)
            values = torch.addcmul(values, noise, step[:, None, None])
        return super().forward(values)


class Layer(nn.Module):
    """One layer of BERT or RoBERTa, whose heads and neurons can be cut out."""

    def __init__(self, pretrained: nn.Module, heads: int) -> None:
        super().__init__()
        part = pretrained.get_submodule
        thirds = [part(f"attention.self.{name}") for name in ("query", "key", "value")]
        self.project = Dense.of(torch.cat([t.weight for t in thirds]), torch.cat([t.bias for t in thirds]))
        self.mix, self.widen, self.shrink = (
            Dense.of(**dict(part(f"{name}.dense").named_parameters()))
            for name in ("attention.output", "intermediate", "output")
        )
        self.mixed, self.shrunk = part("attention.output.LayerNorm"), part("output.LayerNorm")
        self.heads, self.activation = heads, "gelu"

    def forward(self, hidden: Tensor, present: Tensor) -> Tensor:
        thirds = self.project(hidden).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(*thirds, present).transpose(1, 2).flatten(2)
        hidden = self.mixed(hidden + self.mix(attended))
        inner = getattr(functional, self.activation)(self.widen(hidden))
        return self.shrunk(hidden + self.shrink(inner))

    def usefulness(self) -> Tensor:
        """How much the last loss depended on each head, and then on each neuron."""
        by_head, by_neuron = ((dense.weight * dense.weight.grad).sum(0).detach() for dense in (self.mix, self.shrink))
        return torch.cat([by_head.view(self.heads, -1).sum(1), by_neuron]).square()

    def narrow(self, usefulness: Tensor, heads: int, neurons: int) -> None:
        """Keeps that many of the most useful heads and neurons."""
        rows = torch.arange(self.project.out_features, device=DEVICE).view(3, self.heads, -1)
        rows = rows[:, usefulness[: self.heads].topk(heads).indices].flatten(1)
        inner = usefulness[self.heads :].topk(neurons).indices
        self.project = Dense.of(self.project.weight[rows.flatten()], self.project.bias[rows.flatten()])
        self.mix = Dense.of(self.mix.weight[:, rows[0]], self.mix.bias)
        self.widen = Dense.of(self.widen.weight[inner], self.widen.bias[inner])
        self.shrink = Dense.of(self.shrink.weight[:, inner], self.shrink.bias)
        self.heads = heads


class Network(nn.Module):
    """A pretrained encoder, cut to `layers` and to the rows of `pieces`, that scores every piece for every head."""

    def __init__(self, base: str, layers: int, pieces: Sequence[int]) -> None:
        super().__init__()
        encoder = AutoModel.from_pretrained(base, num_hidden_layers=layers, add_pooling_layer=False).float()
        tables, width, heads = encoder.embeddings, encoder.config.hidden_size, encoder.config.num_attention_heads
        first = getattr(tables, "padding_idx", -1) + 1  # RoBERTa counts positions from past its padding piece.
        positions = tables.position_embeddings.weight[first : first + _POSITIONS]
        self.base = base
        self.pieces = nn.Parameter(tables.word_embeddings.weight.detach()[list(pieces)])
        self.positions = nn.Parameter((positions + tables.token_type_embeddings.weight[0]).detach())
        self.features = nn.Parameter(0.005 * torch.randn(FEATURES, width))
        self.embedded = tables.LayerNorm
        self.layers = nn.ModuleList(Layer(layer, heads) for layer in encoder.encoder.layer)
        self.heads = nn.Linear(width, WIDTH)
        nn.init.normal_(self.heads.weight, std=0.01)
        nn.init.constant_(self.heads.bias[COLUMNS["label"]], -5)
        self.to(DEVICE)

    def forward(self, pieces: Tensor, features: Tensor) -> Tensor:
        hidden = functional.embedding(pieces, self.pieces) + functional.embedding(features, self.features)
        hidden = self.embedded(hidden + self.positions[: pieces.shape[1]])
        present = (pieces != PAD)[:, None, None]
        with torch.autocast(DEVICE, torch.bfloat16):
            for layer in self.layers:
                hidden = layer(hidden, present)
        return self.heads(hidden.float())

    def add_rounding_noise(self, levels: int) -> None:
        """Trains from now on as if activations were rounded to that many steps."""
        for module in self.modules():
            if isinstance(module, Dense):
                module.levels = levels
