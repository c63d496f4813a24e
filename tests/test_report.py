"""`docword report`."""

from html.parser import HTMLParser
from pathlib import Path

import pytest
from serving import MARKUP, three_topics
from support import error, run, sql, write_csv


class Report(HTMLParser):
    """A report's tags, links, table rows and quotations."""

    def __init__(self, *arguments):
        super().__init__()
        self.tags, self.links, self.rows, self.quotes, self.open = set(), [], [], [], None
        self.notes = run("report", *arguments, "-o", "report.html").stderr
        self.source = Path("report.html").read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        if tag in ("tr", "blockquote"):
            self.open = []
            (self.rows if tag == "tr" else self.quotes).append(self.open)

    def handle_endtag(self, tag):
        if tag in ("tr", "blockquote"):
            self.open = None

    def handle_data(self, data):
        if self.open is not None:
            self.open.append(data)


@pytest.fixture
def db(tmp_path):
    return three_topics(tmp_path)


def test_it_stands_alone_and_holds_only_what_it_says(db):
    report = Report(db, "--examples", 2)
    assert "script" not in report.tags and "url(" not in report.source and "svg" in report.tags
    assert all(link[0] == "#" and f"id='{link[1:]}'" in report.source for link in report.links)
    assert len(report.quotes) == 6 and "the text of 6 documents" in report.source
    assert "the text of 6 documents" in report.notes
    documents = sql(db, "SELECT Text FROM DocCluster WHERE Cluster IS NOT NULL")
    assert sum(text in report.source for (text,) in documents) == 6
    assert not any(secret in report.source for secret in ["south", "topic 1", "2026-03", "<cite"])
    assert Report(db, "--examples", 0).quotes == []


def test_columns_and_ids_on_request(db):
    report = Report(db, "--column", "Region", "--ids", "--length", 9)
    assert report.source.count("south (66.7%) · north (33.3%)") == 3 and "2026-03" not in report.source
    texts = dict(sql(db, "SELECT Name, Text FROM DocText"))
    assert all(text == texts[name][:9] + "…" for text, name in report.quotes)
    assert error("report", db, "--column", "country").split()[-3:] == ["Label", "day", "region"]
    assert "only counts by region" in Report(db, "--column", "REG").notes
    assert "several columns" in error("report", db, "--column", "a")


def test_ranges_of_large_numbers_keep_their_digits():
    run("cluster", write_csv("t.csv", [{"text": "cats", "time": 1_700_000_000 + i} for i in range(100)]), "-k", 1)
    assert "1700000000 to 1700000005 (5.0%)" in Report("t.db", "--column", "time").source


def test_shares_are_of_those_who_answered(db):
    sql(db, "UPDATE DocText SET Text = 'changed' WHERE Name GLOB '0-1?'")
    rows = Report(db).rows[1:]
    assert [row[1:] for row in rows[:3]] == [["30", "33.3%"], ["30", "33.3%"], ["20", "22.2%"]]
    assert rows[3:] == [["No cluster: edited", "10", "11.1%"], ["No cluster: no words", "2", "–"]]


def test_several_runs():
    answers = [
        {"id": i, "What do you like?": ["fast sync", "low price"][i % 2], "gripes": "slow login"} for i in range(8)
    ]
    run("cluster", write_csv("survey.csv", answers), "--text", "What do you like?", "-k", 2)
    run("cluster", "survey.csv", "--text", "gripes", "-k", 1, "--name", "worst")
    report = Report("survey.db", "--all")
    assert [row[1:] for row in report.rows if row[0] != "Cluster"] == [["4", "50.0%"], ["4", "50.0%"], ["8", "100.0%"]]
    assert "<h2>What do you like?</h2>" in report.source and "<h2>worst</h2>" in report.source
    assert report.source == Report("survey.db", "--run", 1, "--run", "worst").source


def test_text_stays_text():
    run("cluster", write_csv("marked.csv", [{"id": MARKUP, "text": "cats purr", MARKUP: MARKUP}]), "--name", MARKUP)
    sql("marked.db", f"UPDATE docword_cluster SET Name = CAST(x'{MARKUP.encode().hex()}' AS TEXT)")
    report = Report("marked.db", "--title", MARKUP, "--ids", "--column", MARKUP, "--run", 1, "--run", 1)
    assert not report.tags & {"img", "script"} and report.quotes[0] == ["cats purr", MARKUP]
    assert report.rows[1][0] == MARKUP


def test_a_failure_spoils_no_file(db):
    Path("old.html").write_text("old")
    assert "there is no run 9" in error("report", db, "--run", 9, "-o", "old.html")
    assert Path("old.html").read_text() == "old"
    assert "is a database" in error("report", db, "-o", db)
    sql(db, "EXEC DropRun 1")
    assert "no run yet" in error("report", db, "-o", "new.html") and not Path("new.html").exists()


def test_an_answer_that_fits_no_cluster_is_counted_apart():
    answers = ["cat dog", "dog cat hamster", "cat hamster", "stock bond", "bond loan stock", "stock loan"] * 3
    run("cluster", write_csv("t.csv", [*answers, "glacier hiking boots", "N/A"]), "-k", 2)
    report = Report("t.db")
    assert sql("t.db", "EXEC Explore_Overview") == [("unplaced", 1, 1), ("non-answer", 1, 0)]
    assert [size for _, _, size, _ in sql("t.db", "EXEC Explore_Clusters")] == [9, 9]
    assert "glacier hiking boots" not in str(report.quotes)
