"""Authors of posts beside harvest-webforum, and what looking for posts costs a page that has none."""

import argparse
import gzip
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from newsvoices.byline.posts import PostAuthors
from newsvoices.extractor.dom import parse
from newsvoices.extractor.page import PageParser, Source
from newsvoices.extractor.posts import find_posts
from newsvoices.schemas.posts import Post
from newsvoices.settings import Settings
from tests.support.discussions import commented
from training.posts.threads import Thread, f1_scores, match, read_threads, tally

Result = tuple[list[Post], float]
"""The posts of a page, and the CPU seconds that they took."""


def ours(threads: list[Thread]) -> list[Result]:
    """From bytes to posts."""
    authors = PostAuthors(Settings())

    def run(content: bytes, url: str | None) -> Result:
        start = time.process_time()
        return authors.posts(find_posts(parse(content), url).records), time.process_time() - start

    run(threads[0].content(), threads[0].url)
    return [run(thread.content(), thread.url) for thread in threads]


def harvest(threads: list[Thread], python: str) -> list[Result]:
    """The peer runs in an interpreter of its own, since it needs other versions of our libraries."""
    script = Path(__file__).with_name("harvest_peer.py")
    pages = json.dumps([[str(thread.path), thread.url] for thread in threads])
    output = subprocess.run([python, script], input=pages, text=True, stdout=subprocess.PIPE, check=True).stdout
    return [([Post(**post) for post in posts], seconds) for posts, seconds in json.loads(output.splitlines()[-1])]


def print_row(name: str, threads: list[Thread], results: list[Result]) -> None:
    people, overall = f1_scores(
        (thread, tally(thread, posts, match(thread.posts, [post.text for post in posts])))
        for thread, (posts, _) in zip(threads, results, strict=True)
    )
    print(f"| {name} | {people:.3f} | {overall:.3f} | {1000 * statistics.fmean(s for _, s in results):.1f} |")


def print_articles(folder: Path, size: int | None) -> None:
    """Lists the article pages that give posts, which have no labels for them, and times the rest."""
    with gzip.open(folder / "pages.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines][:size]
    parser, searches, whole, with_posts = PageParser(Settings()), [], 0.0, []
    for row in rows:
        content = gzip.decompress((folder / "html" / f"{row['id']}.html.gz").read_bytes())
        tree = parse(content)
        start = time.process_time()
        if records := find_posts(tree, row["url"]).records:
            with_posts.append(f"{row['id']}: {len(records.texts)} posts, such as {records.texts[-1][:70]!r}")
            continue
        searches.append((middle := time.process_time()) - start)
        parser.read(content, Source(row["url"]))
        whole += time.process_time() - middle
    print(*with_posts, sep="\n", file=sys.stderr)
    print("\n| Article pages | Without posts | Mean ms | Median ms | Added to extraction |\n|---|---|---|---|---|")
    mean, median = 1000 * statistics.fmean(searches), 1000 * statistics.median(searches)
    print(
        f"| {len(rows)} | {len(searches)} | {mean:.2f} | {median:.2f} | {sum(searches) / (whole - sum(searches)):.1%} |"
    )


def print_growth() -> None:
    authors = PostAuthors(Settings())
    print("\n| Posts on one page | CPU ms |\n|---|---|")
    for count in (50, 500, 5000):
        content, start = commented(count=count).encode(), time.process_time()
        found = authors.posts(find_posts(parse(content), None).records)
        print(f"| {len(found):,} | {1000 * (time.process_time() - start):.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.posts", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds threads/ and pages/")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--size", type=int, help="the most pages of each kind")
    parser.add_argument("--peer", metavar="PYTHON", help="an interpreter that has harvest-webforum")
    args = parser.parse_args()

    threads = read_threads(args.data, args.split)[: args.size]
    print(f"| {len(threads)} pages | F1, people's labels | F1, all | CPU ms a page |\n|---|---|---|---|")
    print_row("newsvoices", threads, ours(threads))
    if args.peer:
        print_row("harvest-webforum", threads, harvest(threads, args.peer))
    print_articles(args.data / "pages" / args.split, args.size)
    print_growth()


if __name__ == "__main__":
    main()
