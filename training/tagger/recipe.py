"""The steps that make the tagger. Each keeps a checkpoint, so a step that is done only loads its result."""

import json
import logging
import random
from functools import cached_property
from pathlib import Path

import torch
from tokenizers import Tokenizer

from newsvoices.tagger.encoding import Encoder
from training.tagger import corpora, distil, vocabulary
from training.tagger.augment import Augmenter
from training.tagger.examples import Example
from training.tagger.fit import fit, schedule, sentence_f_scores
from training.tagger.network import Network
from training.tagger.synthetic import Synthesiser

SEED = 1
TEACHER = "FacebookAI/xlm-roberta-base"
STUDENT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
STUDENT_LAYERS = 6
STUDENT_PIECES = 36_000
log = logging.getLogger(__name__)


class Recipe:
    """`data` holds the public sets, and `work` the checkpoints and the teacher's labels."""

    def __init__(self, data: Path, work: Path) -> None:
        self._data, self._work = data, work
        self._mixture = corpora.Mixture(data)
        self.dev = list(corpora.sentence_labelled(data, "dev"))
        self.teacher_tokenizer = vocabulary.full_tokenizer(TEACHER)

    @cached_property
    def _pieces(self) -> list[int]:
        """Kept beside the checkpoints, which fit no other vocabulary."""
        kept = self._work / "pieces.json"
        if not kept.exists():
            texts = ((lang, corpora.unlabelled(self._data, lang)) for lang in distil.SENTENCES)
            kept.write_text(json.dumps(vocabulary.commonest_pieces(self.teacher_tokenizer, texts, STUDENT_PIECES)))
        return list(json.loads(kept.read_text()))

    @cached_property
    def student_tokenizer(self) -> Tokenizer:
        return vocabulary.full_tokenizer(TEACHER, self._pieces)

    @cached_property
    def teacher(self) -> Network:
        """A base-size encoder whose upper layers are fine-tuned on the labelled sets."""
        torch.manual_seed(SEED)
        teacher = Network(TEACHER, layers=12)
        teacher.encoder.embeddings.requires_grad_(False)
        teacher.encoder.encoder.layer[:3].requires_grad_(False)
        return self._train("teacher", teacher, self.teacher_tokenizer, [[]] * 2, batch=800, rate=7e-5)

    @cached_property
    def taught(self) -> list[Example]:
        """News sentences with the teacher's scores."""
        return distil.teach(self.teacher, Encoder(self.teacher_tokenizer), self._mixture, self._data, self._work)

    @cached_property
    def student(self) -> Network:
        """The small encoder. Each pass holds the labelled sets, half of what the teacher labelled, and new patterns."""
        synthesiser = Synthesiser(self._mixture.spans, random.Random(SEED))
        extras = [self.taught[number % 2 :: 2] + synthesiser.draw(22) for number in range(4)]
        torch.manual_seed(SEED)
        student = Network(STUDENT, STUDENT_LAYERS, self._pieces)
        return self._train("student", student, self.student_tokenizer, extras, batch=1500, rate=2.5e-4)

    def _train(
        self, name: str, network: Network, tokenizer: Tokenizer, extras: list[list[Example]], batch: int, rate: float
    ) -> Network:
        rng, encoder = random.Random(SEED), Encoder(tokenizer)
        vary = Augmenter(self._mixture.spans, rng)
        passes = [[vary(example) for example in self._mixture.draw(rng) + extra] for extra in extras]
        if fit(network, schedule(passes, encoder, batch, rng), rate, self._work / f"{name}.pt"):
            log.info("%s on the development sentences: %s", name, sentence_f_scores(network, encoder, self.dev))
        return network
