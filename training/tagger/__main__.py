"""Rebuilds the shipped tagger: `python -m training.tagger DATA WORK`. Run it again to resume."""

import argparse
import logging
import random
from pathlib import Path

import torch

from newsvoices.tagger.encoding import Encoder
from training.tagger import corpora, vocabulary
from training.tagger.augment import Augmenter
from training.tagger.fit import fit, schedule, sentence_f_scores
from training.tagger.network import Network

SEED = 1
TEACHER = "FacebookAI/xlm-roberta-base"
log = logging.getLogger(__name__)


def train_teacher(mixture: corpora.Mixture, encoder: Encoder, work: Path) -> Network:
    """Fine-tunes the upper layers of a base-size encoder on the labelled sets."""
    rng = random.Random(SEED)
    torch.manual_seed(SEED)
    teacher = Network(TEACHER, layers=12)
    teacher.encoder.embeddings.requires_grad_(False)
    teacher.encoder.encoder.layer[:3].requires_grad_(False)
    vary = Augmenter(mixture.spans, rng)
    passes = [[vary(example) for example in mixture.draw(rng)] for _ in range(2)]
    fit(teacher, schedule(passes, encoder, 800, rng), 7e-5, work / "teacher.pt")
    return teacher


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    args.work.mkdir(exist_ok=True)
    encoder = Encoder(vocabulary.full_tokenizer(TEACHER))
    teacher = train_teacher(corpora.Mixture(args.data), encoder, args.work)
    log.info(
        "teacher on dev: %s", sentence_f_scores(teacher, encoder, list(corpora.sentence_labelled(args.data, "dev")))
    )
