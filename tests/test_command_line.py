"""What the command line remembers, refuses and explains."""

import json
import os
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from support import error, partition, run, sql, topic_corpus, value, write_csv

COLUMNS = ["--text", "title", "--text", "body", "--id", "key", "--label", "team"]


def tickets(*numbers):
    return [
        {"key": f"T-{n}", "title": f"Parcel {n} is late", "body": f"It left {n} days ago", "team": "post"}
        for n in numbers
    ]


def stored(name, db="t.db"):
    return sql(db, f"SELECT Text, Label FROM DocText WHERE Name = '{name}'")


@pytest.fixture
def imported():
    write_csv("t.csv", tickets(1, 2, 3))
    run("import", "t.db", "t.csv", *COLUMNS)


@pytest.mark.usefixtures("imported")
class TestColumnsAreRemembered:
    def test_by_another_file(self):
        write_csv("more.csv", [{"extra": "x", **ticket} for ticket in tickets(4)])
        run("import", "t.db", "more.csv")
        assert stored("T-4") == [("Parcel 4 is late\nIt left 4 days ago", "post")]

    def test_by_cluster(self):
        write_csv("t.csv", tickets(1, 2, 3, 4))
        run("cluster", "t.csv", "-k", 1)
        assert sql("t.db", "SELECT Corpus, count(*) FROM DocText GROUP BY 1") == [("t", 4)]

    def test_by_a_query(self):
        with closing(sqlite3.connect("t.db")) as connection, connection:
            connection.execute("CREATE TABLE live AS SELECT 'T-9' AS key, 'Lost it' AS title, 'Help me' AS body")
        run("import", "t.db", "--query", "SELECT * FROM live;")
        assert stored("T-9") == [("Lost it\nHelp me", None)]

    def test_unless_an_option_overrules_them(self):
        write_csv("more.csv", tickets(4))
        run("import", "t.db", "more.csv", "--text", "title")
        assert stored("T-4") == [("Parcel 4 is late", "post")]

    def test_unless_the_input_lacks_them(self):
        write_csv("other.csv", [{"id": "7", "title": "A title", "text": "Another shape of file"}])
        run("import", "t.db", "other.csv")
        assert stored("7") == [("Another shape of file", None)]

    def test_and_a_pipe_is_still_read_once(self):
        os.mkfifo("pipe")
        threading.Thread(target=Path("pipe").write_text, args=["id,text\n7,Through a pipe\n"], daemon=True).start()
        run("import", "t.db", "pipe", "--input-format", "csv")
        assert stored("7") == [("Through a pipe", None)]


def test_no_id_is_remembered():
    write_csv("a.csv", [{"id": "1", "text": "the first answer"}])
    write_csv("b.csv", [{"id": "1", "text": "the second answer"}])
    run("import", "t.db", "a.csv", "--no-id")
    run("import", "t.db", "b.csv")
    assert value("t.db", "SELECT count(*) FROM DocText WHERE Name <> '1'") == 2


@pytest.mark.usefixtures("imported")
def test_import_points_to_assign_only_for_new_documents():
    run("cluster", "t.db", "-k", 1)
    assert "assign" not in run("import", "t.db", "t.csv").stderr
    write_csv("more.csv", tickets(4))
    assert "docword assign" in run("import", "t.db", "more.csv").stderr


@pytest.mark.usefixtures("imported")
def test_an_error_names_its_procedure_only_for_readers_of_sql():
    run("cluster", "t.db", "-k", 1)
    assert "Run_FindCluster" not in error("rename", "t.db", 9, "x")
    assert "Run_FindCluster" in error("sql", "t.db", "EXEC Rename 9, 'x'")
    assert "Run_Find" not in error("report", "t.db", "--run", 9, "-o", "t.html")
    assert "Run_Find" in error("show", "t.db", "--run", 9, "--trace").splitlines()[-1]


def test_a_misspelt_database_is_named_and_not_left_behind():
    assert "tikets.db, which is a new database: no such table" in error("sql", "tikets.db", "SELECT * FROM DocText")
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("ending", "printed"),
    [
        ("csv", 'a,a,b\n1,\'-inf,\n0.5,"x,y",-2\n'),
        ("TSV", "a\ta\tb\n1\t'-inf\t\n0.5\tx,y\t-2\n"),
        ("json", '[{"a":1,"a:2":"-inf","b":null},\n {"a":0.5,"a:2":"x,y","b":"-2"}]\n'),
        ("jsonl", '{"a":1,"a:2":"-inf","b":null}\n{"a":0.5,"a:2":"x,y","b":"-2"}\n'),
    ],
)
def test_the_ending_of_a_file_chooses_its_format(ending, printed):
    script = "SELECT 1 AS a, '-inf' AS a, NULL AS b UNION ALL SELECT 0.5, 'x,y', '-2'"
    done = run("sql", ":memory:", script, "-o", f"out.{ending}")
    assert Path(f"out.{ending}").read_text() == printed
    assert ("apostrophe was put before 1 cell" in done.stderr) == ("'" in printed)


@pytest.mark.usefixtures("imported")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--min-tf 2", "for --method cdc"),
        ("--dimensions 5", "for --method pam or kmeans"),
        ("--method cdc --weighting tf", "takes no --weighting"),
        ("--method cdc --alpha 3", "needs --classic"),
        ("--method pam --classic --topic late", "do not go with --classic"),
    ],
)
def test_options_that_the_method_lacks_are_refused(options, message):
    assert message in error("cluster", "t.db", *options.split())


def test_cdc_options_reach_the_procedure():
    write_csv("c.csv", topic_corpus(0))
    options = {"min_tf": 2, "max_tf": 90, "max_length": 0.9, "alpha": 3}
    flags = [f"--{name.replace('_', '-')}={number}" for name, number in options.items()]
    run("cluster", "c.csv", "--method", "cdc", "--thesis", "-k", 3, *flags)
    [(method, recorded)] = sql("c.db", "SELECT Method, Options FROM ClusterRun")
    assert method == "cdc"
    assert options.items() <= json.loads(recorded).items()


def test_classic_cdc_takes_the_papers_dictionary_on_a_large_corpus():
    texts = [f"common topic{n % 4}x rare{n // 4}x" for n in range(1992)] + ["lonely"] * 3 + ["other common"] * 5
    write_csv("c.csv", [{"id": n, "text": text} for n, text in enumerate(texts)])
    run("cluster", "c.csv", "--method", "cdc", "--classic", "-k", 6)
    words = {stem for (stem,) in sql("c.db", "SELECT Stem FROM CDC_Word")}
    assert {f"topic{n}x" for n in range(4)} <= words
    assert not any(word.startswith("rare") for word in words)
    assert value("c.db", "SELECT count(Cluster) FROM DocCluster WHERE Text = 'lonely'") == 3


def test_pam_continues_a_run_and_can_be_steered():
    records = topic_corpus(0, topics=4)
    write_csv("c.csv", records)
    seed = records[0]["text"].split()[0]
    run("cluster", "c.csv", "--method", "pam", "-k", 4, "--name", "n", "--topic", f"Mine: {seed}")
    assert value("c.db", f"SELECT ClusterName FROM DocCluster WHERE Name = '{records[0]['id']}'") == "Mine"

    run("split", "c.db", 1)
    before = partition("c.db")
    run("cluster", "c.csv", "--method", "pam", "--name", "n")
    assert value("c.db", "SELECT count(*) FROM PAM_Medoids") == len(before) == 5
    assert value("c.db", "SELECT count(*) FROM PAM_DissMat") == len(records) ** 2
