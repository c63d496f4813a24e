#!/usr/bin/env python3
"""Runs docword and its peers on a folder of corpora, and prints NMI, time, memory and ratios.

Each corpus is a JSON Lines file, plain or gzipped, with `id`, `label` and `text`. docword is timed
as a whole command, from an uncompressed file to a committed database.
"""

import argparse
import gzip
import json
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

HERE = Path(__file__).resolve().parent
COMMAND = HERE.parent / "target" / "release" / "docword"
SEVEN = ["20ng", "bbc", "reuters_r8", "webkb", "stackoverflow", "banking77", "agnews_test"]

# A child's peak memory starts at its parent's, so a small process does the measuring.
MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


@dataclass
class Result:
    nmi: float
    seconds: float
    megabytes: float


def unpack(folder: Path, name: str, target: Path, sample: int | None) -> int:
    """Writes the corpus uncompressed, and returns its number of labels."""
    plain = folder / f"{name}.jsonl"
    data = plain.read_bytes() if plain.exists() else gzip.decompress((folder / f"{name}.jsonl.gz").read_bytes())
    lines = data.splitlines()
    if sample:
        lines = random.Random(0).sample(lines, min(sample, len(lines)))
    target.write_bytes(b"\n".join(lines) + b"\n")
    return len({json.loads(line)["label"] for line in lines})


def measured(*command: object) -> tuple[list[str], float, float]:
    """A program's lines of output, its seconds and its peak megabytes."""
    done = subprocess.run([sys.executable, "-S", "-c", MEASURE, *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    *lines, figures = done.stdout.splitlines()
    seconds, megabytes = map(float, figures.split())
    return lines, seconds, megabytes


def measure(*arguments: object) -> tuple[float, float]:
    """The seconds and peak megabytes of one docword command."""
    return measured(COMMAND, *arguments)[1:]


def run_docword(corpus: Path, k: int | None, seed: int, options: list[str]) -> Result:
    db = corpus.with_suffix(".db")
    db.unlink(missing_ok=True)
    seconds, megabytes = measure("cluster", corpus, "--db", db, "--seed", seed, *(["-k", k] if k else []), *options)
    with closing(sqlite3.connect(db)) as connection:
        query = "SELECT Label, Cluster, count(*) FROM DocCluster GROUP BY 1, 2"
        labels, clusters, counts = zip(*connection.execute(query), strict=True)
    # As small numbers, since there may be millions of them.
    truth, found = (np.repeat(np.unique(list(map(str, c)), return_inverse=True)[1], counts) for c in (labels, clusters))
    return Result(normalized_mutual_info_score(truth, found), seconds, megabytes)


def run_peer(peer: str, corpus: Path, seed: int) -> Result:
    lines, _, megabytes = measured(sys.executable, HERE / "peers.py", peer, corpus, "--seed", seed)
    figures = json.loads(lines[-1])
    return Result(figures["nmi"], figures["seconds"], megabytes)


def summarise(results: list[Result]) -> Result:
    return Result(
        statistics.mean(result.nmi for result in results),
        statistics.median(result.seconds for result in results),
        max(result.megabytes for result in results),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `docword cluster`.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpora", nargs="+", default=SEVEN)
    parser.add_argument("--peers", nargs="*", default=["kmeans", "lsa", "sib"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sample", type=int, help="use a random sample of this many documents")
    parser.add_argument("--choose-k", action="store_true", help="give docword no k")
    args, options = parser.parse_known_args()

    table: dict[str, list[Result]] = {tool: [] for tool in ["docword", *args.peers]}
    print("| corpus | tool | NMI | seconds | peak MB | docword's speed |\n| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.corpora:
            corpus = Path(scratch) / f"{name}.jsonl"
            k = unpack(args.folder, name, corpus, args.sample)
            seeds = range(args.seeds)
            ours = summarise([run_docword(corpus, None if args.choose_k else k, seed, options) for seed in seeds])
            for tool, results in table.items():
                result = ours if tool == "docword" else summarise([run_peer(tool, corpus, seed) for seed in seeds])
                results.append(result)
                figures = f"{result.nmi:.3f} | {result.seconds:.2f} | {result.megabytes:.0f}"
                print(f"| {name} | {tool} | {figures} | {result.seconds / ours.seconds:.1f}× |", flush=True)
    for tool, results in table.items():
        ratios = [theirs.seconds / ours.seconds for theirs, ours in zip(results, table["docword"], strict=True)]
        nmi = statistics.mean(result.nmi for result in results)
        print(f"| mean | {tool} | {nmi:.3f} | | | {statistics.geometric_mean(ratios):.1f}× |")


if __name__ == "__main__":
    main()
