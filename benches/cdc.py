#!/usr/bin/env python3
"""Prints CDC's purity, and its time beside that of the default `cluster -k 20`, each as a whole command."""

import argparse
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from compare import measure, unpack

PURITY = """
SELECT count(*), total(Most) / total(Size)
FROM (SELECT max(n) AS Most, sum(n) AS Size
      FROM (SELECT Cluster, count(*) AS n FROM DocCluster WHERE Cluster IS NOT NULL GROUP BY Cluster, Label)
      GROUP BY Cluster)"""
RUNS = ["-k 20", "--method cdc", "--method cdc --classic -k 1000"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["20ng"])
    args = parser.parse_args()

    print("| corpus | options | clusters | purity | seconds | peak MB | time beside -k 20 |\n" + "| --- " * 7 + "|")
    for name in args.corpora:
        with tempfile.TemporaryDirectory() as scratch:
            corpus, times = Path(scratch) / f"{name}.jsonl", []
            unpack(args.folder, name, corpus, None)
            for number, options in enumerate(RUNS):
                db = Path(scratch) / f"{number}.db"
                seconds, megabytes = measure("cluster", corpus, "--db", db, *options.split())
                times.append(seconds)
                with closing(sqlite3.connect(db)) as connection:
                    clusters, purity = connection.execute(PURITY).fetchone()
                figures = f"{clusters} | {purity:.3f} | {seconds:.2f} | {megabytes:.0f} | {seconds / times[0]:.1f}×"
                print(f"| {name} | {options} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
