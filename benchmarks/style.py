"""Attribution by style beside a character n-gram SVM: `python -m benchmarks.style DATA`.

Each method trains in a process of its own, whose CPU time and peak memory include its start.
"""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from newsvoices.style.evaluation import evaluate
from newsvoices.style.files import read_corpus
from newsvoices.style.model import StyleModel
from newsvoices.style.ngrams import VIEWS
from newsvoices.style.texts import Text

METHODS = ("ngrams", "function-words", "character-svm")
TRAIN = (sys.executable, "-m", "newsvoices", "style", "train")
CHARACTER_SVM = """
import gzip, json, sys
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

train, dev = ([json.loads(line) for line in gzip.open(path)] for path in sys.argv[1:])
grams = TfidfVectorizer(analyzer="char", ngram_range=(1, 4), lowercase=False, sublinear_tf=True, min_df=2)
svm = make_pipeline(grams, LinearSVC(random_state=0))
svm.fit([row["text"] for row in train], [row["author"] for row in train])
print(svm.score([row["text"] for row in dev], [row["author"] for row in dev]))
"""


def run(*command: str | Path) -> tuple[str, str]:
    """A command's output, and its CPU seconds and peak megabytes as two cells."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"}) as job:
        output = job.stdout.read()
        _, status, usage = os.wait4(job.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return output, f"{usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss / 1024:.0f}"


def cells(model: StyleModel, dev: list[Text]) -> str:
    """Accuracy, top-5, the mean probability of the first candidate, and the sure answers."""
    every, *_, sure = evaluate(model, dev).rows
    claimed = np.mean([answer.candidates[0].probability for answer in model.predict([text.text for text in dev])])
    marked = f"{sure.texts} of {every.texts}" + (f", {sure.accuracy:.1%} right" if sure.texts else "")
    return (
        f"{every.accuracy:.3f} ({every.ci_low:.2f}-{every.ci_high:.2f}) | {every.top_5:.3f} | {claimed:.3f} | {marked}"
    )


def views_alone(model: StyleModel, dev: list[Text]) -> str:
    """What each view of the default method would score without the others."""
    guesses = np.array(list(model.card.topics))[model.scorer.score([text.text for text in dev]).argmax(1)]
    accuracies = (guesses == np.array([[text.author] for text in dev])).mean(0)
    return ", ".join(f"{view} {accuracy:.3f}" for view, accuracy in zip(VIEWS, accuracies, strict=True))


def strangers(train: list[Text], dev: list[Text]) -> str:
    """How often the default method is sure of a text whose author it has never seen."""
    absent = sorted({text.author for text in train})[::5]
    model = StyleModel.train([text for text in train if text.author not in absent])
    answers = model.predict([text.text for text in dev if text.author in absent])
    return f"{sum(answer.sure for answer in answers)} of {len(answers)}"


def write_crowd(source: Path, target: Path, authors: int, each: int) -> None:
    """Invents authors, whose texts of 500 words are spliced from runs of four by one real author."""
    rng, words = random.Random(0), defaultdict(list)
    for text in read_corpus(str(source), Text)[0]:
        words[text.author] += text.text.split(" ")
    pools = list(words.values())
    with target.open("w", encoding="utf-8") as file:
        for number in range(authors * each):
            pool = pools[number // each % len(pools)]
            text = " ".join(" ".join(pool[start : start + 4]) for start in rng.sample(range(len(pool)), 125))
            print(json.dumps({"author": number // each, "topic": number % 6, "text": text}), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=METHODS)
    parser.add_argument("--transformer", metavar="OPTIONS", help="also run training.style with these options")
    parser.add_argument("--authors", type=int, default=500, help="invented authors for the row on scale; 0 for none")
    parser.add_argument("--each", type=int, default=20, help="texts by each invented author")
    args = parser.parse_args()
    attribution = args.data / "attribution"
    with tempfile.TemporaryDirectory() as name:
        # All training comes first, because a child's peak memory starts from its parent's size.
        work, trained = Path(name), []
        for corpus in ("rmrb", "c50"):
            train, dev = (attribution / split / f"{corpus}.jsonl.gz" for split in ("train", "dev"))
            for method in [*args.methods, *(["transformer"] if args.transformer else [])]:
                folder = work / f"{corpus}-{method}"
                command = {
                    "character-svm": (sys.executable, "-c", CHARACTER_SVM, train, dev),
                    "transformer": (
                        sys.executable,
                        "-m",
                        "training.style",
                        train,
                        folder,
                        *shlex.split(args.transformer or ""),
                    ),
                }.get(method, (*TRAIN, train, "--model", folder, "--method", method))
                trained.append((corpus, method, folder, train, dev, *run(*command)))
        last = []
        if args.authors:
            write_crowd(attribution / "train" / "c50.jsonl.gz", work / "crowd.jsonl", args.authors, args.each)
            _, cost = run(*TRAIN, work / "crowd.jsonl", "--model", work / "crowd")
            last.append(f"| {args.authors} authors, {args.authors * args.each:,} texts | ngrams | | | | | {cost} |")

        print(
            "| Corpus | Method | Accuracy (95%) | Top-5 | Mean probability | Sure | CPU s | MB |\n" + "|---" * 8 + "|"
        )
        for corpus, method, folder, train, dev, output, cost in trained:
            if method == "character-svm":
                print(f"| {corpus} | {method} | {float(output):.3f} | | | | {cost} |")
                continue
            model, texts = StyleModel.load(folder), read_corpus(str(dev), Text)[0]
            print(f"| {corpus} | {method} | {cells(model, texts)} | {cost} |")
            if method == "ngrams":
                last.append(f"\nEach view alone on {corpus}: {views_alone(model, texts)}")
                last.append(f"Sure of texts by absent authors: {strangers(read_corpus(str(train), Text)[0], texts)}")
        print(*last, sep="\n")


if __name__ == "__main__":
    main()
