"""An import leaves a copy of its counts for the next method. A stale copy must never be used."""

import shutil

import pytest
from support import call, connect, topic_corpus, write_csv

EDITS = {
    "counts": "DELETE FROM DocWord WHERE Doc <= 30",
    "stems": "UPDATE WordText SET Stem = Word, Text = 'w' || Word",
    "non-answers": "INSERT INTO docword_non_answer (Text) SELECT Text FROM DocText WHERE Doc <= 30",
}
RESULT = """SELECT (SELECT Checksum FROM docword_model), Name, Cluster, ClusterName, Score, Status
            FROM DocCluster ORDER BY Name"""
IMPORT, FIT = "EXEC Import @file = 't.csv'", "EXEC EM 3"


def through_the_host(db, edit):
    call(db, IMPORT)
    db.execute(edit)
    call(db, FIT)


def through_another_connection(db, edit):
    call(db, IMPORT)
    connect("t.db").execute(edit)
    call(db, FIT)


def in_the_same_script(db, edit):
    call(db, f"{IMPORT}; {edit}; {FIT}")


def in_a_call_between(db, edit):
    for script in (IMPORT, edit, FIT):
        call(db, script)


def in_a_procedure(db, edit):
    call(db, f"CREATE PROCEDURE Spoil AS BEGIN {edit}; END; {IMPORT}; EXEC Spoil; {FIT}")


def in_a_stand_in(db, edit):
    call(db, f"CREATE PROCEDURE Run_Sample @memory float = NULL AS BEGIN {edit}; END; {IMPORT}; {FIT}")


def read_back(*scripts):
    """The result of scripts that each have a connection of their own."""
    for script in scripts:
        call(connect("reference.db"), script)
    return connect("reference.db").execute(RESULT).fetchall()


@pytest.fixture
def db():
    write_csv("t.csv", topic_corpus(0, noise=0.2) + [{"id": "declined", "label": "", "text": "No comment."}])
    return connect("t.db")


def test_the_copy_gives_the_same_run_as_the_tables(db):
    call(db, IMPORT)
    assert call(db, "SELECT is_object(@handover)") == 1
    call(db, FIT)
    assert call(db, "SELECT is_object(@handover)") == 0
    assert db.execute(RESULT).fetchall() == read_back(IMPORT, FIT)


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize(
    "way",
    [
        through_the_host,
        through_another_connection,
        in_the_same_script,
        in_a_call_between,
        in_a_procedure,
        in_a_stand_in,
    ],
)
def test_a_write_in_between_counts(db, way, edit):
    way(db, edit)
    assert db.execute(RESULT).fetchall() == read_back(IMPORT, edit, FIT)


def test_counts_that_were_rolled_back_do_not_count(db):
    call(db, IMPORT)
    shutil.copy("t.db", "reference.db")
    db.execute("BEGIN")
    call(db, "EXEC Vectorize @pairs = 1")
    db.rollback()
    call(db, FIT)
    assert db.execute(RESULT).fetchall() == read_back(FIT)


def test_the_users_triggers_count_and_keep_their_own_conflict_clauses(db):
    triggers = """EXEC Init; CREATE TABLE seen (Label UNIQUE);
        CREATE TRIGGER a AFTER INSERT ON DocText BEGIN INSERT OR IGNORE INTO seen VALUES (new.Label); END;
        CREATE TRIGGER b BEFORE INSERT ON DocWord WHEN new.Doc <= 30 BEGIN SELECT RAISE(IGNORE); END;"""
    for script in (triggers, IMPORT, FIT):
        call(db, script)
    assert db.execute("SELECT count(Cluster), (SELECT count(Label) FROM seen) FROM DocCluster").fetchone() == (30, 3)


def test_long_texts_after_many_short_ones_are_all_counted(db):
    texts = ["cat"] * 20_000 + ["dog " * 25_000] * 30 + ["cat"] * 10
    call(db, "EXEC Import @file = ?", write_csv("long.csv", texts))
    assert db.execute("SELECT count(*), sum(Weight) FROM DocWord").fetchone() == (20_040, 20_010 + 30 * 25_000)


def test_documents_with_far_apart_numbers_in_two_corpora_are_all_counted(db):
    call(db, "EXEC Init")
    numbers = [-(2**63), *range(1, 400), *(7**power for power in range(4, 22)), 2**63 - 1]
    rows = [(doc, "ab"[at % 2], f"cat cat w{at} " + "dog " * 5000) for at, doc in enumerate(numbers)]
    db.executemany("INSERT INTO DocText (Doc, Corpus, Text) VALUES (?, ?, ?)", rows)
    call(db, "EXEC Vectorize")
    counted = db.execute("SELECT Doc, count(*), sum(Weight) FROM DocWord GROUP BY Doc").fetchall()
    assert counted == [(doc, 3, 5003) for doc in numbers]
