"""Unfit arguments, mutated files, runaway procedures and inputs past a limit, under caps on memory and time."""

import gzip
import sqlite3
import subprocess
import threading
import time
from signal import SIGINT

import pytest
from fuzz import PARSERS
from hazards import ROUNDS, cap_memory, in_own_process, prepared, state
from support import COMMAND, ROOT, call, connect


@pytest.mark.parametrize("part", ["functions", "options"])
def test_unfit_arguments_cause_no_panic(part):
    assert int(in_own_process(ROOT / "tests" / "sweep.py", part, seconds=200).split()[-2]) > 500


@pytest.mark.parametrize("parser", PARSERS)
def test_mutated_input_causes_no_panic(parser):
    assert " 0 accepted" not in in_own_process(ROOT / "tests" / "fuzz.py", 0.3 * ROUNDS, parser)


@pytest.mark.parametrize("method", ["EM", "KMeans", "PAM", "CDC", "thesis.EM", "thesis.PAM", "Split 1,"])
def test_an_absurd_k_is_refused(method):
    with pytest.raises(sqlite3.Error, match="k = 1000000000"):
        call(connect(prepared()), f"EXEC {method} @k = 1e9")


@pytest.mark.parametrize("method", ["KMeans", "PAM"])
def test_absurd_dimensions_are_refused(method):
    with pytest.raises(sqlite3.Error, match="@dimensions"):
        call(connect(prepared()), f"EXEC {method} 2, @dimensions = 1e9")


@pytest.mark.parametrize(
    "loop",
    [
        "WHILE (1) BEGIN END",
        "WHILE (1) PRINT 'again'",
        "WHILE (1) UPDATE mine SET id = id + 1",
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n",
    ],
)
def test_an_endless_loop_can_be_stopped(loop):
    script = f"CREATE PROCEDURE p AS BEGIN DELETE FROM DocText; PRINT 'begun'; {loop}; END EXEC p"
    db = connect(prepared())
    before, looping = state(db), threading.Event()
    db.set_progress_handler(looping.set, 1000)
    threading.Thread(target=lambda: (looping.wait(), time.sleep(0.1), db.interrupt())).start()
    with pytest.raises(sqlite3.Error, match="interrupted"):
        call(db, script)
    with subprocess.Popen([COMMAND, "sql", "t.db", script], stderr=subprocess.PIPE) as command:
        command.stderr.readline()
        time.sleep(0.05)
        command.send_signal(SIGINT)
        assert b"nterrupted" in command.communicate(timeout=20)[1]
    assert state(db) == before


ON_A_SMALL_STACK = """
import sqlite3, sys, threading
from support import call, connect

def work():
    try:
        print("ran", call(connect("t.db"), open("script.sql").read()))
    except sqlite3.Error as error:
        print(error)

threading.stack_size(128 << 10)
threading.Thread(target=work).start()
"""


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE PROCEDURE p AS BEGIN EXEC p; END EXEC p", "nest more than"),
        ("CREATE PROCEDURE p AS BEGIN WHILE (1) IF (1) BEGIN EXEC p; END END EXEC p", "nest more than"),
        (f"CREATE PROCEDURE p AS BEGIN {'IF (1) BEGIN ' * 30} EXEC p; {'END ' * 31} EXEC p", "nest more than"),
        ("CREATE PROCEDURE p @n int AS BEGIN IF (@n) EXEC p @n - 1; ELSE EXEC EM 2; END EXEC p 38; SELECT 7", "ran 7"),
        ("CREATE PROCEDURE p LIKE p AS BEGIN SELECT docword('EXEC p'); END EXEC p", "inside docword"),
        ("BEGIN " * 5000, "nest more than"),
        ("IF (1) SELECT 1; ELSE " * 5000, "nest more than"),
        ("EXEC Import 'SELECT * FROM mine'; EXEC PAM 2; EXEC CDC 2; EXEC Classify; SELECT 7", "ran 7"),
    ],
    ids=range(8),
)
def test_recursion_fits_a_small_stack(script, message, tmp_path):
    prepared()
    (tmp_path / "script.sql").write_text(script)
    assert message in in_own_process("-c", ON_A_SMALL_STACK)


def packed(head, filler):
    """A gzipped file that goes on for 5 GB: gzip's members may follow one another."""
    return gzip.compress(head) + gzip.compress(filler * (1 << 20)) * 5000


PAST_A_LIMIT = {
    "row.csv.gz": (lambda: packed(b"id,text\n1,", b"a"), "100 MB"),
    "quote.csv.gz": (lambda: packed(b'id,text\n1,a\n2,"', b"a\n"), "100 MB"),
    "value.json.gz": (lambda: packed(b'[{"text": "', b"a"), "100 MB"),
    "element.xml.gz": (lambda: packed(b"<a><doc><text>", b"a"), "100 MB"),
    "statement.sql.gz": (lambda: packed(b"CREATE TABLE t AS SELECT '", b"a"), "100 MB"),
    "wide.csv": (lambda: b"text" + b",a" * 16_384 + b"\n" + b"b," * 16_384 + b"b\n", "16384"),
    "deep.json": (lambda: b'{"text": "a", "b": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "128|recursion"),
    "rows.mtx": (lambda: b"%%MatrixMarket matrix coordinate real general\n20000001 1 1\n1 1 1\n", "limit"),
    "weights.mtx": (lambda: b"%%MatrixMarket matrix coordinate real general\n1 1 500000001\n1 1 1\n", "limit"),
    "loop.sql": (
        lambda: b"CREATE TABLE t AS WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n;",
        "far more",
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(name, tmp_path):
    content, message = PAST_A_LIMIT[name]
    (tmp_path / name).write_bytes(content())
    done = subprocess.run(
        [COMMAND, "import", "t.db", name], capture_output=True, text=True, timeout=60, preexec_fn=cap_memory
    )
    assert done.returncode == 1 and any(part in done.stderr for part in message.split("|")), done.stderr
    assert not (tmp_path / "t.db").exists()
