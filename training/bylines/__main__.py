"""python -m training.bylines DATA: cross-validates the byline ranker by site, then fits it on the train split."""

import argparse
import zlib
from collections.abc import Sequence
from pathlib import Path

import lightgbm
import numpy as np
from onnxmltools import convert_lightgbm
from onnxmltools.convert.common.data_types import FloatTensorType

from newsvoices.byline.features import FEATURE_SET, to_matrix
from newsvoices.byline.ranker import choose
from newsvoices.byline.scoring import Attempt, markdown_table, score_by_language
from newsvoices.inference.model import SHIPPED, write_model
from training.bylines.examples import Example, make_examples, read_pages

SEED = 0
FOLDS = 5
TREES = 600
PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.06,
    "num_leaves": 12,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.25,
    "lambda_l2": 3,
    "max_bin": 31,
    "extra_trees": True,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "seed": SEED,
    "verbose": -1,
}
THRESHOLDS = {"person": 0.5, "other": 0.6, "listed": 0.05, "beside": 0.25, "elsewhere": 0.7}


def fit(examples: Sequence[Example], columns: dict[str, int]) -> lightgbm.Booster:
    features = to_matrix([row for example in examples for row in example.rows], columns)
    labels = np.array([label for example in examples for label in example.labels])
    weights = np.array([example.weight for example in examples for _ in example.labels])
    return lightgbm.train(PARAMETERS, lightgbm.Dataset(features, labels, weight=weights), TREES)


def cross_validate(examples: Sequence[Example], columns: dict[str, int]) -> list[tuple[Example, Attempt]]:
    """The answer for each labelled page, from a model that saw no page of its site."""

    def fold(example: Example) -> int | None:
        return zlib.crc32(example.page.site.encode()) % FOLDS if example.page.site else None

    answers = []
    for held_out in range(FOLDS):
        model = fit([example for example in examples if fold(example) != held_out], columns)
        for example in examples:
            if example.natural and fold(example) == held_out:
                scores = model.predict(to_matrix(example.rows, columns), num_threads=1) if example.rows else []
                found = [claim.name.text for claim in choose(example.claims, scores, THRESHOLDS)]
                answers.append((example, Attempt(example.page.id, example.page.lang, example.page.authors, found)))
    return answers


def save(model: lightgbm.Booster, columns: dict[str, int], folder: Path) -> None:
    inputs = [("features", FloatTensorType([None, len(columns)]))]
    graph = convert_lightgbm(model, "byline", inputs, zipmap=False)
    # The converter declares one label for any number of rows, which makes ONNX Runtime warn at every call.
    del graph.graph.output[0]
    write_model(folder, graph.SerializeToString(), (FEATURE_SET, *columns), THRESHOLDS)


def columns_of(examples: Sequence[Example]) -> dict[str, int]:
    names = sorted({name for example in examples for row in example.rows for name in row})
    return {name: n for n, name in enumerate(names)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=SHIPPED / "byline")
    args = parser.parse_args()
    examples = make_examples(read_pages(args.data, SEED))
    columns = columns_of(examples)
    print(markdown_table(score_by_language([attempt for _, attempt in cross_validate(examples, columns)])))
    kept = [example for example in examples if example.page.split == "train"]
    save(fit(kept, columns), columns, args.out)


if __name__ == "__main__":
    main()
