"""Scores, docword_predict, and Assign with its new topics."""

import json
import random

import pytest
from support import call, connect, error, rows, run, sql, topic_corpus, value, write_csv

DB = "docs.db"
METHODS = ["em", "kmeans", "pam", "cdc"]
PETS = ["cat dog", "dog cat vet", "cat vet", "dog leash cat", "leash dog", "vet dog cat"]
MONEY = ["stock bond", "bond stock fund", "stock fund", "bond yield stock", "yield bond", "fund bond stock"]


def fit(records, *options):
    run("cluster", write_csv("docs.csv", records), *options)


def add(records):
    run("import", DB, write_csv("more.csv", records))


def cluster_of(name):
    return value(DB, f"SELECT Cluster FROM DocCluster WHERE Name = '{name}'")


@pytest.mark.parametrize("method", METHODS)
def test_strays_score_low(method):
    fit([*PETS, *MONEY, "zebra quartz", "violin nebula", "cat glacier sonnet origami"], "-k", 2, "--method", method)
    scores = [score for (score,) in sql(DB, "SELECT Score FROM DocCluster ORDER BY Doc")]
    assert -0.01 < min(scores) and max(scores[12:]) < min(scores[:12]) and max(scores) <= 1


@pytest.mark.parametrize("method", METHODS)
def test_a_mixed_text_has_two_similar_scores(method):
    fit(PETS + MONEY, "-k", 2, "--method", method)
    mixed, other, pure, unrelated = (
        r["Score"] for r in rows("predict", DB, "cat dog stock bond", "cat dog", "--top", 2)
    )
    assert pure > mixed > other > 0.9 * mixed and unrelated < other / 3


def test_a_text_scores_the_same_alone_and_among_others():
    fit(PETS + MONEY, "-k", 2)
    [alone] = rows("predict", DB, "the Cats!")
    among = rows("predict", DB, stdin="\n".join(["stock yield"] * 100 + ["the Cats!", "zzzz", ""]) + "\n")
    assert among[100] == alone and alone["Cluster"] == cluster_of(0)
    assert [r["Cluster"] for r in among[101:]] == [None, None]
    assert sql(DB, "SELECT * FROM docword_predict('zzzz') UNION ALL SELECT * FROM docword_predict(NULL)") == []
    from_file = rows("predict", DB, "--file", write_csv("new.csv", [{"id": "007", "text": "the Cats!"}]))
    assert from_file == [{"Name": "007", **alone}]


def test_predict_says_what_is_missing():
    assert "no run" in error("sql", DB, "EXEC Init; SELECT * FROM docword_predict('cat')")
    fit(PETS + MONEY, "-k", 2)
    assert "no run other" in error("sql", DB, "SELECT * FROM docword_predict('cat', 'other')")
    assert "damaged" in error("sql", DB, "UPDATE docword_model SET Bytes = x'00'; SELECT * FROM docword_predict('cat')")


def test_the_cache_follows_other_connections_and_rollbacks():
    fit(PETS + MONEY, "-k", 2, "--name", "main")
    connection, pets = connect(DB), cluster_of(0)

    def name(*run):
        query = f"SELECT ClusterName FROM docword_predict('cat'{', ?' * len(run)}) ORDER BY Score DESC"
        return connection.execute(query, run).fetchone()[0]

    first = name()
    run("rename", DB, pets, "Pets")
    assert (name(), name("main"), name(1)) == ("Pets", "Pets", first)
    for attempt in ("One", "Two"):
        connection.execute("BEGIN")
        assert call(connection, "EXEC Rename ?1, ?2", pets, attempt) == 3
        assert name() == name(3) == attempt
        connection.execute("ROLLBACK")
    run("use-run", DB, 1)
    assert (name(), name("main")) == (first, "Pets")
    reader = connect(f"file:{DB}?mode=ro", uri=True)
    assert reader.execute("SELECT Cluster FROM docword_predict('cat')").fetchone() == (pets,)


def test_a_model_keeps_its_tokeniser_when_the_corpus_changes():
    fit(PETS + MONEY, "-k", 2)
    sql(
        DB,
        "INSERT INTO StopWord (Text) VALUES ('cat');"
        "INSERT INTO DocText (Name, Text) VALUES ('new', 'cat'); EXEC Assign",
    )
    assert cluster_of("new") == cluster_of(0) == rows("predict", DB, "cat")[0]["Cluster"]


@pytest.mark.parametrize("method", METHODS)
def test_assign_places_new_and_edited_documents_and_moves_no_other(method):
    fit(PETS + MONEY, "-k", 2, "--method", method)
    before = dict(sql(DB, "SELECT Name, Cluster FROM DocCluster"))
    add([{"id": "a", "text": "vet leash"}, {"id": "b", "text": "zzzz"}, {"id": "1", "text": "fund yield"}])
    assert "Assign adds" in error("move", DB, "a", "--to", 1)
    assert rows("assign", DB) == []
    assert dict(sql(DB, "SELECT Name, Cluster FROM DocCluster")) == {
        **before,
        "a": before["0"],
        "b": None,
        "1": before["6"],
    }
    assert sql(DB, "SELECT Size FROM ClusterSummary ORDER BY Size") == [(6,), (7,)]
    assert "no new document" in run("assign", DB).stderr
    assert value(DB, "SELECT count(*) FROM ClusterRun") == 1


def test_assign_keeps_to_the_condition_of_its_run():
    fit([{"id": i, "text": t, "region": "EU"} for i, t in enumerate(PETS + MONEY)], "-k", 2, "--where", "region = 'EU'")
    add([{"id": "eu", "text": "cat", "region": "EU"}, {"id": "us", "text": "cat", "region": "US"}])
    run("assign", DB)
    assert sql(DB, "SELECT Name FROM DocCluster WHERE Doc > 12") == [("eu",)]


@pytest.mark.parametrize("seed", range(3))
def test_a_new_topic_is_proposed_and_can_be_accepted(seed):
    generator = random.Random(seed)
    records = topic_corpus(seed, topics=4, size=100, noise=0.3)
    generator.shuffle(records)
    fit(records[:320], "-k", 4, "--name", "main")
    add(records[320:360])
    assert rows("assign", DB) == []

    outage = ["login", "outage", "password", "timeout", "locked", "server"]
    new = [
        {"id": f"n{i}", "label": "", "text": " ".join(generator.sample(outage, 3)) + f" t{i % 4}w1"} for i in range(15)
    ]
    add(records[360:] + new)
    [proposal] = rows("assign", DB)
    assert set(proposal["Keywords"].split(", ")[:6]) == set(outage)
    assert {name for (name,) in sql(DB, "SELECT Name FROM DocProposal")} >= {r["id"] for r in new}
    assert proposal["Size"] <= 17

    run("move", DB, "--proposal", 1, "--name", "Outage")
    assert rows("predict", DB, "password timeout at login")[0]["ClusterName"] == "Outage"
    assert sql(DB, "SELECT * FROM ClusterProposal") == []
    run("cluster", DB, "--name", "main")
    assert sql(DB, "SELECT Cluster, Name FROM ClusterSummary WHERE Cluster > 4") == [(5, "Outage")]


def test_a_run_on_vectors_alone_takes_new_vectors():
    pairs = json.dumps([[doc, 10 * (doc % 2) + word] for doc in range(1, 11) for word in (1, 2, 3 + doc % 3)])
    insert = f"""INSERT INTO DocWord SELECT json_extract(value, '$[0]') AS Doc, json_extract(value, '$[1]'), 1
                 FROM json_each('{pairs}')"""
    sql(DB, f"EXEC Init; {insert} WHERE Doc < 9; EXEC EM @k = 2; {insert} WHERE Doc >= 9; EXEC Assign")
    assert (cluster_of(9), cluster_of(10)) == (cluster_of(1), cluster_of(2))
    assert "without text" in error("predict", DB, "cat")
