"""Parses real feeds from bytes to their distinct links, beside feedparser."""

import argparse
import json
import time
from pathlib import Path

import feedparser

from newsvoices.crawler.listings import parse_listing

URL = "https://news.example/feed"


def ours(content: bytes) -> set[str]:
    return {entry.url for entry in parse_listing(content, URL).entries}


def peer(content: bytes, **options: bool) -> set[str]:
    return {entry.link for entry in feedparser.parse(content, **options).entries if entry.get("link")}


SYSTEMS = {
    "newsvoices": ours,
    f"feedparser {feedparser.__version__}": peer,
    "feedparser, not cleaning HTML": lambda content: peer(content, sanitize_html=False, resolve_relative_uris=False),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="the fastest counts")
    options = parser.parse_args()
    folder = options.data / "feeds"
    cases = map(json.loads, (folder / "expected.jsonl").read_text("utf-8").splitlines())
    # feedparser reads neither sitemaps nor JSON Feed, so both are timed on RSS and Atom alone.
    feeds = [
        ((folder / case["file"]).read_bytes(), case["links"])
        for case in cases
        if "sitemap" not in case["file"] and not case["file"].endswith(".json")
    ]

    print("| Parser | Feeds with the right count of links | Feeds per CPU s |")
    print("|---|---|---|")
    for name, links in SYSTEMS.items():
        timings = []
        for _ in range(options.rounds):
            started = time.process_time()
            right = sum(len(links(content)) == expected for content, expected in feeds)
            timings.append(time.process_time() - started)
        print(f"| {name} | {right} of {len(feeds)} | {len(feeds) / min(timings):.0f} |")


if __name__ == "__main__":
    main()
