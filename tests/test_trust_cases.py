"""Inputs on which other tools fail, beyond those of test_methods.py and of the readers' tests."""

import json
import random
import sqlite3
import subprocess
from pathlib import Path

import pytest
from hazards import cap_memory
from support import COMMAND, call, connect, error, run, sql, value, write_csv
from test_methods import METHODS, MONEY, PETS, cluster


def test_pam_on_200_000_documents_makes_no_square_matrix():
    generator = random.Random(0)
    texts = [" ".join(f"t{i % 2}w{generator.randrange(200)}" for _ in range(3)) for i in range(200_000)]
    command = [COMMAND, "cluster", write_csv("t.csv", texts), "--method", "pam", "-k", "2"]
    subprocess.run(command, check=True, capture_output=True, preexec_fn=cap_memory)
    assert value("t.db", "SELECT count(Cluster) FROM DocCluster") == 200_000


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_a_score_does_not_depend_on_the_other_texts(self, method):
        cluster(PETS + MONEY, "-k", 2, "--method", method)
        query = "SELECT Cluster, Score FROM json_each(?) t, docword_predict(t.value)"
        alone = connect("t.db").execute(query, ['["a dog"]']).fetchall()
        among = connect("t.db").execute(query, [json.dumps(MONEY * 25 + ["a dog"])]).fetchall()
        assert len(alone) == 2 and alone == among[-2:]

    def test_ids_are_kept_to_the_digit_and_join_back(self, method):
        db = connect()
        db.execute("CREATE TABLE t (id, text)")
        ids = ["007", "7", 586278450392133633, 586278450392133634]
        db.executemany("INSERT INTO t VALUES (?, ?)", zip(ids, PETS[:2] + MONEY[:2], strict=True))
        call(db, f"EXEC Import 'SELECT * FROM t'; EXEC {method} 2")
        joined = db.execute("SELECT id FROM t JOIN DocCluster ON Name = CAST(id AS TEXT) AND Cluster ORDER BY t.rowid")
        assert [name for (name,) in joined] == ids

    def test_a_null_text_has_no_cluster(self, method):
        db = connect()
        db.execute("CREATE TABLE t (text)")
        db.executemany("INSERT INTO t VALUES (?)", [(text,) for text in [*PETS, *MONEY, None]])
        call(db, f"EXEC Import 'SELECT rowid AS id, text FROM t'; EXEC {method} 2")
        assert db.execute("SELECT Name FROM DocCluster WHERE Cluster IS NULL").fetchall() == [("9",)]

    def test_a_call_in_a_where_clause_runs_once_and_under_explain_never(self, method):
        cluster(PETS + MONEY, "-k", 2)
        db = connect("t.db")
        db.execute(f"EXPLAIN SELECT docword('EXEC {method} 2')").fetchall()
        db.execute(f"SELECT docword('EXEC {method} 2') AS r FROM DocText WHERE r > 0").fetchall()
        assert db.execute("SELECT count(*) FROM ClusterRun").fetchone() == (2,)


def test_a_row_with_an_extra_field_is_named():
    Path("t.csv").write_text("id,text\n1,cats purr\n2,dogs bark,loudly\n3,bonds fell\n")
    assert "line 3" in error("import", "t.db", "t.csv").partition("(raised by")[0]


def test_a_querys_columns_are_neither_a_label_nor_lost():
    with sqlite3.connect("t.db") as db:
        db.execute("CREATE TABLE t AS SELECT 1 id, 'late parcel' subject, 'it never came at all' body, 'EU' region")
    run("import", "t.db", "--query", "SELECT id, subject, body, region FROM t", "--text", "subject", "--text", "body")
    [(text, label, fields)] = sql("t.db", "SELECT Text, Label, Fields FROM DocText")
    assert "late parcel" in text and "never came" in text and label is None and "EU" in str(fields)
