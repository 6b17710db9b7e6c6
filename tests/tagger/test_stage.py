import datetime as dt
import json
import shutil
from pathlib import Path

import onnxruntime
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import Fail

from newsvoices.errors import UsageError
from newsvoices.inference.model import CPU, CUDA, SHIPPED, find_model, open_session
from newsvoices.inference.precision import float_graph
from newsvoices.schemas.articles import Article, Capture
from newsvoices.schemas.events import BylinedArticle
from newsvoices.settings import Settings
from newsvoices.tagger.stage import Tagger

CAPTURE = Capture(article_id="a", url=None, outlet="o", captured_at=dt.datetime(2026, 1, 1, tzinfo=dt.UTC))
STORIES = [json.loads(line) for line in Path(__file__).with_name("stories.jsonl").read_text("utf-8").splitlines()]
ARTICLES = [BylinedArticle(capture=CAPTURE, article=Article(text=s["text"], lang=s["lang"])) for s in STORIES]


def batching_tagger(precision):
    """A tagger as it is set up for a GPU, with its floating-point graph on the CPU."""
    tagger = Tagger(Settings(device="cpu"))
    tagger.model.session = open_session(float_graph(find_model("tagger", None).graph, precision), CPU)
    tagger.model.batch_pieces = 4096
    return tagger


def sources(tagger):
    return [tagged.voices.sources for tagged in tagger.process(ARTICLES)]


def test_result_does_not_depend_on_the_other_articles_in_the_batch(tagger):
    alone = [tagger.process([article])[0] for article in ARTICLES]
    assert tagger.process(ARTICLES) == alone
    assert tagger.process(ARTICLES[::-1]) == alone[::-1]


def test_article_in_another_language_has_no_voices_rather_than_no_sources(tagger):
    swedish = BylinedArticle(capture=CAPTURE, article=Article(text="Det regnar, säger Anna Berg.", lang="sv"))
    unread, read = tagger.process([swedish, ARTICLES[0]])
    assert unread.voices is None
    assert read.voices.sources
    assert read.models == tagger.models


@pytest.mark.parametrize("precision", ["float32", "float16"])
def test_padded_batches_of_the_float_graph_find_the_same_sources(tagger, precision):
    assert sources(batching_tagger(precision)) == sources(tagger)


def test_batch_shrinks_when_memory_runs_out(tagger):
    class SmallDevice:
        def run(self, outputs, inputs):
            if inputs["pieces"].size > 100:
                raise Fail("Failed to allocate memory for requested buffer")
            return session.run(outputs, inputs)

    batching = batching_tagger("float32")
    session, batching.model.session = batching.model.session, SmallDevice()
    assert sources(batching) == sources(tagger)
    assert batching.model.batch_pieces <= 100


def test_asking_for_cuda_without_it_is_an_error(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CPU])
    with pytest.raises(UsageError, match="onnxruntime-gpu"):
        Tagger(Settings(device="cuda"))
    assert Tagger(Settings(device="auto")).provider != CUDA


def test_damaged_model_in_the_users_folder_is_refused(tmp_path):
    shutil.copytree(SHIPPED / "tagger", tmp_path / "tagger")
    (tmp_path / "tagger/model.onnx").write_bytes(b"cut short")
    with pytest.raises(UsageError, match="checksum"):
        Tagger(Settings(models=tmp_path))


def test_result_does_not_depend_on_the_number_of_threads(tagger):
    assert Tagger(Settings(device="cpu", threads=3)).process(ARTICLES) == tagger.process(ARTICLES)


def test_folder_with_no_model_in_it_is_refused_rather_than_ignored():
    with pytest.raises(UsageError, match="holds one, as tagger/"):
        Tagger(Settings(models=SHIPPED / "tagger"))
