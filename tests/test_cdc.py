"""CDC: the default, the classic edition and the plain-SQL one."""

import math
import random
import sqlite3
from collections import Counter

import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy
from support import TICKETS, error, labelled_partition, partition, run, sql, topic_corpus, value, write_csv

DB = "docs.db"
EDITIONS = [[], ["--classic"], ["--thesis"]]
LESSON = ["cat cat dog", "cat dog pet", "dog pet vet", "stock bond", "stock bond fund fund", "fund stock pet"]


def cluster(records, *options, **keywords):
    return run("cluster", write_csv("docs.csv", records), "--method", "cdc", *options, **keywords)


def load(records):
    run("import", DB, write_csv("docs.csv", records))


def cluster_names():
    return dict(sql(DB, "SELECT Name, ClusterName FROM DocCluster WHERE Cluster IS NOT NULL"))


def random_texts(seed):
    """Words of very different frequencies, in documents short enough to make ties."""
    generator = random.Random(seed)
    words = [f"w{i:02}" for i in range(generator.randint(8, 60))]
    weights = [1 / (rank + 1) for rank in range(len(words))]
    return [" ".join(generator.choices(words, weights, k=generator.randint(1, 12))) for _ in range(50)]


def reference(texts, n, alpha=2, min_tf=0, max_tf=math.inf, max_length=math.inf):
    """The paper's algorithm on dense vectors, with SciPy's measures. Gives each document's context."""
    tf = Counter(word for text in texts for word in text.split())
    words = sorted(word for word in tf if min_tf <= tf[word] <= max_tf)
    vectors = {str(i): [text.split().count(word) for word in words] for i, text in enumerate(texts)}
    vectors = {name: vector for name, vector in vectors.items() if any(vector)}
    contexts, df = {}, {}
    for at, word in enumerate(words):
        holders = [vector for vector in vectors.values() if vector[at]]
        if short := [vector for vector in holders if sum(vector) <= max_length]:
            contexts[word], df[word] = [sum(column) for column in zip(*short, strict=True)], len(holders)

    bands = {}
    for word in sorted(contexts, key=lambda word: (round(entropy(contexts[word]), 9), word)):
        bands.setdefault(math.floor(math.log(df[word] / min(df.values()), alpha) + 1e-9), []).append(word)
    n = min(n, len(contexts))
    shares = {band: divmod(n * len(members), len(contexts)) for band, members in bands.items()}
    rounded_up = sorted(bands, key=lambda band: (-shares[band][1], band))[: n - sum(q for q, _ in shares.values())]
    narrow = sorted(word for band in bands for word in bands[band][: shares[band][0] + (band in rounded_up)])

    def nearest(vector):
        divergences = {word: jensenshannon(vector, contexts[word]) ** 2 for word in narrow}
        return next(word for word in narrow if divergences[word] <= min(divergences.values()) + 1e-9)

    return {name: nearest(vector) for name, vector in vectors.items()}


@pytest.mark.parametrize("seed", range(12))
def test_both_editions_give_the_papers_clusters(seed):
    texts, n = random_texts(seed), 2 + seed
    options = [{}, {"alpha": 1.5}, {"min_tf": 3, "max_tf": 30}, {"max_length": 8}][seed % 4]
    arguments = f"@k = {n}" + "".join(f", @{name} = {number}" for name, number in options.items())
    load(texts)
    tables = []
    for call in [f"thesis.CDC {arguments}", f"CDC {arguments}, @classic = 1"]:
        sql(DB, f"EXEC {call}")
        assert cluster_names() == reference(texts, n, **options)
        with sqlite3.connect(DB) as plain:
            reads = ["* FROM CDC_DocSel", "* FROM CDC_Band", "* FROM CDC_Narrow", "* FROM CDC_Cluster"]
            reads += ["Word, Tf, Df, round(Entropy, 8) FROM CDC_Word", "Doc, Cluster, Score FROM DocCluster"]
            tables.append([plain.execute(f"SELECT {read} ORDER BY 1").fetchall() for read in reads])
    assert tables[0] == tables[1]


def test_the_lesson():
    load(LESSON)
    sql(DB, "EXEC thesis.CDC @k = 2")
    context = "SELECT w.Stem, Probability FROM CDC_Context JOIN CDC_Word w USING (Word) WHERE Context = "
    assert dict(sql(DB, context + "(SELECT Word FROM CDC_Word WHERE Stem = 'cat')")) == pytest.approx(
        {"cat": 1 / 2, "dog": 1 / 3, "pet": 1 / 6}
    )
    assert value(DB, "SELECT Entropy FROM CDC_Word WHERE Stem = 'vet'") == pytest.approx(math.log(3))
    assert sql(DB, "SELECT FromDf, ToDf, Size, Quota FROM CDC_Band") == [(1, 2, 1, 0), (2, 4, 6, 2)]
    assert list(cluster_names().values()) == ["cat"] * 3 + ["bond"] * 3


def test_a_share_of_long_documents_is_left_out_but_still_clustered():
    load([" ".join(["cat"] * length) for length in range(1, 21)])
    sql(DB, "EXEC CDC @k = 1, @classic = 1, @max_length = 0.85")
    assert sql(DB, "SELECT Length FROM CDC_DocSel WHERE IsLong ORDER BY 1") == [(18,), (19,), (20,)]
    assert len(cluster_names()) == 20


@pytest.mark.parametrize("seed", range(4))
def test_the_default_finds_topics_and_names_each_by_a_word_of_its_own(seed):
    records = topic_corpus(seed, topics=6, size=25, words=10, noise=0.1)
    cluster(records, "-k", 6)
    assert partition(DB) == labelled_partition(records)
    assert all(word.startswith(f"t{name[0]}w") and " " not in word for name, word in cluster_names().items())


def test_with_no_k_the_number_of_contexts_follows_the_corpus():
    run("cluster", TICKETS, "--db", DB, "--method", "cdc", "--classic")
    assert value(DB, "SELECT count(*) FROM CDC_Narrow") == 20
    sql(DB, "EXEC CDC")
    names = [name for (name,) in sql(DB, "SELECT Name FROM ClusterSummary")]
    assert 10 <= len(names) == len(set(names)) <= 20


@pytest.mark.parametrize(
    "texts",
    [
        ["my cat chased the dog", "the dog and cat sleep", "a kitten is a young cat"]
        + ["stock prices fell", "bond and stock markets", "markets lifted bond prices"],
        ["我喜欢足球比赛", "足球比赛很精彩", "股票市场下跌", "股票市场上涨"],
    ],
)
def test_two_plain_topics(texts):
    cluster(texts, "-k", 2)
    names = [str(i) for i in range(len(texts))]
    assert partition(DB) == {frozenset(names[: len(names) // 2]), frozenset(names[len(names) // 2 :])}


@pytest.mark.parametrize("texts", [["cat", "dog", "fox", "hen"], ["cat dog", "cat cat dog", "dog dog cat", "cat"]])
def test_as_many_clusters_as_documents(texts):
    cluster(texts, "-k", 4)
    assert len(partition(DB)) == 4


@pytest.mark.parametrize("edition", EDITIONS)
def test_copies_stay_together_and_wordless_documents_have_no_cluster(edition):
    notes = cluster(["cat dog"] * 50 + ["stock bond"] * 50 + ["", "the of", "!!!"], "-k", 3, *edition).stderr
    assert "Only 2 clusters" in notes and "3 documents have no usable word" in notes
    assert all(len(group) in (50, 100) for group in partition(DB))
    assert edition or len(partition(DB)) == 2


def test_strays_are_assigned_with_low_scores():
    strays = [{"id": f"stray{i}", "label": "", "text": text} for i, text in enumerate(["owl", "jam jar", "ice cap"])]
    records = topic_corpus(0, topics=2)
    cluster(records + strays, "-k", 2)
    ranked = sql(DB, "SELECT Name FROM DocCluster WHERE Cluster IS NOT NULL ORDER BY Score")
    assert {name for (name,) in ranked[:3]} == {"stray0", "stray1", "stray2"}
    assert {group - {"stray0", "stray1", "stray2"} for group in partition(DB)} == labelled_partition(records)


@pytest.mark.parametrize("edition", EDITIONS)
def test_order_and_threads_change_nothing(edition):
    records = [{"id": i, "text": text} for i, text in enumerate(random_texts(1))]
    results = []
    for threads, db, ordered in [("1", "a.db", records), ("2", "b.db", records[::-1])]:
        cluster(ordered, "-k", 7, "--db", db, *edition, env={"RAYON_NUM_THREADS": threads})
        results.append(sql(db, "SELECT Name, Cluster, ClusterName, Score FROM DocCluster ORDER BY Name"))
    assert results[0] == results[1]


@pytest.mark.parametrize("call", ["CDC 7", "CDC 7, @classic = 1", "thesis.CDC 7"])
def test_the_stored_model_gives_the_stored_clusters(call):
    load(random_texts(2))
    differing = f"""
        EXEC {call};
        DECLARE @counts object, @words object, @model object = model_load((SELECT Bytes FROM docword_model));
        EXEC Run_Counts 'docs', @counts OUTPUT, @words OUTPUT;
        DECLARE @docs object = model_matrix(@model, @counts, @words);
        DECLARE @placed object = model_place(@model, @docs);
        SELECT sum(c.Cluster = d.Cluster) FROM placed_rows(@docs, @placed)
        JOIN docword_component c USING (Component) JOIN DocCluster d USING (Doc)"""
    assert value(DB, differing) == 50


@pytest.mark.parametrize(
    ("call", "message"),
    [
        *[(f"{name} @k = {k}", f"k = {k} cannot be met") for name in ["CDC", "thesis.CDC"] for k in [7, 0, -1, 2.5]],
        ("CDC @min_tf = 100", "@min_tf = 100"),
        ("CDC @max_length = 1", "longer than @max_length"),
        ("CDC @classic = 1, @alpha = 1", "@alpha must be"),
        ("CDC @smoothing = 0", "@smoothing"),
    ],
)
def test_bad_options_are_named(call, message):
    load(LESSON)
    assert message in error("sql", DB, f"EXEC {call}")
    assert value(DB, "SELECT count(*) FROM ClusterRun") == 0


def test_plain_sql_refuses_what_would_take_too_long():
    load([" ".join(f"w{i}" for i in range(8000)), "w1 w2"])
    assert "--classic" in error("sql", DB, "EXEC thesis.CDC 2")
