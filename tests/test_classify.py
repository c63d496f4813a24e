"""Classify and `docword classify`."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from sklearn.svm import LinearSVC
from support import TICKETS, error, rows, run, sql, topic_corpus, value, write_csv

DB = "docs.db"
METHODS = ["svm", "cm1", "cm2"]


def load(records, every=1, db=DB):
    """Imports the records with one label in `every`, and gives the hidden labels by id."""
    shown = [{**record, "label": "" if i % every else record["label"]} for i, record in enumerate(records)]
    run("import", db, write_csv("docs.csv", shown))
    return {record["id"]: record["label"] for i, record in enumerate(records) if i % every}


def first_topics():
    return dict(sql(DB, "SELECT Name, Topic FROM DocTopic JOIN DocText USING (Doc) WHERE Rank = 1"))


@pytest.mark.parametrize("method", METHODS)
def test_the_unlabelled_get_their_topics_and_the_run_stays(method):
    hidden = load(topic_corpus(0, topics=7, size=12), every=3)
    sql(DB, "EXEC KMeans 2")
    printed = rows("classify", DB, "--method", method, "-k", 7)
    assert {row["Name"]: row["Topic"] for row in printed} == first_topics() == hidden
    assert sql(DB, "SELECT count(*), (SELECT count(*) FROM ClusterSummary) FROM ClusterRun") == [(1, 2)]
    assert value(DB, "SELECT HeldOut FROM docword_topic_report WHERE Topic IS NULL") == 28


def test_topics_are_ranked_probabilities():
    load(topic_corpus(1, topics=7, size=12, noise=0.4), every=2)
    assert value(DB, "EXEC Classify") == 42
    assert sql(DB, "SELECT DISTINCT count(*), max(Rank) FROM DocTopic GROUP BY Doc") == [(5, 5)]
    assert not sql(
        DB, "SELECT 1 FROM DocTopic a JOIN DocTopic b USING (Doc) WHERE a.Rank < b.Rank AND a.Score < b.Score"
    )
    assert len(rows("classify", DB, "--top", 7)) == 7 * 42
    assert [total for (total,) in sql(DB, "SELECT sum(Score) FROM DocTopic GROUP BY Doc")] == pytest.approx([1] * 42)


def test_margins_agree_with_scikit_learn():
    records = topic_corpus(2, topics=10, size=8, noise=0.5)
    hidden = load(records, every=2)
    # Margins can be negative, and only positive scores are listed, so they are read through a softmax.
    ours = sql(
        DB,
        """DECLARE @corpus text, @docs object, @labels object, @margins object;
           EXEC Classify_Select @corpus OUTPUT;
           EXEC Classify_Divide;
           EXEC Classify_Read @corpus, 0, @docs OUTPUT, @labels OUTPUT;
           EXEC Classify_Margins svm_features(tf_idf(@docs), 1), labels_split(@labels, NULL), @margins OUTPUT;
           SELECT Name, Topic, Score FROM ranked_topics(@docs, @labels, scores_probabilities(@margins, @labels, 1), 10)
           JOIN DocText USING (Doc)""",
    )[-400:]
    words = sorted({word for record in records for word in record["text"].split()})
    counts = np.array([[record["text"].split().count(word) for word in words] for record in records])
    x = (counts > 0) * (1 + np.log(counts.clip(1))) * np.log(81 / (counts > 0).sum(axis=0))
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    peer = LinearSVC(tol=1e-8).fit(x[::2], [record["label"] for record in records[::2]])
    odds = dict(zip(hidden, np.exp(peer.decision_function(x[1::2])), strict=True))
    expected = [odds[name][list(peer.classes_).index(topic)] / odds[name].sum() for name, topic, _ in ours]
    assert [score for *_, score in ours] == pytest.approx(expected, rel=0.03)


def test_the_report_agrees_with_scikit_learn():
    load(topic_corpus(3, topics=4, size=30, words=4, noise=0.7)[20:])
    claims = "SELECT Label, Topic FROM docword_claim JOIN DocText USING (Doc)"
    truth, claimed = zip(*sql(DB, f"EXEC Classify; {claims}")[1:], strict=True)
    whole, *topics = rows("classify", DB, "--report")
    assert whole["HeldOut"] == len(truth) == 100
    assert 0.3 < whole["Accuracy"] == accuracy_score(truth, claimed) < 0.9
    macro = precision_recall_fscore_support(truth, claimed, average="macro", zero_division=0)
    assert [whole["Precision"], whole["Recall"], whole["F"]] == pytest.approx(macro[:3])
    each = np.array(precision_recall_fscore_support(truth, claimed, zero_division=0)).T
    assert np.allclose([[row[name] for name in ["Precision", "Recall", "F", "HeldOut"]] for row in topics], each)


def test_held_out_accuracy_is_chance_on_random_labels_even_with_copies():
    generator = random.Random(0)
    texts = [" ".join(f"w{generator.randrange(300)}" for _ in range(10)) for _ in range(100)]
    load([{"id": i, "label": "ab"[i % 2], "text": text} for i, text in enumerate(texts * 3)])
    assert rows("classify", DB, "--report")[0]["Accuracy"] < 0.68


def test_cm1_gives_a_cluster_the_topics_nearest_to_it():
    texts = [("pets", "cat dog"), ("money", "stock bond dog"), ("", "cat cat dog"), ("", "cat bond")]
    load([{"id": i, "label": label, "text": text} for i, (label, text) in enumerate(texts)])
    sql(DB, "EXEC Classify @method = 'cm1', @k = 1")
    cluster = [3, 1, 1, 0]
    expected = [1 - jensenshannon(cluster, topic, base=2) ** 2 for topic in [[1, 1, 0, 0], [0, 1, 1, 1]]]
    topics, scores = zip(*sql(DB, "SELECT Topic, Score FROM DocTopic ORDER BY Doc, Rank"), strict=True)
    assert topics == ("pets", "money") * 2 and scores == pytest.approx(expected * 2, abs=1e-5)


@pytest.mark.parametrize("classic", [0, 1])
def test_cm2_takes_the_votes_in_cdcs_clusters(classic):
    load(topic_corpus(4, noise=0.5), every=4)
    sql(DB, f"EXEC CDC @classic = {classic}; EXEC Classify @method = 'cm2', @classic = {classic}")
    members = sql(DB, "SELECT Doc, Cluster, Label FROM DocCluster")
    expected = {}
    for doc, cluster, _ in filter(lambda member: not member[2], members):
        votes = Counter(label for _, other, label in members if other == cluster and label)
        expected |= {(doc, topic): count / votes.total() for topic, count in votes.items()}
    found = {(doc, topic): score for doc, topic, score in sql(DB, "SELECT Doc, Topic, Score FROM DocTopic")}
    assert found == pytest.approx(expected)


def test_a_document_may_have_several_labels():
    generator, lines, hidden = random.Random(0), [], {}
    for i in range(160):
        labels = sorted(generator.sample("abcd", generator.choice([1, 2])))
        text = " ".join(f"{label}w{word}" for label in labels for word in generator.sample(range(6), 4))
        lines.append(json.dumps({"id": i, "text": text, "label": labels if i % 4 else None}))
        hidden |= {} if i % 4 else {(str(i), label): None for label in labels}
    Path("docs.jsonl").write_text("\n".join(lines))
    run("import", DB, "docs.jsonl")
    assert rows("classify", DB, "--report")[0]["F"] == 1
    assert set(sql(DB, "SELECT Name, Topic FROM DocTopic JOIN DocText USING (Doc) WHERE Score >= 0.5")) == set(hidden)


def test_short_texts_are_told_apart_by_word_order():
    texts = [("in", f"transfer from savings to card {i}") for i in range(10)]
    texts += [("out", f"transfer from card to savings {i}") for i in range(10, 20)]
    hidden = load([{"id": str(i), "label": label, "text": text} for i, (label, text) in enumerate(texts)], every=2)
    run("classify", DB)
    assert first_topics() == hidden


@pytest.mark.parametrize("method", METHODS)
def test_one_example_a_topic_is_enough(method):
    texts = [("pets", "cat dog"), ("money", "stock bond"), ("", "my cat"), ("", "bond prices"), ("", "the of")]
    load([{"id": i, "label": label, "text": text} for i, (label, text) in enumerate(texts)])
    notes = run("classify", DB, "--method", method).stderr
    assert first_topics() == {"2": "pets", "3": "money"}
    assert "Accuracy is not known" in notes and "1 document has no topic" in notes


@pytest.mark.parametrize("method", METHODS)
def test_with_every_document_labelled_it_only_reports(method):
    run("import", DB, TICKETS)
    sql(DB, "UPDATE DocText SET Label = iif(Text LIKE '%password%', 'password', 'other')")
    done = run("classify", DB, "--method", method, "--format", "json")
    assert json.loads(done.stdout) == [] and "every document has a label" in done.stderr and "accuracy" in done.stderr


def test_order_and_threads_change_nothing():
    records = [
        {**r, "label": r["label"] * (i % 2)} for i, r in enumerate(topic_corpus(5, topics=10, size=8, noise=0.5))
    ]
    results = []
    for threads, db, ordered in [("1", "a.db", records), ("2", "b.db", records[::-1])]:
        load(ordered, db=db)
        printed = rows("classify", db, "--top", 5, env={"RAYON_NUM_THREADS": threads})
        results.append(sorted((row["Name"], row["Rank"], row["Topic"], row["Score"]) for row in printed))
    assert results[0] == results[1]


def test_the_order_of_texts_with_the_same_stems_changes_nothing():
    records = topic_corpus(6, size=6, words=3, noise=0.4)
    records += [{**r, "id": r["id"] + " again", "text": "the " + r["text"]} for r in records]
    records += [{"id": "asked", "label": "", "text": "t0w1 t1w1 t2w1"}]
    results = []
    for db, ordered in [("a.db", records), ("b.db", records[::-1])]:
        load(ordered, db=db)
        results.append(sql(db, "EXEC Classify @em_weight = 0; SELECT Topic, Score FROM DocTopic ORDER BY Rank"))
    assert results[0] == results[1]


def test_past_the_memory_budget_it_classifies_in_parts():
    hidden = load(topic_corpus(0, topics=2, size=2700, words=4), every=100)
    assert "in 2 parts" in run("sql", DB, "EXEC Classify @memory = 1, @folds = 2").stderr
    assert first_topics() == hidden


def test_edited_and_deleted_documents_lose_their_topics():
    hidden = load(topic_corpus(0), every=2)
    sql(DB, "EXEC Classify; DELETE FROM DocText WHERE Name = '0-1'; UPDATE DocText SET Text = 'x' WHERE Name = '0-3'")
    assert value(DB, "SELECT count(DISTINCT Doc) FROM DocTopic") == len(hidden) - 2


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("UPDATE DocText SET Label = NULL; EXEC Classify", "no document has a label"),
        ("UPDATE DocText SET Label = 'a'; EXEC Classify", "at least 2 different labels"),
        ("EXEC Classify @method = 'knn'", "svm, cm1 and cm2"),
        ("EXEC Classify @top = 0", "@top"),
        ("EXEC Classify @folds = 1", "@folds"),
        ("EXEC Classify @cost = 0", "@cost"),
        ("EXEC Classify @method = 'cm2', @k = 0", "k = 0"),
    ],
)
def test_mistakes_get_plain_messages(script, message):
    load(topic_corpus(0), every=2)
    assert message in error("sql", DB, script)


def test_ids_given_as_labels_are_refused():
    load([{"id": i, "label": i, "text": "cat"} for i in range(1001)])
    assert "the limit is 1000" in error("classify", DB)
