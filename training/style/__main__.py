"""Makes a model for `newsvoices style predict`: `python -m training.style CORPUS DIR --base NAME`."""

import argparse
import logging
from dataclasses import fields
from pathlib import Path

from newsvoices.cli.rows import Row
from newsvoices.errors import UsageError
from newsvoices.style.files import read_corpus
from newsvoices.style.model import StyleModel
from newsvoices.style.texts import Text
from training.style.fit import Recipe

log = logging.getLogger("training.style")


def train(corpus: str, folder: Path, recipe: Recipe) -> list[Row]:
    """Trains on all but the test split, and returns the rows that could not be read."""
    texts, faults = read_corpus(corpus, Text)
    StyleModel.train([text for text in texts if text.split != "test"], "transformer", recipe.fit).save(folder)
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("corpus", help="JSON Lines or CSV; its validation split, if any, picks the epoch")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--base", required=True, help="a Hugging Face model's name or folder")
    parser.add_argument("--layers", type=int, help="keep only the lowest layers")
    parser.add_argument("--pieces", type=int, default=Recipe.pieces, help="pieces read from the start of a text")
    parser.add_argument("--epochs", type=int, default=Recipe.epochs, help="passes over the texts")
    parser.add_argument("--rate", type=float, default=Recipe.rate, help="the highest learning rate")
    parser.add_argument("--freeze-embeddings", action="store_true", help="much faster with a large vocabulary")
    parser.add_argument("--seed", type=int, default=Recipe.seed, help="fixes the order and the new weights")
    args = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    try:
        faults = train(args.corpus, args.folder, Recipe(*(getattr(args, field.name) for field in fields(Recipe))))
    except (UsageError, OSError) as error:
        parser.exit(2, f"{error}\n")
    parser.exit(bool(faults), "".join(f"{fault['error']}\n" for fault in faults))


if __name__ == "__main__":
    main()
