"""The training loop, which resumes from its checkpoint, and scoring with a trained network."""

import logging
import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from newsvoices.tagger.encoding import Encoder
from training.tagger.examples import MAN, WOMAN, Example
from training.tagger.network import DEVICE, Batch, Network, batches, label_scores, loss

_CHECKPOINT_SECONDS = 420
_WARM_UP = 0.05
_NEW_WEIGHTS_RATE = 1e-3
log = logging.getLogger(__name__)


def fit(network: Network, steps: list[Batch], rate: float, checkpoint: Path) -> bool:
    """One update for each batch, at a rate that rises and then falls to zero. False if all were done before."""
    network.to(DEVICE).train()
    trained = {name: weights for name, weights in network.named_parameters() if weights.requires_grad}
    groups = [
        {"params": [w for name, w in trained.items() if name.startswith("encoder.") == old], "peak": peak}
        for old, peak in ((True, rate), (False, _NEW_WEIGHTS_RATE))
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=DEVICE)
        network.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    saved_at, recent = time.monotonic(), 0.0
    for step, batch in enumerate(steps[done:], done + 1):
        progress = step / (len(steps) + 1)
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        value = loss(batch, batch.word_scores(network))
        value.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        recent += value.item()
        if step % 50 == 0:
            log.info("%s: step %d of %d, loss %.3f", checkpoint.stem, step, len(steps), recent / 50)
            recent = 0.0
        if step == len(steps) or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
            partial = checkpoint.with_suffix(".partial")
            torch.save({"weights": trained, "optimiser": optimiser.state_dict(), "done": step}, partial)
            partial.replace(checkpoint)
            saved_at = time.monotonic()
    return done < len(steps)


def schedule(passes: list[list[Example]], encoder: Encoder, pieces: int, rng: random.Random) -> list[Batch]:
    """Each pass in batches, shuffled within the pass."""
    steps = []
    for examples in passes:
        found = list(batches(rng.sample(examples, len(examples)), encoder, pieces))
        steps += rng.sample(found, len(found))
    return steps


@torch.no_grad()
def predict(network: Network, encoder: Encoder, examples: list[Example]) -> Iterator[tuple[Example, Tensor]]:
    """Each example with its words' scores, shortest first."""
    network.eval()
    with torch.autocast(DEVICE, torch.bfloat16):  # Held open so that the weights are cast once.
        for batch in batches(examples, encoder, 1500):
            yield from zip(batch.examples, (s.float().cpu() for s in batch.word_scores(network)), strict=True)


def sentence_f_scores(network: Network, encoder: Encoder, examples: list[Example]) -> dict[str, float]:
    """The mean F-score of F and M, by language."""
    hits, totals = Counter[tuple[str, int]](), Counter[tuple[str, int]]()
    for example, scores in predict(network, encoder, examples):
        found = 1 << int(label_scores([scores]).argmax())
        hits[example.lang, found] += 2 * (found == example.label)
        totals.update([(example.lang, found), (example.lang, example.label)])
    return {lang: sum(hits[lang, g] / totals[lang, g] for g in (WOMAN, MAN)) / 2 for lang, _ in sorted(totals)}
