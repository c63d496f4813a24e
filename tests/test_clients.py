"""The recipes of docs/install.md, run as they are printed, and the shell completions."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import pytest
from support import COMMAND, ROOT, example, run, value
from tools import require

PAGE = "docs/install.md"
PATH = os.pathsep.join([str(COMMAND.parent), str(Path(sys.executable).parent), os.environ["PATH"]])


def shell(script):
    """The lines that a script prints, after the steps that all recipes share."""
    shutil.copytree(ROOT / "examples", "examples")
    script = f"{{ {example(PAGE, 'Other clients')}; }} >/dev/null\n{script}"
    environment = {**os.environ, "PATH": PATH, "PYTHONPATH": str(ROOT / "python")}
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip().splitlines()


def count_and_total(clusters):
    return len(clusters), sum(cluster["Size"] for cluster in clusters)


def test_the_sqlite3_shell():
    run_number, *clusters = shell(example(PAGE, "The sqlite3 shell"))
    assert (run_number, len(clusters)) == ("2", 4)


def test_sqlite_utils():
    require(shutil.which("sqlite-utils", path=PATH), "sqlite-utils")
    run_number, *clusters = shell(example(PAGE, "sqlite-utils"))
    assert json.loads(run_number) == [{"run": 1}]
    assert count_and_total(json.loads("".join(clusters))) == (4, 96)
    assert value("app.db", "SELECT count(*) FROM tickets t JOIN DocCluster c ON c.Name = CAST(t.id AS TEXT)") == 96


def test_datasette():
    require(shutil.which("datasette", path=PATH), "datasette")
    sql = "SELECT Size, (SELECT count(*) FROM docword_tokens('lost parcel')) AS Tokens FROM ClusterSummary"
    page = "/tickets.json?" + urlencode({"sql": sql, "_shape": "array"})
    clusters = json.loads("".join(shell(f"{example(PAGE, 'Datasette')} --get '{page}'")))
    assert (count_and_total(clusters), clusters[0]["Tokens"]) == ((6, 96), 2)


def test_better_sqlite3():
    probe = ["node", "--eval", "require('better-sqlite3')"]
    require(shutil.which("node") and not subprocess.run(probe, capture_output=True).returncode, "better-sqlite3")
    Path("recipe.js").write_text(example(PAGE, "Node's better-sqlite3"))
    assert count_and_total(json.loads(shell("node recipe.js")[0])) == (4, 96)


def test_bash_completes_commands_and_their_values():
    script = """
        complete_line() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _docword docword "${@: -1}" "${@: -2:1}"; }
        complete_line docword clu; echo "${COMPREPLY[@]}"
        complete_line docword cluster --method km; echo "${COMPREPLY[@]}"
    """
    done = subprocess.run(["bash"], input=run("completions", "bash").stdout + script, capture_output=True, text=True)
    assert done.stdout.split() == ["cluster", "kmeans"]


@pytest.mark.parametrize("name", ["zsh", "fish", "powershell", "elvish"])
def test_other_shells_have_completions(name):
    assert "procedures" in run("completions", name).stdout
