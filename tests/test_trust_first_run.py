"""A database that the command creates goes to the disk early. A first run that stops must leave nothing in the way."""

import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from hazards import ROUNDS
from support import COMMAND, labelled_partition, partition, run, topic_corpus, value, write_csv

CLUSTER = ["cluster", "t.csv", "-k", "3"]
RECORDS = topic_corpus(0, size=1500, words=20)


@pytest.mark.parametrize("trial", range(6 * ROUNDS))
def test_a_first_run_can_be_repeated_after_a_kill(trial):
    write_csv("t.csv", RECORDS)
    with subprocess.Popen([COMMAND, *CLUSTER], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as command:
        while command.poll() is None and not (Path("t.db").exists() and Path("t.db").stat().st_size):
            time.sleep(0.001)
        time.sleep(random.Random(trial).uniform(0, 0.01 * (trial % 6)))
        command.kill()
    run(*CLUSTER)
    assert partition("t.db") == labelled_partition(RECORDS)
    assert value("t.db", "PRAGMA integrity_check") == "ok"


@pytest.mark.parametrize("share", [0.05, 0.3, 0.6, 0.8, 0.95])
def test_a_first_run_that_fills_the_disk_leaves_no_file(share):
    write_csv("t.csv", RECORDS)
    run(*CLUSTER, "--db", "whole.db")
    limit = int(share * Path("whole.db").stat().st_size)

    def cap_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    done = subprocess.run([COMMAND, *CLUSTER], capture_output=True, preexec_fn=cap_files)
    assert done.returncode == 1 and b"disk" in done.stderr, done.stderr
    assert list(Path().glob("t.db*")) == []
