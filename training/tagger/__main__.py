"""Rebuilds the shipped tagger. Run it again to resume."""

import argparse
import logging
from pathlib import Path

from newsvoices.inference.model import SHIPPED
from training.tagger.publish import publish
from training.tagger.recipe import Recipe

parser = argparse.ArgumentParser(prog="python -m training.tagger", description=__doc__)
parser.add_argument("data", type=Path, help="the folder of public data")
parser.add_argument("work", type=Path, help="a folder for checkpoints and the teacher's labels")
parser.add_argument("--model", choices=("student", "teacher"), default="student", help="which network to export")
parser.add_argument("--into", type=Path, default=SHIPPED, help="the folder of models that gets tagger/")
args = parser.parse_args()

logging.basicConfig(format="%(asctime)s %(message)s")
logging.getLogger("training").setLevel(logging.INFO)
args.work.mkdir(parents=True, exist_ok=True)
recipe = Recipe(args.data, args.work)
network = recipe.teacher if args.model == "teacher" else recipe.student
publish(network, recipe.tokenizer, [batch for dev in recipe.dev.values() for batch in dev], args.into / "tagger")
