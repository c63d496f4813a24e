"""EM on Spark, in local mode with two workers. Its steps are also tested with no Spark."""

import importlib.util
import json
import os
import shutil
import sys

import docword
import pytest
from docword._steps import call
from support import ROOT, error, labelled_partition, run, sql, topic_corpus, value, write_csv
from tools import require

RECORDS = topic_corpus(1, topics=4, size=150, words=10, noise=0.2)


def fit_in_blocks(blocks, db):
    """Two rounds over the blocks, from a start on every third document."""
    run("import", db, write_csv("sample.csv", RECORDS[::3]), "--corpus", "c")
    model = call("Spark_Start", {"corpus": "c", "k": 4}, db=db)["model"]
    states = [call("Spark_Prepare", {"model": model}, texts=block) for block in blocks]
    for _ in range(2):
        sums = total(state["sums"] for state in states)
        states = [state | call("Spark_Round", state | {"sums": sums}) for state in states]
    parts = [state["sums"] for state in states]
    assert total(parts) == total(reversed(parts))
    return call("Spark_Save", {"corpus": "c", "model": model, "sums": total(parts)}, db=db)["model"]


def total(parts):
    sums, *others = parts
    for more in others:
        sums = call("Spark_Add", {"sums": sums, "more": more})["sums"]
    return sums


def test_blocks_give_the_model_of_the_whole():
    texts = [record["text"] for record in RECORDS]
    whole = fit_in_blocks([texts], "whole.db")
    split = fit_in_blocks([texts[:7], texts[7:400], ["unknown", None], texts[400:]], "split.db")
    expected, found = (json.loads(call("Spark_Place", {"model": m}, texts=texts)["placed"]) for m in (whole, split))
    assert len(expected) == len(texts)
    assert sum(found, []) == pytest.approx(sum(expected, []), abs=1e-4)


def test_a_non_answer_gets_no_cluster():
    run("import", "t.db", write_csv("t.csv", ["a new idea", "a good idea", "bonds fell", "bonds rose"]))
    model = call("Spark_Start", {"corpus": "t", "k": 2}, db="t.db")["model"]
    placed = json.loads(call("Spark_Place", {"model": model}, texts=["No idea!", "an idea"])["placed"])
    assert [doc for doc, *_ in placed] == [1]


@pytest.mark.parametrize("call", ["spark_weights(x'ff')", "spark_sums_add(1, 2)", "spark_members_load('')"])
def test_a_wrong_blob_is_refused(call):
    assert "is not the right blob" in error("sql", "x.db", f"SELECT {call}")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    require(shutil.which("java") and importlib.util.find_spec("pyspark"), "Java and pyspark")
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("spark"))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("PYTHONPATH", str(ROOT / "python"), prepend=os.pathsep)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
        session = builder.config("spark.sql.shuffle.partitions", "2").getOrCreate()
        yield session
        session.stop()


def test_a_frame_comes_back_with_its_topics_and_leaves_a_model(spark):
    from docword.spark import cluster

    rows = [(r["id"], r["text"], [1]) for r in RECORDS] + [("null", None, []), ("empty", "the of", None)]
    frame = spark.createDataFrame(rows, "id string, `the.body` string, tags array<int>").repartition(5)
    result = cluster(frame, "the.body", 4, db="model.db", name="topics", sample=100, stemming="none").collect()

    assert sorted(row[:3] for row in result) == sorted(rows)
    assert {row.id for row in result if row[3:] == (None, None, None)} == {"null", "empty"}
    found = [{"id": row.id, "label": row.cluster} for row in result if row.cluster]
    assert labelled_partition(found) == labelled_partition(RECORDS)
    assert not spark.sparkContext._jsc.getPersistentRDDs()

    assert value("model.db", "SELECT count(*) FROM RunDocCluster WHERE RunName = 'topics'") == 100
    sampled = {text for (text,) in sql("model.db", "SELECT Text FROM DocText")}
    unseen = next(row for row in result if row.cluster and row[1] not in sampled)
    predict = f"SELECT Cluster, ClusterName, Score FROM docword_predict('{unseen[1]}') ORDER BY Score DESC LIMIT 1"
    assert sql("model.db", predict) == [(unseen.cluster, unseen.cluster_name, pytest.approx(unseen.score))]


def test_a_frame_of_copies_is_sampled_widely_enough(spark):
    from docword.spark import cluster

    frame = spark.createDataFrame([("cats purr",), ("bonds fell",)] * 50, "text string")
    result = cluster(frame, k=2, sample=20, max_iter=1)
    assert {tuple(row[1:]) for row in result.groupBy("text", "cluster").count().collect()} == {(1, 50), (2, 50)}


def test_bad_frames_are_refused(spark):
    from docword.spark import cluster

    frame = spark.createDataFrame([(1, "cats"), (2, "bonds")], "id int, text string")
    for bad, options, message in [
        (frame, {"text": "body"}, "no column body. The columns are id, text"),
        (frame, {"text": "id"}, "holds int"),
        (frame.withColumnRenamed("id", "Score"), {}, "column Score already"),
        (frame.limit(0), {}, "no texts"),
        (frame, {"k": 3}, "k = 3 cannot be met"),
    ]:
        with pytest.raises(docword.DocwordError, match=message):
            cluster(bad, **options)
