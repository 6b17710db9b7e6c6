"""Imports a file of each kind into the outbox, then one ten times as large, and compares time and memory."""

import argparse
import csv
import gzip
import json
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from newsvoices.crawler.imports import import_paths
from newsvoices.store.database import open_store

FIELDS = ("url", "outlet", "date", "text")


def rows(data: Path, count: int) -> Iterator[dict[str, str]]:
    with gzip.open(data / "pages/dev/pages.jsonl.gz") as lines:
        texts = [page["text"] for page in map(json.loads, lines) if page["text"]]
    for number, text in enumerate(islice(cycle(texts), count)):
        date = f"{number % 28 + 1}/3/2025"
        yield dict(zip(FIELDS, (f"https://paper.example/{number}", "Paper", date, text), strict=True))


def write_csv(path: Path, data: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, FIELDS)
        writer.writeheader()
        writer.writerows(rows(data, count))


def write_json_lines(path: Path, data: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows(data, count))


def write_warc(path: Path, data: Path, count: int) -> None:
    with path.open("wb") as file:
        for number, page in enumerate(islice(cycle(sorted((data / "pages/dev/html").glob("*.gz"))), count)):
            block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n\r\n" + page.read_bytes()
            head = (
                "WARC/1.1\r\nWARC-Type: response\r\nWARC-Date: 2025-03-04T09:00:00Z\r\n"
                f"WARC-Target-URI: https://paper.example/{number}\r\nContent-Length: {len(block)}\r\n\r\n"
            )
            file.write(head.encode() + block + b"\r\n\r\n")


def load(path: Path) -> tuple[int, float, float]:
    engine = open_store(path.with_name("store.db"))
    started = time.process_time()
    summary = import_paths(engine, [path])
    return summary.imported, time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--texts", type=int, default=2000, help="rows in the smaller CSV and JSON Lines files")
    parser.add_argument("--pages", type=int, default=200, help="pages in the smaller WARC file")
    parser.add_argument("--only", choices=("csv", "jsonl", "warc"))
    options = parser.parse_args()
    kinds = {
        "csv": (write_csv, options.texts),
        "jsonl": (write_json_lines, options.texts),
        "warc": (write_warc, options.pages),
    }

    print("| File | Records | CPU s | MB at peak | Ten times the records | CPU s | MB at peak | Ratio of time |")
    print("|---|---|---|---|---|---|---|---|")
    for suffix, (write, count) in kinds.items():
        if options.only not in (None, suffix):
            continue
        results = []
        for size in (count, 10 * count):
            with (
                tempfile.TemporaryDirectory() as folder,
                ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
            ):
                path = Path(folder, f"articles.{suffix}")
                write(path, options.data, size)
                results.append(process.submit(load, path).result())
        cells = " | ".join(f"{records:,} | {seconds:.2f} | {megabytes:.0f}" for records, seconds, megabytes in results)
        print(f"| {suffix} | {cells} | {results[1][1] / results[0][1]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
