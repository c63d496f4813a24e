"""`docword export`: the source comes back whole, with the clusters beside it."""

import csv
import io
import json
import sqlite3
from pathlib import Path

import openpyxl
import pytest
from support import TICKETS, error, rows, run, sql, topic_corpus, write_csv

ADDED = ["Cluster", "ClusterName", "ClusterScore", "ClusterStatus"]


def read_csv(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def sheets(path):
    return {sheet.title: [list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(path)}


def clustered(records, *options):
    run("cluster", write_csv("in.csv", records), "-k", 2, *options)
    return "in.db"


def pets_and_bonds(**columns):
    texts = ["cat dog", "cat kitten", "bond stock", "bond yield"]
    return [{"text": text, **{name: cells[i] for name, cells in columns.items()}} for i, text in enumerate(texts)]


def test_every_row_and_column_comes_back_in_order():
    run("cluster", TICKETS, "-k", 4)
    run("export", "tickets.db", "-o", "out.csv")
    source, exported = read_csv(TICKETS.read_text()), read_csv(Path("out.csv").read_text())
    assert [row[:-4] for row in exported] == source
    assert exported[0][-4:] == ADDED
    stored = sql("tickets.db", "SELECT Name, CAST(Cluster AS TEXT), ClusterName FROM DocCluster")
    assert {(row[source[0].index("id")], row[-4], row[-3]) for row in exported[1:]} == set(stored)


def test_the_order_is_that_of_the_latest_import():
    records = topic_corpus(0, topics=2, size=5)
    clustered(records)
    db = clustered(records[:0:-1])
    assert [row["id"] for row in rows("export", db)] == [record["id"] for record in records[:0:-1]]
    assert "Left out: 1 document" in run("export", db).stderr
    assert [row["id"] for row in rows("export", db, "--all")] == [record["id"] for record in records]


def test_rows_of_several_imports_keep_all_their_columns():
    run("import", "a.db", write_csv("a.csv", pets_and_bonds(id="1234", region="NNSS")))
    run("import", "a.db", write_csv("b.csv", [{"id": "5", "text": "cat nap", "team": "x"}]))
    run("cluster", "a.db", "-k", 2)
    found = [(row["id"], row["region"], row["team"]) for row in rows("export", "a.db")]
    assert found == [("1", "N", None), ("2", "N", None), ("3", "S", None), ("4", "S", None), ("5", None, "x")]


def test_several_text_columns_come_back_apart():
    records = pets_and_bonds(subject=["pet", "", "money", "money"])
    exported = rows("export", clustered(records, "--text", "subject", "--text", "text"))
    assert [{"text": row["text"], "subject": row["subject"]} for row in exported] == records


@pytest.mark.parametrize("role", ["--id", "--label"])
def test_a_text_column_may_have_a_second_role(role):
    exported = rows("export", clustered(pets_and_bonds(key="abcd"), "--text", "key", "--text", "text", role, "key"))
    assert [row["key"] for row in exported] == list("abcd")


def test_html_comes_back_as_it_was():
    records = [{"text": f"<p>{record['text']}</p>"} for record in pets_and_bonds()]
    assert [row["text"] for row in rows("export", clustered(records))] == [record["text"] for record in records]


def test_json_values_keep_their_types_and_digits():
    extra = {"big": 123456789012345678901234567890, "tags": {"a": [1, None]}, "ok": True, "label": ["y", "x"]}
    records = [{**record, **extra} for record in pets_and_bonds(id=["007", "b", "c", "586278450392133633"])]
    Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    run("cluster", "in.jsonl", "-k", 2)
    run("export", "in.db", "-o", "out.jsonl")
    exported = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [list(row.items())[:-4] for row in exported] == [list(record.items()) for record in records]
    assert exported[0]["Cluster"] == exported[1]["Cluster"] != exported[2]["Cluster"]


def test_a_source_column_named_like_ours_is_kept():
    exported = rows("export", clustered(pets_and_bonds(cluster="wxyz")))
    assert [row["cluster"] for row in exported] == list("wxyz")
    assert {row["Cluster 2"] for row in exported} == {1, 2}


def test_each_reason_to_have_no_cluster_is_shown_and_counted():
    texts = ["cat dog", "cat kitten", "cat nap", "bond stock", "bond yield", "the of", "cat flap", "bond fund"]
    db = clustered(texts, "--where", "Name <> '7'")
    sql(db, "UPDATE DocText SET Text = 'other words' WHERE Name = '6'")
    statuses = [row["ClusterStatus"] for row in rows("export", db)]
    assert statuses == [None] * 5 + ["no words", "edited", "not in run"]
    run("export", db, "-o", "out.xlsx")
    summary = sheets("out.xlsx")["Summary"]
    assert [row[3:5] for row in summary[1:3]] == [[3, 0.6], [2, 0.4]]
    assert [row[2:4] for row in summary[3:]] == [["(edited)", 1], ["(no words)", 1], ["(not in run)", 1]]


@pytest.mark.parametrize("has_id", [True, False])
def test_the_questions_of_a_survey_line_up_though_the_file_was_reordered(has_id):
    likes, wishes = ["cat dog", "bond stock"] * 4, ["rain cloud"] * 4 + ["piano violin"] * 4
    records = [{"id" if has_id else "n": i, "likes": likes[i], "wishes": wishes[i]} for i in range(8)]
    clustered(records, "--text", "likes")
    exported = rows("export", clustered(records[::-1], "--text", "wishes"))
    assert [row["likes"] for row in exported] == likes[::-1]
    for question in ("likes", "wishes"):
        assert all(row[f"{question} ClusterName"].split()[0].strip(",") in row[question] for row in exported)
    assert list(rows("export", "in.db", "--run", 1)[0])[3:] == ADDED


def test_several_runs_of_one_corpus():
    db = clustered(topic_corpus(0), "--name", "coarse")
    run("cluster", db, "-k", 3)
    exported = rows("export", db, "--run", "coarse", "--run", 2)
    assert {row["coarse Cluster"] for row in exported} == {1, 2}
    assert {row["Run 2 Cluster"] for row in exported} == {1, 2, 3}


def test_no_text_becomes_a_formula():
    notes = ["=1+1", "@SUM(A1)", "<r><t>x</t></r>", "+1+cmd"]
    db = clustered(pets_and_bonds(**{"=note": notes, "amount": ["-1", "2", "3", "4"]}))
    done = run("export", db)
    assert [row[1] for row in read_csv(done.stdout)] == ["'=note", "'=1+1", "'@SUM(A1)", notes[2], "'+1+cmd"]
    assert read_csv(done.stdout)[1][2] == "-1"
    assert "4 cells" in done.stderr
    run("export", db, "-o", "out.xlsx")
    cells = openpyxl.load_workbook("out.xlsx")["Documents"]["B"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=note", *notes]]


def test_a_workbook_has_numbers_only_where_no_digit_is_lost():
    ids, codes, cards = ["1", "2", "3", "4"], ["007", "12", "1e5", "9"], ["586278450392133633", "1", "2", "3"]
    run(
        "export",
        clustered(pets_and_bonds(id=ids, code=codes, card=cards, price=["1.50", "", "-2", "0.1"])),
        "-o",
        "o.xlsx",
    )
    columns = [list(column) for column in zip(*sheets("o.xlsx")["Documents"][1:], strict=True)]
    assert columns[1:5] == [ids, codes, cards, [1.5, None, -2, 0.1]]
    assert set(columns[5]) == {1, 2}


def test_a_text_too_long_for_a_cell_goes_on_in_further_columns():
    long = "cat 😀 " * 10_000 + "end"
    done = run("export", clustered([long, "cat dog", "bond stock", "bond yield"]), "-o", "out.xlsx")
    header, first, *_ = sheets("out.xlsx")["Documents"]
    assert header[-2:] == ["text (part 2)", "text (part 3)"]
    assert first[1] + first[-2] + first[-1] == long
    assert "32767" in done.stderr


@pytest.mark.parametrize(("length", "parts"), [(32_767, [32_767]), (32_768, [32_767, 1])])
def test_a_cell_is_filled_to_excels_limit(length, parts):
    run("export", clustered(pets_and_bonds(note=["x" * length, "", "", ""])), "-o", "out.xlsx")
    header, first, *_ = sheets("out.xlsx")["Documents"]
    assert [len(cell) for name, cell in zip(header, first, strict=True) if name.startswith("note")] == parts


def test_a_workbook_takes_as_many_columns_as_excel_and_no_more():
    def widen(db, columns):
        fields = json.dumps({f"c{i}": i for i in range(columns - len(["text", *ADDED]))})
        sql(db, f"UPDATE DocText SET Fields = '{fields}' WHERE Text = 'cat dog'")

    db = clustered(pets_and_bonds())
    widen(db, 16_384)
    run("export", db, "-o", "out.xlsx")
    assert openpyxl.load_workbook("out.xlsx", read_only=True)["Documents"]["XFD1"].value == ADDED[-1]
    widen(db, 16_385)
    assert "16385 columns, and Excel takes 16384" in error("export", db, "-o", "wider.xlsx")
    assert not Path("wider.xlsx").exists()


def test_a_workbook_takes_no_more_rows_than_excel():
    db = clustered(pets_and_bonds())
    numbers = "WITH RECURSIVE Number (n) AS (SELECT 5 UNION ALL SELECT n + 1 FROM Number WHERE n < 1048576)"
    sql(db, f"{numbers} INSERT INTO DocText (Corpus, Name) SELECT 'in', printf('z%07d', n) FROM Number")
    assert "1048576 rows, and Excel takes 1048575" in error("export", db, "--all", "-o", "out.xlsx")
    assert not Path("out.xlsx").exists()


def test_columns_of_one_name_all_come_back():
    Path("in.csv").write_text("text,note,note,note\ncat dog,a,b,c\nbond stock,d,e,f\n")
    run("cluster", "in.csv", "-k", 2)
    assert list(rows("export", "in.db")[0].values())[:4] == ["cat dog", "a", "b", "c"]


def test_documents_that_were_inserted_by_hand():
    sql("a.db", "EXEC Init; INSERT INTO DocText (Name, Text, Label) VALUES ('a', 'cat', 'x'), ('b', 'bond', NULL)")
    sql("a.db", "EXEC EM @k = 2")
    assert [row[:3] for row in read_csv(run("export", "a.db").stdout)] == [
        ["Name", "Text", "Label"],
        ["a", "cat", "x"],
        ["b", "bond", ""],
    ]


def test_export_needs_no_write_lock():
    writer = sqlite3.connect(clustered(pets_and_bonds()), isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    assert len(rows("export", "in.db")) == 4
    writer.close()


def test_errors_name_their_cause_and_spoil_no_file():
    run("import", "a.db", write_csv("a.csv", pets_and_bonds()))
    Path("old.csv").write_text("kept")
    assert "no run yet" in error("export", "a.db", "-o", "old.csv")
    run("cluster", "a.db", "-k", 2)
    run("cluster", write_csv("b.csv", pets_and_bonds()), "--db", "a.db", "-k", 2)
    assert "different sources" in error("export", "a.db", "--run", 1, "--run", 2, "-o", "old.csv")
    assert error("export", "a.db", "--run", "nope") == "error: there is no run nope. The latest are 2, 1\n"
    assert ".xlsx" in error("export", "a.db", "-o", "out.xls")
    assert "needs a file" in error("export", "a.db", "--format", "xlsx")
    assert "is a database" in error("export", "a.db", "-o", "a.db", "--format", "csv")
    assert "no such folder" in error("export", "a.db", "-o", "missing/out.csv")
    assert "only docword export" in error("show", "a.db", "-o", "out.xlsx")
    assert Path("old.csv").read_text() == "kept"


def test_a_link_is_written_through():
    Path("real.csv").touch()
    Path("link.csv").symlink_to("real.csv")
    run("export", clustered(pets_and_bonds()), "-o", "link.csv")
    assert Path("link.csv").is_symlink() and len(read_csv(Path("real.csv").read_text())) == 5
