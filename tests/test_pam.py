"""The fast PAM, the vector options and the working tables of the default methods."""

import kmedoids
import numpy as np
import pytest
from matrices import ALL_WORDS, WEIGHTINGS, random_counts, store, weigh
from sklearn.metrics.pairwise import cosine_distances
from support import TICKETS, error, labelled_partition, partition, run, sql, topic_corpus, value, write_csv

LOSS = "SELECT sum(Diss) FROM PAM_DocSel"


@pytest.mark.parametrize("seed", range(8))
def test_classic_reaches_the_loss_of_kmedoids(seed):
    # Counts this varied have no ties, which the two would break differently.
    counts = random_counts(seed, 120, 30) * np.random.default_rng(seed).integers(1, 50, (120, 30))
    db, k = store(counts), 2 + seed
    expected = kmedoids.pam(cosine_distances(weigh(counts, "tfidf")), k, init="build").loss
    assert value(db, f"EXEC PAM {k}, @classic = 1, {ALL_WORDS}; {LOSS}") == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_no_swap_improves_on_fasterpam(weighting):
    counts = random_counts(3, 60, 15)
    db, matrix = store(counts), cosine_distances(weigh(counts, weighting))
    run("sql", db, f"EXEC PAM 5, @dimensions = 0, @weighting = '{weighting}', {ALL_WORDS}")
    stored = np.array(sql(db, "SELECT Diss FROM PAM_DissMat ORDER BY Doc1, Doc2")).reshape(matrix.shape)
    np.testing.assert_allclose(stored, matrix, atol=1e-12)

    medoids = [doc - 1 for (doc,) in sql(db, "SELECT Medoid FROM PAM_Medoids")]
    swapped = [[*medoids[:i], h, *medoids[i + 1 :]] for i in range(5) for h in range(60)]
    assert value(db, LOSS) == pytest.approx(min(matrix[chosen].min(axis=0).sum() for chosen in swapped))


@pytest.mark.parametrize("edition", [[], ["--classic"], ["--dimensions", 0]])
def test_past_its_memory_it_samples_and_says_so(edition):
    records = topic_corpus(0, size=100, words=12)
    options = ["--method", "pam", "-k", 3, "--memory", 0.02, *edition]
    assert "samples of 50" in run("cluster", write_csv("t.csv", records), *options).stderr
    assert partition("t.db") == labelled_partition(records)
    assert value("t.db", "SELECT count(*) FROM PAM_DissMat") == 0


@pytest.mark.parametrize("seed", range(3))
def test_a_sample_of_mostly_copies_still_fills_k_clusters(seed):
    texts = ["red green"] * 300 + ["red red green green", "cat dog", "cat bird", "stock bond"]
    run("cluster", write_csv("t.csv", texts), "--method", "pam", "-k", 5, "--memory", 0.001, "--seed", seed)
    assert sorted(map(len, partition("t.db"))) == [1, 1, 1, 1, 300]


def test_each_medoid_is_its_clusters_first_example():
    run("cluster", TICKETS, "--method", "pam", "-k", 6)
    assert sql("tickets.db", "SELECT ExampleDoc FROM ClusterSummary ORDER BY 1") == sql(
        "tickets.db", "SELECT Medoid FROM PAM_Medoids ORDER BY 1"
    )
    for first, last, count in sql(
        "tickets.db", "SELECT min(Rank), max(Rank), count(*) FROM ClusterExample GROUP BY Cluster"
    ):
        assert (first, last) == (1, count)


@pytest.mark.parametrize(
    "options", [["--method", "pam", "--memory", 0.02], ["--method", "pam", "--classic"], ["--classic"]]
)
def test_neither_row_order_nor_threads_change_the_clusters(options):
    records = topic_corpus(5, size=40, words=3, noise=0.4)
    run("cluster", write_csv("a.csv", records), "-k", 5, *options, env={"RAYON_NUM_THREADS": "1"})
    run("cluster", write_csv("b.csv", records[::-1]), "-k", 5, *options, env={"RAYON_NUM_THREADS": "3"})
    assert partition("a.db") == partition("b.db")


@pytest.mark.parametrize(
    "options",
    [
        ["--method", "kmeans", "--weighting", "boolean"],
        ["--method", "kmeans", "--dimensions", 3],
        ["--method", "kmeans", "--truncate", 6],
        ["--method", "pam", "--truncate", 6, "--weighting", "tfidf_max"],
        ["--truncate", 6],
    ],
)
def test_vector_options_keep_plain_topics(options):
    records = topic_corpus(2, words=14)
    run("cluster", write_csv("t.csv", records), "-k", 3, *options)
    assert partition("t.db") == labelled_partition(records)


def test_truncation_keeps_the_heaviest_words():
    db = store(np.array([[9, 1, 1, 0], [1, 2, 0, 0], [0, 1, 0, 1], [0, 1, 1, 5]]))
    kept = sql(db, "EXEC thesis.Prepare @truncate = 1; SELECT Doc, Word, Weight FROM EM_DocWord")
    assert kept == [(1, 1, 9), (2, 1, 1), (3, 4, 1), (4, 4, 5)]


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ("PAM 2, @weighting = 'bm25'", "@weighting must be"),
        ("EM 2, @weighting = 'tf'", "classic EM"),
        ("KMeans 2, @truncate = 0", "@truncate"),
        ("PAM 2, @dimensions = -1", "@dimensions"),
        ("PAM 5, @memory = 0.0001", "@memory"),
        ("PAM 2, @tries = 0", "@tries"),
    ],
)
def test_a_bad_option_is_named(call, named):
    assert named in error("sql", store(random_counts(0)), f"EXEC {call}")


def test_the_default_em_leaves_its_clusters_in_the_working_tables():
    counts = random_counts(4, 300, 400)
    db = store(counts)
    run("sql", db, f"EXEC EM 30, {ALL_WORDS}")
    assert sql(db, "SELECT * FROM EM_DocSel") == sql(db, "SELECT Doc, Cluster FROM DocCluster ORDER BY Doc")
    assert sql(db, "SELECT sum(exp(Pcj)), sum(nWords) FROM EM_Cluster") == [(pytest.approx(1), counts.sum())]
    assert value(db, "SELECT count(*) FROM EM_WordCluster") == 0
    assert (
        value(db, f"EXEC EM 30, {ALL_WORDS}, @keep_tables = 1; SELECT sum(nWordt) FROM EM_WordCluster") == counts.sum()
    )


@pytest.mark.parametrize(
    "call",
    ["PAM 5", "PAM 5, @classic = 1, @truncate = 3", "EM 5, @classic = 1", "thesis.EM 5, @weighting = 'tfidf_max'"],
)
def test_predicting_a_stored_document_gives_its_cluster(call):
    run("import", "t.db", TICKETS)
    run("sql", "t.db", f"EXEC {call}")
    predicted = "(SELECT Cluster FROM docword_predict(d.Text) ORDER BY Score DESC LIMIT 1)"
    assert value("t.db", f"SELECT sum(d.Cluster = {predicted}) FROM DocCluster d") == 96
