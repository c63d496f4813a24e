"""A kill, an interrupt or a full disk leaves the database as before the call, or as after it."""

import itertools
import random
import resource
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from hazards import ROUNDS, WRITES, before_and_after, prepared, state
from support import COMMAND, call, connect

pytestmark = pytest.mark.parametrize("write", WRITES)
JOURNALS = ["delete", "wal"]


def trials(write, hazard):
    return (random.Random(f"{write} {hazard} {number}") for number in range(ROUNDS))


def steps_of(write):
    """How often a call asks the progress handler."""
    steps = itertools.count()
    with closing(connect(prepared(write))) as db:
        db.set_progress_handler(lambda: next(steps) < 0, 1)
        call(db, WRITES[write])
    return next(steps)


def stop_at(db, step, how):
    """A host stops a call with sqlite3_interrupt, or by a progress handler that says so once or from then on."""
    steps = itertools.count()
    handlers = {
        "interrupt": lambda: next(steps) == step and db.interrupt(),
        "once": lambda: next(steps) == step,
        "from then on": lambda: next(steps) >= step,
    }
    db.set_progress_handler(handlers[how], 1)


def test_an_interrupt_in_the_extension(write):
    before, after = before_and_after(write)
    steps = steps_of(write)
    for generator, how in itertools.product(trials(write, "interrupt"), ["interrupt", "once", "from then on"]):
        # The transaction's own statements are at either end, and a draw over all steps would miss them.
        edge = int(2 ** generator.uniform(0, 8))
        step = generator.choice([generator.randrange(steps), generator.randrange(steps), edge, steps - edge])
        is_nested = generator.random() < 0.3
        with closing(connect(prepared(write, generator.choice(JOURNALS)))) as db:
            db.executescript("PRAGMA synchronous = OFF;" + "BEGIN" * is_nested)
            stop_at(db, step, how)
            try:
                call(db, WRITES[write])
                allowed = [after]
            except sqlite3.Error as error:
                assert "interrupt" in str(error) or "abort" in str(error), (step, how)
                allowed = [before, after]
            db.set_progress_handler(None, 0)
            assert is_nested or not db.in_transaction, (step, how)
            db.commit()
            found = state(db)
            assert found in allowed, (step, how)
            # The connection's own copy of the schema must be whole too.
            if found == before:
                call(db, WRITES[write])
                assert state(db) == after, (step, how)


def start(write):
    """The command, just after it has begun the call's transaction."""
    script = f"PRINT 'begun'; {WRITES[write]}"
    command = subprocess.Popen([COMMAND, "sql", "t.db", script], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert command.stderr.readline() == b"begun\n"
    return command


def test_a_kill_or_ctrl_c_in_the_command(write, record_property):
    before, after = before_and_after(write)
    prepared(write)
    with start(write) as command:
        started = time.monotonic()
        command.communicate()
    duration = time.monotonic() - started
    for generator, stop in itertools.product(trials(write, "kill"), [signal.SIGKILL, signal.SIGINT]):
        prepared(write, generator.choice(JOURNALS))
        with start(write) as command:
            time.sleep(generator.uniform(0, duration))
            command.send_signal(stop)
            assert b"panicked" not in command.communicate(timeout=60)[1]
        record_property(stop.name, command.returncode)
        allowed = [after] if command.returncode == 0 else [before, after] if stop == signal.SIGKILL else [before]
        assert state("t.db") in allowed


def test_a_full_database_in_the_extension(write):
    before, after = before_and_after(write)
    for generator in trials(write, "pages"):
        with closing(connect(prepared(write, generator.choice(JOURNALS)))) as db:
            (pages,) = db.execute("PRAGMA page_count").fetchone()
            db.execute(f"PRAGMA max_page_count = {pages + int(2 ** generator.uniform(0, 5)) - 1}")
            try:
                call(db, WRITES[write])
                expected = after
            except sqlite3.Error as error:
                assert "full" in str(error)
                expected = before
            assert not db.in_transaction and state(db) == expected


def test_a_full_disk_in_the_command(write):
    before, after = before_and_after(write)
    for generator in trials(write, "bytes"):
        size = Path(prepared(write, generator.choice(JOURNALS))).stat().st_size
        limit = generator.randrange(size + 50_000)

        def cap_files(limit=limit):
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        done = subprocess.run([COMMAND, "sql", "t.db", WRITES[write]], capture_output=True, preexec_fn=cap_files)
        assert done.returncode == 0 or b"disk" in done.stderr, done.stderr
        assert state("t.db") == (before if done.returncode else after)
