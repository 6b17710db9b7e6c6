"""The steps that make the tagger. Each keeps its result, so a step that is done only loads it."""

import copy
import json
import logging
import random
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from newsvoices.tagger.encoding import Encoder
from training.tagger import corpora, vocabulary
from training.tagger.augment import Augmenter
from training.tagger.batches import Batch, batches
from training.tagger.examples import Example
from training.tagger.fit import Step, fit, narrow, predict, save, sentence_f_score
from training.tagger.lessons import Lessons
from training.tagger.losses import imitation_loss, labelled_loss
from training.tagger.network import DEVICE, Network
from training.tagger.synthetic import Synthesiser

SEED = 1
PIECES = 36_000
TEACHER, TEACHER_LAYERS = "FacebookAI/xlm-roberta-base", 12
STUDENT, STUDENT_LAYERS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 6
NARROWING = ((9, 900, 150), (7, 560, 250))
"""Heads and neurons kept in each layer on the way down, and the steps in which the network recovers."""
HEADS, NEURONS = 6, 384
ROUNDING = ((28, 2, 4e-4), (12, 1, 1.5e-4))
"""Levels, passes and rate. The levels are far fewer than int8's 255, so the real rounding hardly changes a score."""
log = logging.getLogger(__name__)


class Recipe:
    """`data` holds the public sets, and `work` the result of each step."""

    def __init__(self, data: Path, work: Path) -> None:
        self._data, self._work = data, work

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return vocabulary.full_tokenizer(TEACHER, self._pieces)

    @cached_property
    def dev(self) -> dict[str, list[Batch]]:
        """The development sentences of each language that has them."""
        examples = list(corpora.sentence_labelled(self._data, "dev"))
        found = {lang: [example for example in examples if example.lang == lang] for lang in ("es", "eu")}
        return {lang: self._batches(own, 2_000, random.Random(SEED)) for lang, own in found.items()}

    @cached_property
    def teacher(self) -> Network:
        """A base-size encoder whose upper layers are fine-tuned on the labelled sets."""
        rng = random.Random(SEED)
        steps = [(batch,) for _ in range(2) for batch in self._batches(self._labelled(rng), 800, rng)]
        torch.manual_seed(SEED)
        teacher = Network(TEACHER, TEACHER_LAYERS, self._pieces)
        teacher.pieces.requires_grad_(False)
        teacher.layers[:3].requires_grad_(False)
        return self._trained("teacher", teacher, labelled_loss, steps, 7e-5)

    @cached_property
    def wide(self) -> Network:
        """The student at full width, which imitates the teacher."""
        lesson = self._lesson("teacher", self.teacher, sentences=4_000)
        torch.manual_seed(SEED)
        wide = Network(STUDENT, STUDENT_LAYERS, self._pieces)
        return self._trained("wide", wide, imitation_loss, _passes(lesson, 3), 2.5e-4)

    @cached_property
    def student(self) -> Network:
        """The wide network's most useful parts, which imitate the whole under the noise of rounding."""
        lesson, rng = self._lesson("wide", self.wide, sentences=15_000), random.Random(SEED)
        student = copy.deepcopy(self.wide)
        student.pieces.requires_grad_(False)
        for layer in student.layers:
            layer.activation = "relu"
        for heads, neurons, steps in NARROWING:
            narrow(student, imitation_loss, rng.choices(lesson, k=25), heads, neurons)
            self._trained(f"narrow-{neurons}", student, imitation_loss, rng.choices(lesson, k=steps), 2.5e-4)
        narrow(student, imitation_loss, rng.choices(lesson, k=25), HEADS, NEURONS)
        for levels, passes, rate in ROUNDING:
            student.add_rounding_noise(levels)
            self._trained(f"student-{levels}", student, imitation_loss, _passes(lesson, passes), rate)
        return student

    @cached_property
    def _pieces(self) -> list[int]:
        """Kept beside the other results, which fit no other vocabulary."""
        kept = self._work / "pieces.json"
        if not kept.exists():
            texts = ((lang, corpora.unlabelled(self._data, lang)) for lang in corpora.LANGUAGES)
            kept.write_text(json.dumps(vocabulary.commonest_pieces(vocabulary.full_tokenizer(TEACHER), texts, PIECES)))
        return list(json.loads(kept.read_text()))

    @cached_property
    def _mixture(self) -> corpora.Mixture:
        return corpora.Mixture(self._data)

    def _labelled(self, rng: random.Random) -> list[Example]:
        """A draw from the labelled sets and the patterns, with other names in it."""
        drawn = self._mixture.draw(rng) + Synthesiser(self._mixture.spans, rng).draw(30)
        return list(map(Augmenter(self._mixture.spans, rng), drawn))

    def _lesson(self, name: str, network: Network, sentences: int) -> list[Step]:
        """That many varied sentences in each language and a draw of labelled ones, with the network's scores."""
        kept = self._work / f"{name}-lesson.pt"
        if not kept.exists():
            rng, known = random.Random(name), self._mixture.spans
            news = [e for lang in corpora.LANGUAGES for e in Lessons(self._data, lang, known).draw(sentences, rng)]
            lesson = self._batches(news + self._labelled(rng), 1_600, rng)
            log.info("%s: scoring %d batches", name, len(lesson))
            save(list(zip(lesson, predict(network, lesson), strict=True)), kept)
        with torch.serialization.safe_globals([Batch]):
            return list(torch.load(kept, map_location=DEVICE))

    def _batches(self, examples: list[Example], pieces: int, rng: random.Random) -> list[Batch]:
        return batches(examples, Encoder(self.tokenizer), pieces, rng)

    def _trained(
        self, name: str, network: Network, loss: Callable[..., Any], steps: list[Step], rate: float
    ) -> Network:
        if fit(network, loss, steps, rate, self._work / f"{name}.pt"):
            for lang, dev in self.dev.items():
                log.info("%s on the development sentences in %s: %.3f", name, lang, sentence_f_score(network, dev))
        return network


def _passes(lesson: list[Step], count: int) -> list[Step]:
    rng = random.Random(SEED)
    return [step for _ in range(count) for step in rng.sample(lesson, len(lesson))]
