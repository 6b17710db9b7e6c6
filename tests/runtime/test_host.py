"""The failure policy, with real child processes and a stage that loads no model."""

import asyncio
import dataclasses
import zlib

import psutil
import pytest

from newsvoices.errors import UsageError
from newsvoices.runtime.host import GPU_BATCH, StageHost
from newsvoices.runtime.messages import Message
from newsvoices.runtime.pool import Pool
from newsvoices.settings import Settings
from newsvoices.telemetry import MODEL_INFO
from newsvoices.topology import DEAD, EXTRACTED, EXTRACTOR, FETCHED, UNCOUNTED
from tests.support.pipeline import ROOT, page


@pytest.fixture(autouse=True)
def _importable_stages(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def messages(*keys):
    return [Message.of(FETCHED, page("Harbour Post", key)) for key in keys]


def host(*batches, stage="witness", cores=1, between=lambda outputs: None, **settings):
    """The topic and event that each message became."""
    service = dataclasses.replace(EXTRACTOR, stage=f"tests.support.faulty:{stage}")

    async def run():
        outputs = []
        async with Pool([service], Settings(**settings), cores) as pool:
            hosted = StageHost(service, pool)
            for batch in batches:
                sent = await hosted.process(batch)
                outputs += [(each.topic, each.topic.event.model_validate_json(each.value)) for each in sent]
                between(outputs)
        return outputs

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("fault", "reason", "limits"),
    [
        ("raise", "exception", {}),
        ("reject", "nonsense", {}),
        ("crash", "crashed", {}),
        ("hang", "timeout", {"page_seconds": 0.3}),
        ("sleep", "timeout", {"page_seconds": 0.1}),
        ("hog", "out_of_memory", {"worker_megabytes": 256}),
    ],
)
def test_a_fault_costs_its_own_page_alone(fault, reason, limits):
    batch = messages(1, f"extractor-{fault}", 2)
    outputs = host(batch, **limits)
    assert [topic for topic, _ in outputs] == [EXTRACTED, DEAD, EXTRACTED]
    letter = outputs[1][1]
    assert (letter.stage, letter.reason, letter.capture.article_id) == ("extractor", reason, batch[1].key)
    assert letter.detail.isprintable()
    assert zlib.decompress(letter.compressed) == batch[1].value


def test_time_spent_waiting_for_a_core_counts_against_no_page():
    assert [topic for topic, _ in host(messages("extractor-nap"), page_seconds=1)] == [EXTRACTED]


def test_outcomes_keep_the_order_of_their_inputs():
    garbage = Message(FETCHED, None, b"\xff{")
    outputs = host([*messages("extractor-skip", "extractor-print"), garbage, *messages(*range(6))])
    assert [topic for topic, _ in outputs] == [UNCOUNTED, EXTRACTED, DEAD, *[EXTRACTED] * 6]
    assert (outputs[0][1].reason, outputs[2][1].reason, outputs[2][1].capture) == ("paywalled", "malformed", None)
    assert [event.capture.url[-1] for _, event in outputs[3:]] == list("012345")


def test_a_child_killed_from_outside_counts_against_no_page():
    def kill(outputs):
        psutil.Process(int(outputs[-1][1].article.title)).kill()

    assert [topic for topic, _ in host(messages(1), messages(2), between=kill)] == [EXTRACTED, EXTRACTED]


def test_work_is_shared_among_children_which_end_with_the_pool():
    pids = {int(event.article.title) for _, event in host(messages(*range(8)), cores=2)}
    assert len(pids) == 2
    assert not any(map(psutil.pid_exists, pids))


def test_a_child_that_keeps_memory_is_replaced():
    pids = [event.article.title for _, event in host(messages(1), messages("extractor-leak"), messages(2))]
    assert pids[0] == pids[1] != pids[2]


def test_a_stage_on_a_gpu_gets_large_batches_and_one_child_unless_more_are_set(monkeypatch):
    monkeypatch.setenv("FAULTS_EXTRACTOR_PROVIDER", "CUDAExecutionProvider")
    outputs = host(messages(*range(2 * GPU_BATCH)), cores=2)
    assert len({(event.article.title, event.article.text) for _, event in outputs}) == 1
    assert outputs[0][1].article.text == str(GPU_BATCH)
    assert len({event.article.title for _, event in host(messages(*range(2 * GPU_BATCH)), cores=2, workers=2)}) == 2
    assert "CUDAExecutionProvider" in {sample.labels["provider"] for sample in MODEL_INFO.collect()[0].samples}


def test_a_stage_that_refuses_most_of_its_input_stops():
    with pytest.raises(UsageError, match="60 of its last 60 events became dead letters"):
        host(messages(*["extractor-reject"] * 60), messages(1))


def test_a_model_that_cannot_load_gives_its_own_message():
    with pytest.raises(UsageError, match="the model is missing"):
        host(messages(1), stage="unloadable")
