"""Runs the tagger's network over sentences, on the CPU or a GPU."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, RuntimeException
from tokenizers import Tokenizer

from newsvoices.inference.devices import choose_provider, start_session
from newsvoices.inference.model import CPU, find_model
from newsvoices.settings import Settings
from newsvoices.tagger.encoding import LABELS, PAD, WIDTH, Encoder, Window
from newsvoices.tagger.segments import Sentence

Scores = NDArray[np.float32]

_GPU_BATCH_PIECES = 32_768
_OUT_OF_MEMORY = ("Failed to allocate memory", "out of memory", "ALLOC_FAILED")


class TaggerModel:
    """Gives each word a row of scores. A sentence's scores never depend on the other sentences."""

    def __init__(self, settings: Settings) -> None:
        model = find_model("tagger", settings.models, LABELS)
        self.version = model.manifest.version
        self.provider = choose_provider(settings.device)
        self.session = start_session(model, self.provider)
        # The int8 graph scales activations by their range over the whole batch, so it gets one sentence at a time.
        self.batch_pieces = 0 if self.provider == CPU else _GPU_BATCH_PIECES
        self._threads = ThreadPoolExecutor(settings.threads) if settings.threads > 1 else None
        self.encoder = Encoder(Tokenizer.from_file(str(model.folder / "tokenizer.json")))
        self._run([Window([PAD + 1] * 8, [0] * 8, [0])])

    def score(self, texts: Sequence[tuple[Sequence[Sentence], str]]) -> Iterator[Scores]:
        """For each text, given as sentences and a language, the scores of all of its words in order."""
        if not self.batch_pieces:
            return (self._score_singly(self._windows(*text)) for text in texts)
        return self._score_in_batches(texts)

    def _score_singly(self, windows: list[Window]) -> Scores:
        """Cores take a sentence each, since one sentence is too little work to share."""
        each = self._threads.map if self._threads and len(windows) > 1 else map
        return _join([scores for (scores,) in each(self._run, ([window] for window in windows))])

    def _windows(self, sentences: Sequence[Sentence], lang: str) -> list[Window]:
        return [window for sentence in sentences for window in self.encoder.windows(sentence, lang)]

    def _score_in_batches(self, texts: Sequence[tuple[Sequence[Sentence], str]]) -> Iterator[Scores]:
        """The GPU scores one group of texts while the next is tokenised."""
        with ThreadPoolExecutor(1) as gpu:
            running = [gpu.submit(self._score_group, group) for group in self._groups(texts)]
            for group_scores in running:
                yield from group_scores.result()

    def _groups(self, texts: Sequence[tuple[Sequence[Sentence], str]]) -> Iterator[list[list[Window]]]:
        group, pieces = [], 0
        for text in texts:
            group.append(self._windows(*text))
            pieces += sum(len(window.pieces) for window in group[-1])
            if pieces >= _GPU_BATCH_PIECES:
                yield group
                group, pieces = [], 0
        yield group

    def _score_group(self, group: list[list[Window]]) -> list[Scores]:
        waiting = sorted((window for text in group for window in text), key=lambda window: -len(window.pieces))
        scores: dict[int, Scores] = {}
        while waiting:
            longest = len(waiting[0].pieces)
            batch = [w for w in waiting[: max(1, self.batch_pieces // longest)] if 2 * len(w.pieces) > longest]
            try:
                scores.update(zip(map(id, batch), self._run(batch), strict=True))
            except (Fail, RuntimeException) as error:
                if len(batch) == 1 or not any(sign in str(error) for sign in _OUT_OF_MEMORY):
                    raise
                self.batch_pieces = len(batch) * longest // 2
            else:
                del waiting[: len(batch)]
        return [_join([scores[id(window)] for window in text]) for text in group]

    def _run(self, windows: list[Window]) -> list[Scores]:
        """The first window must be the longest."""
        pieces = np.full((len(windows), len(windows[0].pieces)), PAD, np.int32)
        features = np.zeros_like(pieces)
        for row, window in enumerate(windows):
            pieces[row, : len(window.pieces)] = window.pieces
            features[row, : len(window.pieces)] = window.features
        (scores,) = self.session.run(None, {"pieces": pieces, "features": features})
        return [row[window.firsts] for row, window in zip(scores, windows, strict=True)]


def _join(scores: list[Scores]) -> Scores:
    return np.concatenate(scores, dtype=np.float32) if scores else np.empty((0, WIDTH), np.float32)
