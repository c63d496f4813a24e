"""What the tests of hazards share: a small database, every call that writes, and a way to compare states."""

import functools
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from support import ROOT, TICKETS, call, connect

# Multiplies the number of random trials.
ROUNDS = int(os.environ.get("DOCWORD_TRUST_ROUNDS", "1"))

SETUP = """
    CREATE TABLE mine (id, text, label);
    EXEC Import @file = ?1, @corpus = 'tickets';
    INSERT INTO mine SELECT Name, Text, CASE WHEN Doc % 4 THEN 'topic ' || (Doc % 3) END FROM DocText;
    DELETE FROM DocText;
    EXEC Import 'SELECT * FROM mine WHERE rowid <= 40', @corpus = 'tickets';
    EXEC EM 4;
    EXEC Split 1;
    EXEC Import 'SELECT * FROM mine WHERE rowid <= 48';
    EXEC thesis.Prepare @where = 'Name <= ''1012''';
    UPDATE DocText SET Text = Text || ' again' WHERE Name = '1020'"""

WRITES = {
    "Init": "EXEC Init",
    "Import": "EXEC Import 'SELECT id, text || (id / 1040), label FROM mine WHERE id > 1005', @text = 2, @replace = 1",
    "Import_Fill": "EXEC Import 'SELECT * FROM mine LIMIT 9', @corpus = 'other'",
    "Import_Vectors": "EXEC Import 'SELECT Doc, Word, Weight FROM DocWord LIMIT 40', @corpus = 'other'",
    "Vectorize": "EXEC Vectorize @stemming = 'none'",
    "EM": "EXEC EM 3",
    "EM_Classic": "EXEC EM 3, @classic = 1",
    "KMeans": "EXEC KMeans 3",
    "embeddings": "UPDATE DocText SET Fields = json_object('v', json_array(1, Doc % 3)); EXEC EM 3, @embedding = 'v'",
    "PAM": "EXEC PAM 3",
    "CDC": "EXEC CDC 3",
    "thesis.Prepare": "EXEC thesis.Prepare @seed = 1",
    "thesis.EM": "EXEC thesis.EM 2",
    "thesis.PAM": "EXEC thesis.PAM 2",
    "thesis.CDC": "EXEC thesis.CDC 2",
    "thesis.Save": "EXEC EM_InitRandom 2; EXEC thesis.Save",
    "Assign": "EXEC Assign",
    "Move": "EXEC Move '1003', @name = 'Mine'",
    "Merge": "EXEC Merge '2,3'",
    "Split": "EXEC Split 2",
    "Rename": "EXEC Rename 2, 'Mine'",
    "Undo": "EXEC Undo",
    "UseRun": "EXEC UseRun 1",
    "NameRun": "EXEC NameRun 'mine'",
    "DropRun": "EXEC DropRun 2",
    "Classify": "EXEC Classify",
    "Evaluate": "EXEC Evaluate",
    "Sweep": "EXEC Sweep 2, 3",
    "SpanningTree": "EXEC SpanningTree",
    "procedure": "CREATE PROCEDURE Mine AS BEGIN DELETE FROM mine; END EXEC Mine",
    "first call": "EXEC Import 'SELECT * FROM mine'; EXEC EM 2",
}


@functools.cache
def _image(is_empty):
    with tempfile.TemporaryDirectory() as folder:
        with closing(connect(f"{folder}/t.db")) as db:
            if is_empty:
                db.execute("CREATE TABLE mine AS SELECT 'cat dog' AS text UNION SELECT 'stock bond'")
            else:
                call(db, SETUP, str(TICKETS))
            db.execute("VACUUM")
        return Path(folder, "t.db").read_bytes()


def prepared(write="", journal="delete", path="t.db"):
    """Makes the database that one of WRITES starts from."""
    for ending in ("-journal", "-wal", "-shm"):
        Path(path + ending).unlink(missing_ok=True)
    replace_file(path, _image(write == "first call"))
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA journal_mode = {journal}")
    return path


def _rounded(cell):
    """Versions of SQLite differ in the last digits of a sum."""
    return round(cell, 9) if isinstance(cell, float) else cell


def state(db):
    """The schema and every row, but for clocks and random stamps. `db` is a path or a connection."""
    if isinstance(db, str):
        with closing(sqlite3.connect(db)) as connection:
            return state(connection)
    assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    found = {"schema": sorted(db.execute("SELECT name, sql FROM sqlite_master"))}
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        rows = db.execute(f"SELECT * FROM {table}")
        kept = [at for at, (column, *_) in enumerate(rows.description) if column not in ("Stamp", "Created")]
        found[table] = [[_rounded(row[at]) for at in kept] for row in rows]
    return found


@functools.cache
def before_and_after(write):
    with closing(connect(prepared(write, path="expected.db"))) as db:
        before = state(db)
        call(db, WRITES[write])
        after = state(db)
    assert before != after
    return before, after


def replace_file(path, content):
    """Many times quicker than writing over the old file, which makes some file systems flush."""
    Path(path).unlink(missing_ok=True)
    Path(path).write_bytes(content)


def cap_memory(gigabytes=4):
    resource.setrlimit(resource.RLIMIT_AS, (gigabytes << 30, gigabytes << 30))


def in_own_process(*args, seconds=60):
    """Runs Python under caps on memory and time, so that a crash or a hang fails one test alone."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "tests"), "RAYON_NUM_THREADS": "2", "RUST_BACKTRACE": "0"}
    done = subprocess.run(
        [sys.executable, *map(str, args)],
        capture_output=True,
        text=True,
        errors="replace",
        env=environment,
        timeout=seconds * ROUNDS,
        preexec_fn=cap_memory,
    )
    assert done.returncode == 0 and "panicked" not in done.stderr, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout
