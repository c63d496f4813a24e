#!/usr/bin/env python3
"""Measures time, memory and disk against the number of documents and k.

The larger corpora are made from a real one: each further copy of a document has its words shuffled and a tenth of
them dropped, so that no two are the same.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

from compare import run_docword, unpack

# The corpus, how many times over, and k.
CASES = {
    "k": [("reddit_selfposts", 1, k) for k in (20, 184, 1000)],
    "long": [("reddit_selfposts", 1, 184), ("reddit_selfposts", 10, 184)],
    "short": [("stackoverflow", times, 20) for times in (5, 50, 500)],
}


def enlarge(corpus: Path, times: int) -> int:
    """Appends the further copies, and returns the number of documents."""
    records = [json.loads(line) for line in corpus.read_bytes().splitlines()]
    generator = random.Random(0)
    with corpus.open("a", encoding="utf-8") as file:
        for number, record in enumerate(records):
            words, label = record["text"].split(), json.dumps(record["label"])
            for copy in range(1, times):
                text = json.dumps(" ".join(generator.sample(words, len(words) - (len(words) + 5) // 10)))
                file.write(f'{{"id": "{number}+{copy}", "label": {label}, "text": {text}}}\n')
    return times * len(records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()

    print("| made from | documents | k | NMI | seconds | peak MB | input MB | database MB |\n|" + " --- |" * 8)
    for name, times, k in dict.fromkeys(case for group in args.cases for case in CASES[group]):
        with tempfile.TemporaryDirectory() as scratch:
            corpus = Path(scratch) / f"{name}.jsonl"
            unpack(args.folder, name, corpus, None)
            documents = enlarge(corpus, times)
            result = run_docword(corpus, k, 0, [])
            sizes = " | ".join(f"{path.stat().st_size / 1e6:,.0f}" for path in (corpus, corpus.with_suffix(".db")))
            figures = f"{result.nmi:.3f} | {result.seconds:.1f} | {result.megabytes:,.0f}"
            print(f"| `{name}` | {documents:,} | {k:,} | {figures} | {sizes} |", flush=True)


if __name__ == "__main__":
    main()
