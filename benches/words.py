#!/usr/bin/env python3
"""Times counting words against scikit-learn's CountVectorizer, and adding 100 documents to 100,000."""

import argparse
import json
import tempfile
import time
from pathlib import Path

from compare import measure, unpack
from sklearn.feature_extraction.text import CountVectorizer

REPEATS = 3


def count_words(folder: Path, scratch: Path) -> None:
    corpus, db = scratch / "20ng.jsonl", scratch / "count.db"
    unpack(folder, "20ng", corpus, None)
    times = []
    for _ in range(REPEATS):
        db.unlink(missing_ok=True)
        times.append(measure("import", db, corpus)[0])

    start = time.perf_counter()
    CountVectorizer(stop_words="english").fit_transform(json.loads(line)["text"] for line in corpus.open())
    peer = time.perf_counter() - start
    print(f"20ng: import {min(times):.2f} s; CountVectorizer, which stores nothing, {peer / min(times):.1f}× as long")


def add_documents(folder: Path, scratch: Path) -> None:
    corpus, db = scratch / "posts.jsonl", scratch / "add.db"
    unpack(folder, "reddit_selfposts", corpus, None)
    lines = corpus.read_bytes().splitlines(keepends=True)

    def add(start: int, count: int) -> float:
        corpus.write_bytes(b"".join(lines[start : start + count]))
        return measure("import", db, corpus)[0]

    whole = add(0, 100_000)
    more = min(add(100_000 + 100 * repeat, 100) for repeat in range(REPEATS))
    nothing = min(measure("sql", db, "EXEC Vectorize")[0] for _ in range(REPEATS))
    print(
        f"reddit_selfposts: 100,000 in {whole:.1f} s; 100 more in {1000 * more:.0f} ms; none in {1000 * nothing:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        count_words(folder, Path(scratch))
        add_documents(folder, Path(scratch))


if __name__ == "__main__":
    main()
