#!/usr/bin/env python3
"""Compares docword_search with SQLite's FTS5: ranking on Cranfield, and speed on 20 Newsgroups.

The folder holds `cranfield`, `cranfield.queries` and `20ng` as JSON Lines, plain or gzipped, and
`cranfield.qrels.tsv`. Both tools run in this process, docword through its extension.
"""

import argparse
import csv
import gzip
import json
import math
import re
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from compare import HERE, measure, unpack

EXTENSION = HERE.parent / "ext" / "target" / "release" / "libdocword"
QUERIES = [
    "space shuttle launch",
    "encryption key escrow",
    "hockey playoffs",
    "scsi hard drive controller",
    "gun control",
    "motorcycle helmet",
    "god",
    "windows printer driver problem",
    "migraine",
    "middle east peace talks",
]


def open_corpus(folder: Path, name: str, scratch: Path) -> sqlite3.Connection:
    """Imports a corpus, and indexes the same texts with FTS5."""
    unpack(folder, name, scratch / f"{name}.jsonl", None)
    measure("import", scratch / f"{name}.db", scratch / f"{name}.jsonl")
    db = sqlite3.connect(scratch / f"{name}.db", isolation_level=None)
    db.enable_load_extension(True)
    db.load_extension(str(EXTENSION))
    db.executescript("""
        CREATE VIRTUAL TABLE fts USING fts5(Text, Name UNINDEXED, tokenize = porter);
        INSERT INTO fts (rowid, Text, Name) SELECT Doc, Text, Name FROM DocText;
        INSERT INTO fts (fts) VALUES ('optimize');""")
    return db


def any_word(query: str) -> str:
    return " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))


def judged_queries(folder: Path) -> list[tuple[str, set[str]]]:
    """Each query, with the names of its relevant documents."""
    plain = folder / "cranfield.queries.jsonl"
    lines = plain.read_bytes() if plain.exists() else gzip.decompress(Path(f"{plain}.gz").read_bytes())
    relevant: dict[str, set[str]] = {}
    with open(folder / "cranfield.qrels.tsv") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if int(row["relevance"]) > 0:
                relevant.setdefault(row["query_id"], set()).add(row["doc_id"])
    return [(query["text"], relevant[query["id"]]) for query in map(json.loads, lines.splitlines())]


def print_ranking(title: str, judged: list[tuple[str, set[str]]], search: Callable[[str], sqlite3.Cursor]) -> None:
    ndcg, recall = [], []
    for query, relevant in judged:
        gains = [name in relevant for (name,) in search(query)]
        ideal = sum(1 / math.log2(rank + 2) for rank in range(min(10, len(relevant))))
        ndcg.append(sum(gain / math.log2(rank + 2) for rank, gain in enumerate(gains[:10])) / ideal)
        recall.append(sum(gains) / len(relevant))
    print(f"| {title} | {statistics.mean(ndcg):.3f} | {statistics.mean(recall):.3f} |", flush=True)


def compare_ranking(db: sqlite3.Connection, judged: list[tuple[str, set[str]]], runs: list[str]) -> None:
    def in_mode(mode: str) -> Callable[[str], sqlite3.Cursor]:
        return lambda query: db.execute("SELECT Name FROM docword_search(?, ?) LIMIT 100", (query, mode))

    print("| search | nDCG@10 | recall@100 |\n| --- | --- | --- |")
    fts = "SELECT Name FROM fts(?) ORDER BY rank LIMIT 100"
    print_ranking("FTS5", judged, lambda query: db.execute(fts, (any_word(query),)))
    print_ranking("keyword", judged, in_mode("keyword"))
    print_ranking("mixed, with no run", judged, in_mode("mixed"))
    for run in runs:
        db.execute("SELECT docword(?)", (f"EXEC {run}",))
        for mode in ("mixed", "cluster"):
            print_ranking(f"{mode}, after `{run}`", judged, in_mode(mode))


def warm_milliseconds(db: sqlite3.Connection, sql: str, query: str) -> float:
    times = []
    for _ in range(15):
        start = time.process_time()
        db.execute(sql, (query,)).fetchall()
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def compare_speed(db: sqlite3.Connection, path: Path) -> None:
    db.execute("SELECT docword('EXEC EM @k = 20')")
    print("\n| first 10 | mode | ms | FTS5's ms | docword's speed | on its worst query |\n" + "| --- " * 6 + "|")
    for columns, theirs in (("Doc, Score", "rowid, rank"), ("*", "Name, rank, snippet(fts, 0, '', '', '…', 25)")):
        fts = f"SELECT {theirs} FROM fts(?) ORDER BY rank LIMIT 10"
        peer = [warm_milliseconds(db, fts, any_word(query)) for query in QUERIES]
        for mode in ("mixed", "keyword", "cluster"):
            sql = f"SELECT {columns} FROM docword_search(?, '{mode}') LIMIT 10"
            ours = [warm_milliseconds(db, sql, query) for query in QUERIES]
            worst = min(their / our for their, our in zip(peer, ours, strict=True))
            means = f"{statistics.mean(ours):.2f} | {statistics.mean(peer):.2f}"
            print(f"| `{columns}` | {mode} | {means} | {sum(peer) / sum(ours):.1f}× | {worst:.1f}× |")
    seconds, megabytes = measure("search", path, QUERIES[0])
    print(f"\nA cold query from the command: {seconds:.2f} s and {megabytes:.0f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", nargs="*", default=["EM", "EM @k = 100", "KMeans @k = 20", "PAM @k = 20", "CDC"])
    parser.add_argument("--skip-speed", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        compare_ranking(open_corpus(args.folder, "cranfield", scratch), judged_queries(args.folder), args.runs)
        if not args.skip_speed:
            compare_speed(open_corpus(args.folder, "20ng", scratch), scratch / "20ng.db")


if __name__ == "__main__":
    main()
