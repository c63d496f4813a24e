"""The Python package, on the binaries of this checkout."""

import os
import shutil
import sqlite3
import subprocess
import sys

import docword
import numpy as np
import pandas as pd
import pytest
from support import ROOT, TICKETS, run, sql, topic_corpus

PETS_AND_BONDS = ["cats purr", "bonds fell", "cats nap", "bonds rose"]


def python(*arguments):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, env=environment, timeout=120)


@pytest.mark.parametrize("method", ["em", "kmeans"])
def test_a_column_gets_the_commands_clusters_under_its_own_index(method):
    tickets = pd.read_csv(TICKETS, index_col="id").sample(frac=1, random_state=0)
    result = docword.cluster(tickets["text"], 6, method=method, seed=3)
    run("cluster", TICKETS, "-k", 6, "--method", method, "--seed", 3)
    stored = sql("tickets.db", "SELECT CAST(Name AS INT), Cluster, ClusterName, Score FROM DocCluster ORDER BY 1")
    found = pd.concat([result.labels, result.names, result.scores], axis=1)
    assert found.index.equals(tickets.index)
    assert list(found.sort_index().itertuples(name=None)) == stored
    assert result.clusters == sql("tickets.db", "SELECT Cluster, Name, Size, Keywords, Example FROM ClusterSummary")


def test_missing_texts_copies_and_odd_characters_keep_their_places():
    missing = [None, np.float32("nan"), pd.NA, pd.NaT, float("nan"), "the of"]
    odd = ['"cats"\n\\ purr\0', "cats \ud83d purr", b"cats purr"]
    result = docword.cluster(iter([*missing, "bonds fell", "bonds fell", *odd, None]), 2)
    assert result.labels == [None] * 6 + [2, 2, 1, 1, 1] + [None]
    assert result.names[:6] == result.scores[:6] == [None] * 6
    assert os.listdir() == []


def test_a_repeated_index_and_missing_values_survive():
    column = pd.Series([*PETS_AND_BONDS, None, "cats purr"], index=[7, 7, 1, 1, 0, 0])
    labels = docword.cluster(column, 2).labels
    pd.testing.assert_series_equal(labels, pd.Series([1, 2, 1, 2, None, 1], column.index, "Int64", "cluster"))


def test_options_reach_the_command():
    assert docword.cluster(["the of", "and or"], 2, stop_words=False, trace=False).labels in ([1, 2], [2, 1])
    assert any("Run_Save" in note for note in docword.cluster(PETS_AND_BONDS, 2, trace=True, language=None).notes)
    with pytest.raises(docword.DocwordError, match="--no-such"):
        docword.cluster(PETS_AND_BONDS * 50_000, 2, no_such=1)


def test_a_kept_database_holds_the_ids_and_takes_more_runs():
    records = topic_corpus(0)
    result = docword.cluster([r["text"] for r in records], 3, db="kept.db", ids=(r["id"] for r in records))
    stored = dict(sql("kept.db", "SELECT Name, Cluster FROM DocCluster"))
    assert [stored[r["id"]] for r in records] == result.labels
    labels = docword.cluster(PETS_AND_BONDS, 2, db="kept.db").labels
    assert labels in ([1, 2, 1, 2], [2, 1, 2, 1])


def test_every_character_of_a_text_and_an_id_is_stored():
    letters = [*map(chr, range(128)), "\\n", "\\u0041", '"}\n{"text":"', "ÿþ", "😀"]
    texts, ids = ([f"{word} {letter} {i}" for i, letter in enumerate(letters)] for word in ["cats", "id"])
    docword.cluster(texts, 1, db="kept.db", ids=ids, html=False)
    assert dict(sql("kept.db", "SELECT Name, Text FROM DocText")) == dict(zip(ids, texts, strict=True))


def test_an_option_takes_any_collection_and_a_database_may_be_in_memory():
    result = docword.cluster(PETS_AND_BONDS, 2, ignore={"purr", "fell"}, db=":memory:")
    assert sorted(row.keywords for row in result.clusters) == ["bonds, rose", "cats, nap"]
    assert os.listdir() == []


def test_bad_input_is_named():
    with pytest.raises(docword.DocwordError, match="k = 9 cannot be met"):
        docword.cluster(PETS_AND_BONDS, 9)
    with pytest.raises(docword.DocwordError, match="no texts"):
        docword.cluster([])
    with pytest.raises(docword.DocwordError, match="line 2: the id is empty"):
        docword.cluster(PETS_AND_BONDS, 2, ids=[1, None, 3, 4])
    for option in [{"dry_run": True}, {"synonym": {"cats": "pets"}}]:
        with pytest.raises(TypeError, match=next(iter(option))):
            docword.cluster(PETS_AND_BONDS, 2, **option)
    for texts in ["one text", pd.DataFrame({"text": PETS_AND_BONDS}), [["cats", "purr"]]]:
        with pytest.raises(TypeError, match="must be a"):
            docword.cluster(texts)


def test_an_input_that_fails_midway_stores_nothing():
    docword.cluster(PETS_AND_BONDS, 2, db="kept.db")
    with pytest.raises(ValueError, match="fewer ids than texts"):
        docword.cluster(PETS_AND_BONDS * 5000, 2, db="kept.db", ids=range(19_999))
    assert sql("kept.db", "SELECT count(*) FROM DocText") == [(4,)]


def test_load_leaves_extensions_as_it_found_them():
    connection = sqlite3.connect(":memory:")
    docword.load(connection)
    assert connection.execute("SELECT 'docword ' || docword_version()").fetchone()[0] == run("--version").stdout.strip()
    with pytest.raises(sqlite3.Error, match="not authorized"):
        connection.execute("SELECT load_extension('other')")
    connection.enable_load_extension(True)
    docword.load(connection)
    connection.load_extension(docword.loadable_path())


def test_load_explains_a_python_without_extensions():
    with pytest.raises(sqlite3.NotSupportedError, match="docword.cluster"):
        docword.load(object())


def test_the_module_is_the_command():
    assert python("-m", "docword", "--version").stdout == run("--version").stdout
    assert python("-m", "docword", "show", "missing.db").returncode == 1
    script = "import sys, docword.__main__; print({'sqlite3', 'subprocess', 'typing'} & sys.modules.keys())"
    assert python("-S", "-c", script).stdout == "set()\n"


FORK = """
import os, signal, sqlite3, sys, docword

def call(script):
    connection = sqlite3.connect(":memory:")
    docword.load(connection)
    return connection.execute("SELECT docword(?, ?)", [script, sys.argv[1]]).fetchone()[0]

CLUSTER = "EXEC Import @file = ?1; EXEC EM 6"
call(CLUSTER if sys.argv[2] == "ran" else "SELECT ?1")
if os.fork() == 0:
    signal.alarm(60)
    print(len(docword.cluster(["cats", "bonds"], 2).clusters), flush=True)
    print(call(CLUSTER), call(CLUSTER))
else:
    os.wait()
"""


def test_a_forked_child_works_where_the_parent_only_loaded_the_extension():
    assert python("-c", FORK, TICKETS, "loaded").stdout.split() == ["2", "1", "1"]


def test_a_forked_child_is_told_where_the_parent_ran_the_extension():
    done = python("-c", FORK, TICKETS, "ran")
    assert done.stdout.split() == ["2"] and "do not survive a fork" in done.stderr


def test_the_notebook_runs():
    shutil.copy(TICKETS, ".")
    done = python(ROOT / "examples" / "notebook.py")
    assert done.returncode == 0, done.stderr
    assert sql("tickets.db", "SELECT Method, K FROM ClusterRun") == [("em", 6), ("kmeans", 3)]
