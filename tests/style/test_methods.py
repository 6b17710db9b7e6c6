import random

import numpy as np
import pytest
from functionwords import FunctionWords
from onnx import TensorProto, helper, numpy_helper
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from tokenizers import Tokenizer, models, pre_tokenizers

from newsvoices.errors import UsageError
from newsvoices.style import function_words, ridge
from newsvoices.style.calibration import Calibration
from newsvoices.style.evaluation import evaluate
from newsvoices.style.method import Trial
from newsvoices.style.model import MOST_TEXTS, StyleModel
from newsvoices.style.texts import Text, number_authors, unseen_groups
from newsvoices.style.transformer import Transformer
from tests.support.reporters import NAMES, TOPICS, prose, stories


def texts(**options):
    return [Text.from_row(row) for row in stories(**options)]


@pytest.fixture(scope="module")
def model():
    return StyleModel.train(texts(topics=TOPICS[:3]))


@pytest.mark.parametrize("method", ["ngrams", "function-words"])
def test_saved_model_recognises_authors_on_a_new_topic(method, tmp_path):
    StyleModel.train(texts(topics=TOPICS[:3]), method).save(tmp_path)
    every, cross, same, _ = evaluate(StyleModel.load(tmp_path), texts(topics=TOPICS[3:])).rows
    assert every.texts == cross.texts == 24
    assert cross.ci_low > 0.7
    assert same.group == "same-topic, held out in training"


def test_evaluation_parts_topics_and_leaves_out_what_it_cannot_judge(model):
    result = evaluate(model, [*texts(each=5), *texts(names=["Gil Stranger"], each=1)])
    assert {row.group: row.texts for row in result.rows[:3]} == {"all": 48, "cross-topic": 30, "same-topic": 18}
    assert (result.trained_on, result.unknown_author, result.chance) == (72, 4, 1 / 6)


def test_only_a_long_and_strong_match_is_sure(model):
    own = model.predict([prose(name, "sport", "new", words=300) for name in NAMES])
    assert all(answer.sure for answer in own)
    short, foreign, stranger = model.predict(
        [prose(NAMES[0], "sport", "new", words=90), "今天天气很好。" * 40, prose("Gil Stranger", "opera", 0)]
    )
    assert short.candidates[0].author == NAMES[0]
    assert not (short.sure or foreign.sure or stranger.sure)


def test_answer_does_not_depend_on_its_batch(model):
    batch = [prose(NAMES[1], "law", 9), "?", prose(NAMES[2], "opera", 9)]
    for together, text in zip(model.predict(batch, top=6), batch, strict=True):
        probabilities = [candidate.probability for candidate in together.candidates]
        assert sum(probabilities) == pytest.approx(1)
        assert probabilities == sorted(probabilities, reverse=True)
        assert model.predict([text])[0].candidates[0].probability == pytest.approx(probabilities[0], rel=1e-3)


def test_duplicates_do_not_make_a_model_sure_of_noise():
    rng = random.Random(0)
    noise = [(rng.choice(NAMES), prose("anyone", "sport", number)) for number in range(60)]
    copies = [Text(author=author, text=text) for author, text in noise * 2]
    fresh = [Text(author=rng.choice(NAMES), text=prose("anyone", "sport", -number)) for number in range(1, 40)]
    assert StyleModel.train(copies + fresh).card.calibration.sure_probability is None


def test_calibration_recovers_true_probabilities():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4000, 5, 2)).astype(np.float32)
    truth = np.exp(3 * scores[..., 0])
    truth /= truth.sum(1, keepdims=True)
    labels = (truth.cumsum(1) < rng.random((4000, 1))).sum(1)
    calibration = Calibration.learn(scores, labels)
    assert abs(calibration.probabilities(scores) - truth).max() < 0.1
    assert (scores[..., 0].argmax(1) == labels)[calibration.sure(scores)].mean() > 0.9


def test_held_out_scores_equal_those_of_training_without_the_group():
    rng = np.random.default_rng(0)
    vectors = sparse.random_array((1500, 1100), density=0.03, rng=rng, dtype=np.float32).tocsr()
    gram, labels, group = (vectors.T @ vectors).toarray(), np.arange(1100) % 3, np.array([0, 3, 1098])
    _, (held_out,) = ridge.solve(ridge.gram_matrix(vectors), labels, [[group]])
    rest = np.delete(np.arange(1100), group)
    votes, _ = ridge.solve(gram[np.ix_(rest, rest)], labels[rest], [])
    assert held_out == pytest.approx(gram[np.ix_(group, rest)] @ votes, abs=1e-4)


def test_whole_topics_are_held_out_together():
    corpus = texts()
    groups = unseen_groups(corpus)
    assert len(groups) == len(NAMES) * len(TOPICS)
    assert all(len({(corpus[index].author, corpus[index].topic) for index in group}) == 1 for group in groups)


@pytest.mark.parametrize(("name", "joiner"), [("english", " "), ("chinese_simplified_modern", "")])
def test_function_words_are_counted_as_their_package_counts_them(name, joiner):
    package = FunctionWords(name)
    text = joiner.join(random.Random(0).choices([*package.function_words, "Can't", "，"], k=600))
    assert function_words.count([text], package.function_words)[0].tolist() == package.transform(text)


def test_quoted_text_and_spaces_do_not_count():
    quoted, plain = function_words.frequencies(["于 是他说：“但是不行。”", "于是他说："], "chinese_simplified_modern")
    assert plain.any()
    assert (quoted == plain).all()


@pytest.mark.parametrize("authors", [2, 6])
def test_stored_svm_predicts_as_scikit_learn_does(authors):
    corpus = texts(names=NAMES[:authors])
    _, labels = number_authors(corpus)
    new = [prose(f"stranger {number}", "law", 0) for number in range(40)]
    rows, new_rows = (function_words.frequencies(each, "english") for each in ([text.text for text in corpus], new))
    reference = make_pipeline(StandardScaler(), SVC(kernel="linear", C=1, break_ties=True)).fit(rows, labels)
    svm, _ = function_words.fit(corpus, labels, [])
    assert svm.score(new)[..., 0].argmax(1).tolist() == reference.predict(new_rows).tolist()


def test_function_words_refuse_a_language_without_a_list():
    with pytest.raises(UsageError, match="no function words for the language 'eu'"):
        StyleModel.train(texts(lang="EU-es"), "function-words")


def test_saved_graph_runs_through_its_tokenizer(tmp_path):
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "tea": 1, "coffee": 2}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.enable_truncation(2)
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["table", "pieces"], ["rows"]),
            helper.make_node("ReduceMean", ["rows"], ["scores"], axes=[1], keepdims=0),
        ],
        "drinks",
        [helper.make_tensor_value_info("pieces", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, [1, 2])],
        [numpy_helper.from_array(np.array([[0, 0], [1, 0], [0, 1]], np.float32), "table")],
    )
    onnx = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    parts = {"graph": onnx.SerializeToString(), "tokenizer": tokenizer.to_str().encode()}
    scorer = Transformer({name: np.frombuffer(part, np.uint8) for name, part in parts.items()})
    corpus = [
        Text(author=author, text=f"{drink} {n}") for author, drink in (("A", "tea"), ("B", "coffee")) for n in "xyz"
    ]
    trial = Trial(np.arange(6), scorer.score([text.text for text in corpus]))
    StyleModel.train(corpus, "transformer", lambda *_: (scorer, [trial, trial])).save(tmp_path)
    answers = StyleModel.load(tmp_path).predict(["coffee please tea tea tea", "tea"])
    assert [answer.candidates[0].author for answer in answers] == ["B", "A"]


def test_damaged_model_is_refused(model, tmp_path):
    model.save(tmp_path)
    (tmp_path / "style.npz").write_bytes((tmp_path / "style.npz").read_bytes()[:-9])
    with pytest.raises(UsageError, match="does not match its checksum"):
        StyleModel.load(tmp_path)


@pytest.mark.parametrize("change", [{"topics": {"Ada Quill": ()}}, {"method": "function-words"}])
def test_model_whose_card_no_longer_fits_it_is_refused(model, tmp_path, change):
    StyleModel(model.card.model_copy(update=change), model.scorer).save(tmp_path)
    with pytest.raises(UsageError, match="train"):
        StyleModel.load(tmp_path)


def test_too_many_texts_are_refused():
    many = [Text(author=NAMES[number % 2], text="Word.") for number in range(MOST_TEXTS + 1)]
    with pytest.raises(UsageError, match="more than the limit"):
        StyleModel.train(many)
