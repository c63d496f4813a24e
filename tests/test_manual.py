"""The README's examples run as they are printed, and the manual covers what there is."""

import os
import re
import subprocess
import sys

import pytest
from support import COMMAND, ROOT, TICKETS, example, run, sql

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def output(command, script):
    for folder in ["examples", "ext"]:
        os.symlink(ROOT / folder, folder)
    environment = {"PATH": f"{COMMAND.parent}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT / "python")}
    done = subprocess.run(command, input=script, capture_output=True, text=True, env={**os.environ, **environment})
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_first_command_prints_what_the_readme_shows():
    arguments = re.search(r"cargo run --release -- (.*?) +#", example("README.md", "docword"))[1]
    printed = output([COMMAND, *arguments.split()], "")
    shown = re.findall(r"^ +\d  (.+?)  +16  (.+)$", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    assert len(shown) == 3 and all(name in printed and text in printed for name, text in shown)


def test_the_command_line_tour(tmp_path):
    output(["bash", "-e"], example("README.md", "From the command line"))
    names = [name for (name,) in sql("tickets.db", "SELECT Name FROM ClusterSummary")]
    assert len(names) == 5 and "Cannot log in" in names
    assert (tmp_path / "tickets.xlsx").exists() and "Cannot log in" in (tmp_path / "tickets.html").read_text("utf-8")


def test_the_sql_example():
    _, _, *groups = output(["sqlite3", "-bail"], example("README.md", "From SQL")).splitlines()
    assert len({line.split("|")[0] for line in groups}) == 6
    assert sum(int(line.split("|")[2]) for line in groups) == 96


def test_the_python_example():
    assert output([sys.executable], example("README.md", "From Python"))[:12] in ["[1, 1, 2, 2]", "[2, 2, 1, 1]"]


def test_the_reference_procedure():
    run("import", "t.db", TICKETS)
    run("sql", "t.db", stdin=example("docs/sql.md", "The procedure language") + "\nEXEC BestOf 6")
    assert sql("t.db", "SELECT count(*), sum(K) FROM ClusterRun") == [(3, 18)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_command_and_public_procedure_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    commands = set(re.findall(r"^  ([a-z-]+)  ", run("--help").stdout, re.MULTILINE)) - {"help"}
    procedures = [name for name in run("explain").stdout.split() if "_" not in name]
    assert len(commands) > 10 and [c for c in commands if not re.search(rf"(docword |`){c}\b", manual)] == []
    assert [name for name in procedures if not re.search(rf"(EXEC |`){name}\b", manual)] == []
