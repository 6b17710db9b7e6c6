"""The training loop, which resumes from its checkpoint, and scoring with a trained network."""

import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from sklearn.metrics import f1_score
from torch import Tensor

from training.tagger.batches import Batch
from training.tagger.examples import MAN, WOMAN
from training.tagger.losses import label_scores
from training.tagger.network import DEVICE, Network

Step = tuple[Batch, *tuple[Any, ...]]
"""A batch, and whatever else its loss takes."""

_CHECKPOINT_SECONDS = 420
_LOG_EVERY = 100
_WARM_UP = 0.06
_NEW_WEIGHTS_RATE = 1e-3
log = logging.getLogger(__name__)


def _backward(network: Network, loss: Callable[..., Tensor], step: Step) -> Tensor:
    """Leaves the gradients of one step in the network, and gives its loss."""
    network.zero_grad()
    value = loss(network(step[0].pieces, step[0].features), *step)
    value.backward()
    return value.detach()


def fit(network: Network, loss: Callable[..., Tensor], steps: Sequence[Step], rate: float, checkpoint: Path) -> bool:
    """One update for each step, at a rate that rises and then falls to zero. False if all were done before."""
    network.train()
    new = [network.features, *network.heads.parameters()]
    old = [network.pieces, network.positions, *network.embedded.parameters(), *network.layers.parameters()]
    groups = [{"params": new, "peak": _NEW_WEIGHTS_RATE}, {"params": old, "peak": rate}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=DEVICE)
        network.load_state_dict(saved["weights"])
        if (done := saved["done"]) < len(steps):
            optimiser.load_state_dict(saved["optimiser"])
    saved_at, recent = time.monotonic(), torch.zeros((), device=DEVICE)
    for number, step in enumerate(steps[done:], done + 1):
        progress = number / (len(steps) + 1)
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        recent += _backward(network, loss, step)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        if number % _LOG_EVERY == 0:
            log.info("%s: step %d of %d, loss %.4f", checkpoint.stem, number, len(steps), recent / _LOG_EVERY)
            recent.zero_()
        if number == len(steps) or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
            state = optimiser.state_dict() if number < len(steps) else None
            save({"weights": network.state_dict(), "optimiser": state, "done": number}, checkpoint)
            saved_at = time.monotonic()
    return done < len(steps)


def narrow(network: Network, loss: Callable[..., Tensor], steps: Sequence[Step], heads: int, neurons: int) -> None:
    """Keeps in each layer the heads and neurons on which the loss of these steps depends most."""
    usefulness = []
    for step in steps:
        _backward(network, loss, step)
        usefulness.append(torch.stack([layer.usefulness() for layer in network.layers]))
    for layer, own in zip(network.layers, torch.stack(usefulness).sum(0), strict=True):
        layer.narrow(own, heads, neurons)


def save(result: object, path: Path) -> None:
    """Writes all of a file or none of it."""
    partial = path.with_suffix(".partial")
    torch.save(result, partial)
    partial.replace(path)


@torch.no_grad()
def predict(network: Network, batches: Sequence[Batch]) -> list[Tensor]:
    """The scores of each batch."""
    network.eval()
    with torch.autocast(DEVICE, torch.bfloat16):  # Held open so that the weights are cast once.
        return [network(batch.pieces, batch.features).half() for batch in batches]


def sentence_f_score(network: Network, batches: Sequence[Batch]) -> float:
    """The mean F-score of F and M."""
    scored = zip(predict(network, batches), batches, strict=True)
    found = torch.cat([1 << label_scores(scores.float(), batch).argmax(1) for scores, batch in scored])
    wanted = torch.cat([batch.labels for batch in batches])
    return float(f1_score(wanted.cpu(), found.cpu(), labels=[WOMAN, MAN], average="macro"))
