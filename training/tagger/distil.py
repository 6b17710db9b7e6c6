"""Has the teacher label news that nobody labelled, for the student to imitate."""

import logging
import random
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsvoices.people.lexicon import lexicon, lower
from newsvoices.tagger.encoding import COLUMNS, Encoder
from newsvoices.tagger.segments import Sentence
from training.tagger import corpora
from training.tagger.examples import ANY, CUE, KIND, OUTSIDE, SPEAKER, WORD_HEADS, Example, labelled
from training.tagger.fit import predict
from training.tagger.network import Network

SENTENCES = {"es": 6_000, "eu": 6_000, "en": 7_000, "de": 4_500, "fr": 2_000, "it": 1_500, "pt": 1_500, "ca": 1_500}
_LONGEST = 80
log = logging.getLogger(__name__)


def teach(teacher: Network, encoder: Encoder, mixture: corpora.Mixture, data: Path, work: Path) -> list[Example]:
    """Sentences with the teacher's scores. Each language's scores are kept in `work`, and computed only once."""
    taught = []
    for lang, count in SENTENCES.items():
        examples = _choose(corpora.unlabelled(data, lang), lang, mixture.spans, count)
        examples += [example for example in mixture.sentences if example.lang == lang and not example.is_empty]
        kept = work / f"teacher-{lang}.npz"
        if not kept.exists():
            places = {id(example): str(place) for place, example in enumerate(examples)}
            scores = {
                places[id(e)]: found.numpy().astype(np.float16) for e, found in predict(teacher, encoder, examples)
            }
            np.savez(kept, places=[*map(int, scores)], scores=np.concatenate([*scores.values()]))
            log.info("the teacher labelled %d sentences in %s", len(scores), lang)
        saved = np.load(kept)
        examples = [examples[place] for place in saved["places"]]
        ends = np.cumsum([len(example.sentence.words) for example in examples])
        if ends[-1] != len(saved["scores"]):
            raise SystemExit(f"{kept} was made from other sentences; delete it, and any student.pt beside it")
        taught += map(_with_scores, examples, np.split(saved["scores"], ends[:-1]))
    return taught


def _choose(sentences: list[Sentence], lang: str, known: list[Example], count: int) -> list[Example]:
    """A sample that favours sentences with quotation marks, reporting words or women's names."""
    as_cue, anywhere = Counter[str](), Counter[str]()
    for example in (example for example in known if example.lang == lang):
        for word, cue in zip(example.sentence.words, example.allowed[:, CUE], strict=True):
            anywhere[lower(word)] += 1
            as_cue[lower(word)] += cue != OUTSIDE
    cues = {word for word, times in as_cue.items() if 2 * times >= anywhere[word]}
    rng, use = random.Random(lang), lexicon(lang).name_use

    def priority(sentence: Sentence) -> float:
        uses = {use(word) for word in sentence.words[:-1] if word.istitle()}
        speaks = any(sentence.marks) + 2 * (not cues.isdisjoint(map(lower, sentence.words)))
        return float(rng.random() ** (1 / (1 + 2 * speaks + 2 * ("F" in uses) + ("M" in uses))))

    usable = (sentence for sentence in sentences if len(sentence.words) <= _LONGEST)
    return [labelled(sentence, lang) for sentence in sorted(usable, key=priority, reverse=True)[:count]]


def _with_scores(example: Example, scores: NDArray[np.float16]) -> Example:
    """A sentence that people labelled keeps its label, and takes the teacher's spans as plain labels."""
    allowed = np.stack([1 << scores[:, COLUMNS[head]].argmax(1) for head in WORD_HEADS], axis=1).astype(np.uint8)
    allowed[allowed[:, SPEAKER] == OUTSIDE, KIND] = ANY
    if example.label != ANY:
        return Example(example.sentence, example.lang, allowed, example.label)
    votes = np.exp(scores[:, COLUMNS["label"]].astype(np.float32)).sum(0)
    return Example(example.sentence, example.lang, allowed, 1 << int(np.argmax([*votes, 1])), scores)
