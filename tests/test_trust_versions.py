"""The databases of earlier releases, and older hosts."""

import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from hazards import SETUP, WRITES
from support import EXTENSION, ROOT, TICKETS, call, connect


@pytest.fixture(params=sorted((ROOT / "tests" / "fixtures").glob("format_*.db")), ids=lambda path: path.stem)
def old(request):
    db = connect(shutil.copy(request.param, "old.db"))
    call(db, "EXEC Init")
    return db


def test_the_views_are_as_they_were(old):
    for (table,) in old.execute("SELECT name FROM sqlite_master WHERE name GLOB 'expected_[A-Z]*'").fetchall():
        expected = old.execute(f"SELECT * FROM {table}")
        columns = ", ".join(column for column, *_ in expected.description)
        found = set(old.execute(f"SELECT {columns} FROM {table.removeprefix('expected_')}"))
        assert found and found == set(expected)
    assert call(old, "EXEC Largest") == old.execute("SELECT max(Size) FROM expected_ClusterSummary").fetchone()[0]


def test_every_model_predicts_as_it_did(old):
    expected = old.execute("SELECT Text, Run, Cluster, Score FROM expected_prediction").fetchall()
    of_words = "SELECT Run FROM ClusterRun WHERE coalesce(Name, '') NOT LIKE 'embedded%'"
    assert {run for _, run, *_ in expected} == {run for (run,) in old.execute(of_words)}
    for text, run, *best in expected:
        found = old.execute("SELECT Cluster, Score FROM docword_predict(?, ?) WHERE Rank = 1", [text, run]).fetchone()
        assert list(found) == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("run", ["embedded em", "embedded k-means"])
def test_a_model_of_embeddings_places_a_copy_with_its_original(old, run):
    old.execute("DELETE FROM DocText WHERE Fields = '{}'")
    old.execute("INSERT INTO DocText (Name, Text, Fields) SELECT 'copy', Text, Fields FROM DocText WHERE Name = '1005'")
    call(old, "EXEC UseRun ?; EXEC Assign", run)
    (original,), (copy,) = old.execute("SELECT Cluster FROM DocCluster WHERE Name IN ('1005', 'copy')")
    assert original == copy is not None


def test_a_refit_keeps_the_edits_and_takes_new_documents(old):
    call(old, "EXEC Import 'SELECT Name AS id, Text FROM later'; EXEC Assign; EXEC EM 5, @name = 'em'")
    assert old.execute("SELECT count(Cluster) FROM DocCluster").fetchone() == (108,)
    assert old.execute("SELECT ClusterName FROM DocCluster WHERE Name = '1003'").fetchone() == ("Pinned",)


def test_the_fixtures_script_still_runs():
    subprocess.run([sys.executable, ROOT / "tests" / "fixtures" / "make.py", "new.db"], check=True)
    methods = {method for (method,) in sqlite3.connect("new.db").execute("SELECT Method FROM ClusterRun")}
    assert methods >= {"em", "kmeans", "pam", "cdc"}


def test_every_procedure_runs_in_the_hosts_shell():
    """DOCWORD_HOST names the shell of another SQLite."""

    def statement(script):
        return "SELECT docword('{}', '{}');".format(script.replace("'", "''"), TICKETS)

    reads = ["Show", "Show @cluster = 1", "Tree", "Runs", "Proposals", "Predict 'app'", "Search 'app'", "Similar 100"]
    scripts = [write for name, write in WRITES.items() if name != "first call"] + [f"EXEC {read}" for read in reads]
    lines = [f".load {EXTENSION}", statement(SETUP), *(f"BEGIN; {statement(each)} ROLLBACK;" for each in scripts)]
    views = "SELECT 'SELECT * FROM ' || name || ';' FROM sqlite_master WHERE type = 'view';"
    lines += [".once views.sql", views, ".read views.sql"]
    shell = [os.environ.get("DOCWORD_HOST", "sqlite3"), "t.db"]
    done = subprocess.run(shell, input="\n".join(lines), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and "ClusterSummary" in Path("views.sql").read_text()
