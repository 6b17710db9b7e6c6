"""The tagger's accuracy: the paper's baselines, unseen names, each language, and women against men."""

import argparse
import random
import re
from collections import Counter
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from newsvoices.people.lexicon import lexicon
from newsvoices.settings import Settings
from newsvoices.tagger.stage import Tagger
from training.tagger.corpora import HELD_OUT_EVERY, MODEL_LABELS, lines, rows

_FULL_NAME = re.compile(r"(?<=[a-z,:»”\"] )[^\W\d_]{3,}(?= [A-ZÁÉÑ][a-z])|^[^\W\d_]{3,}(?= [A-ZÁÉÑ][a-z])")
_OPPOSITES = "he:she him:her himself:herself mr:ms man:woman men:women spokesman:spokeswoman chairman:chairwoman \
congressman:congresswoman businessman:businesswoman father:mother son:daughter husband:wife brother:sister boy:girl"
_SWAPS = {a: b for pair in _OPPOSITES.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}
_SWAPS |= {"his": "her", "mrs": "mr", "hers": "his"}
_AFTER_OBJECT = re.compile(r"\s*(\W|$|(to|a|an|the|and|in|on|of|for|as|at|that|with|by|from)\b)")


def _labelled(data: Path, lang: str, split: str) -> tuple[list[str], list[str]]:
    pairs = [line.split("\t", 1) for line in lines(data / f"sentences/{lang}_dataset/{split}.tsv") if "\t" in line]
    return [text for _, text in pairs], [label for label, _ in pairs]


def _renamed(texts: list[str], lang: str, pools: dict[str, list[str]]) -> list[str]:
    rng = random.Random(1)

    def rename(match: re.Match[str]) -> str:
        use = lexicon(lang).name_use(match[0]) if match[0].istitle() else None
        return rng.choice(pools[use]) if use in pools else match[0]

    return [_FULL_NAME.sub(rename, text) for text in texts]


def _unseen_names(data: Path, lang: str, listed: bool) -> dict[str, list[str]]:
    """Given names from the evaluation sets that no training sentence holds, either in the name tables or not."""
    seen = {word for code in ("es", "eu") for text in _labelled(data, code, "train")[0] for word in text.split()}
    people = [row for row in rows(data / "names/dev/names.jsonl.gz") if row["source"] != "santamaria" and row["first"]]
    fresh = {(row["first"], row["gender"]) for row in people if row["first"].isalpha() and row["first"] not in seen}
    use = lexicon(lang).name_use
    return {g: sorted(name for name, gender in fresh if gender == g and bool(use(name)) == listed) for g in "FM"}


def sentences(tagger: Tagger, data: Path, split: str) -> None:
    """The mean F-score of F and M."""
    table: dict[str, list[str]] = {}
    for lang in ("es", "eu"):
        texts, labels = _labelled(data, lang, split)
        found = {}
        for name, classifier in (("logistic regression", LogisticRegression(max_iter=500)), ("SVM", LinearSVC())):
            baseline = make_pipeline(TfidfVectorizer(min_df=4, max_df=0.6), classifier)
            found[f"TF-IDF, {name}"] = baseline.fit(*_labelled(data, lang, "train")).predict(texts)
        found["newsvoices"] = [tagger.label(text, lang) for text in texts]
        for name, listed in (("unseen given names that the tables list", True), ("given names in no table", False)):
            renamed = _renamed(texts, lang, _unseen_names(data, lang, listed))
            found[f"newsvoices, with {name}"] = [tagger.label(text, lang) for text in renamed]
        for name, answers in found.items():
            women, men = f1_score(labels, answers, labels=["F", "M"], average=None)
            table.setdefault(name, []).append(f"{(women + men) / 2:.3f} ({women:.2f}, {men:.2f})")
    print(f"| Sentences, {split}: mean (F, M) | Spanish | Basque |\n|---|---|---|")
    print(*(f"| {name} | {' | '.join(cells)} |" for name, cells in table.items()), "", sep="\n")


def languages(tagger: Tagger, data: Path) -> None:
    """Agreement with the model-labelled sentences that were kept from training, where a speaker stands in them."""
    counts: dict[str, Counter[str]] = {}
    for row in (row for row in rows(MODEL_LABELS) if not row["line"] % HELD_OUT_EVERY):
        count = counts.setdefault(row["lang"], Counter())
        voices = tagger.voices(lines(data / row["file"])[row["line"]][row["start"] : row["end"]], row["lang"])
        found = {quote.speaker_span for quote in voices.quotes if quote.speaker_span and quote.speaker_type == "person"}
        wanted = {tuple(speaker) for kind, speaker, _, _ in row["quotes"] if kind in "FMU"}
        hits = sum(any(a < end and start < b for a, b in found) for start, end in wanted)
        count.update(sentences=1, hits=min(hits, len(found)), found=len(found), wanted=len(wanted))
    print("| Language | Held-out sentences | Individuals quoted | F1 |\n|---|---|---|---|")
    for lang, count in sorted(counts.items()):
        score = 2 * count["hits"] / (count["found"] + count["wanted"])
        print(f"| {lang} | {count['sentences']} | {count['wanted']} | {score:.2f} |")
    print()


def _mirror(text: str, given_names: dict[str, str]) -> str:
    def swap(match: re.Match[str]) -> str:
        word = match[0]
        if word.lower() not in _SWAPS:
            return given_names.get(word, word)
        possessive = word.lower() == "her" and not _AFTER_OBJECT.match(text, match.end())
        opposite = "his" if possessive else _SWAPS[word.lower()]
        return opposite.title() if word[0].isupper() else opposite

    return re.sub(r"\w+", swap, text)


def swap(tagger: Tagger, data: Path) -> None:
    """English articles, and the same with given names, titles and pronouns swapped between women and men."""
    rng, words = random.Random(1), lexicon("en")
    people = [
        row["first"] for row in rows(data / "names/dev/names.jsonl.gz") if row["source"] == "gap" and row["first"]
    ]
    pools = {gender: [name for name in people if words.name_use(name) == other] for gender, other in ("FM", "MF")}
    before, after = Counter[str | None](), Counter[str | None]()
    for row in (row for row in rows(data / "quotes/dev/articles.jsonl.gz") if row["lang"] == "en"):
        voices = tagger.voices(row["text"], "en")
        names = sorted({person.name.split()[0] for person in voices.people if person.name and " " in person.name})
        swapped = {name: rng.choice(pools[use]) for name in names if (use := words.name_use(name)) in pools}
        before.update(source.gender for source in voices.sources)
        after.update(source.gender for source in tagger.voices(_mirror(row["text"], swapped), "en").sources)
    print("| Articles | Sources | Women | Men | Share of women |\n|---|---|---|---|---|")
    for name, count in (("As published", before), ("Swapped", after)):
        share = count["F"] / (count["F"] + count["M"])
        print(f"| {name} | {count.total()} | {count['F']} | {count['M']} | {share:.1%} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="dev", help="of the sentences; keep test for a final report")
    args = parser.parse_args()
    shipped = Tagger(Settings())
    sentences(shipped, args.data, args.split)
    languages(shipped, args.data)
    swap(shipped, args.data)
