"""The paper's SVM and a supervised model, over the same fields."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from newsvoices.byline.posts import choose, encode
from newsvoices.inference.model import write_model
from newsvoices.schemas.posts import Post, PostRecords
from training.posts.examples import Example

THRESHOLD = 0.03
"""Low, since nearly every post has an author, and the most probable field wins in any case."""

_SIDES = ("author", "other")
PAPER_GROUPS = {
    "visual": ("short", "length_max", "length_mean", "length_variance", "emphasis", "nodes_per_record"),
    "text": ("unknown_words", "digits", "letters_then_digits"),
    "link": ("linked", "links_on_site", "links_of_one_pattern", "links_identical", "link_holds_text"),
    "context": tuple(f"{kind}_{side}" for kind in ("prefix", "suffix", "attribute", "url") for side in _SIDES),
}


@dataclass(frozen=True)
class Classifier:
    """A fitted estimator with the names of its inputs and its learned context tokens."""

    estimator: Any
    inputs: tuple[str, ...]
    tokens: dict[str, str]

    def posts(self, records: PostRecords) -> list[Post]:
        """What the byline service would give with this model."""
        rows = encode(records.fields, self.inputs, self.tokens)
        return choose(records, self.estimator.predict_proba(rows)[:, 1] if len(rows) else [], THRESHOLD)

    def save(self, folder: Path) -> None:
        """Writes the ONNX graph. The tokens go inside it, so that its checksum covers them."""
        graph = to_onnx(
            self.estimator,
            initial_types=[("fields", FloatTensorType([None, len(self.inputs)]))],
            name="posts",
            options={"zipmap": False},
            target_opset={"": 18, "ai.onnx.ml": 3},
        )
        graph.metadata_props.add(key="context", value=json.dumps(self.tokens, sort_keys=True))
        write_model(folder, graph.SerializeToString(), self.inputs, {"author": THRESHOLD})


def fit_svm(examples: Sequence[Example], without: str | None = None) -> Classifier:
    """The paper's classifier on its own features, less one group of them if named."""
    inputs = tuple(name for group, names in PAPER_GROUPS.items() if group != without for name in names)
    svm = CalibratedClassifierCV(SVC(kernel="rbf", class_weight="balanced"), cv=3, ensemble=False)
    return _fit(make_pipeline(StandardScaler(), svm), examples, inputs, context_tokens(examples, least_sites=1))


def fit_logistic(examples: Sequence[Example]) -> Classifier:
    """Logistic regression on every feature that the extractor gives. Tree ensembles do no better on new sites."""
    features = sorted({name for example in examples for name in example.field.features})
    inputs = (*features, *PAPER_GROUPS["context"], *(f"text_{side}" for side in _SIDES))
    estimator = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=1000))
    return _fit(estimator, examples, inputs, context_tokens(examples, least_sites=4))


def _fit(estimator: Any, examples: Sequence[Example], inputs: tuple[str, ...], tokens: dict[str, str]) -> Classifier:
    rows = encode([example.field for example in examples], inputs, tokens)
    return Classifier(estimator.fit(rows, [int(example.is_author) for example in examples]), inputs, tokens)


def context_tokens(examples: Sequence[Example], least_sites: int) -> dict[str, str]:
    """The tokens seen ten times, 70% of them on one side, each with the input that it counts towards."""
    sides: dict[str, Counter[str]] = defaultdict(Counter)
    sites: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        for token in example.field.context:
            sides[token]["author" if example.is_author else "other"] += 1
            sites[token].add(example.site)
    return {
        token: f"{token.partition(':')[0]}_{side}"
        for token, counts in sides.items()
        for side, count in counts.items()
        if counts.total() >= 10 and count >= 0.7 * counts.total() and len(sites[token]) >= least_sites
    }
