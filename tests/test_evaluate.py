"""Evaluate and Sweep, against scikit-learn and SciPy."""

from itertools import combinations

import numpy as np
import pytest
from matrices import ALL_WORDS, WEIGHTINGS, random_counts, store, weigh
from scipy.stats import entropy
from sklearn import metrics
from support import TICKETS, error, rows, run, sql, topic_corpus, value, write_csv


def measures(db, *options):
    return {row["Measure"]: row["Value"] for row in rows("evaluate", db, *options)}


@pytest.mark.parametrize("seed", range(10))
def test_measures_agree_with_scikit_learn(seed):
    counts, weighting = random_counts(seed, 50, 14), WEIGHTINGS[seed % 5]
    labels = np.random.default_rng(seed).integers(4, size=50)
    db = store(counts, labels=labels)
    run("sql", db, f"EXEC {['EM', 'PAM'][seed % 2]} {2 + 3 * seed}, {ALL_WORDS}")
    found = measures(db, "--weighting", weighting)

    clusters, widths = np.array(sql(db, "SELECT Cluster, Silhouette FROM DocSilhouette ORDER BY Doc")).T
    expected = metrics.silhouette_samples(weigh(counts, weighting), clusters, metric="cosine")
    np.testing.assert_allclose(widths, expected, atol=1e-9)

    overlap = metrics.cluster.contingency_matrix(labels, clusters)
    sizes = overlap.sum(axis=0)
    by_cluster = {
        "silhouette": [expected[clusters == cluster].mean() for cluster in np.unique(clusters)],
        "purity": overlap.max(axis=0) / sizes,
        "entropy": entropy(overlap, base=4),
    }
    for name, values in by_cluster.items():
        stored = sql(db, f"SELECT Value FROM ClusterScore WHERE Measure = '{name}' AND Cluster ORDER BY Cluster")
        np.testing.assert_allclose(np.ravel(stored), values, atol=1e-9)
        assert found[name] == pytest.approx(np.average(values, weights=sizes), abs=1e-9)
        assert found[f"{name}_unweighted"] == pytest.approx(np.mean(values), abs=1e-9)
    assert found["nmi"] == pytest.approx(metrics.normalized_mutual_info_score(labels, clusters), abs=1e-9)
    assert found["ari"] == pytest.approx(metrics.adjusted_rand_score(labels, clusters), abs=1e-9)


@pytest.mark.parametrize(("k", "labels"), [(1, "aaaa"), (1, "aabb"), (4, "abcd"), (4, "aaaa")])
def test_the_extremes_agree_too(k, labels):
    db = store(np.eye(4, dtype=int), labels=labels)
    run("sql", db, f"EXEC PAM {k}")
    found, clusters = measures(db), np.arange(4) % k
    assert found["nmi"] == pytest.approx(metrics.normalized_mutual_info_score(list(labels), clusters))
    assert found["ari"] == pytest.approx(metrics.adjusted_rand_score(list(labels), clusters))
    assert found.get("silhouette") == (None if k == 1 else 0)


def test_coherence_is_the_mean_npmi_of_the_ten_heaviest_words():
    counts = random_counts(7, 40, 16)
    db, weights = store(counts), weigh(counts, "tfidf")
    run("sql", db, f"EXEC EM 1, {ALL_WORDS}")
    heaviest = np.argsort(-(weights / np.linalg.norm(weights, axis=1)[:, None]).sum(axis=0))[:10]

    def npmi(a, b):
        together = np.mean(a & b)
        return np.log(together / a.mean() / b.mean()) / -np.log(together) if together else -1

    expected = np.mean([npmi(a, b) for a, b in combinations(counts.T[heaviest] > 0, 2)])
    assert measures(db)["coherence"] == pytest.approx(expected)


def test_labels_may_be_absent_partial_or_another_column():
    run("cluster", TICKETS, "-k", 4)
    assert measures("tickets.db", "--label", "region")["labelled"] == 96
    assert not {"purity", "nmi"} & set(measures("tickets.db"))
    assert "field regoin" in error("evaluate", "tickets.db", "--label", "regoin")
    run("sql", "tickets.db", "UPDATE DocText SET Label = 'known' WHERE Doc <= 10")
    assert measures("tickets.db")["labelled"] == 10


def test_an_earlier_run_is_measured_without_becoming_current():
    run("cluster", TICKETS, "-k", 3, "--name", "three")
    run("cluster", TICKETS, "-k", 5)
    assert len(rows("evaluate", "tickets.db", "--run", "three", "--by", "cluster")) == 3
    assert value("tickets.db", "SELECT count(*) FROM ClusterScore WHERE Measure = 'silhouette'") == 0
    run("sql", "tickets.db", "DELETE FROM DocText WHERE Doc = 1")
    assert value("tickets.db", "SELECT count(*) FROM RunDocSilhouette") == 95


@pytest.mark.parametrize(
    "method", [["--method", "pam", "--classic"], ["--classic"], ["--method", "pam", "--dimensions", 5]]
)
def test_a_sweeps_row_has_the_measures_of_that_run(method):
    run("cluster", write_csv("t.csv", topic_corpus(1, noise=0.3)), "-k", 4, *method)
    found, row = measures("t.db"), rows("sweep", "t.db", "-k", "2..6", "--step", 2, *method)[1]
    assert row.pop("K") == 4
    assert row == pytest.approx({column: found[column.lower()] for column in row})


@pytest.mark.parametrize("method", ["em", "pam", "kmeans"])
def test_a_sweep_peaks_at_the_topics_and_makes_no_run(method):
    run("cluster", write_csv("t.csv", topic_corpus(0, topics=4)), "-k", 2)
    before = sql("t.db", "SELECT * FROM DocCluster")
    swept = rows("sweep", "t.db", "-k", "2..7", "--method", method)
    assert [row["Clusters"] for row in swept] == [2, 3, 4, 5, 6, 7]
    best = max(swept, key=lambda row: row["Silhouette"])
    assert (best["K"], best["Purity"]) == (4, 1)
    assert sql("t.db", "SELECT * FROM DocCluster") == before
    assert value("t.db", "SELECT count(*) FROM ClusterRun") == 1


def test_a_sweep_keeps_within_the_documents():
    db = store(np.eye(4, dtype=int))
    assert [row["K"] for row in rows("sweep", db)] == [2, 3, 4]
    assert "no k from 4 to 2" in error("sweep", db, "-k", "4..2")
    assert "k = 9" in error("sweep", db, "-k", "9..12")
    assert "such as 2..20" in error("sweep", db, "-k", "many")
