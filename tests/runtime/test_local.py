"""The commands that run the whole pipeline, as real processes."""

import contextlib
import json
import os
import pty
import re
import resource
import signal

import psutil
import pytest

from newsvoices.store.database import open_store
from tests.support.pipeline import Process, command, done, html, page, queue, report, site, unfinished
from tests.support.servers import free_port, wait_until

CRAWL = ("--once", "--allow-private", "--host-delay=0", "--workers=1")
SLOW = {"FAULTS_DELAY": "0.03"}
PAGES = 40


@pytest.fixture(scope="module")
def feed():
    bodies = {f"story-{key}": html(key) for key in range(PAGES)}
    with site(bodies | {"gone": None, "paper": b"%PDF-1.7\n\0\0", "tagger-raise": html("bug")}) as url:
        yield url


@pytest.fixture(scope="module")
def undisturbed(feed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    with Process(folder, "run", feed, feed.replace("feed.xml", "dead.xml"), *CRAWL) as run:
        assert run.wait(600) == 0, run.output
    return run.output, report(folder / "newsvoices.db")


@pytest.fixture
def local(tmp_path):
    engine = open_store(tmp_path / "newsvoices.db")
    yield engine
    engine.dispose()


def ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_the_summary_accounts_for_every_url(undisturbed):
    output, _ = undisturbed
    assert f"{PAGES + 3} pages: {PAGES} counted, 1 skipped, 2 failed, 0 still waiting" in output
    assert "failed: 1 exception, 1 http_404" in output
    assert "dead letters in the store: 1" in output
    assert "dead.xml" in output


def test_kills_and_ctrl_c_then_a_clean_run_give_the_undisturbed_report(feed, undisturbed, local, tmp_path):
    for progress, number in [(unfinished, signal.SIGKILL), (done, signal.SIGKILL), (done, signal.SIGINT)]:
        before = progress(local)
        with Process(tmp_path, "run", feed, *CRAWL, env=SLOW) as run:
            run.wait_until(lambda: progress(local) > before, "some progress")  # noqa: B023
            os.killpg(run.pid, number)
            run.wait(600)
        assert done(local) < PAGES
    assert (run.returncode, "Traceback" in run.output) == (130, False), run.output
    assert re.search(r"pages: \d+ counted, .* [1-9]\d* still waiting", run.output)  # The first to end may have failed.
    with Process(tmp_path, "run", feed, *CRAWL) as run:
        assert run.wait(600) == 0, run.output
    assert report(tmp_path / "newsvoices.db") == undisturbed[1]
    assert len(command("dead-letters", "list", "--db", tmp_path / "newsvoices.db").splitlines()) == 1


@pytest.mark.skipif(not psutil.LINUX, reason="elsewhere a child ends only when it next reads its pipe")
def test_kill_9_leaves_no_child_even_one_that_hangs(local, tmp_path):
    queue(local, [page("Harbour Post", "extractor-hang")])
    with Process(tmp_path, "run", "--once", env={"FAULTS_HANGING": "hanging"}) as run:
        run.wait_until((tmp_path / "hanging").exists, "the parser to hang")
        (child,) = psutil.Process(run.pid).children()
    try:
        wait_until(lambda: ended(child), "the child to end", 30)
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            child.kill()
    status = json.loads(command("status", "--format=json", "--db", tmp_path / "newsvoices.db"))
    assert (status["outbox"]["waiting"], status["extractor"]["dead_letters"]) == (1, 0)


def test_a_full_disk_gives_one_line_and_loses_nothing(local, tmp_path):
    queue(local, [page("Harbour Post", key) for key in range(PAGES)])
    local.dispose()

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    with Process(tmp_path, "run", *CRAWL, preexec_fn=fill_disk) as run:
        assert run.wait(600) == 2, run.output
    assert "Traceback" not in run.output
    assert run.output.splitlines()[-1].startswith("newsvoices: the store cannot be written")
    assert done(local) < done(local) + unfinished(local) == PAGES


def test_the_status_is_1_when_no_source_can_be_read(feed, cli):
    run = cli("run", feed.replace("feed.xml", "dead.xml"), *CRAWL)
    assert (run.returncode, run.stdout) == (1, "0 pages: 0 counted, 0 skipped, 0 failed, 0 still waiting\n")
    assert "no source could be read" in run.stderr


def test_an_import_shows_a_bar_and_gives_a_gpu_tagger_its_own_child(tmp_path):
    for key in range(8):
        (tmp_path / "saved").mkdir(exist_ok=True)
        (tmp_path / "saved" / f"{key}.html").write_bytes(html(key))
    screen, terminal = pty.openpty()
    env = {"TERM": "xterm", "FAULTS_TAGGER_PROVIDER": "CUDAExecutionProvider"}
    with Process(tmp_path, "import", "saved", "--outlet=Post", "--workers=1", env=env, stderr=terminal) as run:
        os.close(terminal)
        shown, children = b"", 0
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown, children = shown + chunk, max(children, len(psutil.Process(run.pid).children()))
        os.close(screen)
        assert run.wait(600) == 0, shown
    assert run.output == "8 pages: 8 counted, 0 skipped, 0 failed, 0 still waiting\n"
    assert (b"0/8" in shown, b"CUDAExecutionProvider" in shown, children) == (True, True, 2)


def test_the_demo_says_it_is_invented_and_leaves_the_user_s_store_alone(cli, tmp_path):
    run = cli("demo", "--once", env={"NEWSVOICES_DB": "mine.db", "NEWSVOICES_PROXY": f"http://127.0.0.1:{free_port()}"})
    assert run.returncode == 0, run.stderr
    assert "invented" in run.stderr
    assert re.match(r"\d+ pages: [1-9]\d+ counted, .* 0 still waiting", run.stdout)
    assert list(tmp_path.iterdir()) == []


def test_the_demo_can_serve_its_outlets_alone(tmp_path):
    with Process(tmp_path, "demo", "--outlets-only") as demo:
        paths = demo.wait_until(lambda: re.findall(r":\d+(/\S+/feed.xml)", demo.output), "the feeds")
        assert {demo.get(path).status_code for path in paths} == {200}
        demo.terminate()
        assert demo.wait(60) == 0
