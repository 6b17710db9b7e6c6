"""The Kafka services beside the local runtime: CPU per page, two replicas against one, and the report after faults."""

import argparse
import contextlib
import gzip
import itertools
import os
import sys
import tempfile
import time
from collections import UserDict
from pathlib import Path
from typing import NamedTuple

import psutil

from newsvoices.topology import CONSUMERS, SERVICES, STAGES
from tests.support.cluster import Cluster
from tests.support.pipeline import Process, command, done, report, site
from tests.support.servers import Kafka, Postgres

PARTS = ("cost", "scaling", "faults")
PATIENCE = 3 * 3600


class Local(NamedTuple):
    seconds: float
    megabytes: float
    report: list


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


def run_locally(folder, feed):
    """Its CPU seconds, its peak memory and its report."""
    before, peak = sum(os.times()[2:4]), 0
    with Process(folder, "run", feed, "--once", "--allow-private", "--host-delay=0", module="newsvoices") as run:
        while run.poll() is None:
            peak = max(peak, megabytes(run))
            time.sleep(0.5)
        assert run.returncode == 0, run.output
    return Local(sum(os.times()[2:4]) - before, peak, report(folder / "newsvoices.db"))


@contextlib.contextmanager
def services(folder, feed):
    """Five services that have begun to crawl, with a broker and a database of their own."""
    with (
        Kafka(gathering_seconds=3) as broker,  # Kafka's default. Replicas that start together then begin together.
        Postgres() as database,
        Cluster(folder, broker.address, database.address, module="newsvoices", allow_private=True, host_delay=0) as up,
    ):
        command("feeds", "add", feed, env=up.env)
        up.start()
        yield up, broker, database


def compare(cluster, local, when):
    equal = report(cluster.db) == local.report
    print(f"\n{when}, the report is {'equal' if equal else 'NOT EQUAL'} to the local run's.", flush=True)
    return equal


def fill(cluster, pages):
    """Waits for every page, and returns each service's CPU seconds and peak memory."""
    peaks = dict.fromkeys(SERVICES, 0)

    def finished():
        peaks.update({name: max(peaks[name], megabytes(*cluster.replicas[name])) for name in SERVICES})
        time.sleep(0.5)
        return done(cluster.engine) >= pages

    cluster.wait_until(finished, "every page", PATIENCE)
    return {name: cpu_seconds(*cluster.replicas[name]) for name in SERVICES}, peaks


def print_cost(seconds, peaks, local, pages):
    print(f"| Runtime | CPU ms a page, {pages:,} pages | Peak MB |\n|---|---|---|")
    print(f"| local | {1000 * local.seconds / pages:.1f} | {local.megabytes:.0f} |")
    for name in SERVICES:
        print(f"| Kafka: {name} | {1000 * seconds[name] / pages:.1f} | {peaks[name]:.0f} |")
    total = sum(seconds.values())
    print(f"| Kafka | {1000 * total / pages:.1f} ({total / local.seconds:.2f}× local) | {sum(peaks.values()):.0f} |")


def drain(cluster, name, replicas):
    """Times the whole topic, from when the replicas have their partitions until the last of them is done."""
    cluster.rewind(name)
    events = cluster.backlog()[name]
    for core in sorted(os.sched_getaffinity(0))[:replicas]:
        cluster.start(name, preexec_fn=lambda core=core: os.sched_setaffinity(0, {core}))
    cluster.wait_until(lambda: cluster.members(name) == replicas, "the group to form")

    def sample():
        counts = [process.metric("newsvoices_outcomes_total") for process in cluster.processes]
        return time.monotonic(), sum(counts), sum(map(cpu_seconds, cluster.processes))

    first = last = sample()
    while last[1] < events:
        time.sleep(0.1 + min(4, (events - last[1]) / 200))  # Each look takes time from a replica, so few come early.
        last = sample()
    shares = " + ".join(f"{process.metric('newsvoices_outcomes_total'):,.0f}" for process in cluster.processes)
    cluster.stop(*[name] * replicas)
    seconds, drained, cpu = (after - before for before, after in zip(first, last, strict=True))
    return drained / seconds, f"{shares} | {1000 * cpu / drained:.1f} | {cpu / seconds / replicas:.0%}"


def measure_scaling(cluster, name):
    cluster.settle()
    cluster.stop(*SERVICES)
    columns = f"Replicas of the {name}", "Events a second", "Speed-up", "Events", "CPU ms an event", "Busy"
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    drains = [drain(cluster, name, replicas) for replicas in (1, 2)]
    for replicas, (rate, details) in enumerate(drains, 1):
        print(f"| {replicas} | {rate:.1f} | {rate / drains[0][0]:.2f}× | {details} |", flush=True)


def measure_faults(cluster, broker, database, pages, local):
    """Returns whether every report was the local run's."""

    def restart_service(name):
        cluster.kill(name)
        cluster.start(name)

    def add_taggers():
        cluster.start("tagger", "tagger")
        cluster.wait_until(lambda: cluster.members("tagger") == 3, "three taggers")

    def restart_server(server):
        server.stop()
        server.start()

    faults = {
        **{f"kill -9 of the {name}": lambda name=name: restart_service(name) for name in SERVICES},
        "taggers from 1 to 3": add_taggers,
        "taggers from 3 to 1": lambda: cluster.stop("tagger", "tagger"),
        "restart of the broker": lambda: restart_server(broker),
        "restart of the database": lambda: restart_server(database),
    }
    print(f"\n| Fault | Pages done by then, of {pages:,} |\n|---|---|")
    for number, (name, cause) in enumerate(faults.items(), 1):
        cluster.wait_until_ready()
        target = pages * number // (2 * len(faults))  # Work goes on during each fault, so the last must not come late.
        cluster.wait_until(lambda target=target: done(cluster.engine) >= target, name, PATIENCE)
        print(f"| {name} | {done(cluster.engine):,} |", flush=True)
        cause()
    cluster.wait_until(lambda: done(cluster.engine) >= pages, "every page", PATIENCE)
    cluster.settle(PATIENCE)
    equal = compare(cluster, local, "After the faults")
    names = [service.name for service in CONSUMERS]
    cluster.stop(*names)
    cluster.rewind(*names)
    events = sum(cluster.backlog().values())
    cluster.start(*names)
    cluster.settle(PATIENCE)
    return compare(cluster, local, f"After a replay of every topic, {events:,} events") and equal


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=2000, help="past the last real page, the first come again")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    parts = set(options.parts)
    files = [file for split in ("dev", "train") for file in sorted(options.data.glob(f"pages/{split}/html/*.gz"))]
    pages = Pages({f"story-{n}": file for n, file in zip(range(options.pages), itertools.cycle(files))})
    verdicts = []
    with tempfile.TemporaryDirectory() as name, site(pages) as feed:
        folder = Path(name)
        local = run_locally(folder, feed) if parts & {"cost", "faults"} else None
        if parts & {"cost", "scaling"}:
            with services(folder, feed) as (cluster, *_):
                seconds, peaks = fill(cluster, len(pages))
                if "cost" in parts:
                    print_cost(seconds, peaks, local, len(pages))
                    verdicts.append(compare(cluster, local, "Undisturbed"))
                if "scaling" in parts:
                    measure_scaling(cluster, max((stage.name for stage in STAGES), key=seconds.get))
        if "faults" in parts:
            with services(folder, feed) as (cluster, broker, database):
                verdicts.append(measure_faults(cluster, broker, database, len(pages), local))
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
