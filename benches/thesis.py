#!/usr/bin/env python3
"""Times PAM against the kmedoids package, the exact silhouette, and the plain-SQL editions.

FOLDER holds 20ng as JSON Lines, plain or gzipped.
"""

import argparse
import tempfile
from pathlib import Path

from compare import measure, run_docword, run_peer, summarise, unpack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch) / "20ng.jsonl"
        k, seeds = unpack(args.folder, "20ng", corpus, None), range(args.seeds)
        ours = summarise([run_docword(corpus, k, seed, ["--method", "pam"]) for seed in seeds])
        peer = summarise([run_peer("fasterpam", corpus, seed) for seed in seeds])
        for tool, result in [("PAM", ours), ("fasterpam", peer)]:
            print(f"{tool}: NMI {result.nmi:.3f}, {result.seconds:.2f} s, {result.megabytes:.0f} MB")
        print(
            f"PAM has {peer.seconds / ours.seconds:.1f}× the speed, in {ours.megabytes / peer.megabytes:.0%} the memory"
        )

        seconds, _ = measure("evaluate", corpus.with_suffix(".db"))
        print(f"evaluate, with every document's exact silhouette: {seconds:.2f} s", flush=True)

        for method, documents, k in [("pam", 300, 5), ("em", 2000, 20)]:
            unpack(args.folder, "20ng", corpus, documents)
            slowest = max(run_docword(corpus, k, seed, ["--method", method, "--thesis"]).seconds for seed in seeds)
            print(f"{method.upper()} in plain SQL, {documents} documents, k = {k}: at most {slowest:.1f} s", flush=True)


if __name__ == "__main__":
    main()
