"""Rebuilds the shipped body model: `python -m training.body DATA`."""

import argparse
import logging
import random
from pathlib import Path

from newsvoices.inference.model import SHIPPED, write_model
from training.body.examples import choose_vocabulary, read_examples
from training.body.fit import export, fit

SEED = 1

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--out", type=Path, default=SHIPPED / "body")
    args = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("training").setLevel(logging.INFO)
    examples = list(read_examples(args.data / "pages" / "train", random.Random(SEED)))
    tokens = choose_vocabulary(examples)
    vocabulary = {token: place for place, token in enumerate(tokens)}
    network = fit(examples, vocabulary, args.epochs, SEED)
    write_model(args.out, export(network, examples[0].features.inputs(vocabulary)), tokens, {})
