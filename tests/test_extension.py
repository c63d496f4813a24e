"""The loadable extension, in the stock shell and in Python."""

import json
import math
import random
import sqlite3
import subprocess

import pytest
from scipy.spatial.distance import cosine, jensenshannon
from scipy.special import logsumexp
from scipy.stats import entropy
from support import EXTENSION, TICKETS, call, connect, run


def test_the_stock_shell_clusters_a_users_table_and_joins_back():
    script = f"""
.load {EXTENSION}
.import --csv {TICKETS} tickets
SELECT docword('EXEC Import @query = ?1', 'SELECT id, text AS body FROM tickets');
SELECT docword('EXEC EM @k = 6');
SELECT count(*), count(DISTINCT c.Cluster), count(c.Cluster)
FROM tickets t LEFT JOIN DocCluster c ON c.Name = CAST(t.id AS TEXT);
"""
    shell = subprocess.run(["sqlite3", "-bail", "app.db"], input=script, capture_output=True, text=True)
    assert (shell.stderr, shell.stdout.split()) == ("", ["tickets", "1", "96|6|96"])


def test_a_client_with_no_extension_reads_every_view():
    run("cluster", TICKETS, "-k", 6)
    plain = sqlite3.connect("tickets.db")
    views = [name for (name,) in plain.execute("SELECT name FROM sqlite_master WHERE type = 'view'")]
    sizes = {view: len(plain.execute(f"SELECT * FROM {view}").fetchall()) for view in views}
    assert (sizes["DocCluster"], sizes["ClusterSummary"], sizes["RunClusterWord"]) == (96, 6, 60)


def test_the_hosts_settings_and_transaction_are_left_alone():
    db = connect("app.db")
    db.executescript("PRAGMA user_version = 7; CREATE TABLE t (text); INSERT INTO t VALUES ('cat'), ('dog'); BEGIN")
    call(db, "EXEC Import ?; EXEC EM ?", "SELECT text FROM t", 2)
    assert db.execute("SELECT last_insert_rowid(), user_version FROM pragma_user_version").fetchone() == (2, 7)
    db.execute("ROLLBACK")
    assert db.execute("SELECT name FROM sqlite_master").fetchall() == [("t",)]


def test_a_failed_call_writes_nothing():
    db = connect()
    with pytest.raises(sqlite3.Error, match="stop"):
        call(db, "EXEC Init; THROW 'stop'")
    assert not db.in_transaction
    assert db.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,)


def test_a_call_runs_once_or_not_at_all():
    db = connect()
    db.execute("CREATE TABLE t (x)")
    insert = "docword('INSERT INTO t VALUES (1); SELECT 1')"
    db.execute(f"EXPLAIN SELECT {insert}").fetchall()
    db.execute(f"SELECT r FROM (SELECT {insert} AS r) WHERE r > 0").fetchall()
    db.execute(f"CREATE VIEW v AS SELECT {insert}")
    with pytest.raises(sqlite3.Error, match="unsafe use"):
        db.execute("SELECT * FROM v")
    assert db.execute("SELECT count(*) FROM t").fetchone() == (1,)


def test_a_taken_name_is_refused():
    db = connect()
    db.execute("CREATE TABLE stopword (x)")
    with pytest.raises(sqlite3.Error, match="taken.*StopWord"):
        call(db, "EXEC Init")


@pytest.mark.parametrize("seed", range(10))
def test_the_measures_agree_with_scipy(seed):
    generator = random.Random(seed)
    a, b = ([generator.choice([0, generator.uniform(0.1, 9)]) for _ in range(11)] + [1] for _ in "ab")
    vectors = [json.dumps(dict(enumerate(v))) for v in (a, b)]
    db = connect()
    found = db.execute(
        """SELECT cosine(word_vector(CAST(key AS INT), value), ?2), js_divergence(?1, ?2), entropy(?1),
                  log_sum_exp(value * 1000) FROM json_each(?1)""",
        vectors,
    ).fetchone()
    assert found == pytest.approx((1 - cosine(a, b), jensenshannon(a, b) ** 2, entropy(a), logsumexp(1000 * max(a))))


def test_log_prob_and_doc_vector_by_hand():
    db = connect()
    call(db, "EXEC Init; INSERT INTO DocWord VALUES (1, 7, 2), (1, 9, 1)")
    query = """SELECT log_prob(doc_vector(1), '{"7": 0.5, "9": 0.25}'), log_prob(doc_vector(1), '{"7": 1}'),
                      vector_json(doc_vector(1)), doc_vector(2)"""
    assert db.execute(query).fetchone() == (pytest.approx(math.log(1 / 16)), -math.inf, '{"7":2.0,"9":1.0}', None)
