"""The plain-SQL editions: the worked example, stepping through, and agreement with the classic editions."""

import json
import math
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from matrices import ALL_WORDS, WEIGHTINGS, random_counts, store, weigh
from scipy.special import logsumexp
from support import ROOT, TICKETS, call, connect, error, partition, rows, run, sql, value

PETS_AND_MONEY = {frozenset("12345"), frozenset("678")}


@pytest.fixture
def lesson():
    run("sql", "lesson.db", stdin=(ROOT / "examples" / "lesson.sql").read_text())
    return "lesson.db"


def table(db, name):
    with closing(sqlite3.connect(db)) as connection:
        return np.array(connection.execute(f"SELECT * FROM {name} ORDER BY 1, 2").fetchall(), dtype=float)


def test_pam_step_by_step_each_in_its_own_connection(lesson):
    for step in ["thesis.Prepare", "PAM_MakeDissMatrix", "PAM_BUILD 2"]:
        run("sql", lesson, f"EXEC {step}")
    first_row = [diss for (diss,) in sql(lesson, "SELECT Diss FROM PAM_DissMat WHERE Doc1 = 1 ORDER BY Doc2")]
    assert first_row == pytest.approx([0, 0.04, 0.2, 0.12, 0.52, 1, 1, 1])
    assert sql(lesson, "SELECT Medoid FROM PAM_Medoids") == [(4,), (6,)]

    swap = rows("sql", lesson, "EXEC PAM_SetSecondMedoid; EXEC PAM_EvaluateSwap @i OUTPUT, @h OUTPUT, @t OUTPUT")
    assert swap == [{"i": 4, "h": 1, "t": pytest.approx(-0.2)}]
    run("sql", lesson, "EXEC PAM_SWAP 4, 1")
    assert value(lesson, "SELECT sum(Diss) FROM PAM_DocSel") == pytest.approx(1.12)
    assert value(lesson, "SELECT count(*) FROM ClusterRun") == 0

    assert value(lesson, "EXEC thesis.Save") == 1
    assert partition(lesson) == PETS_AND_MONEY
    assert sql(lesson, "SELECT ExampleDoc FROM ClusterSummary ORDER BY Cluster") == [(1,), (6,)]


def test_em_from_clusters_set_by_hand(lesson):
    run("sql", lesson, "EXEC thesis.Prepare; EXEC EM_InitRandom 2; UPDATE EM_DocSel SET Cluster = iif(Doc < 3, 1, 2)")
    run("sql", lesson, "EXEC EM_MStep")
    assert table(lesson, "EM_Cluster") == pytest.approx(np.array([[1, math.log(0.3), 14], [2, math.log(0.7), 34]]))
    cat = sql(lesson, "SELECT nWordt, exp(Pwtcj) FROM EM_WordCluster WHERE Word = 1 ORDER BY Cluster")
    assert np.array(cat) == pytest.approx(np.array([[7, 8 / 18], [6, 7 / 38]]))
    assert sql(lesson, "EXEC EM_EStep; SELECT Doc FROM EM_DocSel WHERE Cluster = 1") == [(1,), (2,), (3,)]


def test_a_cluster_that_empties_loses_its_counts(lesson):
    run("sql", lesson, "EXEC thesis.Prepare; EXEC thesis.EM 2; UPDATE EM_DocSel SET Cluster = 2; EXEC EM_MStep")
    assert value(lesson, "SELECT sum(nWordt + nWords) FROM EM_WordtCluster WHERE Cluster = 1") == 0
    run("sql", lesson, "EXEC thesis.Save")
    assert sql(lesson, "SELECT Cluster, Size FROM ClusterSummary") == [(1, 8)]


@pytest.mark.parametrize(
    ("steps", "missing"),
    [
        ("PAM_MakeDissMatrix", "thesis.Prepare"),
        ("EM_InitRandom 2", "thesis.Prepare"),
        ("thesis.Save", "thesis.Prepare"),
        ("thesis.Prepare; thesis.Save", "PAM_BUILD or EM_InitRandom"),
        ("thesis.Prepare; PAM_BUILD 2", "PAM_MakeDissMatrix"),
        ("thesis.Prepare; PAM_MakeDissMatrix; PAM_SetSecondMedoid", "PAM_BUILD"),
        ("thesis.Prepare; PAM_MakeDissMatrix; PAM_BUILD 2; PAM_EvaluateSwap", "PAM_SetSecondMedoid"),
        ("thesis.Prepare; PAM_MakeDissMatrix; PAM_BUILD 9", "from 1 to 8"),
        ("thesis.Prepare; PAM_MakeDissMatrix; PAM_BUILD 2; PAM_SWAP 1, 2", "must be in PAM_Medoids"),
        ("thesis.Prepare; EM_MStep", "EM_InitRandom"),
        ("thesis.Prepare; EM_InitRandom 2; EM_EStep", "EM_MStep"),
        ("thesis.Prepare; PAM_MakeDissMatrix; PAM_BUILD 2; EM_InitRandom 2; thesis.Save", "@method"),
    ],
)
def test_a_step_out_of_order_names_what_is_missing(lesson, steps, missing):
    assert missing in error("sql", lesson, "EXEC " + steps.replace("; ", "; EXEC "))


def test_a_method_keeps_an_open_preparation_and_otherwise_makes_its_own(lesson):
    run("sql", lesson, "EXEC thesis.Prepare @where = 'Doc > 2'; EXEC thesis.PAM 2, 10, @cost OUTPUT")
    assert sql(lesson, "SELECT (SELECT count(*) FROM PAM_DocSel), count(*) FROM ClusterRun") == [(6, 0)]
    assert sum(row["Size"] for row in rows("cluster", lesson, "--thesis", "--method", "pam", "-k", 2)) == 8
    assert value(lesson, "EXEC thesis.EM 2") == 2


def test_a_students_step_stands_in_and_is_recorded(lesson, tmp_path):
    (tmp_path / "mine.sql").write_text(
        """CREATE PROCEDURE PAM_BUILD @k int AS BEGIN
               DELETE FROM PAM_Medoids;
               INSERT INTO PAM_Medoids SELECT Doc FROM PAM_DocSel ORDER BY Doc LIMIT @k;
               EXEC PAM_SetFirstMedoid;
           END"""
    )
    options = ["--thesis", "--method", "pam", "-k", 2, "--max-iter", 0]
    trace = run("cluster", lesson, *options, "--procedures", "mine.sql", "--trace").stderr
    assert "ORDER BY Doc LIMIT @k" in trace
    assert sql(lesson, "SELECT Medoid FROM PAM_Medoids") == [(1,), (2,)]
    run("cluster", lesson, *options)
    assert sql(lesson, "SELECT Replaced FROM ClusterRun ORDER BY Run") == [("thesis.PAM_BUILD",), (None,)]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize(
    ("method", "tables"),
    [("PAM", ["PAM_DocSel", "PAM_DissMat"]), ("EM", ["EM_DocSel", "EM_Cluster", "EM_WordCluster"])],
)
def test_both_editions_agree(method, tables, seed):
    counts = random_counts(seed, documents=8 + 2 * seed, words=3 + seed % 9)
    if seed % 4 == 3:
        counts[:, 0] = 1  # a word with no IDF, which leaves some vectors at zero
    db = store(counts)
    options = f"@k = {1 + seed % 7}, @seed = {seed}, @weighting = '{WEIGHTINGS[seed % 5]}'"
    options += ", @truncate = 2" * (seed % 6 == 0)
    results = []
    for edition in [f"thesis.{method} {options}", f"{method} {options}, @classic = 1"]:
        output = "@last_logl" if method == "EM" else "@last_swap_cost"
        last = sql(db, f"EXEC {edition}, {output} = @last OUTPUT")[0][0]
        results.append((partition(db), last, [table(db, name) for name in tables]))

    (plain, plain_last, plain_tables), (fast, fast_last, fast_tables) = results
    assert plain == fast
    assert plain_last == pytest.approx(fast_last, abs=1e-9)
    for ours, theirs in zip(plain_tables, fast_tables, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-9)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_em_settles_where_the_equations_say(weighting):
    counts = random_counts(1, documents=40)
    db, weights, k = store(counts), weigh(counts, weighting), 3
    logl = sql(db, f"EXEC thesis.EM {k}, 100, 0, @l OUTPUT, @weighting = '{weighting}', {ALL_WORDS}")[0][0]
    clusters = table(db, "EM_DocSel")[:, 1].astype(int) - 1

    members = np.eye(k)[clusters]
    words = np.log((1 + members.T @ weights) / (weights.shape[1] + members.T @ weights.sum(axis=1))[:, None])
    priors = np.log((1 + members.sum(axis=0)) / (k + len(counts)))
    scores = priors + weights @ words.T
    assert logl == pytest.approx(words.sum() + priors.sum() + logsumexp(scores, axis=1).sum())
    assert (scores.argmax(axis=1) == clusters).all()


@pytest.mark.parametrize("method", ["PAM", "EM"])
def test_both_editions_agree_in_the_extension(method):
    run("import", "t.db", TICKETS)
    with closing(connect("t.db")) as connection:
        assert call(connection, f"EXEC thesis.{method} 4") == 1
        plain = partition("t.db")
        call(connection, f"EXEC {method} 4, @classic = 1; EXEC Evaluate; EXEC Sweep 2, 3")
        options = connection.execute("SELECT Options FROM ClusterRun WHERE Run = 2").fetchone()[0]
    assert partition("t.db") == plain
    assert json.loads(options) == {"k": 4, "classic": 1}


def test_a_deleted_document_leaves_the_working_tables(lesson):
    run("sql", lesson, "EXEC thesis.Prepare; EXEC thesis.PAM 2; EXEC thesis.EM 2; DELETE FROM DocText WHERE Doc = 6")
    sizes = "SELECT (SELECT count(*) FROM PAM_DissMat), (SELECT count(*) FROM PAM_Medoids), count(*) FROM EM_DocSel"
    assert sql(lesson, sizes) == [(49, 1, 7)]
