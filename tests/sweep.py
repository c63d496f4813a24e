"""Calls every SQL function and every procedure with unfit arguments, and prints the calls that panic.

    python tests/sweep.py functions|options

A crash ends the process, and leaves its call in the file sweep.last.
"""

import itertools
import random
import re
import sqlite3
import sys

from hazards import ROUNDS, WRITES, prepared, replace_file
from support import ROOT, call, connect

NUMBERS = ["0", "-1", "1", "2", "3", "2.5", "1000000000", "4294967295", "9223372036854775807", "1e999", "-1e999"]
OTHERS = ["NULL", "1e999 - 1e999", "''", "'NaN'", "'cat'", "'tf'", "'{}'", "'[1]'", """'{"1": -1}'""", "x''", "x'ff00'"]
BLOBS = ["x'44574d01'", "x'44575631ff'", "x'445756310100000000000000000000000000f87f'", "CAST(x'c328' AS TEXT)"]
PLAIN = NUMBERS + OTHERS + BLOBS

# Objects of the main kinds, made for each of two different sets of documents.
OBJECTS = {
    "counts": "(SELECT doc_counts(Doc, Word, Weight) FROM DocWord WHERE Doc % {n} = 0)",
    "words": "(SELECT word_list(Word, Stem) FROM WordText)",
    "docs": "doc_matrix(@counts{n}, @words{n}, 1, 1000)",
    "sparse": "tf_idf(@docs{n})",
    "dense": "lsa(@sparse{n}, {n} + 2, 2, 0)",
    "centres": "kmeans_seeds(@dense{n}, {n} + 1, 0)",
    "word_centres": "kmeans_seeds(@sparse{n}, {n} + 1, 0)",
    "members": "kmeans_assign(@dense{n}, @centres{n})",
    "data": "em_weights(@docs{n})",
    "mixture": "em_m_step(@data{n}, @members{n}, 1)",
    "scorer": "em_scorer(@data{n}, @mixture{n})",
    "model": "model_new(@docs{n}, NULL, @scorer{n})",
    "placed": "model_place(@model{n}, @docs{n})",
    "weights": "unit_weights(@docs{n}, 'tf')",
    "bayes": "classic_m_step(@weights{n}, @members{n})",
    "sample": "pam_sample(@docs{n}, 100, 2, 0, NULL)",
    "matrix": "word_dissimilarities(@weights{n}, @sample{n})",
    "medoids": "pam_random_medoids(@matrix{n}, {n} + 1, 0)",
    "swap": "pam_best_swap(@medoids{n})",
    "sums": "cluster_sums(@weights{n}, @members{n})",
}


def attempt(db, script):
    """The error's message, or None. Nothing is kept."""
    replace_file("sweep.last", script.encode())
    db.execute("BEGIN")
    try:
        call(db, script)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if "internal error" in str(error):
            print(f"{script}: {error}", flush=True)
        return str(error)
    finally:
        db.rollback()


def our_functions(db):
    """Each function as a query with a gap for its arguments, and their number."""
    listing = "SELECT name, narg FROM pragma_function_list UNION SELECT name, NULL FROM pragma_module_list"
    for name, arity in sorted(set(db.execute(listing)) - set(sqlite3.connect(":memory:").execute(listing)), key=str):
        if arity is not None:
            yield f"SELECT {name}({{}})", arity if arity >= 0 else 2
        elif name != "docword_call" and not name.startswith("pragma_"):
            (arity,) = db.execute("SELECT count(*) FROM pragma_table_xinfo(?) WHERE hidden", [name]).fetchone()
            yield f"SELECT * FROM {name}({{}})", arity


def functions(db):
    objects = []
    for n, (name, expression) in itertools.product([1, 3], OBJECTS.items()):
        if not attempt(db, f"DECLARE @{name}{n} object; SET @{name}{n} = {expression.format(n=n).strip()}"):
            objects.append(f"@{name}{n}")
    assert len(objects) >= len(OBJECTS), objects
    generator, calls = random.Random(0), 0
    for query, arity in our_functions(db):
        # A call that gets past an argument's check of type is the start of further ones.
        found = [[generator.choice(["1", "2"]) for _ in range(arity)]]
        for position in list(range(arity)) * ROUNDS:
            start, passed = generator.choice(found), []
            for value in PLAIN + objects:
                arguments = [*start[:position], value, *start[position + 1 :]]
                error = attempt(db, query.format(", ".join(arguments))) or ""
                calls += 1
                if not re.search(rf"argument {position + 1} |must be an? |expected ", error):
                    passed.append(arguments)
            found = [each for each in passed if each[position] in objects] or [start]
    return calls


def options(db):
    sources = "".join(file.read_text() for file in (ROOT / "sql").rglob("*.sql"))
    numeric = set(re.findall(r"(@\w+) +(?:int|float|numeric|any)\b", sources))
    # A large count of rounds is a fair request for a long run.
    rounds = re.compile("iter|rounds|restarts|starts|samples|tries|passes")
    calls = 0
    for script in WRITES.values():
        if (name := re.fullmatch(r"EXEC ([\w.]+)[^;]*", script)) is None:
            continue
        for option in sorted(numeric & set(re.findall(r"@\w+", attempt(db, f"EXEC {name[1]} @_ = 1")))):
            for value in ["-1", "0"] + ["1000000000", "1e999"] * (not rounds.search(option)):
                given = f"{script}{',' * (script != f'EXEC {name[1]}')} {option} = {value}"
                if "given twice" in (attempt(db, given) or ""):
                    attempt(db, f"EXEC {name[1]} {option} = {value}")
                calls += 1
    return calls


if __name__ == "__main__":
    connection = connect(prepared())
    connection.text_factory = lambda data: data.decode(errors="replace")
    connection.execute("PRAGMA journal_mode = MEMORY")
    print({"functions": functions, "options": options}[sys.argv[1]](connection), "calls")
