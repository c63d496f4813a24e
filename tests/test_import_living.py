"""A corpus that keeps changing, through imports and through other clients."""

import json
import random
from collections import Counter
from contextlib import closing

import pytest
from importing import documents, imported, select, vectors, write
from support import call, connect, error, partition, run, sql

FIRST = "id,text,region\n1,cats purr,EU\n2,cats nap,EU\n3,bonds fell,US\n4,bonds rose,US\n"
SECOND = "id,text,region\n5,bonds rally,US\n3,bonds fell,Asia\n2,cats hunt,EU\n1,cats purr,EU\n"


@pytest.fixture
def clustered():
    write("t.csv", FIRST)
    run("cluster", "t.csv", "-k", 2)


def clusters():
    return dict(select("SELECT Name, Cluster IS NOT NULL FROM DocCluster"))


def test_importing_again_adds_updates_and_on_request_drops(clustered):
    assert "0 added, 0 updated, 4 unchanged." in run("import", "t.db", "t.csv").stderr
    write("t.csv", SECOND)
    assert "1 added, 2 updated, 1 unchanged." in run("import", "t.db", "t.csv").stderr
    assert [document[0] for document in documents()] == list("5321")
    assert vectors()["2"] == {"cat": 1, "hunt": 1}
    assert clusters() == {"1": 1, "2": 0, "3": 1, "4": 1}
    assert "4 unchanged, 1 dropped." in run("import", "t.db", "t.csv", "--replace").stderr
    assert sorted(vectors()) == list("1235")


def test_only_changed_texts_are_tokenised(clustered):
    select("UPDATE DocWord SET Weight = 7")
    imported("t.csv", SECOND)
    assert {name: max(vector.values()) for name, vector in vectors().items()} == dict(
        zip("12345", [7, 1, 7, 7, 1], strict=True)
    )


def test_cluster_takes_exactly_its_sources_documents(clustered):
    write("t.csv", SECOND)
    run("cluster", "t.csv", "-k", 2)
    assert partition("t.db") == {frozenset("12"), frozenset("35")}
    assert select("SELECT count(*) FROM RunDocCluster WHERE Run = 1") == [(4,)]


def test_an_import_that_rewrites_most_of_a_corpus_stops(clustered):
    write("other.csv", "id,text\n1,a\n2,b\n3,c\n")
    assert "--replace" in error("import", "t.db", "other.csv")
    assert vectors()["1"] == {"cat": 1, "purr": 1}


def test_several_inputs_are_one_import(clustered):
    write("a.csv", "ID;Text;region\n1;cats purr;EU\n")
    write("b.jsonl", '{"id": 9, "text": "dogs bark", "label": "pets", "age": 3}')
    write("c.csv", "id,text\n8,fine\n9,again\n")
    assert "c.csv: line 3: the id 9 is repeated from line 1 of b.jsonl" in error(
        "import", "t.db", "a.csv", "b.jsonl", "c.csv"
    )
    assert len(vectors()) == 4
    assert "1 added, 0 updated, 1 unchanged, 3 dropped" in run("import", "t.db", "a.csv", "b.jsonl", "--replace").stderr
    layout = json.loads(select("SELECT Layout FROM docword_corpus")[0][0])
    assert [layout[key] for key in ("columns", "text", "id", "label")] == [
        ["ID", "Text", "region", "label", "age"],
        ["Text"],
        "ID",
        "label",
    ]


def test_without_ids_a_name_follows_the_text():
    before = imported("t.csv", "id,text\n1,cats\n1,dogs\n1,cats\n1,\n", "--no-id")
    after = imported("t.csv", "id,text\n1,birds\n1,\n1,cats\n1,cats\n1,dogs\n", "--no-id")
    assert len(vectors()) == 5
    assert {document[:2] for document in before} < {document[:2] for document in after}


def test_labels_set_by_hand_outlive_an_input_without_labels(clustered):
    select("UPDATE DocText SET Label = 'mine' WHERE Name = '3'")
    assert imported("t.csv", SECOND)[1][2] == "mine"


def test_a_new_document_inherits_nothing_from_a_deleted_one(clustered):
    select("DELETE FROM DocText WHERE Name = '4'")
    select("INSERT INTO DocText (Name, Text) VALUES ('new', 'dogs bark')")
    sql("t.db", "EXEC Init")
    assert vectors()["new"] == {"dog": 1, "bark": 1}
    assert sorted(clusters()) == list("123")


WRITES = [
    "INSERT OR IGNORE INTO DocText (Corpus, Name, Text) VALUES ('t', '{name}', '{text}')",
    "INSERT OR REPLACE INTO DocText (Corpus, Name, Text) VALUES ('t', '{name}', '{text}')",
    "INSERT OR REPLACE INTO DocText (Name, Text) VALUES ('{name}', '{text}')",
    "INSERT OR REPLACE INTO DocText (Doc, Corpus, Name, Text) VALUES ({number}, 't', '{name}', '{text}')",
    "INSERT INTO DocText (Corpus, Name, Text) VALUES ('t', '{name}', '{text}') "
    "ON CONFLICT (Name, Corpus) DO UPDATE SET Text = excluded.Text",
    "UPDATE DocText SET Text = '{text}' WHERE Name = '{name}'",
    "UPDATE DocText SET Text = NULL WHERE Name = '{name}'",
    "UPDATE OR REPLACE DocText SET Name = '{name}' WHERE Doc = {number}",
    "DELETE FROM DocText WHERE Name = '{name}'",
]


@pytest.mark.parametrize("seed", range(10))
def test_any_clients_writes_are_noticed(clustered, seed):
    generator = random.Random(seed)
    placed = set(select("SELECT Doc, Text FROM DocText"))
    for command in (
        ["sql", "t.db", "EXEC Init"],
        ["import", "t.db", "t.csv", "--replace"],
        ["sql", "t.db", "EXEC Init"],
    ):
        for statement in generator.choices(WRITES, k=4):
            text = " ".join(generator.choices(["fox", "owl", "elk"], k=3))
            select(statement.format(name=generator.randint(1, 6), number=generator.randint(1, 6), text=text))
        run(*command)
        texts = select("SELECT Name, coalesce(Text, '') FROM DocText")
        assert vectors() == {name: Counter(word.removesuffix("s") for word in text.split()) for name, text in texts}
        members = select("SELECT Doc, Text FROM docword_member LEFT JOIN DocText USING (Doc) WHERE Cluster IS NOT NULL")
        assert set(members) <= placed
        assert select("SELECT total(Size) FROM ClusterSummary") == [(len(members),)]


def test_a_corpus_of_docword_rows_alone():
    sql("t.db", "EXEC Init")
    select("INSERT INTO DocWord VALUES (10, 1, 2), (20, 1, 1), (30, 2, 1), (40, 2, 3)")
    sql("t.db", "EXEC EM @k = 2")
    assert partition("t.db") == {frozenset(["10", "20"]), frozenset(["30", "40"])}

    select("DELETE FROM DocWord WHERE Doc = 20")
    select("DELETE FROM DocText WHERE Doc = 30")
    select("INSERT INTO DocWord VALUES (5, 1, 1), (30, 1, 4)")
    imported("t.csv", "id,text\nx,cats\n", "--corpus", "texts")
    sql("t.db", "EXEC EM @k = 2, @corpus = 'vectors'")
    assert partition("t.db") == {frozenset(["5", "10", "30"]), frozenset(["40"])}


def test_filling_a_corpus_keeps_every_trigger_and_reuses_no_number(clustered):
    triggers = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' ORDER BY name"
    select("CREATE TABLE mine (Doc)")
    select("CREATE TRIGGER own AFTER INSERT ON DocText BEGIN INSERT INTO mine VALUES (new.Doc); END")
    select("DELETE FROM DocText WHERE Doc = 4")
    before = select(triggers)
    write("late.csv", "id,text\n" + "".join(f"{i},cats\n" for i in [*range(2000), 7]))
    assert "line 2002" in error("import", "t.db", "late.csv", "--corpus", "other")
    assert select(triggers) == before
    run("import", "t.db", "t.csv", "--corpus", "other")
    assert select(triggers) == before
    assert select("SELECT Doc FROM mine") == [(5,), (6,), (7,), (8,)]


def test_the_extension_imports_a_dump_and_notices_later_rows():
    write("t.sql", "CREATE TABLE t (id, text); INSERT INTO t VALUES (1, 'cats purr');")
    with closing(connect("t.db")) as connection:
        assert call(connection, "EXEC Import @file = 't.sql'") == "t"
        connection.execute("INSERT INTO DocText (Name, Text) VALUES ('2', 'dogs')")
        call(connection, "EXEC Init")
    assert vectors() == {"1": {"cat": 1, "purr": 1}, "2": {"dog": 1}}


def test_labels_that_differ_only_in_case_get_a_note():
    write("t.csv", "text,label\na,Spam\nb,spam\n")
    assert "Spam and spam differ only in letter case" in run("import", "t.db", "t.csv").stderr
