#!/usr/bin/env python3
"""Measures what follows a run: refits, new topics, predictions and the cookbook's queries.

Each corpus is a JSON Lines file, plain or gzipped, with `id`, `label` and `text`. Labels only choose
and judge the documents; docword never sees them.
"""

import argparse
import json
import random
import re
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from compare import COMMAND, HERE, measure, unpack
from sklearn.metrics import normalized_mutual_info_score

Record = dict[str, Any]
HELD_OUT = 60


def docword(*arguments: object) -> list[Record]:
    command = [str(COMMAND), *map(str, arguments), "--format", "json"]
    rows: list[Record] = json.loads(
        subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True).stdout
    )
    return rows


def shuffled(folder: Path, name: str, scratch: Path, seed: int) -> list[Record]:
    unpack(folder, name, scratch / "whole.jsonl", None)
    records = [json.loads(line) for line in (scratch / "whole.jsonl").read_bytes().splitlines()]
    random.Random(seed).shuffle(records)
    return [{"id": str(i), "text": record["text"], "label": record["label"]} for i, record in enumerate(records)]


def imported(records: list[Record], scratch: Path) -> Path:
    """A new database with the records. Trials choose among them with a view of the ids in `chosen`."""
    source, db = scratch / "source.jsonl", scratch / "base.db"
    source.write_text("".join(json.dumps({k: v for k, v in r.items() if k != "label"}) + "\n" for r in records))
    db.unlink(missing_ok=True)
    measure("import", db, source)
    return db


def choose(db: Path, records: list[Record]) -> None:
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("CREATE TABLE IF NOT EXISTS chosen (id TEXT PRIMARY KEY)")
        connection.executemany("INSERT OR IGNORE INTO chosen VALUES (?)", [(r["id"],) for r in records])


def fit(db: Path, *options: object) -> dict[str, tuple[int, str]]:
    """Clusters the chosen documents under one name, and gives each one's cluster and its name."""
    docword("cluster", db, "--name", "nightly", "--where", "Name IN chosen", *options)
    rows = docword("sql", db, "SELECT Name, Cluster, ClusterName FROM DocCluster")
    return {row["Name"]: (row["Cluster"] or 0, row["ClusterName"]) for row in rows}


def refits(name: str, records: list[Record], scratch: Path, args: argparse.Namespace) -> None:
    base, db = imported(records, scratch), scratch / "trial.db"
    old, k = records[: len(records) * 10 // 11], len({r["label"] for r in records})

    def nmi(clusters: dict[str, tuple[int, str]]) -> float:
        return float(
            normalized_mutual_info_score([r["label"] for r in records], [clusters[r["id"]][0] for r in records])
        )

    for method in args.methods:
        shutil.copy(base, db)
        choose(db, old)
        before = fit(db, "--method", method, "-k", k)
        choose(db, records)
        after, fresh = fit(db, "--method", method, "-k", k), fit(db, "--method", method, "-k", k, "--fresh")
        kept = sum(after[doc] == cluster for doc, cluster in before.items()) / len(before)
        print(f"{name}, {method}: {kept:.1%} keep number and name; NMI {nmi(after):.3f}, fresh {nmi(fresh):.3f}")


def topics(name: str, records: list[Record], scratch: Path, args: argparse.Namespace) -> None:
    base, db = imported(records, scratch), scratch / "trial.db"
    labels = sorted({r["label"] for r in records})[: args.trials]

    def proposals(old: list[Record], batch: list[Record]) -> list[set[str]]:
        shutil.copy(base, db)
        choose(db, old)
        docword("cluster", db, "--where", "Name IN chosen", "-k", args.k)
        choose(db, batch)
        found: dict[int, set[str]] = {row["Proposal"]: set() for row in docword("assign", db)}
        for row in docword("sql", db, "SELECT Proposal, Name FROM DocProposal"):
            found[row["Proposal"]].add(row["Name"])
        return list(found.values())

    hits = wrong = false_alarms = 0
    for trial, label in enumerate(labels):
        rest = [r for r in records if r["label"] != label]
        random.Random(trial).shuffle(rest)
        held, size = [r for r in records if r["label"] == label][:HELD_OUT], len(rest) // 11
        found = proposals(rest[size:], held + rest[: max(0, size - len(held))])
        theirs = [2 * len(docs & {r["id"] for r in held}) > len(docs) for docs in found]
        hits, wrong = hits + any(theirs), wrong + theirs.count(False)
        false_alarms += bool(proposals(rest[size:], rest[:size]))
    print(f"{name}: {hits} of {len(labels)} topics found, with {wrong} other proposals;", end=" ")
    print(f"{false_alarms} of {len(labels)} batches with nothing new propose one")


def predictions(name: str, records: list[Record], scratch: Path, args: argparse.Namespace) -> None:
    db = imported(records, scratch)
    query = """SELECT count(*) AS Texts, sum(p.Cluster = d.Cluster) AS Same
               FROM DocCluster d, docword_predict(d.Text) p WHERE p.Rank = 1"""
    for method in args.methods:
        docword("cluster", db, "--method", method, "-k", args.k)
        for edits in ["SELECT 1", "EXEC Merge '1,2'; EXEC Split 3; EXEC Move @where = 'Cluster = 4 AND Doc % 7 = 0'"]:
            docword("sql", db, edits)
            start = time.perf_counter()
            [row] = docword("sql", db, query)
            state = "edited" if "EXEC" in edits else "as fitted"
            print(
                f"{name}, {method}, {state}: {row['Same']} of {row['Texts']} agree, {time.perf_counter() - start:.2f} s"
            )


def cookbook(name: str, records: list[Record], scratch: Path, args: argparse.Namespace) -> None:
    """Repeats the corpus up to 100,000 tickets, and times each query of docs/cookbook.md."""
    db = scratch / "app.db"
    db.unlink(missing_ok=True)
    generator, rows = random.Random(0), []
    for ticket in range(100_000):
        extra = generator.choice(generator.choice(records)["text"].split() or [""]) if ticket >= len(records) else ""
        created = date.today() - timedelta(days=generator.randrange(365))
        body = f"{records[ticket % len(records)]['text']} {extra}"
        rows.append((ticket, body, generator.choice(["EU", "US", "Asia"]), str(created)))
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("CREATE TABLE tickets (id INTEGER PRIMARY KEY, body TEXT, region TEXT, created TEXT)")
        connection.executemany("INSERT INTO tickets VALUES (?, ?, ?, ?)", rows)
    for k, run in [(args.k + 10, "trial"), (args.k, "tickets")]:
        docword(
            "cluster", db, "--query", "SELECT id, body AS text, region, created FROM tickets", "-k", k, "--name", run
        )
    page = (HERE.parent / "docs" / "cookbook.md").read_text()
    for section in page.split("\n## ")[1:]:
        for query in re.findall(r"```sql\n(.*?)```", section, re.S):
            seconds, _ = measure("sql", db, query, "-o", scratch / "rows.csv")
            print(f"{name}, {section.splitlines()[0]}: {seconds:.2f} s")


def main() -> None:
    parts = {part.__name__: part for part in (refits, topics, predictions, cookbook)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--corpora", nargs="+", default=["stackoverflow"])
    parser.add_argument("--methods", nargs="+", default=["em", "kmeans", "pam", "cdc"])
    parser.add_argument("-k", type=int, default=20, help="for all but refits, which use the number of labels")
    parser.add_argument("--trials", type=int, default=20, help="how many topics to hold out, in turn")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.corpora:
            records = shuffled(args.folder, name, Path(scratch), args.seed)
            for part in args.parts:
                parts[part](name, records, Path(scratch), args)


if __name__ == "__main__":
    main()
