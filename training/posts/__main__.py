"""Compares the classifiers of post authors on unseen sites, and saves the one that ships.

With --pages and --usernames it needs no labels: it fits the paper's SVM on that folder, and saves that instead.
"""

import argparse
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from sklearn.model_selection import GroupKFold

from newsvoices.errors import InputError
from newsvoices.extractor.dom import parse
from newsvoices.inference.model import SHIPPED
from training.posts.classifiers import PAPER_GROUPS, Classifier, fit_logistic, fit_svm
from training.posts.examples import Example, Reading, labelled_examples, read, shortened
from training.posts.threads import Thread, f1_scores, read_threads, tally
from training.posts.usernames import WordModel, automatic_examples, rarest

Fit = Callable[[Sequence[Example]], Classifier]
_LEAST_AUTHOR_FIELDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.posts", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds threads/ and unlabelled/")
    parser.add_argument("--pages", type=Path, help="a folder of saved pages (.html or .html.gz) without labels")
    parser.add_argument("--usernames", type=Path, help="one username to a line; default: the labelled authors")
    parser.add_argument("--rarest", type=float, default=0.1, help="the share of usernames that count as rare")
    parser.add_argument("--out", type=Path, default=SHIPPED / "posts", help="the model's folder")
    args = parser.parse_args()

    threads = read_threads(args.data, "train")
    labelled_names = [post.author for thread in threads for post in thread.posts if post.author]
    usernames = args.usernames.read_text("utf-8-sig").splitlines() if args.usernames else labelled_names
    rare = partial(
        rarest, [name for name in usernames if name.strip()], WordModel.from_folder(args.data / "unlabelled")
    )
    dev = [read(thread, parse(thread.content())) for thread in read_threads(args.data, "dev")]

    if args.pages:
        examples = automatic(saved_pages(args.pages), rare(args.rarest))
        if (found := sum(example.is_author for example in examples)) < _LEAST_AUTHOR_FIELDS:
            parser.error(f"{args.pages}: only {found} fields hold a rare username; add pages or raise --rarest")
        model = fit_svm(examples)
        print(f"{found} author fields; F1 on dev, people's labels and all: {cells(score(model, dev))}")
    else:
        readings, supervised = [], []
        for thread in threads:
            tree = parse(thread.content())
            readings.append(read(thread, tree))
            supervised += [
                e for version in (readings[-1], *shortened(thread, tree)) for e in labelled_examples(version)
            ]
        print_label_precision(readings, {share: rare(share) for share in sorted({0.01, args.rarest, 1.0})})
        unsupervised = automatic(readings, rare(args.rarest))
        designs: dict[str, tuple[Fit, list[Example]]] = {
            "SVM, rarest 1%": (fit_svm, automatic(readings, rare(0.01))),
            f"SVM, rarest {args.rarest:.0%}": (fit_svm, unsupervised),
            **{f"The same without {g} features": (partial(fit_svm, without=g), unsupervised) for g in PAPER_GROUPS},
            "Logistic regression, supervised": (fit_logistic, supervised),
        }
        print(
            "\n| Model | Folds, people's labels | Folds, all | Dev, people's labels | Dev, all |\n|---|---|---|---|---|"
        )
        for name, (fit, examples) in designs.items():
            folds = cross_validate(fit, examples, readings)
            print(f"| {name} | {cells(folds)} | {cells(score(fit(examples), dev))} |")
        model = fit_logistic(supervised)
    model.save(args.out)


def saved_pages(folder: Path) -> Iterable[Reading]:
    """The readable pages of a folder and its subfolders."""
    for path in sorted([*folder.rglob("*.html"), *folder.rglob("*.html.gz")]):
        thread = Thread(path, None, str(path))
        try:
            yield read(thread, parse(thread.content()))
        except InputError as error:
            print(f"{path}: left out; {error}")


def automatic(readings: Iterable[Reading], rare: set[str]) -> list[Example]:
    """The fields that rare usernames label."""
    return [example for reading in readings for example in automatic_examples(reading, rare)]


def print_label_precision(readings: list[Reading], lists: dict[float, set[str]]) -> None:
    """How often a field that a rare username marks is the authors' field by the pages' own labels."""
    print("| Rarest | Names | Pages labelled | Author fields | Precision |\n|---|---|---|---|---|")
    for share, rare in lists.items():
        marked = [(r, e.field) for r in readings for e in automatic_examples(r, rare) if e.is_author]
        right = sum(bool(reading.is_author(field)) for reading, field in marked)
        pages = len({reading.thread.path for reading, _ in marked})
        print(f"| {share:.0%} | {len(rare):,} | {pages} | {len(marked)} | {right / max(len(marked), 1):.2f} |")


def cross_validate(fit: Fit, examples: list[Example], readings: list[Reading]) -> tuple[float, float]:
    """Scores each page with a model that saw nothing of its site."""
    tallies = []
    for _, held_out in GroupKFold(5).split(readings, groups=[reading.thread.site for reading in readings]):
        tested = [readings[index] for index in held_out]
        sites = {reading.thread.site for reading in tested}
        model = fit([example for example in examples if example.site not in sites])
        tallies += [(r.thread, tally(r.thread, model.posts(r.records), r.matches)) for r in tested]
    return f1_scores(tallies)


def score(model: Classifier, readings: list[Reading]) -> tuple[float, float]:
    """F1 on the pages that people labelled, and on all."""
    return f1_scores((r.thread, tally(r.thread, model.posts(r.records), r.matches)) for r in readings)


def cells(scores: tuple[float, float]) -> str:
    return " | ".join(f"{value:.3f}" for value in scores)


if __name__ == "__main__":
    main()
