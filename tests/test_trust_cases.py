"""Inputs on which other tools fail, beyond those of test_methods.py and of the readers' tests."""

import json
import math
import random
import sqlite3
import subprocess
from pathlib import Path

import pytest
from hazards import cap_memory
from support import COMMAND, TICKETS, call, connect, error, partition, run, sql, topic_corpus, value, write_csv
from test_methods import METHODS, MONEY, PETS, cluster, groups

# Each edition's options for the command, and its call in SQL.
DEFAULTS = {method: (["--method", method], f"EXEC {method} 2") for method in METHODS}
PAPERS = {}
for paper in ["em", "pam", "cdc"]:
    PAPERS[f"classic {paper}"] = (["--method", paper, "--classic"], f"EXEC {paper} 2, @classic = 1")
    PAPERS[f"thesis {paper}"] = (["--method", paper, "--thesis"], f"EXEC thesis.{paper} 2")
EDITIONS = DEFAULTS | PAPERS


def with_options(editions):
    return pytest.mark.parametrize("options", [options for options, _ in editions.values()], ids=list(editions))


def with_script(editions):
    return pytest.mark.parametrize("script", [script for _, script in editions.values()], ids=list(editions))


@pytest.mark.parametrize("options", [[], ["--classic"]])
def test_pam_on_200_000_documents_makes_no_square_matrix(options):
    generator = random.Random(0)
    texts = [" ".join(f"t{i % 2}w{generator.randrange(200)}" for _ in range(3)) for i in range(200_000)]
    command = [COMMAND, "cluster", write_csv("t.csv", texts), "--method", "pam", "-k", "2", *options]
    subprocess.run(command, check=True, capture_output=True, preexec_fn=cap_memory)
    assert value("t.db", "SELECT count(Cluster) FROM DocCluster") == 200_000


def test_pam_in_plain_sql_refuses_a_square_matrix_that_is_too_large():
    texts = [f"w{i % 70} w{i // 70}" for i in range(5001)]
    assert "--classic" in error("cluster", write_csv("t.csv", texts), "--method", "pam", "-k", 2, "--thesis")


@pytest.mark.parametrize("seed", range(3))
@with_options({name: EDITIONS[name] for name in ["cdc", "classic pam", "thesis pam"]})
def test_as_many_clusters_as_documents(options, seed):
    cluster(PETS, "-k", 4, "--seed", seed, *options)
    assert partition("t.db") == groups([0], [1], [2], [3])


@with_options(EDITIONS)
class TestWordsInEveryEdition:
    def test_chinese_has_readable_names(self, options):
        texts = ["我喜欢足球比赛", "足球比赛很精彩", "股票市场下跌", "股票市场上涨"]
        cluster(texts, "-k", 2, *options)
        words = value("t.db", "SELECT group_concat(Name, ' ') FROM ClusterSummary").replace(",", " ").split()
        assert words and all(len(word) > 1 and word in "".join(texts) for word in words)

    def test_marks_and_signs_stay_in_their_words(self, options):
        texts = ["किताब पानी", "caf\u00e9", "cafe\u0301", "system isn't up", "R vs C++", "AT&T"]
        cluster(texts, "-k", 2, *options)
        words = {text.lower() for (text,) in sql("t.db", "SELECT Text FROM WordText")}
        assert {"किताब", "पानी", "caf\u00e9", "r", "c++", "at&t"} <= words and not {"isn", "cafe\u0301"} & words
        assert value("t.db", "SELECT count(Cluster) FROM DocCluster") == 6
        assert any({"1", "2"} <= group for group in partition("t.db"))


@with_options(PAPERS)
class TestThePapersEditions:
    """What test_methods.py asks of the defaults, but for finding the right topics."""

    def test_documents_without_words_have_no_cluster(self, options):
        assert "3 documents have no" in cluster(PETS + MONEY + ["", "the of", "!!!"], "-k", 2, *options).stderr
        assert set().union(*partition("t.db")) == set("01234567")
        assert all(name and size for name, size in sql("t.db", "SELECT Name, Size FROM ClusterSummary"))
        assert all(math.isfinite(score) for (score,) in sql("t.db", "SELECT Score FROM DocCluster WHERE Cluster"))

    def test_impossible_options_are_named_and_nothing_is_written(self, options):
        source = write_csv("t.csv", PETS[:3])
        assert "min_df" in error("cluster", source, "-k", 2, "--min-df", 9, *options)
        for k in ["5", "0", "-1", "2.5"]:
            message = error("cluster", source, "-k", k, *options)
            assert f"k = {k} " in message and "3 documents" in message
        assert not Path("t.db").exists()

    def test_copies_stay_together(self, options):
        assert "Only 2 clusters" in cluster([PETS[0]] * 50 + [MONEY[0]] * 50, "-k", 3, *options).stderr
        assert partition("t.db") in [groups(range(50), range(50, 100)), groups(range(100))]

    def test_threads_and_order_do_not_change_the_clusters(self, options):
        records, tables = topic_corpus(1, topics=4, size=12, words=2, noise=0.4), []
        for threads, ordered in [("1", records), ("2", records[::-1])]:
            cluster(ordered, "-k", 5, *options, db=f"{threads}.db", env={"RAYON_NUM_THREADS": threads})
            tables.append(sql(f"{threads}.db", "SELECT Name, Cluster, ClusterName, Score FROM DocCluster ORDER BY 1"))
        assert tables[0] == tables[1]

    def test_a_stored_document_is_predicted_into_its_cluster(self, options):
        run("cluster", TICKETS, "-k", 5, *options)
        agree = "SELECT sum(p.Cluster = d.Cluster) FROM DocCluster d, docword_predict(d.Text) p WHERE p.Rank = 1"
        assert value("tickets.db", agree) == 96
        assert sql("tickets.db", "SELECT * FROM docword_predict('zzzz')") == []

    def test_names_are_real_words(self, options):
        cluster(["the studies", "the study", "the batteries", "the battery"], "-k", 2, *options)
        names = ", ".join(name for (name,) in sql("t.db", "SELECT Name FROM ClusterSummary"))
        assert set(names.split(", ")) <= {"studies", "study", "batteries", "battery"}

    def test_strays_are_placed_with_low_scores(self, options):
        strays = ["quantum violin recital", "glacier hiking boots", "sourdough starter"]
        cluster(PETS * 2 + MONEY * 2 + strays, "-k", 2, *options)
        scores = [score for (score,) in sql("t.db", "SELECT Score FROM DocCluster ORDER BY Doc")]
        assert len(scores) == 19 and max(scores[16:]) < sum(scores[:16]) / 16

    def test_examples_are_members_without_repeats(self, options):
        cluster(PETS + MONEY + PETS[:2], "-k", 2, *options)
        query = "SELECT e.Text, e.Cluster = d.Cluster FROM ClusterExample e JOIN DocCluster d USING (Doc)"
        examples = sql("t.db", query)
        assert examples and len(set(examples)) == len(examples) and all(own for _, own in examples)

    def test_a_new_document_inherits_no_cluster(self, options):
        cluster(PETS + MONEY, "-k", 2, *options)
        with sqlite3.connect("t.db") as db:
            db.executescript("DELETE FROM DocText WHERE Doc = 8; INSERT INTO DocText (Name, Text) VALUES ('n', 'cat')")
        assert sql("t.db", "SELECT count(*), max(Doc) FROM DocCluster") == [(7, 7)]


@with_script(EDITIONS)
class TestEveryEditionInSql:
    def clustered(self, script, rows):
        db = connect()
        db.execute("CREATE TABLE t (id, text)")
        db.executemany("INSERT INTO t VALUES (?, ?)", rows)
        call(db, f"EXEC Import 'SELECT * FROM t'; {script}")
        return db

    def test_a_score_does_not_depend_on_the_other_texts(self, script):
        db = self.clustered(script, enumerate(PETS + MONEY))
        query = "SELECT Cluster, Score FROM json_each(?) t, docword_predict(t.value)"
        alone = db.execute(query, ['["a dog"]']).fetchall()
        among = db.execute(query, [json.dumps(MONEY * 25 + ["a dog"])]).fetchall()
        assert alone and alone == among[-len(alone) :]

    def test_ids_are_kept_to_the_digit_and_join_back(self, script):
        ids = ["007", "7", 586278450392133633, 586278450392133634]
        db = self.clustered(script, zip(ids, PETS[:2] + MONEY[:2], strict=True))
        joined = db.execute("SELECT id FROM t JOIN DocCluster ON Name = CAST(id AS TEXT) AND Cluster ORDER BY t.rowid")
        assert [name for (name,) in joined] == ids

    def test_a_null_text_has_no_cluster(self, script):
        db = self.clustered(script, enumerate([*PETS, *MONEY, None]))
        assert db.execute("SELECT Name FROM DocCluster WHERE Cluster IS NULL").fetchall() == [("8",)]

    def test_a_call_in_a_where_clause_runs_once_and_under_explain_never(self, script):
        db = self.clustered(script, enumerate(PETS + MONEY))
        db.execute(f"EXPLAIN SELECT docword('{script}')").fetchall()
        db.execute(f"SELECT docword('{script}') AS r FROM DocText WHERE r > 0").fetchall()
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
