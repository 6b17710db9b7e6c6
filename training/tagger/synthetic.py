"""Fills the patterns of `patterns.toml` with names and speech from the labelled sentences."""

import random
import re
import string
import tomllib
from collections import defaultdict
from pathlib import Path

from newsvoices.people.lexicon import lexicon
from newsvoices.tagger.segments import CLOSING, OPENING, whole_sentence
from training.tagger.examples import ANY, CUE, NAME, OUTSIDE, QUOTE, Attribution, Example, implied_label, labelled

_PATTERNS = tomllib.loads(Path(__file__).with_name("patterns.toml").read_text("utf-8"))
_AGAINST_THE_NAME = 0.25
"""How often a role that shows gender stands with a name of either gender."""


class Synthesiser:
    """Makes model-labelled sentences."""

    def __init__(self, examples: list[Example], rng: random.Random) -> None:
        self._rng = rng
        self._found: dict[tuple[str, str], list[str]] = defaultdict(list)
        for example in examples:
            self._collect(example)

    def _collect(self, example: Example) -> None:
        sentence, lang = example.sentence, example.lang
        for name in (run for run in example.runs(NAME) if len(run) == 2 and sentence.words[run[0]].istitle()):
            given, surname = sentence.words[name[0]], sentence.words[name[1]]
            self._found[lang, lexicon(lang).name_use(given) or "unlisted"].append(given)
            self._found[lang, "surname"].append(lexicon(lang).uninflected(surname))
        for quote in example.runs(QUOTE):
            if not 4 < len(quote) < 26 or (example.allowed[quote.start : quote.stop, NAME] != OUTSIDE).any():
                continue
            marks = [sentence.marks[word] for word in quote]
            if marks[0] == OPENING and marks[-1] == CLOSING and marks.count(OPENING) == 1:
                self._found[lang, "direct"].append(sentence.phrase(quote[1:-1]).rstrip(".,"))
            elif not any(marks) and (example.allowed[max(0, quote.start - 2) : quote.start, CUE] != OUTSIDE).any():
                self._found[lang, "indirect"].append(sentence.phrase(quote))

    def draw(self, each: int) -> list[Example]:
        """That many sentences from every pattern."""
        return [self._fill(p, lang) for lang, table in _PATTERNS.items() for p in table["patterns"] * each]

    def _fill(self, pattern: str, lang: str) -> Example:
        rng, gender = self._rng, self._rng.choice("FM")
        is_marked = "{role}" in pattern and "/" in _PATTERNS[lang]["role"]
        named_as = rng.choice("FM") if is_marked and rng.random() < _AGAINST_THE_NAME else gender

        def pick(kind: str) -> str:
            return rng.choice(self._found[lang, kind])

        def slot(match: re.Match[str]) -> str:
            match match[1]:
                case "direct" | "indirect" | "surname":
                    return pick(match[1])
                case "half":
                    words = pick("direct").split(",")[0].split()[: rng.randint(3, 9)]
                    opens = pattern[: match.start()].rstrip()[-1] in "«“„"
                    return " ".join([words[0] if opens else words[0].lower(), *words[1:]]).rstrip(".")
                case "name" | "other":
                    return f"{pick(named_as if match[1] == 'name' else rng.choice('FMM'))} {pick('surname')}"
                case "odd":
                    initials = " ".join(
                        f"{letter}." for letter in rng.sample(string.ascii_uppercase, rng.randint(1, 2))
                    )
                    return f"{rng.choice([initials, pick('unlisted')])} {pick('surname')}"
            return str(rng.choice(_PATTERNS[lang][match[1]].split(", ")).split("/")[-(gender == "M")])

        marked_up = re.sub(r"{(\w+)}", lambda match: re.sub("[<>]", "", slot(match)), pattern)
        text, spans = _parse(marked_up.replace("<G ", f"<{gender} "))
        names, fragments = spans.pop("n", []), spans.pop("q", [])
        quotes = []
        if fragments:
            cue = spans.pop("c", None)
            ((kind, (span,)),) = spans.items()
            quotes = [Attribution(kind, span if cue else None, cue[0] if cue else span, fragments)]  # type: ignore[arg-type]
        label = implied_label(quotes, names) if named_as == gender else ANY
        return labelled(whole_sentence(text[0].upper() + text[1:]), lang, quotes=quotes, names=names, label=label)


def _parse(marked_up: str) -> tuple[str, dict[str, list[tuple[int, int]]]]:
    text, opened, spans = "", [], defaultdict(list)
    for piece in re.split(r"(<\S |>)", marked_up):
        if piece.startswith("<"):
            opened.append((piece[1], len(text)))
        elif piece == ">":
            tag, start = opened.pop()
            spans[tag].append((start, len(text)))
        else:
            text += piece
    return text, spans
