"""The second baseline of Wang and Riddell (2022): a fine-tuned transformer, which `training.style` makes."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from newsvoices.inference.model import CPU, open_session
from newsvoices.style.method import Arrays
from newsvoices.style.texts import Scores


class Transformer:
    """Runs an ONNX graph from the `pieces` of one text to its `scores`. The tokenizer cuts the text to length."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._tokenizer = Tokenizer.from_str(arrays["tokenizer"].tobytes().decode())
        self._session = open_session(arrays["graph"].tobytes(), CPU)

    def score(self, texts: Sequence[str]) -> Scores:
        inputs = ({"pieces": np.array([self._tokenizer.encode(text).ids], np.int64)} for text in texts)
        return np.concatenate([self._session.run(None, pieces)[0] for pieces in inputs])[..., None]
