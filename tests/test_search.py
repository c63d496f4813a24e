"""Search, similar documents and spanning trees, against formulas worked in NumPy and SciPy."""

import math
import sqlite3
from collections import Counter

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from support import call, connect, error, rows, run, sql, topic_corpus, write_csv

TEXTS = ["cat dog", "cat cat kitten", "kitten milk dog", "bond stock", "stock yield market", "market bond bond"]


def imported(records):
    run("import", "a.db", write_csv("a.csv", records))
    return connect("a.db")


@pytest.fixture
def db():
    return imported(TEXTS)


def found(db, *arguments, function="search", columns="Name"):
    query = f"SELECT {columns} FROM docword_{function}({', '.join('?' * len(arguments))})"
    return [row if len(row) > 1 else row[0] for row in db.execute(query, arguments)]


def count_matrix(records):
    counts = [Counter(record["text"].split()) for record in records]
    words = sorted(set().union(*counts))
    return np.array([[count[word] for word in words] for count in counts], dtype=float), words


@pytest.mark.parametrize("seed", range(3))
def test_keyword_scores_are_bm25(seed):
    records = topic_corpus(seed, size=60, noise=0.3)
    records = [{**record, "text": record["text"] + " pad" * (i % 7)} for i, record in enumerate(records)]
    counts, words = count_matrix(records)
    tf, lengths = counts[:, [words.index(word) for word in ("t0w1", "t1w2", "t2w3")]], counts.sum(1, keepdims=True)
    df = (tf > 0).sum(0)
    idf = np.log(1 + (len(records) - df + 0.5) / (df + 0.5))
    scores = (idf * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))).sum(1)
    hits = found(imported(records), "t0w1 t1w2 t2w3 unknown", "keyword", columns="Name, Score")
    assert dict(hits) == pytest.approx({r["id"]: s for r, s in zip(records, scores, strict=True) if s > 0}, rel=1e-5)
    assert len(hits) > 64 and hits == sorted(hits, key=lambda hit: -hit[1])


def test_the_default_adds_related_documents_with_or_without_a_run(db):
    assert found(db, "cats", "keyword") == ["1", "0"]
    assert found(db, "cats", columns="Name, Cluster") == [("1", None), ("0", None), ("2", None)]
    call(db, "EXEC EM @k = 2")
    (cluster,) = db.execute("SELECT Cluster FROM DocCluster WHERE Name = '1'").fetchone()
    assert found(db, "cats", columns="Name, Cluster") == [("1", cluster), ("0", cluster), ("2", cluster)]


def test_cluster_mode_ranks_whole_clusters_by_the_words_weight(db):
    with pytest.raises(sqlite3.Error, match="no run yet"):
        found(db, "milk", "cluster")
    call(db, "EXEC EM @k = 2")
    hits = found(db, "milk bond", "cluster", columns="Name, Score")
    assert [name for name, _ in hits[:4]] == ["5", "3", "4", "2"]
    bonds, pets = math.log(1 + 4.5 / 2.5) * 3 / 8, math.log(1 + 5.5 / 1.5) * 1 / 8
    assert [score for _, score in hits] == pytest.approx([bonds] * 3 + [pets] * 3)
    assert sorted(found(db, "milk", "cluster")) == ["0", "1", "2"]


@pytest.mark.parametrize("query", ['"cat', "cat*", "-cat", "NOT cat", "(cat) AND", "cat' OR '", "%cat_"])
def test_no_character_is_syntax(db, query):
    assert found(db, query) == found(db, "cat")


@pytest.mark.parametrize("query", ["", None, "the of", "zzzz", "!!!"])
def test_a_query_with_no_known_word_finds_nothing(db, query):
    assert found(db, query) == []


def test_a_snippet_shows_where_most_words_are():
    filler = "lorem ipsum dolor " * 30
    db = imported([f"A battery.\n{filler}The\tSTUDIES of batteries. {filler}", f"{filler}ПРИВЕТ мир", "x" * 500 + " y"])
    (snippet,) = found(db, "battery study", "keyword", columns="Snippet")
    assert "The STUDIES of batteries." in snippet and snippet[0] == snippet[-1] == "…" and len(snippet) <= 162
    assert found(db, "привет", "keyword", columns="Snippet")[0].endswith("dolor ПРИВЕТ мир")


def test_results_do_not_depend_on_the_order_of_rows():
    records = topic_corpus(1, noise=0.3)
    run("import", "b.db", write_csv("b.csv", records[::-1]))
    results = [found(db, "t0w1 t1w1", columns="Name, Score") for db in (imported(records), connect("b.db"))]
    assert results[0] == results[1]


def test_other_clients_writes_are_seen_before_any_procedure_runs(db):
    call(db, "EXEC EM @k = 2")
    assert found(db, "cat", "keyword") == ["1", "0"]
    other = sqlite3.connect("a.db", isolation_level=None)
    other.execute("INSERT INTO DocText (Name, Text) VALUES ('new', 'zebra cat')")
    assert found(db, "zebra", "keyword", columns="Name, Cluster") == [("new", None)]
    other.execute("UPDATE DocText SET Text = 'zebra zebra' WHERE Name = '0'")
    other.execute("DELETE FROM DocText WHERE Name = '1'")
    other.execute("INSERT OR REPLACE INTO DocText (Corpus, Name, Text) VALUES ('a', '2', 'cat flap flap')")
    before = found(db, "cat zebra dog", columns="Name, Score, Cluster")
    assert {(name, cluster) for name, _, cluster in before} == {("new", None), ("0", None), ("2", None)}
    call(db, "EXEC Init")
    assert found(db, "cat zebra dog", columns="Name, Score, Cluster") == before


def test_a_rollback_leaves_nothing_in_the_cache(db):
    for word, k in (("zebra", 2), ("okapi", 3)):
        db.execute("BEGIN")
        db.execute("INSERT INTO DocText (Name, Text) VALUES ('new', ?)", (word,))
        assert found(db, "zebra okapi", columns="Snippet") == [word]
        db.execute("ROLLBACK")
        db.execute("BEGIN")
        call(db, "EXEC EM @k = ?1", k)
        assert len(set(found(db, "cat dog bond stock", columns="Cluster"))) == k
        db.execute("ROLLBACK")
    assert found(db, "zebra okapi") == []


def test_edits_and_assigned_documents_are_followed(db):
    call(db, "EXEC EM @k = 2")
    db.execute("INSERT INTO DocText (Name, Text) VALUES ('new', 'milk kitten')")
    call(db, "EXEC Init")
    assert sorted(found(db, "dog", "cluster")) == ["0", "1", "2"]
    call(db, "EXEC Assign")
    assert sorted(found(db, "dog", "cluster")) == ["0", "1", "2", "new"]
    call(db, "EXEC Merge '[1, 2]'")
    assert len(found(db, "dog", "cluster")) == 7


def test_inserted_rows_need_no_import():
    db = connect()
    with pytest.raises(sqlite3.Error, match="no documents"):
        found(db, "cat")
    call(db, "EXEC Init")
    db.execute("INSERT INTO DocText (Text) VALUES ('cats purr')")
    assert found(db, "cat", columns="Doc, Name") == [(1, "1")]


def test_vectors_without_text():
    db = connect()
    call(db, "EXEC Init; INSERT INTO DocWord VALUES (1, 1, 1), (2, 1, 1), (2, 2, 1), (3, 3, 1); EXEC Init")
    assert found(db, 1, function="similar", columns="Doc, Snippet") == [(2, None)]
    db.execute("INSERT INTO DocWord VALUES (3, 1, 9)")
    db.execute("INSERT INTO WordText (Word, Text) VALUES (2, 'studies')")
    assert set(found(db, 1, function="similar", columns="Doc")) == {2, 3}
    assert found(db, "studies", "keyword", columns="Doc") == [2]


def test_a_read_only_file(db):
    call(db, "EXEC EM @k = 2")
    reader = connect("file:a.db?mode=ro", uri=True)
    assert found(reader, "milk")[0] == "2"
    assert found(reader, "0", "tree", function="similar")


def test_choosing_a_run_and_a_corpus(db):
    run("import", "a.db", write_csv("b.csv", ["cat flap", "door"]), "--corpus", "b")
    assert "choose one of the corpora a, b" in error("search", "a.db", "cat")
    call(db, "EXEC EM @k = 1, @corpus = 'a', @name = 'one'; EXEC EM @k = 2, @corpus = 'a'")
    assert set(found(db, "cat bond", None, "one", columns="Cluster")) == {1}
    assert set(found(db, "cat bond", None, 2, columns="Cluster")) == {1, 2}
    assert found(db, "cat", None, None, "b", columns="Snippet, Cluster") == [("cat flap", None)]
    assert found(db, "0", function="similar") == ["1", "2"]
    assert found(db, "0", None, None, "b", function="similar") == []
    assert "is of the corpus a" in error("search", "a.db", "cat", "--run", "one", "--corpus", "b")
    assert "no run two" in error("search", "a.db", "cat", "--run", "two")


def test_nearest_documents_are_by_cosine():
    records = topic_corpus(2, noise=0.3)
    counts, _ = count_matrix(records)
    weights = np.where(counts > 0, 1 + np.log(np.maximum(counts, 1)), 0) * np.log(61 / (counts > 0).sum(0))
    cosines = 1 - cdist(weights[:1], weights, "cosine")[0]
    db = imported(records)
    hits = found(db, "0-0", function="similar", columns="Name, Score")
    expected = {record["id"]: cosine for record, cosine in zip(records[1:], cosines[1:], strict=True) if cosine > 1e-9}
    assert dict(hits) == pytest.approx(expected, abs=1e-5)
    assert found(db, 1, function="similar", columns="Name, Score") == hits


@pytest.mark.parametrize("seed", range(3))
def test_spanning_trees_are_as_short_as_scipys(seed):
    records = topic_corpus(seed, size=30, words=3 + 4 * seed, noise=0.2)
    records += [{**records[0], "id": "copy"}]
    db = imported(records)
    call(db, "EXEC EM @k = 3")
    grown = found(db, "0-0", "tree", function="similar", columns="Doc, Score")
    call(db, "EXEC SpanningTree")
    counts, _ = count_matrix(records)
    divergences = np.nan_to_num(cdist(counts, counts, "jensenshannon")) ** 2
    for cluster in (1, 2, 3):
        members = [doc - 1 for (doc,) in db.execute("SELECT Doc FROM DocCluster WHERE Cluster = ?", (cluster,))]
        edges = db.execute("SELECT Doc, Neighbor, Divergence FROM docword_spanning_tree WHERE Cluster = ?", (cluster,))
        docs, neighbors, lengths = map(np.array, zip(*edges, strict=True))
        assert {*(docs - 1), *(neighbors - 1)} == set(members) and len(docs) == len(members) - 1
        assert lengths == pytest.approx(divergences[docs - 1, neighbors - 1], abs=1e-9)
        # SciPy takes a zero for a missing edge.
        shortest = minimum_spanning_tree(divergences[np.ix_(members, members)] + 1).sum() - len(docs)
        assert lengths.sum() == pytest.approx(shortest, abs=1e-4)
    stored = "SELECT Doc + Neighbor - 1, Divergence FROM docword_spanning_tree WHERE 1 IN (Doc, Neighbor)"
    assert dict(grown) == pytest.approx({doc: 1 - js / math.log(2) for doc, js in db.execute(stored)}, abs=1e-6)
    assert found(connect("a.db"), "0-0", "tree", function="similar", columns="Doc, Score") == grown


def test_a_tree_goes_when_its_cluster_changes(db):
    call(db, "EXEC EM @k = 2; EXEC SpanningTree")
    db.execute("DELETE FROM DocText WHERE Name = '1'")
    assert sql("a.db", "SELECT count(*) FROM docword_spanning_tree") == [(2,)]
    assert found(db, "0", "tree", function="similar") == ["2"]
    db.execute("DELETE FROM ClusterRun")
    assert sql("a.db", "SELECT count(*) FROM docword_spanning_tree") == [(0,)]


def test_the_commands():
    run("import", "a.db", write_csv("a.csv", [{"id": f"T{i}", "text": text} for i, text in enumerate([*TEXTS, "the"])]))
    (hit,) = rows("search", "a.db", "the", "kittens", "milk", "-n", 1)
    assert hit == {"Doc": 3, "Name": "T2", "Score": pytest.approx(0.9), "Cluster": None, "Snippet": "kitten milk dog"}
    assert [hit["Name"] for hit in rows("similar", "a.db", "T0", "--limit", 0)] == ["T1", "T2"]
    assert "Doc 1, which is named T0" in run("similar", "a.db", 1).stderr
    assert "No document holds a word" in run("search", "a.db", "zzzz").stderr
    assert "No other document" in run("similar", "a.db", "T6").stderr
    assert "no document is named T9" in error("similar", "a.db", "T9")
    assert "no run yet" in error("similar", "a.db", "T0", "--mode", "tree")
    assert "The modes are" in error("sql", "a.db", "SELECT * FROM docword_search('cat', 'fuzzy')")
