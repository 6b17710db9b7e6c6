"""python -m benchmarks.extraction DATA: the accuracy of body, headline and date, and CPU time, beside trafilatura."""

import argparse
import gzip
import json
import random
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from trafilatura import bare_extraction

from newsvoices.detection import detect_language
from newsvoices.reading import PageReader
from newsvoices.settings import Settings

Found = dict[str, str | None]
Tool = Callable[[bytes, str], Found]

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
SHINGLE = 4
WARM_UP = 10
"""Pages that each tool reads before the clock starts, so that neither is charged for loading."""


def newsvoices() -> Tool:
    reader = PageReader(Settings())
    detect_language("Short")  # Loads the model for short texts, which the warm-up may not reach.
    return lambda content, url: reader.read(content, url).model_dump(mode="json")


def trafilatura() -> Tool:
    def read(content: bytes, url: str) -> Found:
        document = bare_extraction(content, url=url, with_metadata=True)
        return document.as_dict() if document else {}

    return read


def words(text: str | None) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text or "").casefold())


def text_f1(wanted: str, found: str | None) -> float:
    """The overlap of the two texts' runs of four words."""
    first, second = (Counter(zip(*(w[n:] for n in range(SHINGLE)), strict=False)) for w in map(words, (wanted, found)))
    return 2 * (first & second).total() / max(first.total() + second.total(), 1)


MEASURES: dict[str, Callable[[str, str | None], float]] = {
    "text": text_f1,
    "title": lambda wanted, found: "".join(words(wanted)) == "".join(words(found)),
    "date": lambda wanted, found: wanted == found,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--pages", type=int, help="use a seeded sample of this size")
    args = parser.parse_args()
    folder = args.data / "pages" / args.split
    rows = [json.loads(line) for line in gzip.decompress((folder / "pages.jsonl.gz").read_bytes()).splitlines()]
    rows = random.Random(0).sample(rows, min(args.pages or len(rows), len(rows)))

    tools = {tool.__name__: tool() for tool in (newsvoices, trafilatura)}
    scores = {name: {field: [] for field in MEASURES} for name in tools}
    seconds = Counter[str]()
    for number, row in enumerate(rows[-WARM_UP:] + rows):
        content = gzip.decompress((folder / "html" / f"{row['id']}.html.gz").read_bytes())
        for name, read in tools.items():
            start = time.process_time()
            found = read(content, row["url"])
            if number >= min(WARM_UP, len(rows)):
                seconds[name] += time.process_time() - start
                for field, measure in MEASURES.items():
                    scores[name][field] += [measure(row[field], found.get(field))] if row[field] else []

    print(f"| {len(rows)} pages | body F1 | headline | date | CPU ms a page |", "|---|---|---|---|---|", sep="\n")
    for name in tools:
        cells = " | ".join(f"{fmean(column):.3f}" if column else "" for column in scores[name].values())
        print(f"| {name} | {cells} | {1000 * seconds[name] / len(rows):.1f} |")


if __name__ == "__main__":
    main()
