"""Pages of posts with their labels, and the score of what is found on them."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from newsvoices.byline.posts import identity
from newsvoices.schemas.posts import Post

_TOKEN = re.compile(r"[\u3400-\u9fff]|\w+")


@dataclass(frozen=True)
class Thread:
    """A saved page. `posts` is empty when it has no labels."""

    path: Path
    url: str | None
    site: str
    posts: tuple[Post, ...] = ()
    by_people: bool = False

    def content(self) -> bytes:
        """The page's bytes."""
        content = self.path.read_bytes()
        return gzip.decompress(content) if self.path.suffix == ".gz" else content


def read_threads(data: Path, split: str) -> list[Thread]:
    """The labelled pages of one split."""
    folder = data / "threads" / split
    with gzip.open(folder / "threads.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [
            Thread(
                folder / "html" / f"{row['id']}.html.gz",
                row["url"],
                row["site"],
                tuple(Post(author=post["author"], text=post["text"] or "") for post in row["posts"]),
                row["source"] == "harvest",
            )
            for row in map(json.loads, lines)
        ]


def match(labelled: Sequence[Post], texts: Sequence[str]) -> dict[int, Post]:
    """The labelled post of each text that shares at least half of its words with one (Dice), the closest first."""
    bags = [Counter(_TOKEN.findall(text.casefold())) for text in texts]
    candidates = []
    for label, post in enumerate(labelled):
        words = Counter(_TOKEN.findall(post.text.casefold()))
        for position, bag in enumerate(bags):
            size = words.total() + bag.total()
            if (distance := 1 - 2 * (words & bag).total() / size if size else 0) <= 0.5:
                candidates.append((distance, label, position))
    labels: dict[int, int] = {}
    for _, label, position in sorted(candidates):
        if position not in labels and label not in labels.values():
            labels[position] = label
    return {position: labelled[label] for position, label in labels.items()}


def tally(thread: Thread, found: Sequence[Post], matches: dict[int, Post]) -> Counter[str]:
    """Counts the authors that are labelled, found and right. A post labelled without an author is not scored."""
    counts = Counter(labelled=sum(bool(post.author) for post in thread.posts))
    for position, post in enumerate(found):
        label = matches.get(position)
        if post.author and (label is None or label.author):
            counts["found"] += 1
            counts["right"] += bool(label and identity(label.author or "") == identity(post.author))
    return counts


def f1_scores(tallies: Iterable[tuple[Thread, Counter[str]]]) -> tuple[float, float]:
    """F1 of authors on the pages that people labelled, and on all."""
    by_people, everywhere = Counter[str](), Counter[str]()
    for thread, counts in tallies:
        everywhere += counts
        if thread.by_people:
            by_people += counts
    people, overall = (2 * c["right"] / max(c["found"] + c["labelled"], 1) for c in (by_people, everywhere))
    return people, overall
