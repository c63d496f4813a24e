"""Imports a file, and reads back what was stored."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from support import run


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def select(query, db="t.db"):
    """Runs one statement as a client with no extension."""
    with closing(sqlite3.connect(db, isolation_level=None)) as connection:
        return connection.execute(query).fetchall()


def documents(db="t.db"):
    """The latest import's rows, in order."""
    query = "SELECT Name, Text, Label, Fields FROM docword_source_row JOIN DocText USING (Doc) ORDER BY Position"
    return [(name, text, label, json.loads(fields)) for name, text, label, fields in select(query, db)]


def imported(name, content=None, *options, db="t.db"):
    if content is not None:
        write(name, content)
    run("import", db, name, *options)
    return documents(db)


def vectors(db="t.db"):
    """Each document's weights, by stem."""
    found = {name: {} for (name,) in select("SELECT Name FROM DocText", db)}
    query = "SELECT Name, Stem, Weight FROM DocWord LEFT JOIN DocText USING (Doc) LEFT JOIN WordText USING (Word)"
    for name, stem, weight in select(query, db):
        found[name][stem] = weight
    return found
