"""Crawls many feeds on loopback hosts, a tenth of them slow or broken, beside Scrapy. Needs Linux."""

import argparse
import asyncio
import json
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

import sqlalchemy as sa

from benchmarks import crawling_hosts
from newsvoices.crawler.crawl import Crawler
from newsvoices.schemas.events import FetchedPage
from newsvoices.settings import Settings
from newsvoices.store.database import open_store
from newsvoices.store.tables.crawl import urls
from newsvoices.store.tables.pages import pages

TIMEOUT = 5
SPAWN = multiprocessing.get_context("spawn")


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def crawl(feeds: Path, delay: float) -> dict:
    """The crawler alone, into SQLite. Nothing empties the outbox, so its limit is lifted."""
    engine = open_store(feeds.with_name("store.db"))
    crawler = Crawler(engine, Settings(allow_private=True, host_delay=delay, fetch_timeout=TIMEOUT), backlog=10**9)
    memory = {}

    async def run() -> None:
        running = asyncio.create_task(crawler.run(once=True, stop=asyncio.Event(), sole=True))
        while not (await asyncio.wait([running], timeout=0.5))[0]:
            memory[crawler.summary.fetched] = peak_megabytes()
        running.result()

    started = time.process_time()
    crawler.add_sources([str(feeds)])
    asyncio.run(run())
    result = {"name": "newsvoices", "cpu": time.process_time() - started, "peak": peak_megabytes()}
    result["halfway"] = next(peak for count, peak in memory.items() if count >= max(memory) / 2)
    with engine.connect() as connection:
        result["waiting"] = connection.scalars(sa.select(urls.c.url).where(urls.c.due_at.is_not(None))).all()
        events = map(FetchedPage.model_validate_json, connection.scalars(sa.select(pages.c.event)))
        return result | {"urls": [page.capture.url for page in events if not page.failure]}


def ours(feeds: Path, options: argparse.Namespace) -> dict:
    with ProcessPoolExecutor(1, SPAWN) as process:
        return process.submit(crawl, feeds, options.delay).result()


def scrapy(feeds: Path, options: argparse.Namespace) -> dict:
    script = Path(__file__).with_name("crawling_scrapy.py")
    command = [options.peer_python, "-P", script, feeds, str(options.delay), str(TIMEOUT)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def measure(system: Callable[[Path, argparse.Namespace], dict], options: argparse.Namespace) -> str:
    pipe, far_end = SPAWN.Pipe()
    server = SPAWN.Process(target=crawling_hosts.run, args=(options.data, options.hosts, far_end), daemon=True)
    server.start()
    sites = pipe.recv()
    numbers = range(options.feeds // options.hosts)
    with tempfile.TemporaryDirectory() as folder:
        feeds = Path(folder, "feeds.txt")
        feeds.write_text("".join(f"{site}/feed/{number}\n" for number in numbers for site in sites))
        result = system(feeds, options)
    pipe.send("stop")
    times = pipe.recv()
    server.join()

    published = {
        f"{site}/news/{number}/{article}"
        for host, site in enumerate(sites)
        if crawling_hosts.fault(host) in (None, "slow")
        for number in numbers
        for article in range(crawling_hosts.ARTICLES_PER_FEED)
    }
    got = Counter(result["urls"])
    once = sum(got[url] == 1 for url in published)
    waiting = len(published & {url.partition("?")[0] for url in result.get("waiting", ())})
    broken = sum(later - earlier < options.delay for log in times.values() for earlier, later in pairwise(log))
    halfway = f"{result['halfway']:.0f}" if "halfway" in result else "-"
    return (
        f"| {result['name']} | {once:,} of {len(published):,} | {waiting:,} | {broken:,} | {result['cpu']:.1f} "
        f"| {once / result['cpu']:.0f} | {halfway} | {result['peak']:.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--feeds", type=int, default=5000)
    parser.add_argument("--hosts", type=int, default=500)
    parser.add_argument("--delay", type=float, default=0.2, help="seconds between two requests to one host")
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has Scrapy; empty to leave it out")
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 8192), most_files))

    print("| System | Fetched once | Left to retry | Delays broken | CPU s | Pages per CPU s | MB halfway | Peak MB |")
    print("|---" * 8 + "|")
    for system in (ours, scrapy) if options.peer_python else (ours,):
        print(measure(system, options), flush=True)


if __name__ == "__main__":
    main()
