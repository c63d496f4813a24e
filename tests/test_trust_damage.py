"""Damage by hand gives a clear error, and never a panic or a wrong answer."""

import random
import sqlite3
from contextlib import closing

import pytest
from hazards import ROUNDS, WRITES, prepared, state
from support import call, connect, error, run

READS = [
    "EXEC Show",
    "EXEC Tree",
    "EXEC Predict 'my parcel is late'",
    "SELECT * FROM docword_predict('my parcel is late')",
    "SELECT * FROM docword_search('parcel')",
    "SELECT * FROM docword_similar('1003')",
]


def damaged(script):
    with closing(sqlite3.connect(prepared())) as db:
        db.executescript(script)
    return "t.db"


def test_whatever_is_dropped_is_named():
    db = connect(prepared())
    ours = "sql IS NOT NULL AND type <> 'index' AND name NOT IN ('mine', 'sqlite_sequence', 'docword_format')"
    parts = db.execute(f"SELECT type, name FROM sqlite_master WHERE {ours}").fetchall()
    assert len(parts) > 90
    for kind, name in parts:
        db.executescript(f"BEGIN; DROP {kind} {name}")
        for script in ["EXEC EM 2", "EXEC Show"]:
            with pytest.raises(sqlite3.Error, match=f"{kind} {name} is missing"):
                call(db, script)
        db.rollback()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("UPDATE docword_format SET Version = 999", "format version 999.*upgrade"),
        ("DELETE FROM docword_format", "docword_format is damaged"),
        ("UPDATE docword_format SET Version = 'x'", "docword_format is damaged"),
        ("DELETE FROM docword_state", "docword_state is damaged"),
        (
            "DROP TRIGGER docword_doc_added;"
            "CREATE TRIGGER docword_doc_added AFTER INSERT ON DocText BEGIN SELECT 1; END",
            "docword_doc_added has been changed",
        ),
    ],
)
def test_a_database_that_cannot_be_trusted_is_refused(script, message):
    db = connect(damaged(script))
    before = state(db)
    for attempt in ["EXEC EM 2", "EXEC Assign", "EXEC Show", "EXEC Search 'parcel'"]:
        with pytest.raises(sqlite3.Error, match=message):
            call(db, attempt)
    assert state(db) == before


def test_the_documents_of_a_damaged_database_can_be_saved():
    damaged("DROP TRIGGER docword_doc_edited")
    query = "SELECT Name AS id, Text, Label FROM DocText"
    assert "48 added" in run("import", "new.db", "t.db", "--query", query).stderr


def test_additions_and_a_dump_are_no_damage():
    db = connect(damaged("CREATE INDEX by_label ON DocText (Label); ALTER TABLE DocText ADD Note; ANALYZE; VACUUM"))
    copy = connect()
    copy.executescript("\n".join(line for line in db.iterdump() if "sqlite_" not in line))
    assert call(db, "EXEC EM 2") == call(copy, "EXEC EM 2") == 3


@pytest.mark.parametrize(
    ("blob", "message"),
    [
        ("substr(Bytes, 1, 200)", "model is damaged"),
        ("x''", "model is damaged"),
        ("CAST(substr(Bytes, 1, 99) || 'xyz' || substr(Bytes, 103) AS BLOB)", "model is damaged"),
        ("CAST('DWM~' || substr(Bytes, 5) AS BLOB)", "upgrade"),
    ],
)
def test_a_damaged_model_is_refused_and_can_be_replaced(blob, message):
    damaged(f"UPDATE docword_model SET Bytes = {blob}")
    for script in ["EXEC Assign", "EXEC Split 2", "SELECT * FROM docword_predict('parcel')"]:
        assert message in error("sql", "t.db", script)
    run("sql", "t.db", "EXEC DropRun 2; EXEC DropRun 1; EXEC EM 2")


def test_edited_rows_cause_no_panic():
    db = connect(prepared())
    call(db, "EXEC Move '1003', 2; EXEC Assign; EXEC Evaluate; EXEC thesis.Prepare @where = 'Name <= ''1012'''")
    tables = [table for table, rows in state(db).items() if rows and table not in ("schema", "mine")]
    cells = [(table, column) for table in tables for _, column, *_ in db.execute(f"PRAGMA table_info({table})")]
    values = ["NULL", "-1", "0", "7", "4000000000", "1e300", "1e999", "'x'", "'{}'", "x'00'"]
    scripts = READS + [WRITES[name] for name in "EM Assign Move Merge Split Undo Evaluate thesis.Save".split()]
    generator, panics, refused = random.Random(0), [], 0
    for _ in range(25 * ROUNDS):
        table, column = generator.choice(cells)
        where = generator.choice(["1", f"{column} = (SELECT max({column}) FROM {table})"])
        edits = [f"UPDATE OR IGNORE {table} SET {column} = {value} WHERE {where}" for value in values]
        edit = generator.choice([*edits, f"DELETE FROM {table} WHERE {where}"])
        for script in generator.sample(scripts, 6):
            db.execute("BEGIN")
            try:
                call(db, f"{edit}; UPDATE docword_state SET Stamp = random(); {script}")
            except sqlite3.Error as failure:
                refused += 1
                panics += [(edit, script, str(failure))] * ("internal error" in str(failure))
            db.rollback()
    assert refused and not panics, "\n".join(map(str, panics))
