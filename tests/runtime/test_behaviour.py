"""One suite for both runtimes and both stores. Each pipeline runs throughout, and each test has its own outlet."""

import base64
import contextlib
import json
import random
import zlib
from dataclasses import dataclass
from pathlib import Path

import pytest
import sqlalchemy as sa

from newsvoices.schemas.events import MAX_PAGE_BYTES, FetchedPage
from newsvoices.store.database import open_store
from newsvoices.store.tables.pages import pages
from newsvoices.store.tables.results import articles
from tests.support.cluster import Cluster
from tests.support.pipeline import Process, command, html, page, queue, report, unfinished, watch
from tests.support.servers import postgres


@dataclass
class Pipeline:
    db: str
    engine: sa.Engine
    processes: list[Process]
    fixed: Path

    def settle(self):
        watch(self.processes, lambda: not unfinished(self.engine), "the outbox to empty")

    def send(self, *fetched):
        queue(self.engine, fetched)
        self.settle()

    def reasons(self, outlet):
        """Why each page is not counted, by the end of its URL; None for one that is."""
        with self.engine.connect() as connection:
            rows = connection.execute(sa.select(articles.c.url, articles.c.reason).where(articles.c.outlet == outlet))
            return {url.rpartition("/")[2]: reason for url, reason in rows}

    def letters(self, outlet):
        rows = map(json.loads, command("dead-letters", "list", "--format=jsonl", "--db", self.db).splitlines())
        return [row for row in rows if f"/{outlet}/" in row["url"]]

    def metric(self, name, **labels):
        return sum(process.metric(name, **labels) for process in self.processes)


@pytest.fixture(
    scope="module",
    params=[
        "local-sqlite",
        pytest.param("local-postgresql", marks=pytest.mark.cluster),
        pytest.param("kafka-postgresql", marks=pytest.mark.cluster),
    ],
)
def pipeline(request, tmp_path_factory):
    runtime, store = request.param.split("-")
    folder = tmp_path_factory.mktemp(request.param)
    env = {"FAULTS_FIXED": str(folder / "fixed"), "NEWSVOICES_WORKERS": "1"}
    with contextlib.ExitStack() as stack:
        db = str(folder / "store.db") if store == "sqlite" else stack.enter_context(postgres())
        engine = open_store(db)
        stack.callback(engine.dispose)
        if runtime == "local":
            processes = [stack.enter_context(Process(folder, "run", "--db", db, env=env))]
        else:
            cluster = stack.enter_context(Cluster(folder, request.getfixturevalue("broker").address, db, env))
            cluster.start()
            processes = cluster.processes
        watch(processes, lambda: all(process.ready() for process in processes), "the pipeline to be ready")
        yield Pipeline(db, engine, processes, folder / "fixed")


def test_a_page_delivered_twice_is_counted_once(pipeline):
    pipeline.send(*(page("twice", key) for key in range(6)))
    first = report(pipeline.db, "--outlet=twice")
    with pipeline.engine.begin() as connection:
        connection.execute(pages.update().values(state="waiting"))
    pipeline.settle()
    assert report(pipeline.db, "--outlet=twice") == first
    assert pipeline.reasons("twice") == dict.fromkeys("012345")
    assert sum(row["women"] + row["men"] for row in first) > 0


def test_a_page_of_5_mb_is_counted_and_one_past_the_limit_fails_alone(pipeline):
    noise = base64.b64encode(random.Random(0).randbytes(3_750_000)).decode()
    pipeline.send(page("large", "5mb", noise), page("large", "bomb", " " * MAX_PAGE_BYTES), page("large", "behind"))
    assert pipeline.reasons("large") == {"5mb": None, "bomb": "too_large", "behind": None}


def test_failures_show_in_coverage_and_are_not_dead_letters(pipeline):
    gone = FetchedPage(capture=page("failing", "gone").capture, failure="http_404")
    pdf = FetchedPage(capture=page("failing", "pdf").capture, compressed=zlib.compress(b"%PDF-1.7\n\0\0"))
    pipeline.send(gone, pdf, page("failing", "behind"))
    assert pipeline.reasons("failing") == {"gone": "http_404", "pdf": "not_html", "behind": None}
    assert pipeline.letters("failing") == []


def test_a_page_that_crashes_a_stage_is_a_dead_letter_until_it_is_replayed(pipeline):
    pipeline.send(*(page("crashing", key) for key in ("before", "extractor-crash", "tagger-raise", "behind")))
    reasons = {"before": None, "extractor-crash": "crashed", "tagger-raise": "exception", "behind": None}
    assert pipeline.reasons("crashing") == reasons
    letters = {letter["stage"]: letter["id"] for letter in pipeline.letters("crashing")}
    shown = json.loads(command("dead-letters", "show", letters["tagger"], "--db", pipeline.db))
    assert shown["detail"].startswith("ZeroDivisionError")
    assert "The council voted" in json.loads(shown["input"])["article"]["text"]
    status = json.loads(command("status", "--format=json", "--db", pipeline.db))
    assert status["extractor"]["dead_letters"] == status["tagger"]["dead_letters"] == 1
    assert pipeline.metric("newsvoices_outcomes_total", stage="extractor", outcome="dead_letter", reason="crashed") == 1

    pipeline.fixed.touch()
    command("dead-letters", "replay", *letters.values(), "--db", pipeline.db)
    pipeline.settle()
    assert pipeline.reasons("crashing") == dict.fromkeys(reasons)
    assert pipeline.letters("crashing") == []


def test_an_import_is_processed_by_what_already_runs(pipeline, cli, tmp_path):
    (tmp_path / "saved.html").write_bytes(html("saved"))
    done = cli("import", "saved.html", "--outlet", "imported", "--db", pipeline.db)
    assert (done.returncode, "will process these pages" in done.stderr) == (0, True), done.stderr
    pipeline.settle()
    assert report(pipeline.db, "--outlet=imported")[0]["articles"] == 1


def test_a_second_run_on_the_store_is_refused(pipeline, cli):
    done = cli("run", "--once", "--db", pipeline.db)
    assert done.returncode == 2
    assert "another run is using this store" in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_metrics_name_the_model_and_no_page(pipeline):
    pipeline.send(page("measured", 1))
    assert pipeline.metric("newsvoices_model_info", stage="tagger", provider="CPUExecutionProvider") == 1
    assert pipeline.metric("newsvoices_batch_size_count", stage="byline") > 0
    watch(pipeline.processes, lambda: pipeline.metric("newsvoices_fetch_to_store_seconds_count"), "a latency")
    for process in pipeline.processes:
        assert process.get("/healthz").status_code == 200
        assert not any(word in process.get("/metrics").text for word in ("news.example", "measured", "Grace"))
