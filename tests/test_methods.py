"""What every default method promises, on the small inputs that trip other tools."""

import math
import random
import sqlite3

import pytest
from support import TICKETS, error, labelled_partition, partition, run, sql, topic_corpus, value, write_csv

METHODS = ["em", "kmeans", "pam", "cdc"]
# CDC may fill fewer clusters than it is asked for.
EXACT_METHODS = ["em", "kmeans", "pam"]
PETS = ["my cat chases the dog", "the dog and cat sleep", "a cat and a dog eat", "dog bites cat"]
MONEY = ["stock and bond prices", "the bond beat the stock", "sell a stock, buy a bond", "bond yields, stock falls"]


def cluster(texts, *options, db="t.db", **keywords):
    return run("cluster", write_csv("t.csv", texts), "--db", db, *options, **keywords)


def groups(*ranges):
    return {frozenset(map(str, numbers)) for numbers in ranges}


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_documents_without_words_have_no_cluster(self, method):
        notes = cluster(PETS + MONEY + ["", "the of", "!!!"], "-k", 2, "--method", method).stderr
        assert "3 documents" in notes or ("1 " in notes and "2 " in notes)
        assert partition("t.db") == groups(range(4), range(4, 8))
        assert value("t.db", "SELECT count(*) FROM DocCluster WHERE Cluster IS NULL AND Score IS NULL") == 3
        assert all(name and size for name, size in sql("t.db", "SELECT Name, Size FROM ClusterSummary"))
        assert all(math.isfinite(score) for (score,) in sql("t.db", "SELECT Score FROM DocCluster WHERE Cluster"))

    def test_bounds_that_leave_no_words_are_named(self, method):
        assert "min_df" in error("cluster", write_csv("t.csv", PETS), "-k", 2, "--min-df", 9, "--method", method)

    @pytest.mark.parametrize("seed", range(3))
    def test_six_short_documents_on_two_topics(self, method, seed):
        cluster(PETS[:3] + MONEY[:3], "-k", 2, "--method", method, "--seed", seed)
        assert partition("t.db") == groups(range(3), range(3, 6))

    def test_copies_stay_together(self, method):
        notes = cluster([PETS[0]] * 50 + [MONEY[0]] * 50, "-k", 3, "--method", method).stderr
        assert "Only 2 clusters" in notes
        assert partition("t.db") == groups(range(50), range(50, 100))

    @pytest.mark.parametrize("k", ["5", "0", "-1", "2.5"])
    def test_an_impossible_k_is_refused(self, method, k, tmp_path):
        message = error("cluster", write_csv("t.csv", PETS[:3]), "-k", k, "--method", method)
        assert f"k = {k} " in message and "3 documents" in message
        assert not (tmp_path / "t.db").exists()

    def test_threads_do_not_change_the_tables(self, method):
        records = topic_corpus(1, topics=5, size=300, words=3, noise=0.4)
        tables = []
        for threads in "124":
            cluster(records, "-k", 7, "--method", method, db=f"{threads}.db", env={"RAYON_NUM_THREADS": threads})
            db = sqlite3.connect(f"{threads}.db")
            names = ["DocCluster", "ClusterSummary", "ClusterWord", "DocWord", "WordText", "docword_model"]
            tables.append([db.execute(f"SELECT * FROM {name}").fetchall() for name in names])
        assert tables[0] == tables[1] == tables[2]

    @pytest.mark.parametrize("seed", range(2))
    def test_order_and_history_do_not_change_the_clusters(self, method, seed):
        records = topic_corpus(seed, topics=4, size=60, words=3, noise=0.5)
        cluster(records, "-k", 6, "--method", method, db="a.db")
        random.Random(seed).shuffle(records)
        cluster([*records[:100], {"id": "gone", "label": "", "text": "other words"}], "-k", 2, db="b.db")
        cluster(records, "-k", 6, "--method", method, db="b.db")
        query = "SELECT Name, Cluster, ClusterName, Score FROM DocCluster ORDER BY Name"
        assert sql("a.db", query) == sql("b.db", query)

    def test_labels_and_ids_do_not_reach_clustering(self, method):
        records = topic_corpus(3, noise=0.6)
        cluster(records, "-k", 3, "--method", method, db="a.db")
        cluster([record["text"] for record in records], "-k", 3, "--method", method, db="b.db")
        query = "SELECT Text, Cluster, Score FROM DocCluster ORDER BY Text"
        assert sql("a.db", query) == sql("b.db", query)

    def test_strays_are_placed_with_low_scores(self, method):
        strays = ["quantum violin recital", "glacier hiking boots", "sourdough starter"]
        cluster(PETS * 2 + MONEY * 2 + strays, "-k", 2, "--method", method)
        assert value("t.db", "SELECT count(Cluster) FROM DocCluster") == 19
        assert {text for (text,) in sql("t.db", "SELECT Text FROM DocCluster ORDER BY Score LIMIT 3")} == set(strays)

    def test_a_stored_document_is_predicted_into_its_cluster(self, method):
        run("cluster", TICKETS, "-k", 20, "--method", method)
        best = "(SELECT Cluster FROM docword_predict(d.Text) ORDER BY Score DESC LIMIT 1)"
        assert sql("tickets.db", f"SELECT count(*), sum(Cluster = {best}) FROM DocCluster d") == [(96, 96)]
        assert sql("tickets.db", "SELECT * FROM docword_predict('zzzz')") == []

    def test_a_mixed_text_gets_two_similar_scores(self, method):
        cluster(PETS + MONEY, "-k", 2, "--method", method)
        (first,), (second,) = sql("t.db", "SELECT Score FROM docword_predict('cat dog stock bond')")
        (pure,), (other,) = sql("t.db", "SELECT Score FROM docword_predict('cat dog') ORDER BY Score DESC")
        assert abs(first - second) < (pure - other) / 3

    def test_names_are_real_words(self, method):
        cluster(["the studies", "the study", "the batteries", "the battery"], "-k", 2, "--method", method)
        names = {name for (name,) in sql("t.db", "SELECT Name FROM ClusterSummary")}
        assert len(names) == 2 and names <= {"studies", "study", "batteries", "battery"}

    def test_chinese(self, method):
        cluster(["我喜欢足球比赛", "足球比赛很精彩", "股票市场下跌", "股票市场上涨"], "-k", 2, "--method", method)
        assert partition("t.db") == groups([0, 1], [2, 3])

    def test_examples_are_members_without_repeats(self, method):
        cluster(PETS + MONEY + PETS[:2], "-k", 2, "--method", method)
        examples = sql(
            "t.db", "SELECT e.Text, e.Cluster = d.Cluster FROM ClusterExample e JOIN DocCluster d USING (Doc)"
        )
        assert examples and len(set(examples)) == len(examples) and all(own for _, own in examples)

    def test_a_new_document_inherits_no_cluster(self, method):
        cluster(PETS + MONEY, "-k", 2, "--method", method)
        with sqlite3.connect("t.db") as db:
            db.executescript("DELETE FROM DocText WHERE Doc = 8; INSERT INTO DocText (Name, Text) VALUES ('n', 'cat')")
        assert sql("t.db", "SELECT count(*), max(Doc) FROM DocCluster") == [(7, 7)]
        assert value("t.db", "SELECT sum(Size) FROM ClusterSummary") == 7

    def test_rows_of_docword_alone(self, method):
        rows = "(1, 1, 2), (1, 2, 1), (2, 1, 1), (2, 2, 3), (3, 8, 1), (3, 9, 0.5), (4, 8, 2), (4, 9, 2)"
        run("sql", "t.db", f"EXEC Init; INSERT INTO DocWord VALUES {rows}; EXEC {method} @k = 2")
        assert partition("t.db") == groups([1, 2], [3, 4])


@pytest.mark.parametrize("method", EXACT_METHODS)
class TestExactlyK:
    @pytest.mark.parametrize("seed", range(4))
    def test_as_many_clusters_as_documents(self, method, seed):
        cluster(PETS, "-k", 4, "--method", method, "--seed", seed)
        assert partition("t.db") == groups([0], [1], [2], [3])

    @pytest.mark.parametrize("seed", range(6))
    def test_no_cluster_is_empty_and_the_largest_comes_first(self, method, seed):
        k = random.Random(seed).randint(1, 30)
        cluster(topic_corpus(seed, topics=2, size=20, words=5), "-k", k, "--method", method)
        sizes = [size for (size,) in sql("t.db", "SELECT Size FROM ClusterSummary ORDER BY Cluster")]
        assert len(partition("t.db")) == len(sizes) == k
        assert sizes == sorted(sizes, reverse=True) and sum(sizes) == 40

    @pytest.mark.parametrize(("seed", "words"), [(0, 3), (1, 4), (2, 6), (3, 8), (4, 20)])
    def test_k_is_found_for_disjoint_vocabularies(self, method, seed, words):
        records = topic_corpus(seed, topics=3, size=10, words=words)
        assert "k = 3" in cluster(records, "--method", method).stderr
        assert partition("t.db") == labelled_partition(records)


def test_the_same_command_twice_duplicates_nothing():
    for _ in range(2):
        cluster([{"text": text} for text in PETS + PETS + MONEY], "-k", 2)
    assert sql("t.db", "SELECT count(*), (SELECT count(*) FROM DocCluster) FROM DocText") == [(12, 12)]


def test_someone_elses_database_is_not_taken_by_default():
    sqlite3.connect("tickets.db").execute("CREATE TABLE mine (x)")
    assert "--db" in error("cluster", TICKETS)
    assert sql("tickets.db", "SELECT name FROM sqlite_master") == [("mine",)]


@pytest.mark.parametrize("method", ["em", "kmeans"])
def test_past_the_memory_budget_a_sample_is_fitted_and_every_document_is_placed(method):
    records = topic_corpus(0, topics=3, size=2500)
    assert "sample of" in cluster(records, "-k", 3, "--method", method, "--memory", 1).stderr
    assert partition("t.db") == labelled_partition(records)
    assert sql("t.db", "SELECT Size FROM ClusterSummary") == [(2500,)] * 3
