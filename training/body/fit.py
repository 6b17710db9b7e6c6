"""Fits the network, and exports it to ONNX."""

import logging
import random
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from newsvoices.extractor.body.features import Array
from training.body.examples import Example
from training.body.network import Network

_PAGES_PER_STEP = 8
_RATE = 4e-3
_DOUBT = 0.01
"""How far each label is moved towards the other, since some are wrong."""
log = logging.getLogger(__name__)


def join(pages: Sequence[Mapping[str, Array]]) -> dict[str, Tensor]:
    """The inputs of several pages as those of one."""
    shifted, rows, names = [], 0, 0
    for page in pages:
        shifted.append({**page, "ancestors": page["ancestors"] + names, "boxes": page["boxes"] + rows})
        rows, names = rows + len(page["measures"]), names + len(page["names"])
    return {key: torch.from_numpy(np.concatenate([page[key] for page in shifted])) for key in pages[0]}


def _veil(page: Mapping[str, Array], rng: np.random.Generator) -> dict[str, Array]:
    """Hides tokens, on some pages nearly all, as an unknown language or made-up class names would."""
    words, names = page["words"].copy(), page["names"].copy()
    words[rng.random(words.shape) < rng.choice([0.2, 0.2, 0.9])] = 0
    names[:, 1:][rng.random(names[:, 1:].shape) < rng.choice([0.2, 0.2, 0.3, 0.9])] = 0
    return {**page, "words": words, "names": names}


def fit(examples: Sequence[Example], vocabulary: Mapping[str, int], epochs: int, seed: int) -> Network:
    """A network trained on one core."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    rng = np.random.default_rng(seed)
    pages = [{**e.features.inputs(vocabulary), "labels": e.labels, "weights": e.weights} for e in examples]
    network = Network(len(vocabulary), pages[0]["measures"].shape[1])
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=0.2, fused=True)
    starts = range(0, len(pages), _PAGES_PER_STEP)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=epochs * len(starts), pct_start=0.15)
    for epoch in range(epochs):
        random.Random(seed + epoch).shuffle(pages)
        total = 0.0
        for start in starts:
            batch = join([_veil(page, rng) for page in pages[start : start + _PAGES_PER_STEP]])
            labels, weights = batch.pop("labels").float().clamp(_DOUBT, 1 - _DOUBT), batch.pop("weights").float()
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                network(**batch), labels, weights, reduction="sum"
            )
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item()
        log.info("epoch %d: loss %.4f a page", epoch + 1, total / len(pages))
    return network.eval()


def export(network: Network, page: Mapping[str, Array]) -> bytes:
    """The graph, for pages of any length."""
    rows, kinds = torch.export.Dim.DYNAMIC, torch.export.Dim.DYNAMIC
    shapes = {name: {0: kinds if name == "names" else rows} for name in page}
    program = torch.onnx.export(network, kwargs=join([page]), dynamic_shapes=shapes, verbose=False)
    graph = program.model_proto
    for node in graph.graph.node:
        del node.metadata_props[:]  # Stack traces, with the paths of the machine that trained it.
    return bytes(graph.SerializeToString())
