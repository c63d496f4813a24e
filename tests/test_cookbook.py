"""Runs every query and command of docs/cookbook.md."""

import re
import shlex
import sqlite3
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from support import ROOT, rows, run, sql, topic_corpus, value

PAGE = (ROOT / "docs" / "cookbook.md").read_text()
SECTIONS = {section.splitlines()[0]: section for section in PAGE.split("\n## ")}


def blocks(section, language):
    return re.findall(rf"```{language}\n(.*?)```", section, re.S)


def shell(block, folder):
    for line in block.replace("\\\n", " ").splitlines():
        run(*[folder / word if word.endswith(".db") else word for word in shlex.split(line)[1:]])


def days_ago(days):
    return str(datetime.now(UTC).date() - timedelta(days=days))


def make_app(folder):
    """Three topics of 30 tickets, of which topic 2 came today. Ticket 90 repeats 17, and 91 is a stray."""
    tickets = [
        (i, r["text"], "EU" if i % 3 else "US", days_ago(0 if r["label"] == "topic 2" else 10 + i))
        for i, r in enumerate(topic_corpus(1, size=30))
    ]
    tickets.append((90, "The " + tickets[17][1].upper() + "!", "EU", days_ago(200)))
    tickets.append((91, "t0w1 t1w1 zebra quartz", "EU", days_ago(200)))
    with sqlite3.connect(folder / "app.db") as connection:
        connection.execute("CREATE TABLE tickets (id INTEGER PRIMARY KEY, body TEXT, region TEXT, created TEXT)")
        connection.executemany("INSERT INTO tickets VALUES (?, ?, ?, ?)", tickets)
    return tickets


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cookbook")
    tickets = make_app(folder)
    shell(blocks(SECTIONS["# Cookbook"], "sh")[0], folder)
    sql(folder / "app.db", "EXEC EM @k = 1, @name = 'trial'; EXEC UseRun 'tickets'")
    results = {title: [rows("sql", folder / "app.db", q) for q in blocks(s, "sql")] for title, s in SECTIONS.items()}
    names = dict(sql(folder / "app.db", "SELECT Name, ClusterName FROM DocCluster"))
    return tickets, names, results


def test_counts_by_month_and_region(app):
    tickets, names, results = app
    by_month = {(r["Month"], r["ClusterName"]): r["Tickets"] for r in results["Clusters by month"][0]}
    assert by_month == Counter((t[3][:7], names[str(t[0])]) for t in tickets)
    by_region = {(r["Region"], r["ClusterName"]): r["Tickets"] for r in results["Clusters by region"][0]}
    assert by_region == Counter((t[2], names[str(t[0])]) for t in tickets)


def test_what_grew_and_what_came(app):
    _, names, results = app
    assert results["What grew this week"][0][0] == {
        "ClusterName": names["60"],
        "ThisWeek": 30,
        "Usual": 0,
        "Surprise": 30,
    }
    assert {(r["id"], r["ClusterName"]) for r in results["Tickets that have just come"][0]} == {
        (i, names["60"]) for i in range(60, 90)
    }


def test_comparison_and_dashboard(app):
    _, names, results = app
    sizes = Counter(names.values())
    assert {r["Before"]: r["Tickets"] for r in results["Comparing two runs"][0]} == sizes
    assert {r["Name"]: r["Size"] for r in results["A dashboard on a named run"][0]} == sizes


def test_duplicates_and_strays(app):
    copies, neighbours = app[2]["Near-duplicates"]
    assert [set(r["Tickets"].split(", ")) for r in copies] == [{"17", "90"}]
    assert neighbours[0]["Name"] == "90"
    assert app[2]["Strays"][0][0]["Name"] == "91"
    assert [r["Tickets"] for r in app[2]["Tickets between two clusters"][0]] in ([], [1])


def test_nightly_job_runs_beside_a_writer(tmp_path):
    make_app(tmp_path)
    nightly, daytime = blocks(SECTIONS["The nightly job"], "sh")
    writer = sqlite3.connect("app.db", isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    shell(nightly, tmp_path)
    writer.execute("INSERT INTO tickets VALUES (92, 't1w1 t1w2 t1w3', 'US', '2020-01-01')")
    writer.execute("COMMIT")
    shell(daytime, tmp_path)
    for _ in range(2):
        assert value("clusters.db", "SELECT count(DISTINCT Cluster) FROM DocCluster WHERE Name IN ('30', '92')") == 1
        assert value("clusters.db", "SELECT sum(Size) FROM RunClusterSummary WHERE RunName = 'tickets'") == 93
        shell(nightly, tmp_path)
    assert writer.execute("SELECT name FROM sqlite_master").fetchall() == [("tickets",)]


@pytest.mark.parametrize("view", ["JOIN DocCluster", "LEFT JOIN DocCluster", "LEFT JOIN RunDocCluster"])
def test_a_join_to_the_users_table_is_not_quadratic(tmp_path, view):
    make_app(tmp_path)
    shell(blocks(SECTIONS["# Cookbook"], "sh")[0], tmp_path)
    query = f"""EXPLAIN QUERY PLAN SELECT c.ClusterName, count(*) FROM tickets t {view} c
                ON c.Name = CAST(t.id AS TEXT) WHERE t.region = 'EU' GROUP BY 1"""
    for plan in (sql("app.db", query), sqlite3.connect("app.db").execute(query).fetchall()):
        assert any("Name=?" in step[-1] for step in plan), plan
