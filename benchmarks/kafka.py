"""The Kafka services beside the local runtime: CPU per page, two replicas against one, and the report after faults."""

import argparse
import contextlib
import gzip
import itertools
import os
import tempfile
import time
from collections import UserDict
from pathlib import Path

import psutil

from newsvoices.topology import CONSUMERS, SERVICES, STAGES
from tests.support.cluster import Cluster
from tests.support.pipeline import Process, command, done, html, report, site
from tests.support.servers import Kafka, Postgres

PARTS = ("cost", "scaling", "faults")
PATIENCE = 3 * 3600


class Pages(UserDict):
    """Gzipped files by the path at which they are served."""

    def __getitem__(self, path):
        return gzip.decompress(self.data[path].read_bytes())


def cpu_seconds(process):
    """Of a process and its children, living or dead."""
    parent = psutil.Process(process.pid)
    return sum(sum(each.cpu_times()[:4]) for each in (parent, *parent.children()))


def megabytes(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        return sum(each.memory_info().rss for each in (parent, *parent.children())) / 2**20
    return 0


def run_locally(folder, feed, pages):
    """Prints its row, and returns its CPU seconds and its report."""
    before, peak = sum(os.times()[2:4]), 0
    with Process(folder, "run", feed, "--once", "--allow-private", "--host-delay=0", module="newsvoices") as run:
        while run.poll() is None:
            peak = max(peak, megabytes(run))
            time.sleep(0.5)
        assert run.returncode == 0, run.output
    seconds = sum(os.times()[2:4]) - before
    print(f"| Runtime | CPU ms a page, {pages:,} pages | Peak MB |\n|---|---|---|")
    print(f"| local | {1000 * seconds / pages:.1f} | {peak:.0f} |", flush=True)
    return seconds, report(folder / "newsvoices.db")


@contextlib.contextmanager
def services(folder, feed):
    """Five services that have begun to crawl, with a broker and a database of their own."""
    with (
        Kafka() as broker,
        Postgres() as database,
        Cluster(folder, broker.address, database.address, module="newsvoices", allow_private=True, host_delay=0) as up,
    ):
        command("feeds", "add", feed, env=up.env)
        up.start()
        yield up, broker, database


def measure_cost(cluster, pages, local_seconds, local_report):
    """Returns the slowest stage."""
    peaks = dict.fromkeys(SERVICES, 0)

    def finished():
        peaks.update({name: max(peaks[name], megabytes(*cluster.replicas[name])) for name in SERVICES})
        time.sleep(0.5)
        return done(cluster.engine) >= pages

    cluster.wait_until(finished, "every page", PATIENCE)
    seconds = {name: cpu_seconds(*cluster.replicas[name]) for name in SERVICES}
    for name in SERVICES:
        print(f"| Kafka: {name} | {1000 * seconds[name] / pages:.1f} | {peaks[name]:.0f} |")
    total = sum(seconds.values())
    print(f"| Kafka | {1000 * total / pages:.1f} ({total / local_seconds:.2f}× local) | {sum(peaks.values()):.0f} |")
    print(f"\nThe reports are {'equal' if report(cluster.db) == local_report else 'NOT EQUAL'}.", flush=True)
    return max(STAGES, key=lambda stage: seconds[stage.name])


def drain(cluster, stage, replicas):
    """Events a second, and the share of a core that each replica got, from when all are at work until none is left."""
    cluster.move_offsets("beginning", [stage])
    events = cluster.backlog()[stage.name]
    for core in sorted(os.sched_getaffinity(0))[:replicas]:
        cluster.start(stage.name, preexec_fn=lambda core=core: os.sched_setaffinity(0, {core}))
    cluster.wait_until(lambda: cluster.members(stage.name) == replicas, "the group to form")

    def sample():
        counts = [process.metric("newsvoices_outcomes_total") for process in cluster.processes]
        return time.monotonic(), sum(counts), sum(map(cpu_seconds, cluster.processes))

    cluster.wait_until(lambda: all(each.metric("newsvoices_outcomes_total") for each in cluster.processes), "work")
    first = last = sample()
    while last[1] < events:
        time.sleep(0.5)
        last = sample()
    cluster.stop(*[stage.name] * replicas)
    seconds, drained, cpu = (after - before for before, after in zip(first, last, strict=True))
    return drained / seconds, cpu / seconds / replicas


def measure_scaling(cluster, stage):
    cluster.settle()
    cluster.stop(*SERVICES)
    print(
        f"\n| Replicas of the {stage.name} | Events a second | Speed-up | Share of a core for each |\n|---|---|---|---|"
    )
    drains = [drain(cluster, stage, replicas) for replicas in (1, 2)]
    for replicas, (rate, share) in enumerate(drains, 1):
        print(f"| {replicas} | {rate:.1f} | {rate / drains[0][0]:.2f}× | {share:.0%} |", flush=True)


def measure_faults(cluster, broker, database, pages, local_report):
    def restart_service(name):
        cluster.kill(name)
        cluster.start(name)

    def restart_server(server):
        server.stop()
        server.start()

    faults = {
        **{f"kill -9 of the {name}": lambda name=name: restart_service(name) for name in SERVICES},
        "taggers from 1 to 3": lambda: cluster.start("tagger", "tagger"),
        "taggers from 3 to 1": lambda: cluster.stop("tagger", "tagger"),
        "restart of the broker": lambda: restart_server(broker),
        "restart of the database": lambda: restart_server(database),
    }
    print("\n| Fault | Pages done by then |\n|---|---|")
    for number, (name, cause) in enumerate(faults.items(), 1):
        cluster.wait_until_ready()
        target = pages * number // (len(faults) + 4)
        cluster.wait_until(lambda target=target: done(cluster.engine) >= target, name, PATIENCE)
        print(f"| {name} | {done(cluster.engine):,} |", flush=True)
        cause()
    cluster.wait_until(lambda: done(cluster.engine) >= pages, "every page", PATIENCE)
    cluster.settle(PATIENCE)
    print(f"\nAfter the faults, the reports are {'equal' if report(cluster.db) == local_report else 'NOT EQUAL'}.")
    names = [service.name for service in CONSUMERS]
    cluster.stop(*names)
    cluster.move_offsets("beginning")
    cluster.start(*names)
    cluster.settle(PATIENCE)
    print(f"After a replay of every topic, they are {'equal' if report(cluster.db) == local_report else 'NOT EQUAL'}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="scaling includes cost")
    parser.add_argument("--short", action="store_true", help="use short invented pages, which cost far less")
    options = parser.parse_args()
    files = [file for split in ("dev", "train") for file in sorted(options.data.glob(f"pages/{split}/html/*.gz"))]
    pages = Pages({f"story-{n}": file for n, file in zip(range(options.pages), itertools.cycle(files))})
    if options.short:
        pages = {path: html(path) for path in pages}
    with tempfile.TemporaryDirectory() as name, site(pages) as feed:
        folder = Path(name)
        seconds, expected = run_locally(folder, feed, len(pages))
        if {"cost", "scaling"} & set(options.parts):
            with services(folder, feed) as (cluster, *_):
                slowest = measure_cost(cluster, len(pages), seconds, expected)
                if "scaling" in options.parts:
                    measure_scaling(cluster, slowest)
        if "faults" in options.parts:
            with services(folder, feed) as (cluster, broker, database):
                measure_faults(cluster, broker, database, len(pages), expected)


if __name__ == "__main__":
    main()
