"""The first baseline of Wang and Riddell (2022): a linear SVM on the frequencies of function words."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from functionwords import FunctionWords
from numpy.typing import NDArray
from scipy import sparse

from newsvoices import languages
from newsvoices.detection import detect_language
from newsvoices.errors import UsageError
from newsvoices.style.method import Arrays, Trial
from newsvoices.style.ngrams import UNSPACED
from newsvoices.style.texts import Indices, Scores, Text, one_group_each

Matrix = NDArray[np.float64]

_QUOTED = re.compile(r'“[^“”]*”|「[^「」]*」|"[^"\n]*"')


def count(texts: Sequence[str], words: Sequence[str]) -> Matrix:
    """The counts that `FunctionWords.transform` gives, without its search for every pair of words in every text."""
    if re.match(f"[{UNSPACED}]", words[0]):
        joined = ["".join(text.split()) for text in texts]
        found = np.array([[text.count(word) for word in words] for text in joined], float)
        holds = sparse.csr_array([[word in longer and word != longer for word in words] for longer in words])
        return np.asarray(found - found @ holds)
    contractions = {word: re.compile(rf"\b{word}\b") for word in words if not word.isalpha()}
    rows = []
    for text in map(str.lower, texts):
        counts = Counter(re.findall(r"\w+", text))
        counts.update({word: len(pattern.findall(text)) for word, pattern in contractions.items() if word in text})
        rows.append([counts.get(word, 0) for word in words])
    return np.array(rows, float)


def frequencies(texts: Sequence[str], word_list: str) -> Matrix:
    """Each word's share of the function words outside quotations."""
    counts = count([_QUOTED.sub(" ", text) for text in texts], FunctionWords(word_list).function_words)
    return np.asarray(counts / counts.sum(1, keepdims=True).clip(min=1))


class FunctionWordSvm:
    """One linear SVM for each pair of authors. An author's score falls with each of those duels that they lose."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    def score(self, texts: Sequence[str]) -> Scores:
        return _duel(self.arrays, frequencies(texts, str(self.arrays["word_list"])))


def _duel(svm: Arrays, rows: Matrix) -> Scores:
    authors = len(svm["starts"])
    first, second = np.triu_indices(authors, 1)
    scores = []
    for likeness in (rows - svm["mean"]) / svm["scale"] @ svm["support"].T:
        # In LIBSVM's layout, a vector has one coefficient for each author but its own.
        sums = np.add.reduceat(svm["coefficients"] * likeness, svm["starts"], axis=1)
        margins = sums[second - 1, first] + sums[first, second] + svm["intercepts"]
        losses = np.bincount(np.where(margins > 0, second, first), minlength=authors)
        lead = np.bincount(first, margins, authors) - np.bincount(second, margins, authors)
        scores.append(-np.log(1 + losses - lead / (2 * (1 + abs(lead)))))  # The lead only breaks ties.
    return np.array(scores, np.float32).reshape(len(rows), authors, 1)


def _train(rows: Matrix, labels: Indices) -> Arrays:
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    scaler = StandardScaler()
    standard = scaler.fit_transform(rows)
    svm = SVC(kernel="precomputed", C=1).fit(standard @ standard.T, labels)
    sign = -1 if len(svm.classes_) == 2 else 1  # scikit-learn flips the signs of a binary model.
    return {
        "mean": scaler.mean_,
        "scale": scaler.scale_,
        "support": standard[svm.support_],
        "starts": np.cumsum(svm.n_support_) - svm.n_support_,
        "coefficients": sign * svm.dual_coef_,
        "intercepts": sign * svm.intercept_,
    }


def _word_list(texts: Sequence[Text]) -> str:
    sample = texts[:: len(texts) // 25 + 1]
    ((lang, _),) = Counter(text.lang or detect_language(text.text) or "" for text in sample).most_common(1)
    lists = {code: own["function_words"] for code, own in languages.tables("style").items() if "function_words" in own}
    if lang not in lists:
        raise UsageError(
            f"no function words for the language {lang!r} (known: {', '.join(lists)}); use --method ngrams"
        )
    return str(lists[lang])


def fit(
    texts: Sequence[Text], labels: Indices, groupings: Sequence[list[Indices]]
) -> tuple[FunctionWordSvm, list[Trial]]:
    """Trains on all texts, and once more for each grouping without one group of each author."""
    word_list = _word_list(texts)
    rows = frequencies([text.text for text in texts], word_list)
    whole = _train(rows, labels)
    trials = []
    for groups in groupings:
        held = one_group_each(groups, labels)
        svm = _train(np.delete(rows, held, 0), np.delete(labels, held)) if groups else whole
        trials.append(Trial(held, _duel(svm, rows[held])))
    return FunctionWordSvm({**whole, "word_list": np.array(word_list)}), trials
