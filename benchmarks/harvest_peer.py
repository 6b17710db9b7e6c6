"""Runs harvest-webforum for `benchmarks.posts`: reads [path, url] pairs, prints each page's posts and CPU seconds."""

import gzip
import json
import sys
import time
from pathlib import Path

from harvest import extract, extract_data
from harvest.utils import extract_text

# It gives the address of a linked name, where the labels hold the name itself.
extract._get_user_name = extract_text


def timed(path: str, url: str) -> tuple[list[dict[str, str]], float]:
    html = gzip.decompress(Path(path).read_bytes()).decode(errors="replace")
    start = time.process_time()
    try:
        found = [{"author": post["user"], "text": post["post_text"]} for post in extract_data(html, url)["posts"]]
    except Exception as error:  # A page on which it fails counts as one without posts.
        print(f"harvest-webforum failed on {Path(path).name}: {error!r}", file=sys.stderr)
        found = []
    return found, time.process_time() - start


if __name__ == "__main__":
    pages = json.load(sys.stdin)
    timed(*pages[0])  # Its first call loads the tables of dateparser.
    print(json.dumps([timed(*page) for page in pages]))
