#!/usr/bin/env python3
"""Prints the accuracy and time of `docword classify` beside scikit-learn's LinearSVC on sublinear TF-IDF.

docword is timed from a file to a committed database, and the peer from texts in memory to predictions.
"""

import argparse
import json
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from compare import measure, unpack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score
from sklearn.svm import LinearSVC

Records = list[dict[str, str]]


def run_docword(taught: Records, asked: Records, scratch: Path, options: list[str]) -> tuple[float, float]:
    corpus, db = scratch / "partly_labelled.jsonl", scratch / "partly_labelled.db"
    shown = [{"id": r["id"], "text": r["text"], "label": r["label"]} for r in taught]
    shown += [{"id": r["id"], "text": r["text"], "label": ""} for r in asked]
    corpus.write_text("".join(json.dumps(record) + "\n" for record in shown))
    db.unlink(missing_ok=True)
    seconds = measure("import", db, corpus)[0] + measure("classify", db, "--report", *options)[0]
    with closing(sqlite3.connect(db)) as connection:
        topics = dict(connection.execute("SELECT Name, Topic FROM DocTopic JOIN DocText USING (Doc) WHERE Rank = 1"))
    return accuracy_score([r["label"] for r in asked], [topics.get(str(r["id"]), "") for r in asked]), seconds


def run_peer(taught: Records, asked: Records) -> tuple[float, float]:
    start = time.perf_counter()
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform([r["text"] for r in taught + asked])
    topics = LinearSVC().fit(vectors[: len(taught)], [r["label"] for r in taught]).predict(vectors[len(taught) :])
    return accuracy_score([r["label"] for r in asked], topics), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `docword classify`.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["20ng", "reuters_r8", "banking77"])
    args, options = parser.parse_known_args()

    print("| corpus | labelled | docword | LinearSVC | seconds | docword's speed |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.corpora:
            corpus = Path(scratch) / f"{name}.jsonl"
            unpack(args.folder, name, corpus, None)
            records = [json.loads(line) for line in corpus.read_bytes().splitlines()]
            cases = {
                "the training split": [record.get("split") == "train" for record in records],
                "every 20th": [i % 20 == 0 for i in range(len(records))],
            }
            for case, teaches in cases.items():
                taught = [record for record, flag in zip(records, teaches, strict=True) if flag]
                asked = [record for record, flag in zip(records, teaches, strict=True) if not flag]
                if taught:
                    ours, seconds = run_docword(taught, asked, Path(scratch), options)
                    theirs, their_seconds = run_peer(taught, asked)
                    figures = f"{ours:.3f} | {theirs:.3f} | {seconds:.2f} | {their_seconds / seconds:.1f}×"
                    print(f"| {name} | {case} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
