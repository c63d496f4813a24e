"""Folders, markup and files of vectors."""

import gzip
import os

import pytest
from importing import documents, imported, select, vectors, write
from support import error, partition, run

PAGE = """<!DOCTYPE html><html><head><title>Cats</title><style>p {color: red}</style>
<script>if (a < b) hide("</p>")</script></head><body><!-- unseen --><p class="x">They
<b>pu</b>rr &amp; nap</p><ul><li>caf&eacute;<li>milk</ul></body></html>"""
VISIBLE = "Cats\nThey purr & nap\ncafé\nmilk"
THESIS = "<DOC><DATE>1996</DATE><TEXT><TITLE>Kernels</TITLE>\n<AUTHOR>Acu&#241;a &amp; Lozano</AUTHOR></TEXT></DOC>"


def test_a_folder_of_every_kind_of_document():
    write("docs/pets/deep/a.html", PAGE)
    write("docs/pets/b.md", "---\nlayout: post\n---\n# Dogs\n\nThey *bark* at [cars](https://example.org/x).")
    write("docs/science/c.xml", THESIS)
    write("docs/science/d.xml", "<DOC>One</DOC>\n<DOC>Two</DOC>")
    write("docs/science/e.xml", "<article><p>First</p><p>Second</p></article>")
    write("docs/f.txt", "un café très réussi\r\n".encode("cp1252"))
    write("docs/10234", "No ending")
    write("docs/.hidden/g.txt", "hidden")
    write("docs/h.png", bytes(range(256)))
    write("outside.txt", "private")
    os.symlink("../outside.txt", "docs/link.txt")

    assert "1 *.png, 1 links" in run("import", "t.db", "docs", "--folder-labels").stderr
    assert [document[:3] for document in documents()] == [
        ("10234", "No ending", None),
        ("f.txt", "un café très réussi\r\n", None),
        ("pets/b.md", "Dogs\nThey bark at cars.", "pets"),
        ("pets/deep/a.html", VISIBLE, "pets"),
        ("science/c.xml", "Kernels\nAcuña & Lozano", "science"),
        ("science/d.xml#1", "One", "science"),
        ("science/d.xml#2", "Two", "science"),
        ("science/e.xml", "First\nSecond", "science"),
    ]
    assert documents()[4][3] == {"date": "1996"}
    assert imported("docs", db="u.db")[2][2:] == (None, {"folder": "pets"})


def test_a_folders_encoding_is_noted_and_naming_it_lets_no_picture_in():
    for name in "ab":
        write(f"docs/{name}.txt", "un café très réussi".encode("cp1252"))
    write("docs/c.png", bytes(range(256)))
    assert "a.txt and 1 more: Reading the text as windows-1252" in run("import", "t.db", "docs").stderr
    assert imported("docs", None, "--encoding", "windows-1252", db="u.db") == documents()


def test_several_folders_may_hold_the_same_names():
    write("good/1.txt", "tasty")
    write("bad/1.txt", "cold")
    run("import", "t.db", "good", "bad/", "--folder-labels")
    assert documents() == [("good/1.txt", "tasty", "good", {}), ("bad/1.txt", "cold", "bad", {})]


def test_a_folders_errors_name_the_file():
    write("docs/a.csv", "text\na")
    assert "only 1 *.csv" in error("import", "t.db", "docs")
    write("docs/b.xml", "<DOC>\n<TEXT>a</DOC>")
    assert "docs: b.xml: line 2" in error("import", "t.db", "docs")


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (PAGE, VISIBLE),
        ("A &lt;b&gt;feed&lt;/b&gt; item", "A feed item"),
        ("one<br>two", "one\ntwo"),
        ("Tom &amp; Jerry <tom@example.org>", "Tom & Jerry <tom@example.org>"),
        ("<p>An open <script> hides nothing", "An open hides nothing"),
        ("Is vector<int> a <div> if a < b? AT&T", None),
    ],
    ids=range(6),
)
def test_html_in_a_cell_is_its_visible_text_and_the_cell_is_kept(cell, text):
    content = 'id,Text\n1,"' + cell.replace('"', '""') + '"'
    assert imported("t.csv", content) == [("1", text or cell, None, {"Text": cell} if text else {})]
    assert imported("t.csv", None, "--html", "off", db="u.db") == [("1", cell, None, {})]


TRIPLES = "1 1 2\n1 3 1\n2 2 1.5\n3 1 1\n3 3 4\n"
VECTORS = {"1": {"cat": 2, "dog": 1}, "2": {"bond": 1.5}, "3": {"cat": 1, "dog": 4}}
WORDS, CLASSES = "cat\r\nbond\r\ndog\r\nunused\r\n", "pets\nmoney\npets\n"
BANNER = "%%MatrixMarket matrix coordinate real general\n% a comment\n"
FORMATS = {
    "docword.x.txt.gz": gzip.compress(f"3\n4\n5\n{TRIPLES}".encode()),
    "rows.mtx": f"{BANNER}3 4 5\n{TRIPLES}",
    "columns.mtx": f"{BANNER}4 3 5\n1 1 2\n1 3 1\n2 2 1.5\n3 1 1\n3 3 4\n",
    "sparse.mat": "3 4 5\n1 2 3 1\n2 1.5\n 3 4  1 1\n",
    "dense.mat": "3 4\n2 0 1 0\n0 1.5 0 0\n1 0 4 0\n",
    "one.train": "# a comment\n+1 1:2 3:1 # another\n-1 qid:7 2:1.5\n+1 1:1 3:4\n",
    "zero.svm": "1 0:2 2:1\n-1 1:1.5\n1 0:1 2:4\n",
    "bare.txt": TRIPLES.replace("3 3 4", "3 3 1\n3 3 3\n3 2 0"),
    "mac.txt": TRIPLES.replace("\n", "\r"),
    "table.csv": "doc;WORD;Weight\n" + TRIPLES.replace(" ", ";"),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_of_vectors(name):
    write("words", WORDS)
    write("classes", CLASSES)
    stored = imported(name, FORMATS[name], "--vocabulary", "words", "--classes", "classes")
    assert stored == [(str(i), None, label, {}) for i, label in enumerate(CLASSES.split(), 1)]
    assert vectors() == VECTORS
    assert select("SELECT Doc, Word FROM DocWord") == [(1, 1), (1, 3), (2, 2), (3, 1), (3, 3)]


def test_the_files_beside_a_matrix_are_found():
    write("x.mtx", FORMATS["columns.mtx"])
    write("x.terms", WORDS)
    write("x.docs", "a\nb\nc\n")
    write("x.classes", "%%Clustering hard\n%Clusters 2 money,pets\n%Objects\n0 1\n1 0\n2 1\n")
    run("cluster", "x.mtx", "-k", 2)
    assert select("SELECT Name, Label FROM DocText", "x.db") == [("a", "pets"), ("b", "money"), ("c", "pets")]
    assert partition("x.db") == {frozenset("ac"), frozenset("b")}


def test_svmlight_has_its_own_labels_and_triples_their_own_words():
    assert [document[2] for document in imported("t.train", FORMATS["one.train"])] == ["1", "-1", "1"]
    imported("u.csv", "Doc,Word,Weight\na,cat,2\nb,dog,1\na,dog,3\n", db="u.db")
    assert vectors("u.db") == {"a": {"cat": 2, "dog": 3}, "b": {"dog": 1}}


def test_vectors_live_beside_texts_and_are_brought_up_to_date():
    imported("texts.csv", "id,text\nx,cats purr\n")
    write("t.txt", TRIPLES)
    assert "holds texts" in error("import", "t.db", "t.txt")
    run("import", "t.db", "t.txt", "--corpus", "counts")
    write("t.txt", "1 1 2\n1 3 1\n3 1 1\n4 9 1\n")
    assert "1 added, 1 updated, 1 unchanged, 1 dropped" in run("import", "t.db", "t.txt", "--replace").stderr
    assert vectors() == {"x": {"cat": 1, "purr": 1}, "1": {"1": 2, "3": 1}, "3": {"1": 1}, "4": {"9": 1}}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.txt", f"3\n4\n6\n{TRIPLES}", "declares 6 weights, and has 5"),
        ("t.txt", f"3\n2\n5\n{TRIPLES}", "line 5: 3 is not a whole number from 1 to 2"),
        ("t.txt", "4000000000\n2\n1\n1 1 1\n", "line 1: there are more documents than the limit"),
        ("t.mat", "3 4 2\n1 2\n2 1\n", "declares 3 rows, and has 2"),
        ("t.svm", "1 1:2\n1 2:-1\n", "line 2: the weight -1"),
        ("t.svm", "1 1:2\n1 2:nan\n", "line 2: the weight nan"),
        ("t.mtx", BANNER.replace("general", "symmetric") + "1 1 1\n1 1 1\n", "line 1: only a general matrix"),
    ],
    ids=range(7),
)
def test_bad_vectors_are_refused(name, content, message):
    write(name, content)
    assert message in error("import", "t.db", name)


def test_a_list_of_the_wrong_length_is_refused():
    write("t.txt", TRIPLES)
    write("short", "a\nb\n")
    assert "short lists 2 words" in error("import", "t.db", "t.txt", "--vocabulary", "short")
    assert "short has 2 lines for 3 documents" in error("import", "t.db", "t.txt", "--classes", "short")
    write("t.mtx", FORMATS["rows.mtx"])
    write("headed", "word\n" + WORDS)
    assert "headed lists 5 words" in error("import", "t.db", "t.mtx", "--vocabulary", "headed")
