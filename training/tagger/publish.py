"""Exports a network, checks that int8 gives the same answers, and writes its folder with a model card."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from newsvoices.inference.model import open_session, write_model
from newsvoices.tagger.encoding import COLUMNS, LABELS, Encoder
from training.tagger.examples import WORD_HEADS, Example
from training.tagger.export import to_onnx
from training.tagger.fit import predict
from training.tagger.network import Network

_LEAST_PARITY = 0.99
_PARITY_EVERY = 5
_CARD = Path(__file__).with_name("card.md")


def publish(network: Network, tokenizer: Tokenizer, dev: list[Example], folder: Path) -> None:
    """Writes nothing when quantisation changes too many of the words' tags."""
    graph = to_onnx(network)
    checked = dev[::_PARITY_EVERY]
    parity = _parity(network, graph, Encoder(tokenizer), checked)
    if parity < _LEAST_PARITY:
        raise SystemExit(f"the int8 graph agrees with the network on only {parity:.2%} of tags")
    write_model(folder, graph, LABELS, {})
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    config = network.encoder.config
    card = _CARD.read_text("utf-8").format(
        base=config.name_or_path,
        layers=config.num_hidden_layers,
        width=config.hidden_size,
        pieces=tokenizer.get_vocab_size(),
        megabytes=len(graph) / 1e6,
        parity=parity,
        sentences=len(checked),
    )
    (folder / "MODEL_CARD.md").write_text(card, "utf-8")


def _parity(network: Network, graph: bytes, encoder: Encoder, examples: list[Example]) -> float:
    session = open_session(graph, "CPUExecutionProvider")
    same = []
    for example, expected in predict(network, encoder, examples):
        (window,) = encoder.windows(example.sentence, example.lang)
        inputs = {"pieces": np.array([window.pieces], np.int32), "features": np.array([window.features], np.int32)}
        found = session.run(None, inputs)[0][0, window.firsts]
        for columns in (COLUMNS[head] for head in WORD_HEADS if head != "kind"):
            same.append(found[:, columns].argmax(1) == expected[:, columns].numpy().argmax(1))
    return float(np.concatenate(same).mean())
