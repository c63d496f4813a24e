"""Tables, as people and programs really save them."""

import csv
import gzip
import io
import json
import random
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from importing import documents, imported, write
from support import error, rows, run, value

HEADER = ["id", "text", "region"]
ROWS = [
    ["007", 'The café said "no", twice; it was closed', "Europe"],
    ["586278450392133633", "A parcel arrived late and very wet", "Asia"],
    ["9", "My invoice shows the wrong total", "Europe"],
]
EXPECTED = [(name, text, None, {"region": region}) for name, text, region in ROWS]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(table=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(table)
    return out.getvalue()


CLEAN = delimited()
SAVED = {
    "semicolons.csv": delimited(delimiter=";"),
    "bars.dat": delimited(delimiter="|"),
    "tabs.csv": delimited(delimiter="\t"),
    "unquoted.tsv": "\n".join("\t".join(row) for row in [HEADER, *ROWS]),
    "windows.CSV": delimited(lineterminator="\r\n", quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "mac.csv": delimited(lineterminator="\r"),
    "ansi.csv": CLEAN.encode("cp1252"),
    "unicode.txt": delimited(delimiter="\t").encode("utf-16"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "declared.csv": "sep=;\n" + delimited(delimiter=";"),
    "title.csv": "Tickets of May\n\n" + CLEAN,
    "padded_title.csv": "Tickets of May,,\nExported,2026-05-31,\n,,\n" + CLEAN,
    "empty_rows.csv": delimited([HEADER, ROWS[0], [], ["", "", ""], ["  "], *ROWS[1:], ["", "", ""]]),
    "trailing.csv": delimited([[*row, ""] for row in [HEADER, *ROWS]]),
    "capitals.csv": delimited([["ID ", " Text", "region"], *ROWS]),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "joined_marks.csv": b"".join(delimited([HEADER, row], quoting=csv.QUOTE_ALL).encode("utf-8-sig") for row in ROWS),
    "ruled.csv": delimited([HEADER, ["--", "----", "------"], *ROWS]),
    "qualtrics.csv": delimited([HEADER, ["Id", "What went wrong?", "Where?"], ['{"ImportId":"QID1"}'] * 3, *ROWS]),
    "surveymonkey.csv": delimited([HEADER, ["", "Open-Ended Response", "Response"], *ROWS]),
    "spaced.csv": "\n".join(", ".join('"' + c.replace('"', '""') + '"' for c in row) for row in [HEADER, *ROWS]),
    "lines.jsonl": "\r\n\n".join(map(json.dumps, OBJECTS)),
    "array.json": json.dumps(OBJECTS, indent=2, ensure_ascii=False).encode("utf-16"),
    "wrapped.json": json.dumps({"count": 3, "data": OBJECTS}),
    "pandas.json": json.dumps({name: {i: row[name] for i, row in enumerate(OBJECTS)} for name in HEADER}),
    "rows.xml": "<all>"
    + "".join(f'<row id="{i}"><text>{t}</text><region>{r}</region></row>' for i, t, r in ROWS)
    + "</all>",
    "dump.sql": "PRAGMA foreign_keys=OFF;\nBEGIN;\n-- it's a dump;\nCREATE TABLE t (id TEXT, text, region); /* ; */\n"
    + "".join(f"INSERT INTO t VALUES {tuple(row)};\n" for row in ROWS)
    + "CREATE TRIGGER x AFTER DELETE ON t BEGIN SELECT 1; END;\nCOMMIT;",
}


SAVED["mysql.sql"] = r"""-- MySQL dump 10.13
/*!40101 SET NAMES utf8mb4 */;
DROP TABLE IF EXISTS `t`;
CREATE TABLE `t` (`id` varchar(20) NOT NULL, `text` text COMMENT 'it\'s, text', `region` enum('Europe','Asia'),
  PRIMARY KEY (`id`), KEY `by_region` (`region`)) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
LOCK TABLES `t` WRITE;
INSERT INTO `t` VALUES {};
""".format(",".join(str(tuple(row)).replace('"', '\\"') for row in ROWS))
SAVED["postgres.sql"] = """-- PostgreSQL database dump
\\restrict key
SET client_encoding = 'UTF8';
CREATE TABLE public.t (id character varying(20) NOT NULL, text text, region text DEFAULT 'Asia'::text);
ALTER TABLE public.t OWNER TO me;
""" + "".join(f"INSERT INTO public.t VALUES {tuple(row)};\n" for row in ROWS)


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_documents(name):
    assert imported(name, SAVED[name]) == EXPECTED


@pytest.mark.parametrize("name", ["semicolons.csv", "lines.jsonl", "dump.sql"])
def test_standard_input_is_told_by_its_content(name):
    run("import", "t.db", "-", stdin=SAVED[name])
    assert documents() == EXPECTED


@pytest.mark.parametrize("seed", range(8))
def test_random_cells_come_back_as_pythons_csv_wrote_them(seed):
    generator = random.Random(seed)

    def cell():
        return "".join(
            generator.choices(["word", "é", " ", ",", ";", '"', "\n", "\r\n", "|"], k=generator.randrange(9))
        )

    table = [[str(i), cell(), cell()] for i in range(9000 if seed < 2 else 30)]
    content = delimited([HEADER, *table], delimiter=",;\t|"[seed % 4], lineterminator="\r\n")
    assert imported("t.csv", content) == [(i, text, None, {"region": region}) for i, text, region in table]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Посылка пришла поздно и была мокрой", "cp1251"), ("荷物が遅れて届きました。箱が濡れていました", "shift_jis")],
)
def test_other_locales_encodings(text, encoding):
    assert imported("t.csv", f"id;text\n1;{text}\n".encode(encoding))[0][1] == text


def test_the_first_accent_may_come_late():
    content = "id,text\n" + "".join(f"{i},{'plain words ' * 50}\n" for i in range(600)) + "x,un café très réussi\n"
    assert imported("t.csv", content.encode("cp1252"))[-1][1] == "un café très réussi"


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_one_bad_byte_in_utf8_garbles_nothing_else(name):
    lines = ["text", "cut at ?", "un café"] if name == "t.csv" else ["", '"cut at ?"', '"un café"']
    write(name, "\n".join(lines).encode().replace(b"?", b"\xc3"))
    assert "line 2: this is not UTF-8" in error("import", "t.db", name)
    assert [d[1] for d in imported(name, None, "--encoding", "utf-8")] == ["cut at \ufffd", "un café"]


def test_a_stray_quote_leaves_the_rest_of_its_row_clean():
    content = '"id","text","label"\n"1","a 5" disk","parts"\n"2","a cable","parts"\n'
    assert imported("t.csv", content)[0][::2] == ("1", "parts")


def test_a_json_member_may_change_its_type():
    values = ["a", 1.5, None, "b", None, ["c"], "d", True, {"e": "f"}]
    content = "\n".join(json.dumps({"text": "a", "v": v}) for v in values)
    assert [d[3]["v"] for d in imported("t.jsonl", content)] == values


def test_a_byte_order_mark_and_a_long_cell():
    assert imported("t.csv", f"\ufeffid,text\n1,{'word ' * 40_000}\n")[0][:2] == ("1", "word " * 40_000)


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("t.tsv", "ham\tSee you at the station\nspam\tWin a free prize now\nham\tLunch is at noon\n", 3),
        ("t.csv", "1,The soup was cold again\n2,The staff were very kind\n", 2),
        ("t.txt", 'Well, that was fine\n\n"Never, ever again\nNo comma in this one\nI said, "no"\n', 4),
        ("t.csv", 'What did you like?\nThe soup, and the bread\n""\nThe very kind staff\n', 3),
        ("t.csv", ",Review\n0,The soup was cold again\n1,The staff were very kind\n", 2),
        ("t.txt", 'text\n"The soup\nwas cold"\nFine, thanks\n', 2),
        ("t.csv", "id,text,at\n1,好,2026-05-31 10:30\n2,差,2026-05-31 11:00\n", 2),
        ("t.txt", "I came, I saw\nWell, that was fine\nOh, no more\n", 3),
        ("t.csv", "Report, May 2026\n\nticket,body\nT-1,the soup was cold\nT-2,the staff were kind\n", 2),
        ("t.csv", "Date,2026-05-01\nBy,Jo\n\nticket,body\nT-1,the soup was cold\nT-2,the staff were kind\n", 2),
        ("t.csv", "Review\n\nNothing\nThe soup was very cold\n\nFine\nThe staff were very kind\n", 4),
        ("t.csv", "May,\nComment,Note\nThe soup was cold,\nThe staff were kind,\nThe bill was wrong,\n", 3),
        ("t.txt", "The soup was cold\nPlease call, text, or write\nThe staff were kind\n", 3),
        ("t.csv", '""\n""\n', 2),
        ("t.json", '["The soup was cold", "The staff were kind"]', 2),
    ],
)
def test_a_first_row_is_a_document_unless_it_names_the_columns(name, content, texts):
    assert len(imported(name, content)) == texts


ANSWERS = [f"The {dish} was very cold" for dish in ("soup", "tea", "fish", "rice", "pie")]


@pytest.mark.parametrize(
    ("above", "first_answers"),
    [
        ("Tickets of May\ntext\n", []),
        ("Customer feedback\nComment\n", []),
        ("All that our guests told us in May\nExported: 2026-06-01\nReview\n", []),
        ("Feedback\n\nComment\n", []),
        ('Monthly report\n""\nComment\n', []),
        ("Guest survey\nWhat did you dislike?\n", []),
        ("Umfrage Mai 2026\nKommentar\n", []),
        ("Avis des clients\n\nVotre commentaire\n", []),
        ("Customer comments\n", ["Why is it so slow?"]),
        ("Customer comments\n", ["Nothing"]),
        ("Subject\n", ["Feedback"]),
        ("How can we reach you?\n", ["Text"]),
        ("", ["We waited for an hour", "Awful"]),
    ],
)
def test_a_title_above_one_column(above, first_answers):
    answers = first_answers + ANSWERS
    assert [document[1] for document in imported("t.csv", above + "\n".join(answers))] == answers


def test_options_overrule_what_is_told_from_the_file():
    content = "a^b\nc^d\ne^f\n"
    assert [d[1] for d in imported("t.csv", content, "--separator", "^", "--no-header", "--text", 2)] == list("bdf")
    assert [d[1] for d in imported("u.csv", content, "--separator", "^", "--header", 2, "--text", "d", db="u.db")] == [
        "f"
    ]
    assert len(imported("v.csv", CLEAN, "--input-format", "lines", db="v.db")) == 4
    assert imported("w.csv", CLEAN.encode("utf-16le"), "--encoding", "utf-16le", db="w.db") == EXPECTED


def test_stray_quotes_in_tabbed_text_merge_no_rows():
    texts = ['"So good', "It was fine", 'happy to be here"', '"Wow" she said']
    for count in (3, 4):
        content = "text\tliked\n" + "".join(f"{text}\t1\n" for text in texts[:count])
        assert [d[1] for d in imported("t.tsv", content, db=f"{count}.db")] == texts[:count]


def test_a_short_row_loads_with_a_note():
    Path("t.tsv").write_text("text\tliked\nThe soup was cold\t0\nA great touch.  1\n")
    assert "fewer fields than the header has: 1, the first on line 3" in run("import", "t.db", "t.tsv").stderr


SURVEY = "Name,What did you like?,What did you dislike?,,Name\nAl,the soup was hot,the long slow queue,x,Bo\n"


def test_columns_by_number_or_part_of_a_name():
    [(_, text, label, fields)] = imported("t.csv", SURVEY, "--text", "DISLIKE", "--text", 2, "--label", 4)
    assert (text, label) == ("the long slow queue\nthe soup was hot", "x")
    assert list(fields) == ["Name", "What did you like?", "What did you dislike?", "Name (5)"]
    assert "several columns' names" in error("import", "u.db", "t.csv", "--text", "like")
    assert "2  What did you like?\n    3  What did you dislike?" in error("import", "u.db", "t.csv")


def test_the_prose_column_is_not_a_multiple_choice():
    answers = [["I agree very much", f"the answer of person {chr(97 + i)}"] for i in range(12)]
    assert imported("t.csv", delimited([["Agree?", "Why?"], *answers]))[0][1] == "the answer of person a"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", 'id,text\r\n1,"a\r\nb"\r\n\r\n2,b,c\r\n3,d\r\n', "t.csv: line 5: the row has 3 fields"),
        ("t.csv", 'id,text\n1,a\n2,"open\n3,c\n', "line 3: a quotation mark"),
        ("t.csv", 'id,text\n1,"open\n2,b\n3,"c d"\n', "line 2: a quotation mark"),
        ("t.csv", "id,text\n1,a\n2,b\n1,c\n", "line 4: the id 1 is repeated from line 2"),
        ("t.csv", "id,text\n1,a\n,b\n", "line 3: the id is empty"),
        ("t.csv", "id,text\n5.86278E+17,a\n", "line 2: the id 5.86278E+17 has lost digits"),
        ("t.csv", "id,text\n", "there are no rows"),
        ("t.csv", "", "the file is empty"),
        ("t.csv", "a,b\n1,2\n", "no column holds text"),
        ("t.csv", bytes(range(256)), "neither text nor"),
        ("t.csv.gz", gzip.compress(CLEAN.encode())[:-20], "damaged"),
        ("t.jsonl", '{"text": "a"}\n{"text": b}\n', "line 2: this is not valid JSON"),
        ("t.jsonl", '{"text": "a", "text": "b"}', "two members named text"),
        ("t.jsonl", '{"text": "a", "x": ' + "[" * 5000 + "]" * 5000 + "}", "nested deeper than the limit"),
        ("t.json", '[{"text": "a"},\n{"text": "b"}', "ends inside an array"),
        ("t.xml", "<a><doc>x</doc>\n<doc><text>y</doc></a>", "line 2"),
        ("t.xls", "<html><table><tr><td>text</td></tr></table></html>", "under a workbook's name"),
        ("t.xlsx", b"PK\3\4 and no more", "not a workbook"),
        ("t.sql", "CREATE TABLE t (text);\n\nINSERT INTO t VALUES (1, 2);", "line 3: table t has 1 columns"),
        ("t.sql", "CREATE TABLE a (text); CREATE TABLE b (text);", "several tables"),
        ("t.sql", "ATTACH 'other.db' AS o; CREATE TABLE o.t (text);", "line 1"),
        ("t.sql", "VACUUM INTO 'other.db';", "line 1"),
        ("t.sql", "CREATE TABLE t AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n;", "computes"),
    ],
    ids=lambda parameter: parameter[:24] if isinstance(parameter, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_cause_and_nothing_is_written(name, content, message):
    write(name, content)
    assert message in error("import", "t.db", name)
    assert [path.name for path in Path().iterdir()] == [name]


def test_a_row_past_the_limit_is_refused():
    Path("t.csv.gz").write_bytes(gzip.compress(b"id,text\n1,a\n2,") + gzip.compress(b"word " * 2**20) * 200)
    assert "line 3: it is longer than the limit of 100 MB" in error("import", "t.db", "t.csv.gz")


def test_json_keeps_every_digit_and_nested_values_whole():
    lines = '{"id": 123456789012345678901, "text": "a", "v": [0.5, 1e-3]}\n{"id": 2, "label": ["x", "y"]}'
    assert imported("t.jsonl", lines) == [
        ("123456789012345678901", "a", None, {"v": [0.5, 0.001]}),
        ("2", None, "x", {}),
    ]
    assert value("t.db", "SELECT group_concat(Label) FROM DocLabel") == "x,y"


def test_a_long_array_on_one_line():
    objects = [{"id": i, "text": "a", "numbers": [-1.5e-7] * 40, "true": True} for i in range(3000)]
    assert len(imported("t.json", json.dumps(objects))) == 3000


def test_a_workbook_with_a_title_a_margin_and_several_sheets():
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Tickets")
    notes = book.create_sheet("Read me")
    notes["A1"], notes["A2"] = "Exported in May", "By the help desk"
    for row in [["Tickets of May"], [], HEADER, ROWS[0], [], *ROWS[1:]]:
        sheet.append([None, *row])
    book.save("t.xlsx")
    assert imported("t.xlsx") == EXPECTED

    for row in [["id", "text", "day", "score"], [12, "The soup was cold", datetime(2026, 5, 31), 2.5]]:
        book.active.append(row)
    book.save("t.xlsx")
    assert "1  Sheet\n    2  Tickets" in error("import", "u.db", "t.xlsx")
    assert imported("t.xlsx", None, "--sheet", 1, db="u.db") == [
        ("12", "The soup was cold", None, {"day": "2026-05-31", "score": 2.5})
    ]
    run("cluster", "t.xlsx", "--sheet", "tick", "--db", "u.db", "-k", 1)
    assert value("u.db", "SELECT count(DISTINCT Corpus) FROM DocText") == 2


def test_an_opendocument_workbook():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in [HEADER, *ROWS])
    with zipfile.ZipFile("t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<office:body><table:table table:name="One">{body}</table:table></office:body>')
    assert imported("t.ods") == EXPECTED


@pytest.mark.parametrize("compression", ["snappy", "zstd", "gzip"])
def test_parquet(compression):
    columns = {
        "id": [586278450392133633, 2],
        "text": ["The soup was cold", None],
        "vector": pa.array([[0.5, 0.1], []], pa.list_(pa.float32())),
        "at": pa.array([datetime(2026, 5, 31, 8, 30), None], pa.timestamp("ns")),
        "user": [{"name": 'A "B"'}, None],
        "blob": [b"\0\xff", None],
    }
    pq.write_table(pa.table(columns), "t.parquet", compression=compression, row_group_size=1)
    first = {"vector": [0.5, 0.1], "at": "2026-05-31 08:30:00", "user": {"name": 'A "B"'}, "blob": "x'00ff'"}
    assert imported("t.parquet") == [
        ("586278450392133633", "The soup was cold", None, first),
        ("2", None, None, {"vector": [], "at": None, "user": None, "blob": None}),
    ]


@pytest.mark.parametrize(
    ("columns", "name", "text"),
    [
        ({"id": pa.array([b"\xff" * 16], pa.uuid()), "text": ["a"]}, "ffffffff-ffff-ffff-ffff-ffffffffffff", "a"),
        ({"id": [12.0], "text": [["un café", "noir"]]}, "12", "un café\nnoir"),
        ({"id": [1], "kind": ["soup"], "body": [b"The soup was cold"]}, "1", "The soup was cold"),
    ],
    ids=range(3),
)
def test_parquets_other_types_as_ids_and_texts(columns, name, text):
    pq.write_table(pa.table(columns), "t.parquet")
    assert imported("packed", gzip.compress(Path("t.parquet").read_bytes()))[0][:2] == (name, text)


def test_bytes_that_are_not_text_are_refused():
    pq.write_table(pa.table({"text": [b"tea", b"caf\xe9"]}), "t.parquet")
    assert "row 2: the column text holds bytes" in error("import", "t.db", "t.parquet")


def test_a_query_runs_in_a_dump():
    assert imported("t.sql", SAVED["dump.sql"], "--query", "SELECT * FROM t WHERE region = 'Asia'") == EXPECTED[1:2]


def test_a_dry_run_shows_columns_and_tokens_and_writes_nothing():
    Path("t.csv").write_text(CLEAN)
    assert rows("import", "t.db", "t.csv", "--dry-run")[2]["Tokens"] == "invoice shows wrong total"
    assert not Path("t.db").exists()
    imported("u.csv", delimited([HEADER, ROWS[0]]))
    before = Path("t.db").read_bytes()
    notes = run("import", "t.db", "t.csv", "--dry-run").stderr
    assert "2 added, 0 updated, 1 unchanged" in notes and "Fields: region" in notes
    assert Path("t.db").read_bytes() == before
