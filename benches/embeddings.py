#!/usr/bin/env python3
"""Measures `--model`: NMI beside words alone, on whole corpora and tiny samples, and time beside the peer.

The peer is sentence-transformers with k-means. Both are timed as whole commands, with the model downloaded.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from compare import SEVEN, run_docword, unpack

PEER = """
import json, sys
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
records = [json.loads(line) for line in open(sys.argv[1])]
labels = [record["label"] for record in records]
vectors = SentenceTransformer(sys.argv[2], device="cpu").encode([record["text"] for record in records])
print(normalized_mutual_info_score(labels, KMeans(len(set(labels)), random_state=0).fit_predict(vectors)))
"""


def run_peer(python: str, corpus: Path, model: str) -> tuple[float, float]:
    """The peer's NMI and seconds."""
    start = time.perf_counter()
    done = subprocess.run([python, "-c", PEER, corpus, model], capture_output=True, check=True)
    return float(done.stdout), time.perf_counter() - start


def write_sample(lines: list[str], seed: int, target: Path) -> None:
    """60 documents from 5 topics."""
    generator = random.Random(seed)
    labels = [json.loads(line)["label"] for line in lines]
    topics = generator.sample(sorted(set(labels)), 5)
    pool = [line for line, label in zip(lines, labels, strict=True) if label in topics]
    target.write_text("\n".join(generator.sample(pool, 60)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="all-MiniLM-L6-v2")
    parser.add_argument("--corpora", nargs="*", default=SEVEN)
    parser.add_argument("--samples", type=int, default=80)
    parser.add_argument("--peer", nargs="?", const=sys.executable, help="a Python that has sentence-transformers")
    args = parser.parse_args()
    variants = [[], ["--model", args.model]]

    print("| corpus | words alone | with the model |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        corpus, sample = Path(scratch) / "corpus.jsonl", Path(scratch) / "sample.jsonl"
        unpack(args.folder, "banking77", corpus, None)
        lines, pairs = corpus.read_text().splitlines(), []
        for seed in range(args.samples):
            write_sample(lines, seed, sample)
            pairs.append([run_docword(sample, 5, 0, options).nmi for options in variants])
        means = " | ".join(f"{statistics.mean(column):.3f}" for column in zip(*pairs, strict=True))
        print(f"| 60 requests on 5 topics | {means} |", flush=True)

        timing = ""
        for name in args.corpora:
            k = unpack(args.folder, name, corpus, None)
            words, mixed = (run_docword(corpus, k, 0, options) for options in variants)
            print(f"| {name} | {words.nmi:.3f} | {mixed.nmi:.3f} |", flush=True)
            if name == "banking77" and args.peer:
                run_peer(args.peer, sample, args.model)  # Downloads its copy of the model.
                nmi, seconds = run_peer(args.peer, corpus, args.model)
                timing = f"On banking77 the peer has NMI {nmi:.3f} in {seconds:.1f} s."
                timing += f" docword takes {mixed.seconds / seconds:.2f} of that time."
        print(timing)


if __name__ == "__main__":
    main()
