"""python -m benchmarks.bylines DATA: authors found on the dev pages, by language, beside other extractors.

The peers' requirements conflict, so `--python TOOL=PATH` names another interpreter for a tool.
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from benchmarks import byline_peers
from newsvoices.byline.scoring import Attempt, markdown_table, score_by_language
from training.bylines.examples import labelled_rows

FEWEST_PAGES = 5


def run(tool: str, python: str, rows: list[dict]) -> list[dict] | None:
    """A tool's result for each page, or None when it cannot start."""
    pages = json.dumps([{"path": str(row["path"]), "url": row["url"]} for row in rows])
    done = subprocess.run([python, "-P", byline_peers.__file__, tool], input=pages, capture_output=True, text=True)
    if done.returncode:
        print(f"{tool} did not run: {done.stderr.strip().splitlines()[-1:]}", file=sys.stderr)
        return None
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, help="use a seeded sample of this size")
    parser.add_argument("--tools", nargs="+", choices=byline_peers.TOOLS, default=list(byline_peers.TOOLS))
    parser.add_argument("--python", action="append", default=[], metavar="TOOL=PATH")
    args = parser.parse_args()
    pythons = dict(pair.split("=", 1) for pair in args.python)
    rows = labelled_rows(args.data, "dev")
    rows = random.Random(0).sample(rows, min(args.pages or len(rows), len(rows)))

    scores, costs = {}, []
    for tool in args.tools:
        if results := run(tool, pythons.get(tool, sys.executable), rows):
            pairs = zip(rows, results, strict=True)
            scores[tool] = score_by_language(
                [Attempt(r["id"], r["lang"], r["authors"], x["found"] or []) for r, x in pairs]
            )
            failures = sum(result["found"] is None for result in results)
            costs.append(f"| {tool} | {1000 * fmean(result['seconds'] for result in results):.0f} | {failures} |")
    for lang, first in next(iter(scores.values()), {}).items():
        if first.pages >= FEWEST_PAGES:
            print(markdown_table({tool: by_language[lang] for tool, by_language in scores.items()}, lang), end="\n\n")
    print("| tool | CPU ms a page, whole extraction | pages that raised |", "|---|---|---|", *costs, sep="\n")


if __name__ == "__main__":
    main()
