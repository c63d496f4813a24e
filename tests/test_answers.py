"""Blanks, non-answers and answers that fit no cluster."""

import pytest
from support import rows, run, sql, value, write_csv

ANSWERS = ["cat dog", "dog cat hamster", "cat hamster", "stock bond", "bond loan stock", "sure stock loan"] * 3
OTHERS = {
    "": "blank",
    "  ": "blank",
    "N/A": "non-answer",
    "None.": "non-answer",
    "NOT  SURE!": "non-answer",
    "I don’t know": "non-answer",
    "-": "non-answer",
    "the of": "no words",
    "glacier hiking boots": "unplaced",
}


def statuses():
    return [status for (status,) in sql("t.db", "SELECT Status FROM DocCluster ORDER BY Name + 0")]


@pytest.mark.parametrize("method", ["em", "kmeans", "pam"])
def test_they_are_counted_apart(method):
    notes = run("cluster", write_csv("t.csv", ANSWERS + list(OTHERS)), "-k", 2, "--method", method).stderr
    assert statuses() == [None] * 18 + list(OTHERS.values())
    assert "(2 blank)" in notes and "5 documents are non-answers" in notes and "1 document fits no cluster" in notes
    assert sql("t.db", "SELECT sum(Size), sum(Unplaced) FROM ClusterSummary") == [(19, 1)]
    assert value("t.db", "SELECT count(Cluster) FROM DocCluster") == 19
    assert [row["ClusterStatus"] for row in rows("export", "t.db")] == statuses()
    assert sql("t.db", "SELECT * FROM docword_predict('Not sure')") == []


def test_assign_and_edits_apply_the_same_rule():
    run("cluster", write_csv("t.csv", ANSWERS), "-k", 2)
    run("import", "t.db", write_csv("t.csv", [*ANSWERS, "not sure", "", "not sure about the loan"]))
    run("sql", "t.db", "EXEC Assign; EXEC Split 1")
    assert statuses()[18:] == ["non-answer", "blank", None]
    run("sql", "t.db", "EXEC Move '18', 2")
    assert sql("t.db", "SELECT Cluster, Status FROM DocCluster WHERE Name = '18'") == [(2, None)]


def test_the_list_is_editable():
    run("import", "t.db", write_csv("t.csv", [*ANSWERS, "Not sure", "ask my boss", "cat"]))
    edit = """DELETE FROM docword_non_answer WHERE Text = 'not sure';
              INSERT INTO docword_non_answer VALUES (NULL, 'Ask my boss!'), ('another corpus', 'cat');"""
    run("sql", "t.db", edit + "EXEC EM 2")
    assert statuses()[18:] == [None, "non-answer", None]
