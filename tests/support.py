"""Drives the real command and the real extension."""

import csv
import json
import os
import random
import re
import sqlite3
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMMAND = ROOT / "target" / "release" / "docword"
EXTENSION = ROOT / "ext" / "target" / "release" / "libdocword"
TICKETS = ROOT / "examples" / "tickets.csv"


def run(*args, stdin=None, env=None, check=True):
    """Runs the command in the current folder."""
    done = subprocess.run(
        [COMMAND, *map(str, args)], input=stdin, capture_output=True, text=True, env={**os.environ, **(env or {})}
    )
    assert "panicked" not in done.stderr and "internal error" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def rows(*args, **options):
    """The rows that a command prints, as dictionaries."""
    return json.loads(run(*args, "--format", "json", **options).stdout)


def error(*args, **options):
    """The message of a command that must fail."""
    done = run(*args, check=False, **options)
    assert done.returncode != 0, done.stdout
    return done.stderr


def sql(db, script):
    """The rows of a script, as tuples."""
    return [tuple(row.values()) for row in rows("sql", db, stdin=script)]


def value(db, script):
    return sql(db, script)[-1][0]


def connect(db=":memory:", **options):
    """A connection with the extension loaded, in autocommit mode."""
    connection = sqlite3.connect(db, isolation_level=None, **options)
    connection.enable_load_extension(True)
    connection.load_extension(str(EXTENSION))
    return connection


def call(connection, script, *args):
    return connection.execute(f"SELECT docword(?{', ?' * len(args)})", (script, *args)).fetchone()[0]


def example(page, heading):
    """The first block of code under a heading of the README or the manual."""
    return re.search(rf"# {heading}\n.*?```\w+\n(.*?)\n```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]


def write_csv(path, records):
    """Writes dictionaries, or plain texts with the ids 0, 1 and so on."""
    records = [r if isinstance(r, dict) else {"id": i, "text": r} for i, r in enumerate(records)]
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
    return path


def partition(db):
    """The current run's clusters, as a set of sets of names."""
    groups = {}
    for name, cluster in sql(db, "SELECT Name, Cluster FROM DocCluster WHERE Cluster IS NOT NULL"):
        groups.setdefault(cluster, set()).add(name)
    return {frozenset(group) for group in groups.values()}


def topic_corpus(seed, topics=3, size=20, words=8, noise=0.0):
    """Seeded documents with `id`, `label` and `text`. Each topic has 12 words of its own."""
    generator = random.Random(seed)

    def word(topic):
        return f"t{generator.randrange(topics) if generator.random() < noise else topic}w{generator.randrange(12)}"

    return [
        {"id": f"{topic}-{i}", "label": f"topic {topic}", "text": " ".join(word(topic) for _ in range(words))}
        for topic in range(topics)
        for i in range(size)
    ]


def labelled_partition(records):
    return {frozenset(r["id"] for r in records if r["label"] == label) for label in {r["label"] for r in records}}
