"""The explorer's server: who may use it, what it answers, and the SQL box."""

import itertools
import json
import math
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from serving import serving, three_topics
from support import error, run, sql, topic_corpus, value, write_csv


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return three_topics(tmp_path_factory.mktemp("serve"))


@pytest.fixture(scope="module")
def server(db):
    with serving(db) as server:
        yield server


def test_data_needs_the_token(server):
    assert server.base.startswith("http://127.0.0.1:") and len(server.token) == 32
    for token in ["", "0" * 32, server.token[:-1], server.token + "0"]:
        assert server.request("POST", "/api/about", Authorization=f"Bearer {token}").status == 401
    assert server.request("POST", f"/api/about?token={server.token}", Cookie=f"token={server.token}").status == 401

    page = server.request("GET", f"/?token={server.token}")
    assert page.status == 200 and page.getheader("Set-Cookie") is None
    assert b"topics" not in page.body and server.token.encode() not in page.body
    assert "default-src 'none'" in page.getheader("Content-Security-Policy")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "docs.example"},
        {"Host": "127.0.0.1.example:80"},
        {"Origin": "http://docs.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_pages_are_refused(server, headers):
    response = server.request("POST", "/api/about", Authorization=f"Bearer {server.token}", **headers)
    assert response.status == 403 and response.getheader("Access-Control-Allow-Origin") is None


def test_bad_requests_get_an_answer(server):
    token = {"Authorization": f"Bearer {server.token}"}
    assert server.request("GET", "/assets/../../Cargo.toml").status == 404
    assert server.request("GET", "/api/about", **token).status == 405
    assert server.request("POST", "/api/sql", b" " * (2**20 + 1), **token).status == 413
    assert "error" in json.loads(server.request("POST", "/api/view", b"{", **token).body)
    assert "not a view" in server.post("view", {"procedure": "DropRun", "arguments": {"run": 1}})["error"]
    assert "parameter" in server.post("view", {"procedure": "Explore_Runs", "arguments": {"a = 1; --": 1}})["error"]
    assert "cannot call" in server.edit("Import", query="SELECT 1")["error"]
    assert "parameter named where" in server.edit("EM", where="1")["error"]


def test_starting_and_stopping(server, db):
    assert "no such database" in error("serve", "missing.db") and not Path("missing.db").exists()
    assert "cannot listen on port" in error("serve", db, "--port", server.base.rsplit(":", 1)[1])
    with serving(db) as other:
        assert other.token != server.token
        other.process.send_signal(signal.SIGINT)
        assert other.process.wait(30) == 0


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM DocText",
        "WITH a AS (SELECT 1) DELETE FROM DocText RETURNING Doc",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'made.db' AS other",
        "VACUUM INTO 'made.db'",
        "BEGIN",
        "PRAGMA hard_heap_limit",
        "SELECT * FROM pragma_database_list",
        "SELECT docword('SELECT 1')",
        "SELECT load_extension('none')",
        "SELECT matrix_documents(NULL)",
        "SELECT count(*) FROM docword_notes",
        "SELECT 1; SELECT 2",
        "EXEC EM",
        "",
    ],
)
def test_the_sql_box_refuses_all_but_reading(server, db, query):
    before = db.read_bytes()
    assert "error" in server.post("sql", query.replace("made.db", str(Path("made.db").absolute())))
    assert db.read_bytes() == before and not Path("made.db").exists()


def test_the_sql_box_calls_no_function_that_is_not_listed(server, db):
    own = sql(db, "SELECT DISTINCT name, narg FROM pragma_function_list WHERE name GLOB 'source_*' AND NOT builtin")
    assert "source_open" in dict(own)
    for name, count in own:
        assert "not authorized" in server.post("sql", f"SELECT {name}({', '.join(['NULL'] * max(count, 0))})")["error"]


def test_the_sql_box_reads(server):
    def rows(query):
        answer = server.post("sql", query)
        assert "error" not in answer, answer
        return answer["table"]["rows"]

    assert rows("SELECT sum(Size), ln(1) FROM ClusterSummary; -- a comment") == [[90, 0]]
    assert rows("SELECT count(*) FROM json_each('[1, 2]')") == [[2]]
    assert rows("SELECT count(*) > 0 FROM docword_search('t1w1')") == [[1]]
    assert rows("SELECT count(*) > 0 FROM docword_predict('t1w1')") == [[1]]
    assert rows("SELECT 9007199254740993, x'0001'") == [[{"shown": "9007199254740993"}, {"shown": "<2 bytes>"}]]
    assert len(rows("SELECT printf('%.*c', 50000, 'é')")[0][0]) == 5001


def test_the_sql_box_has_limits(server):
    endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
    answer = server.post("sql", endless.format("i"))
    assert answer["cut"] and len(answer["table"]["rows"]) == 1000
    assert "too big" in server.post("sql", "SELECT length(randomblob(300000000))")["error"]
    assert "after 5 seconds" in server.post("sql", endless.format("count(*)"))["error"]
    assert server.post("sql", "SELECT 1")["table"]["rows"] == [[1]]


def test_columns_and_their_breakdowns(server, db):
    (columns,) = server.view("Columns", run=1)
    assert [row[:3] for row in columns] == [
        ["Label", None, "value"],
        ["day", '$."day"', "month"],
        ["region", '$."region"', "value"],
    ]
    own, usual = server.view("Breakdown", run=1, cluster=1, path='$."region"')
    assert own == [["south", 20], ["north", 10]] and dict(usual)["north"] == pytest.approx(1 / 3)
    (march,) = server.view("Documents", run=1, cluster=1, path='$."day"', grain="month", value="2026-03")
    assert [row[-1] for row in march] == [3, 3, 3]
    (table,) = server.view("Table", run=1)
    assert sorted(row[1:] for row in table) == [[f"topic {topic}", 30] for topic in range(3)]


@pytest.mark.parametrize(
    ("values", "grain", "first"),
    [
        (["2026-09-30T10:00:00Z", "2026-10-03 09:00"], "day", "2026-09-30"),
        (["9/30/2026 14:00:01", "12/1/2026"], "week", "2026-09-28"),
        (["2/3/2026", "30/11/2026"], "month dmy", "2026-03"),
        (["2.3.2026", "1.1.2027"], "month", "2026-03"),
        (["1990/01/31", "2026/01/01"], "year", "1990"),
        ([str(n) for n in range(99, -1, -1)], "5", 95),
        ([f"{(n + 30) % 150 / 100}" for n in range(150)], "0.1", 0.3),
        (["1", "2", "3"], "value", "1"),
        (["2026-02-30", "soon"], "value", "2026-02-30"),
    ],
)
def test_a_grain_suits_its_column(server, values, grain, first):
    chosen = f"SELECT column_grain(value) AS g FROM json_each('{json.dumps(values)}')"
    query = f"SELECT g, value_group('{values[0]}', g) FROM ({chosen})"
    assert server.post("sql", query)["table"]["rows"] == [[grain, first]]


def islands(places):
    groups = {}
    for _, cluster, x, y in places:
        groups.setdefault(cluster, []).append((x, y))
    return groups


def test_the_map_keeps_clusters_apart_and_alike_ones_near():
    # Topics 0 to 3 share some words, as do 4 to 7, and 8 to 11.
    records = topic_corpus(1, topics=12, size=25)
    for i, record in enumerate(records):
        record["text"] += f" family{i // 100}a family{i // 100}b"
    run("cluster", write_csv("map.csv", records), "-k", 12)
    family = dict(sql("map.db", "SELECT Cluster, CAST(Name AS INTEGER) / 4 FROM DocCluster GROUP BY Cluster"))
    groups = islands(sql("map.db", "EXEC Explore_Map"))
    assert sum(map(len, groups.values())) == 300

    near, far = [], []
    for a, b in itertools.combinations(groups, 2):
        gap = min(math.dist(p, q) for p in groups[a] for q in groups[b])
        assert gap > 2
        (near if family[a] == family[b] else far).append(gap)
    assert sum(near) / len(near) < sum(far) / len(far) / 2

    sample = islands(sql("map.db", "EXEC Explore_Map @points = 120"))
    assert len(sample) == 12 and 108 <= sum(map(len, sample.values())) <= 120
    one_thread = run("sql", "map.db", "EXEC Explore_Map", env={"RAYON_NUM_THREADS": "1"})
    assert one_thread.stdout == run("sql", "map.db", "EXEC Explore_Map").stdout


@pytest.mark.parametrize(("texts", "k"), [(["cat"], 1), (["cat", "dog"], 2), (["cat"] * 40 + ["dog"], 2)])
def test_tiny_corpora_and_copies_have_a_map(texts, k):
    run("cluster", write_csv("tiny.csv", texts), "-k", k)
    places = sql("tiny.db", "EXEC Explore_Map")
    assert len({(x, y) for *_, x, y in places}) == len(texts) and all(abs(x) + abs(y) < 99 for *_, x, y in places)


def test_browsing_leaves_the_current_run_alone(tmp_path):
    db = three_topics(tmp_path)
    with serving(db) as server:

        def current():
            return value(db, "SELECT CurrentRun FROM docword_state")

        assert len(server.view("Map", run=1)[0]) == 90
        assert server.edit("EM", within=1, clusters=[1, 2], k=2)["value"] == 2 and current() == 1
        assert server.edit("Rename", run=2, cluster=1, name="inner")["value"] == 3 and current() == 1
        assert server.edit("Merge", run=1, clusters=[1, 2])["value"] == 4 and current() == 4

        sql(db, "DELETE FROM DocText WHERE Name = '0-0'")
        assert len(server.view("Map", run=1)[0]) == 89


def test_a_replaced_file_is_noticed(tmp_path):
    with serving(three_topics(tmp_path)) as server:
        Path("topics.db").unlink()
        three_topics(tmp_path)
        assert "replaced" in server.edit("DropRun", run=1)["error"]


def test_read_only(db):
    before = db.read_bytes()
    with serving(db, "--read-only") as server:
        assert "reading only" in server.edit("Rename", cluster=1, name="a")["error"]
        assert len(server.view("Search", query="t0w1")[0]) > 0
    assert db.read_bytes() == before


@pytest.mark.parametrize(("method", "table"), [("PAM", "PAM_Medoids"), ("EM", "EM_Cluster"), ("CDC", "CDC_Narrow")])
@pytest.mark.parametrize("options", [{}, {"documents": 12, "run": 1}])
def test_a_lesson_runs_on_a_copy(server, db, method, table, options):
    before = db.read_bytes()
    with closing(sqlite3.connect(db)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        lesson = server.lesson(method, **options)
    assert lesson.get("error") is None and lesson["failure"] is None and db.read_bytes() == before
    assert len(lesson["corpus"]["tables"][0]["rows"]) == options.get("documents", 9)
    assert all(step["text"] in lesson["sources"][step["procedure"]] for step in lesson["steps"])
    assert [step["changes"][table]["size"] for step in lesson["steps"] if table in step["changes"]][-1] == 3


def test_a_lesson_takes_vectors_that_were_inserted_by_hand():
    sql("hand.db", "EXEC Init; INSERT INTO DocWord VALUES (5, 1, 1), (6, 1, 3), (6, 2, 4), (7, 3, 1)")
    with serving("hand.db") as server:
        steps = server.lesson("EM", k=1, documents=8)["steps"]
    last = [step["changes"]["EM_Cluster"] for step in steps if "EM_Cluster" in step["changes"]][-1]
    assert dict(zip(last["columns"], last["rows"][0]["new"], strict=True))["nWords"] == 9


def test_a_students_procedure_may_fail_loop_or_be_cancelled(db):
    def build(body):
        Path("mine.sql").write_text(f"CREATE PROCEDURE PAM_BUILD @k int AS BEGIN {body} END")

    build("INSERT INTO PAM_Medoids VALUES (2); THROW 'my mistake';")
    with serving(db, "--procedures", "mine.sql") as server:
        lesson = server.lesson("PAM")
        assert "my mistake" in lesson["failure"]
        assert lesson["steps"][-1]["changes"]["PAM_Medoids"]["rows"] == [{"new": [2], "old": None}]

        build("WHILE (1) SET @k = @k + 1;")
        assert "stopped after 3000 steps" in server.lesson("PAM")["failure"]

        build(
            "PRINT 'stuck'; SET @k = WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n;"
        )
        with ThreadPoolExecutor() as pool:
            stuck = pool.submit(server.lesson, "PAM")
            while "stuck" not in server.post("progress")["notes"] and not stuck.done():
                time.sleep(0.02)
            refused = server.lesson("EM")
            while not stuck.done():
                server.post("cancel")
        assert "still running" in refused["error"] and "interrupted" in stuck.result()["failure"]
