"""Feed to store beside the published designs: CPU by stage, two cores against one, memory, and each interface."""

import argparse
import datetime as dt
import gzip
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

import newsvoices
from benchmarks.kafka import Pages, megabytes
from newsvoices import languages
from newsvoices.api.server import serve
from newsvoices.byline.stage import Byliner
from newsvoices.extractor.stage import Extractor
from newsvoices.schemas.articles import Capture
from newsvoices.schemas.events import Event, FetchedPage
from newsvoices.settings import Settings
from newsvoices.store.database import open_store
from newsvoices.tagger.stage import Tagger
from tests.support.pipeline import Process, site
from tests.support.servers import free_port
from training.tagger.corpora import rows

PARTS = ("peers", "cores", "memory", "interfaces")
PEERS = {"bert": "multilingual BERT-base", "spacy": "spaCy's parser and NER"}


def children_cpu() -> float:
    return sum(os.times()[2:4])


def run(files, cores=None):
    """CPU seconds of every process, wall seconds and peak megabytes of one `run --once`."""
    pin = (lambda: os.sched_setaffinity(0, cores)) if cores else None
    with tempfile.TemporaryDirectory() as folder, site(Pages({f"p{n}": f for n, f in enumerate(files)})) as feed:
        cpu, wall, peak = children_cpu(), time.monotonic(), 0
        options = ("--once", "--allow-private", "--host-delay=0")
        with Process(Path(folder), "run", feed, *options, module="newsvoices", preexec_fn=pin) as process:
            while not cores and process.poll() is None:  # Looking would take time from a run on every core.
                peak = max(peak, megabytes(process))
                time.sleep(0.1)
            assert process.wait() == 0, process.output
        return children_cpu() - cpu, time.monotonic() - wall, peak


def stage_seconds(files):
    capture = Capture(article_id="a", url="https://news.example/a", outlet="o", captured_at=dt.datetime.now(dt.UTC))
    events = [FetchedPage(capture=capture, compressed=zlib.compress(gzip.decompress(f.read_bytes()))) for f in files]
    seconds = []
    for stage in (Extractor(Settings()), Byliner(Settings()), Tagger(Settings(device="cpu"))):
        before = time.process_time()
        events = [outcome for outcome in stage.process(events) if isinstance(outcome, Event)]
        seconds.append(time.process_time() - before)
    return seconds[0] + seconds[1], seconds[2]


def peers(files, pythons):
    def row(name, extract, tag, total):
        cells = " | ".join(
            f"{1000 * seconds / len(files):,.0f}" for seconds in (extract, tag, total - extract - tag, total)
        )
        print(f"| {name} | {cells} | {tag / our_tag:.1f}× | {total / ours:.1f}× |", flush=True)

    (our_extract, our_tag), (ours, _, _) = stage_seconds(files), run(files)
    print(f"| CPU ms a page, {len(files)} pages | Extract | Tag | The rest | All | Tag, to ours | All, to ours |")
    print("|---" * 7 + "|")
    row("newsvoices, feed to store", our_extract, our_tag, ours)
    for peer, python in pythons.items():
        script = Path(__file__).with_name("pipeline_peers.py")
        seconds = json.loads(subprocess.check_output([python, "-P", script, peer, *files]))
        row(f"trafilatura, then {PEERS[peer]}", seconds["extract"], seconds["tag"], sum(seconds.values()))


def cores(files):
    """Two runs at once, on a core each, show what the machine's second core is worth to work that shares nothing."""
    first, second = sorted(os.sched_getaffinity(0))[:2]
    print(
        f"| {len(files)} pages: one core | Two cores | Speed-up | Busy | Speed-up of two runs at once |\n{'|---' * 5}|"
    )
    for _ in range(3):
        (_, one, _), (cpu, two, _) = run(files, {first}), run(files, {first, second})
        with ThreadPoolExecutor() as both:
            limit = sum(one / wall for _, wall, _ in both.map(run, [files] * 2, [{first}, {second}]))
        print(f"| {one:.1f} s | {two:.1f} s | {one / two:.2f}× | {cpu / two / 2:.0%} | {limit:.2f}× |", flush=True)


def memory(files, sizes):
    print("| Pages | Peak MB of all processes | CPU ms a page |\n|---|---|---|")
    for size in sizes:
        cpu, _, peak = run(list(itertools.islice(itertools.cycle(files), size)))
        print(f"| {size:,} | {peak:.0f} | {1000 * cpu / size:.0f} |", flush=True)


def least_wall(work, repeats=3):
    def once():
        start = time.monotonic()
        work()
        return time.monotonic() - start

    return min(once() for _ in range(repeats))


def interfaces(files):
    """The least wall time of three. The command line starts cold, while Python and REST have their models loaded."""
    texts = [newsvoices.extract(gzip.decompress(file.read_bytes())).text or "" for file in files[:40]]
    text = " ".join("\n".join(t for t in texts if " said" in t).split(" ")[:700])
    sizes = {"700 words": text, "7,000 words": "\n".join([text] * 10)}

    def command(*args, given=None):
        call = [sys.executable, "-m", "newsvoices", *map(str, args)]
        return least_wall(lambda: subprocess.run(call, input=given, capture_output=True, check=True, text=True))

    print("| Work | Command line | Python | REST |\n|---|---|---|---|")
    print(f"| `--help` | {command('--help'):.2f} s | | |")
    page = gzip.decompress(files[0].read_bytes())
    python = least_wall(lambda: newsvoices.extract(page))
    print(f"| Extract one page | {command('extract', files[0]):.2f} s | {python:.3f} s | |")
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(db=f"{folder}/store.db", port=free_port(), token="benchmark-token-of-some-length")
        headers = {"Authorization": f"Bearer {settings.token.get_secret_value()}"}
        with serve(open_store(settings.db), settings), httpx.Client(headers=headers, trust_env=False) as client:
            url = f"http://127.0.0.1:{settings.port}/api/v1/drafts/check"
            for name, given in sizes.items():
                cold = command("tag", "--jsonl", "-", given=json.dumps({"id": 1, "text": given, "lang": "en"}))
                python = least_wall(lambda given=given: newsvoices.tag(given, "en"))
                rest = least_wall(lambda given=given: client.post(url, json={"text": given}).raise_for_status())
                print(f"| Tag {name} | {cold:.2f} s | {python:.3f} s | {rest:.3f} s |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--pages", type=int, default=150)
    parser.add_argument("--memory-pages", type=int, nargs="+", default=[1000, 10_000])
    for name in PEERS:
        parser.add_argument(f"--{name}-python", help=f"a Python that has trafilatura and {PEERS[name]}")
    args = parser.parse_args()
    readable = [
        r["id"] for r in rows(args.data / "pages/dev/pages.jsonl.gz") if r["lang"] in languages.tables("sentences")
    ]
    pages = [args.data / f"pages/dev/html/{id}.html.gz" for id in random.Random(1).sample(readable, len(readable))]
    parts = {
        "peers": lambda: peers(
            pages[: args.pages], {p: python for p in PEERS if (python := getattr(args, f"{p}_python"))}
        ),
        "cores": lambda: cores(pages[: args.pages]),
        "memory": lambda: memory(pages, args.memory_pages),
        "interfaces": lambda: interfaces(pages),
    }
    for part in args.parts:
        parts[part]()
        print()
