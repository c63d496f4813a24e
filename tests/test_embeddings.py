"""The user's own embeddings, and models from a folder or a hub."""

import json
import os
import random
import shutil
import sqlite3
import struct
from pathlib import Path

import pytest
import tiny_model
from support import TICKETS, error, labelled_partition, partition, rows, run, sql, value, write_csv

METHODS = ["em", "kmeans", "pam"]
# No two share a word, so only a model can group them.
PETS, MONEY = ["cat", "dog", "hamster", "parrot"], ["stock", "bond", "dividend", "loan"]
TOPICS = {frozenset("0123"), frozenset("4567")}
MISPREDICTED = """SELECT count(*) FROM DocCluster d LEFT JOIN docword_predict(d.Text) p ON p.Rank = 1
                  WHERE p.Cluster IS NOT d.Cluster OR abs(p.Score - d.Score) > 1e-5"""


def own_records(size=30):
    """Three topics that the words say nothing of."""
    generator = random.Random(0)
    return [
        {
            "id": str(i),
            "label": str(i % 3),
            "text": f"ticket number{i}",
            "vec": [(axis == i % 3) + generator.gauss(0, 0.1) for axis in range(5)],
        }
        for i in range(size)
    ]


def floats(blob):
    return struct.unpack(f"<{len(blob) // 4}f", blob)


def stored(db):
    found = sqlite3.connect(db).execute("SELECT Text, Vector FROM docword_embedding JOIN DocText USING (Doc)")
    return {text: floats(vector) for text, vector in found}


class TestOwnEmbeddings:
    @pytest.mark.parametrize("method", METHODS)
    def test_they_decide_where_words_do_not(self, method):
        records = own_records()
        run("cluster", write_csv("t.csv", records), "-k", 3, "--embedding", "vec", "--method", method)
        assert partition("t.db") == labelled_partition(records)
        assert value("t.db", MISPREDICTED) == 0
        first = "SELECT Cluster FROM docword_predict('unheard', NULL, '[9, 0, 0, 0, 0]') WHERE Rank = 1"
        assert value("t.db", first) == value("t.db", "SELECT Cluster FROM DocCluster WHERE Name = '0'")

    def test_json_arrays_and_blobs_are_the_same(self):
        records = own_records()
        Path("a.jsonl").write_text("\n".join(map(json.dumps, records)))
        run("cluster", "a.jsonl", "--embedding", "vec")
        with sqlite3.connect("b.db") as connection:
            connection.execute("CREATE TABLE t (id, text, vec)")
            blobs = [(r["id"], r["text"], struct.pack("<5f", *r["vec"])) for r in reversed(records)]
            connection.executemany("INSERT INTO t VALUES (?, ?, ?)", blobs)
        run("cluster", "b.db", "--query", "SELECT * FROM t", "--embedding", "VEC")
        assert partition("a.db") == partition("b.db") == labelled_partition(records)
        assert stored("a.db") == stored("b.db")

    def test_one_text_may_have_different_embeddings(self):
        records = [{**record, "text": "ticket"} for record in own_records()]
        run("cluster", write_csv("t.csv", records), "-k", 3, "--embedding", "vec")
        assert partition("t.db") == labelled_partition(records)

    def test_later_steps_use_them(self):
        records = own_records(36)
        run("cluster", write_csv("t.csv", records[:30]), "-k", 3, "--embedding", "vec")
        run("import", "t.db", write_csv("t.csv", records))
        run("sql", "t.db", "EXEC Assign")
        assert partition("t.db") == labelled_partition(records)
        assert {int(row["Name"]) % 3 for row in rows("similar", "t.db", "0")} == {0}
        assert {int(row["Name"]) % 3 for row in rows("similar", "t.db", "0", "--mode", "words", "--limit", 0)} != {0}

        run("sql", "t.db", "UPDATE DocText SET Label = NULL WHERE Name + 0 >= 12; EXEC Classify")
        right = "SELECT sum(Topic + 0 = Name % 3) FROM DocTopic JOIN DocText USING (Doc) WHERE Rank = 1"
        assert value("t.db", right) == 24
        run("sql", "t.db", "EXEC Merge '[1, 2]'; EXEC Split 1")
        assert partition("t.db") == labelled_partition(records)
        assert value("t.db", MISPREDICTED) == 0

    @pytest.mark.parametrize(
        ("cell", "cause"),
        [
            ("[1, 2]", "has 2 dimensions, and others have 5"),
            ("[1, NaN, 0, 0, 0]", "NaN"),
            ("[1, 1e60, 0, 0, 0]", "infinity"),
            ("[1, null, 0, 0, 0]", "null is not a number"),
            ("x'0000'", "float32"),
            ("soon", "JSON array"),
            ("", "there is none"),
        ],
    )
    def test_a_bad_one_is_named(self, cell, cause):
        records = own_records()
        records[17]["vec"] = cell
        message = error("cluster", write_csv("t.csv", records), "--embedding", "vec")
        assert cause in message and "17" in message

    def test_bad_options(self):
        run("import", "t.db", write_csv("t.csv", own_records()))
        assert "columns are vec" in error("cluster", "t.db", "--embedding", "vector")
        assert "words alone" in error("cluster", "t.db", "--embedding", "vec", "--classic")
        assert "give one of them" in error("sql", "t.db", "EXEC EM @model = 'x', @embedding = 'vec'")


class TestModelInAFolder:
    @pytest.fixture(autouse=True)
    def model(self):
        tiny_model.write(Path("tiny"), tiny_model.files())
        write_csv("t.csv", PETS + MONEY)

    @pytest.mark.parametrize("method", METHODS)
    def test_texts_that_share_no_word(self, method):
        run("cluster", "t.csv", "-k", 2, "--model", "tiny", "--method", method)
        assert partition("t.db") == TOPICS
        assert value("t.db", MISPREDICTED) == 0
        run("sql", "t.db", "INSERT INTO DocText (Name, Text) VALUES ('8', 'kitten'), ('9', 'zzzz'); EXEC Assign")
        assert partition("t.db") == {frozenset("01238"), frozenset("4567")}
        assert value("t.db", MISPREDICTED) == 0
        bond = value("t.db", "SELECT Cluster FROM DocCluster WHERE Text = 'bond'")
        assert value("t.db", "SELECT Cluster FROM docword_predict('mortgage') WHERE Rank = 1") == bond

    @pytest.mark.parametrize(
        ("mode", "expected"),
        [("mean_tokens", [2, 1, 0]), ("cls_token", [0, 1, 0]), ("max_tokens", [1, 1, 0]), ("lasttoken", [1, 0, 0])],
    )
    def test_pooling(self, mode, expected):
        tiny_model.write(Path("tiny"), {"1_Pooling/config.json": json.dumps({f"pooling_mode_{mode}": True}).encode()})
        run("cluster", write_csv("t.csv", ["stock cat cat", "dog"]), "--model", "tiny")
        length = sum(x * x for x in expected) ** 0.5
        assert stored("t.db")["stock cat cat"] == pytest.approx([x / length for x in expected])

    def test_only_new_text_is_embedded(self):
        assert "Embedded 8 new" in run("cluster", write_csv("t.csv", PETS + MONEY + PETS), "--model", "tiny").stderr
        assert "Embedded" not in run("cluster", "t.db", "--model", "tiny").stderr
        run("sql", "t.db", "UPDATE DocText SET Text = 'kitten' WHERE Name = '0'; DELETE FROM DocText WHERE Name = '4'")
        assert value("t.db", "SELECT count(*) FROM docword_embedding") == 10
        assert "Embedded 1 new" in run("cluster", "t.db", "--model", "tiny").stderr

    def test_other_weights_are_noticed(self):
        run("cluster", "t.csv", "-k", 2, "--model", "tiny")
        tiny_model.write(Path("tiny"), tiny_model.files({**tiny_model.WORDS, "cat": [0, 1, 0]}))
        assert "has changed" in error("predict", "t.db", "kitten")
        assert "Embedded 8 new" in run("cluster", "t.db", "--model", "tiny").stderr

    def test_long_texts_are_left_to_their_words(self):
        write_csv("t.csv", [" ".join(f"{word}{i}" for i in range(80)) for word in PETS])
        assert "The model is not used" in run("cluster", "t.csv", "--model", "tiny").stderr
        assert "Embedded 4" in run("cluster", "t.db", "--model", "tiny", "--embedding-weight", 1).stderr

    def test_a_folder_that_holds_no_model(self):
        Path("tiny/onnx/model.onnx").write_bytes(b"not a model")
        assert "cannot load the model" in error("cluster", "t.csv", "--model", "tiny")
        assert "no model.onnx" in error("cluster", "t.csv", "--model", ".")
        assert "neither a folder nor a name" in error("cluster", "t.csv", "--model", "../absent")

    def test_a_model_is_suggested_once(self):
        assert run("cluster", "t.csv").stderr.count("--model") == 1
        assert "--model" not in run("cluster", "t.csv").stderr


class TestHub:
    def cluster(self, endpoint, name, **variables):
        self.env = {"HF_ENDPOINT": endpoint, "HF_HOME": "home", "HF_HUB_OFFLINE": "", "NO_PROXY": "*", **variables}
        return run("cluster", write_csv("t.csv", PETS + MONEY), "-k", 2, "--model", name, env=self.env, check=False)

    def test_a_model_is_downloaded_once_and_only_when_asked_for(self):
        model = tiny_model.files()
        split = {"sentence-transformers/tiny": {"tokenizer.json": model["tokenizer.json"]}, "Xenova/tiny": model}
        with tiny_model.hub(split) as (endpoint, requests):
            assert "Downloading" in self.cluster(endpoint, "tiny", HF_TOKEN="test").stderr
            assert partition("t.db") == TOPICS
            assert {token for _, token in requests} == {"Bearer test"}
            requests.clear()
            assert self.cluster(endpoint, "sentence-transformers/tiny", HF_HUB_OFFLINE="1").returncode == 0

            shutil.rmtree("home")
            self.env["HF_HUB_OFFLINE"] = ""
            assert rows("predict", "t.db", "cat", env=self.env)[0]["Cluster"]
            assert "EXEC Embed" in error("predict", "t.db", "kitten", env=self.env)
            add = "INSERT INTO DocText (Text) VALUES ('kitten'); EXEC Assign"
            assert "EXEC Embed" in error("sql", "t.db", add, env=self.env)
            assert requests == []
            run("sql", "t.db", f"EXEC Embed @model = 'tiny'; {add}", env=self.env)

    def test_failures_say_why_and_leave_nothing(self):
        model = tiny_model.files()
        repositories = {"a/cut": model, "a/tiny": {"tokenizer.json": model["tokenizer.json"]}, "Xenova/tiny": model}
        with tiny_model.hub(repositories, cut="onnx/model.onnx") as (endpoint, requests):
            assert "HF_HUB_OFFLINE" in self.cluster(endpoint, "a/cut", HF_HUB_OFFLINE="1").stderr
            assert requests == []
            assert "Check the name" in self.cluster(endpoint, "a/absent").stderr
            assert "no ONNX weights" in self.cluster(endpoint, "a/tiny").stderr
            assert "Check the network" in self.cluster(endpoint, "a/cut").stderr
        assert list(Path("home/docword/a").iterdir()) == []


@pytest.mark.skipif(not (os.getenv("DOCWORD_TEST_MODEL") or os.getenv("CI")), reason="it downloads a model")
def test_a_real_model():
    model = ["--model", "all-MiniLM-L6-v2", "-k", 6]
    header, *lines = TICKETS.read_text().splitlines()
    Path("b.csv").write_text("\n".join([header, *reversed(lines)]))
    run("cluster", TICKETS, "--db", "a.db", *model)
    run("cluster", "b.csv", *model, env={"RAYON_NUM_THREADS": "1"})
    assert stored("a.db") == stored("b.db")
    assert partition("a.db") == partition("b.db")
    assert sql("a.db", f"DELETE FROM docword_embedding; {MISPREDICTED}") == [(0,)]

    texts = ["puppy barking", "kitten purrs", "my hamster sleeps", "shares plunged", "bond yields", "investors panic"]
    run("cluster", write_csv("t.csv", texts), *model[:2], "-k", 2)
    assert partition("t.db") == {frozenset("012"), frozenset("345")}
