"""Other connections, read-only files and the user's own transaction."""

import itertools
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hazards import WRITES, before_and_after, prepared, state
from support import COMMAND, call, connect, sql

journals = pytest.mark.parametrize("journal", ["delete", "wal"])
SUMMARY = """SELECT (SELECT count(*) FROM ClusterRun), (SELECT count(Cluster) FROM DocCluster),
                    (SELECT sum(Size) FROM ClusterSummary), (SELECT count(*) FROM DocText)"""


@journals
def test_writers_take_turns(journal):
    prepared(journal=journal)
    commands = [subprocess.Popen([COMMAND, "sql", "t.db", f"EXEC EM {k}"]) for k in (2, 3)]
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda k: call(connect("t.db", timeout=30), "EXEC KMeans ?", k), (4, 5)))
    assert [command.wait() for command in commands] == [0, 0]
    query = "SELECT K, (SELECT count(Cluster) FROM RunDocCluster d WHERE d.Run = r.Run) FROM ClusterRun r WHERE Run > 2"
    assert sorted(sql("t.db", query)) == [(2, 48), (3, 48), (4, 48), (5, 48)]


@pytest.mark.parametrize(
    ("journal", "held"), [("delete", "BEGIN IMMEDIATE"), ("wal", "BEGIN IMMEDIATE"), ("delete", f"BEGIN; {SUMMARY}")]
)
def test_a_call_that_meets_a_lock_is_busy_and_can_be_repeated(journal, held):
    before, after = before_and_after("Import_Fill")
    db, other = connect(prepared(journal=journal), timeout=0), connect("t.db")
    other.executescript(held)
    with pytest.raises(sqlite3.OperationalError, match="locked"):
        call(db, WRITES["Import_Fill"])
    other.rollback()
    assert not db.in_transaction and state(db) == before
    call(db, WRITES["Import_Fill"])
    assert state(other) == after


@journals
def test_a_reader_sees_the_state_before_a_call_or_after_it(journal):
    db, reader = connect(prepared(journal=journal)), sqlite3.connect("t.db", timeout=0)
    query = f"{SUMMARY}, (SELECT count(*) FROM sqlite_master)"
    seen, steps = {reader.execute(query).fetchone()}, itertools.count(1)

    def look():
        seen.add(reader.execute(query).fetchone())
        next(steps)

    db.set_progress_handler(look, 500)
    call(db, f"{WRITES['Import_Fill']}; EXEC EM 2, @corpus = 'other'")
    look()
    assert next(steps) > 20 and len(seen) == 2


def test_a_read_only_file_is_read_and_not_written():
    db = connect(f"file:{prepared()}?mode=ro", uri=True)
    before = state(db)
    for reading in ["docword_predict('parcel')", "docword_search('parcel')", "docword_similar('1003')"]:
        assert db.execute(f"SELECT * FROM {reading}").fetchall()
    assert call(db, "EXEC Runs") and call(db, "EXEC Show")
    for write in WRITES.values():
        with pytest.raises(sqlite3.Error, match="readonly"):
            call(db, write)
        assert not db.in_transaction
    assert state(db) == before


@pytest.mark.parametrize("write", WRITES)
def test_a_call_is_part_of_the_users_transaction(write):
    before, after = before_and_after(write)
    with closing(connect(prepared(write))) as db:
        db.executescript("BEGIN; CREATE TEMP TABLE own (x); INSERT INTO own VALUES (1)")
        with pytest.raises(sqlite3.Error, match="stop"):
            call(db, f"{WRITES[write]}; THROW 'stop'")
        assert db.execute("SELECT x FROM own").fetchall() == [(1,)] and state(db) == before
        call(db, WRITES[write])
        assert db.in_transaction and state(db) == after
        db.rollback()
        assert state(db) == before


def test_the_users_own_trigger_sees_a_first_import():
    db = connect(prepared())
    db.execute("CREATE TRIGGER log AFTER INSERT ON DocText BEGIN INSERT INTO mine (id) VALUES ('new'); END")
    call(db, WRITES["Import_Fill"])
    assert db.execute("SELECT count(*) FROM mine WHERE id = 'new'").fetchone() == (9,)


def test_calls_on_one_connection_do_not_get_in_each_others_way():
    db = connect(prepared())
    call(db, WRITES["embeddings"])
    assert call(db, WRITES["Move"]) == 4
