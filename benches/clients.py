#!/usr/bin/env python3
"""Times the extension and the Python function against the command, on the same corpora.

The command and the extension read a JSON Lines file. The function is given a list of its texts.
"""

import argparse
import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from compare import COMMAND, HERE, unpack

sys.path.insert(0, str(HERE.parent / "python"))
import docword  # noqa: E402


def clients(corpus: Path, db: Path, k: int) -> dict[str, Callable[[], object]]:
    texts = [json.loads(line)["text"] for line in corpus.read_bytes().splitlines()]

    def command() -> None:
        subprocess.run([COMMAND, "cluster", corpus, "--db", db, "-k", str(k)], capture_output=True, check=True)

    def extension() -> None:
        with closing(sqlite3.connect(db)) as connection:
            docword.load(connection)
            connection.execute("SELECT docword('EXEC Import @file = ?1; EXEC EM @k = ?2', ?, ?)", [str(corpus), k])

    return {"command": command, "extension": extension, "function": lambda: docword.cluster(texts, k, db=db)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["20ng", "stackoverflow", "reddit_selfposts"])
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    print("| corpus | client | seconds | times the command's |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        corpus, db = Path(scratch) / "corpus.jsonl", Path(scratch) / "corpus.db"
        for name in args.corpora:
            jobs = clients(corpus, db, unpack(args.folder, name, corpus, None))
            times: dict[str, list[float]] = {client: [] for client in jobs}
            for client in list(jobs) * args.repeats:
                db.unlink(missing_ok=True)
                start = time.perf_counter()
                jobs[client]()
                times[client].append(time.perf_counter() - start)
            medians = {client: statistics.median(seconds) for client, seconds in times.items()}
            for client, seconds in medians.items():
                print(f"| {name} | {client} | {seconds:.2f} | {seconds / medians['command']:.2f} |", flush=True)


if __name__ == "__main__":
    main()
