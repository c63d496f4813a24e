#!/usr/bin/env python3
"""Times the map and each view of `docword serve` against the clustering, and weighs the report.

A view's time is that of all its requests in turn, once the map and the search index are made.
"""

import argparse
import http.client
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from compare import COMMAND, measure, unpack

Call = tuple[str, dict[str, object]]

RUN: dict[str, object] = {"run": 1}
CLUSTER = {**RUN, "cluster": 1}
QUERY: dict[str, object] = {"query": "which laptop should I buy for school"}
FRAME: list[Call] = [("Runs", {}), ("Clusters", RUN)]
VIEWS: dict[str, list[Call]] = {
    "overview": [("Overview", RUN), ("Map", RUN)],
    "cluster": [("Keywords", CLUSTER), ("Columns", RUN), ("Documents", CLUSTER), ("Breakdown", CLUSTER), ("Map", RUN)],
    "document": [("Document", {**RUN, "doc": 100}), ("Keywords", CLUSTER), ("Similar", {**RUN, "doc": 100})],
    "search": [("Spellings", QUERY), ("Search", {**RUN, **QUERY})],
    "cluster search": [("Spellings", QUERY), ("SearchTree", {**RUN, **QUERY})],
    "labels": [("Columns", RUN), ("Table", RUN), ("Overview", RUN)],
    "compare": [("Compare", {**RUN, "other": 1}), ("Clusters", RUN)],
}


def seconds(address: str, calls: list[Call], clock: Callable[[], float] = time.perf_counter) -> float:
    host, token = address.removeprefix("http://").split("/?token=")
    start = clock()
    with closing(http.client.HTTPConnection(host)) as connection:
        for view, arguments in calls:
            body = json.dumps({"procedure": f"Explore_{view}", "arguments": arguments}).encode()
            connection.request("POST", "/api/view", body, {"Authorization": f"Bearer {token}"})
            answer = json.load(connection.getresponse())
            if "error" in answer:
                raise RuntimeError(answer["error"])
    return clock() - start


def time_views(db: Path, clustering: float) -> None:
    with subprocess.Popen([COMMAND, "serve", db, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip() if server.stdout else ""
            making = seconds(address, [("Map", RUN)])
            print(f"| map | {making * 1000:.0f} ms, {making / clustering:.1%} of the clustering |")
            print(f"| first search | {seconds(address, VIEWS['search']) * 1000:.0f} ms |")
            for name, calls in VIEWS.items():
                print(
                    f"| {name} | {statistics.median(seconds(address, FRAME + calls) for _ in range(5)) * 1000:.0f} ms |"
                )
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["20ng", "reddit_selfposts"])
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        for name in args.corpora:
            corpus, db, report = (Path(scratch) / f"{name}.{ending}" for ending in ["jsonl", "db", "html"])
            k = unpack(args.folder, name, corpus, None)
            measure("import", db, corpus)
            clustering, _ = measure("cluster", db, "-k", k)
            print(f"\n| {name} | |\n| --- | --- |\n| clustering | {clustering * 1000:.0f} ms |", flush=True)
            time_views(db, clustering)
            measure("report", db, "-o", report)
            print(f"| report | {report.stat().st_size / 1e6:.2f} MB |")


if __name__ == "__main__":
    main()
