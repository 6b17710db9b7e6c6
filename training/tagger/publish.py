"""Exports a network, checks that int8 gives the same answers, and writes its folder with a model card."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from newsvoices.inference.model import CPU, open_session, write_model
from newsvoices.tagger.encoding import COLUMNS, LABELS, PAD
from training.tagger.batches import Batch
from training.tagger.examples import WORD_HEADS
from training.tagger.export import to_onnx
from training.tagger.fit import predict
from training.tagger.network import Network

_LEAST_PARITY = 0.99
_PARITY_EVERY = 5
_CARD = Path(__file__).with_name("card.md")


def publish(network: Network, tokenizer: Tokenizer, dev: list[Batch], folder: Path) -> None:
    """Writes nothing when quantisation changes too many of the words' tags."""
    graph = to_onnx(network)
    checked = dev[::_PARITY_EVERY]
    parity = _parity(network, graph, checked)
    if parity < _LEAST_PARITY:
        raise SystemExit(f"the int8 graph agrees with the network on only {parity:.2%} of tags")
    write_model(folder, graph, LABELS, {})
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    card = _CARD.read_text("utf-8").format(
        base=network.base,
        layers=len(network.layers),
        width=network.heads.in_features,
        heads=network.layers[0].heads,
        neurons=network.layers[0].widen.out_features,
        pieces=tokenizer.get_vocab_size(),
        megabytes=len(graph) / 1e6,
        parity=parity,
        sentences=sum(len(batch.labels) for batch in checked),
    )
    (folder / "MODEL_CARD.md").write_text(card, "utf-8")


def _parity(network: Network, graph: bytes, batches: list[Batch]) -> float:
    session = open_session(graph, CPU)
    same = []
    for batch, scores in zip(batches, predict(network, batches), strict=True):
        for pieces, features, firsts, expected in zip(*(t.cpu().numpy() for t in (*batch[:3], scores)), strict=True):
            present = pieces != PAD
            (found,) = session.run(None, {"pieces": pieces[None, present], "features": features[None, present]})
            for columns in (COLUMNS[head] for head in WORD_HEADS if head != "kind"):
                same.append(found[0, firsts[present], columns].argmax(1) == expected[firsts, columns].argmax(1))
    return float(np.concatenate(same).mean())
