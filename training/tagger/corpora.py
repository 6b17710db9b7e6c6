"""Reads each labelled set as examples. Sets whose licence is non-commercial are left out."""

import gzip
import json
import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from newsvoices.tagger.segments import Sentence, Span, split_sentences, whole_sentence
from training.tagger.examples import LABELS, Attribution, Example, SpeakerType, implied_label, labelled

LANGUAGES = ("en", "es", "eu", "de", "fr", "it", "pt", "ca")
MODEL_LABELS = Path(__file__).with_name("model_labels.jsonl.gz")
HELD_OUT_EVERY = 16
"""Every line of a file whose number this divides is kept from training, for `benchmarks/` to score on."""

_MORE_TEXT = ("quotes/train/articles.jsonl.gz", "persons/train/ner.jsonl.gz", "pages/train/pages.jsonl.gz")
_PERSON_SETS = frozenset({"uner-bosque", "uner-set", "uner-ddt", "winer"})
_PRONOUNS: dict[str, SpeakerType] = {"she": "F", "he": "M", "they": "O"}
_SPEECH = re.compile(
    r"\b(said|say|told|tell|according to|add(ed|ing|s)|wrote|writ(es|ing)|not(ed|es|ing)|report(ed|s)\b|announc(ed|es)"
    r"|suggested|continued|tweet|argu(ed|es|ing)|explain|declar(ed|ing)|acknowledg|conclud|recall|claim(ed|s|ing)"
    r"|responded|replied|stat(ed|ing)|warn|insist|admitt|confirmed|asserted|conceded|remarked|stressed|complained)"
)
_NO_SPEECH = re.compile(r"(seem|appear|want|hop(e|ing)|plan|support|oppos|fear|kn[eo]w|decid|seek|sought|expect|like)")


@cache
def rows(path: Path) -> list[dict[str, Any]]:
    """A gzipped file of JSON Lines."""
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


@cache
def lines(path: Path) -> list[str]:
    """A text file, gzipped or not, cut at line feeds alone."""
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode().split("\n")


def model_labelled(data: Path) -> Iterator[Example]:
    """Sentences whose spans a language model labelled. A sentence label by people outranks the implied one."""
    for row in (row for row in rows(MODEL_LABELS) if row["line"] % HELD_OUT_EVERY):
        line = lines(data / row["file"])[row["line"]]
        quotes = [Attribution(*quote) for quote in row["quotes"]]
        text = line[row["start"] : row["end"]]
        implied = implied_label(quotes, [(start, end) for start, end in row["names"] if " " in text[start:end]])
        label = LABELS[line.partition("\t")[0]] if row["file"].endswith(".tsv") else implied
        yield labelled(whole_sentence(text), row["lang"], quotes=quotes, names=row["names"], label=label)


def sentence_labelled(data: Path, split: str) -> Iterator[Example]:
    """The Spanish and Basque sentences labelled F, M or Other, less those that `model_labelled` gives."""
    taken = {(row["file"], row["line"]) for row in rows(MODEL_LABELS)}
    for lang in ("es", "eu"):
        file = f"sentences/{lang}_dataset/{split}.tsv"
        for number, line in enumerate(lines(data / file)):
            label, _, text = line.partition("\t")
            if text.strip() and (file, number) not in taken and (split != "train" or number % HELD_OUT_EVERY):
                yield labelled(whole_sentence(text), lang, label=LABELS[label])


def polnear(data: Path) -> Iterator[Example]:
    """PolNeAR's sentences whose every cue is plainly speech or plainly not, since it also marks beliefs and plans."""
    for row in rows(data / "quotes/train/articles.jsonl.gz"):
        if row["source"] == "polnear":
            for sentence in split_sentences(row["text"], "en"):
                if (quotes := _speech(row, sentence)) is not None:
                    yield labelled(sentence, "en", quotes=quotes)


def _speech(row: dict[str, Any], sentence: Sentence) -> list[Attribution] | None:
    start, end = sentence.span(range(len(sentence.words)))

    def within(span: Span | None) -> bool:
        return span is not None and start <= span[0] < end

    quotes = []
    for quote in row["quotes"]:
        if not within(quote["cue"]) and not (quote["start"] < end and quote["end"] > start):
            continue
        if not within(quote["cue"]) or not within(quote["speaker_span"]):
            return None
        cue = row["text"][slice(*quote["cue"])].lower()
        if _SPEECH.search(cue):
            speaker_type = _PRONOUNS.get(row["text"][slice(*quote["speaker_span"])].lower(), "?")
            quotes.append(
                Attribution(speaker_type, quote["speaker_span"], quote["cue"], [(quote["start"], quote["end"])])
            )
        elif not _NO_SPEECH.search(cue):
            return None
    return quotes


def persons(data: Path) -> Iterator[Example]:
    """Sentences with the names of people marked."""
    for row in rows(data / "persons/train/ner.jsonl.gz"):
        if row["source"] in _PERSON_SETS:
            for sentence in split_sentences(row["text"], row["lang"]):
                yield labelled(sentence, row["lang"], names=row["persons"])


def unlabelled(data: Path, lang: str) -> list[Sentence]:
    """A language's news sentences, each once, less any that are held out for development."""
    held_out = [row["text"] for row in rows(data / "quotes/dev/articles.jsonl.gz") if row["lang"] == lang]
    if lang in ("es", "eu"):
        held_out += [line.partition("\t")[2] for line in lines(data / f"sentences/{lang}_dataset/dev.tsv")]
    news = lines(data / f"unlabelled/{lang}.txt.gz")
    held_out += news[::HELD_OUT_EVERY]
    texts = news + [row["text"] for path in _MORE_TEXT for row in rows(data / path) if _adds_text(row, lang)]
    seen = {tuple(sentence.words) for text in held_out for sentence in split_sentences(text, lang)}
    fresh = {tuple(sentence.words): sentence for text in texts for sentence in split_sentences(text, lang)}
    return [sentence for words, sentence in fresh.items() if words not in seen]


def _adds_text(row: dict[str, Any], lang: str) -> bool:
    """The German quotes are left out whole, so that they show how the tagger does on a set that it never saw."""
    return row["lang"] == lang and bool(row["text"]) and row["source"] != "uhh"


class Mixture:
    """The labelled sets, and the share of each that one pass draws."""

    def __init__(self, data: Path) -> None:
        self.spans = list(model_labelled(data))
        self.sentences = list(sentence_labelled(data, "train"))
        self._polnear = list(polnear(data))
        self._persons = list(persons(data))

    def draw(self, rng: random.Random) -> list[Example]:
        """One pass: all that shows a quote or a name, and a sample of the rest."""
        drawn = []
        for examples, full, empty in (
            (self.spans, 1.0, 0.5),
            (self.sentences, 1.0, 0.3),
            (self._polnear, 0.25, 0.06),
            (self._persons, 0.15, 0.02),
        ):
            drawn += [example for example in examples if rng.random() < (empty if example.is_empty else full)]
        return drawn
