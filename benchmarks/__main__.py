"""Runs every benchmark in turn, and prints their tables. Each can also be run alone, with more options."""

import argparse
import subprocess
import sys
from pathlib import Path

PEER_OPTIONS = {
    "pipeline": {"bert": "--bert-python", "spacy": "--spacy-python"},
    "tagger": {},
    "gpu": {},
    "extraction": {},
    "bylines": {},
    "posts": {"harvest": "--peer"},
    "feed_parsing": {},
    "crawling": {"scrapy": "--peer-python"},
    "importing": {},
    "indicators": {},
    "style": {},
    "kafka": {},
}
PEERS = [peer for options in PEER_OPTIONS.values() for peer in options]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("data", type=Path, help="the folder of public data")
parser.add_argument("--only", nargs="+", choices=PEER_OPTIONS, default=list(PEER_OPTIONS))
for peer in PEERS:
    parser.add_argument(f"--{peer}", metavar="PYTHON", help=f"an interpreter that has the peer {peer}")
args = parser.parse_args()

failed = []
for name in args.only:
    print(f"\n## {name}\n", flush=True)
    options = [f"{option}={python}" for peer, option in PEER_OPTIONS[name].items() if (python := getattr(args, peer))]
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", args.data, *options]).returncode:
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
