"""Calls the procedures of `sql/spark/`. Values go in and out through a scratch database."""

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

from ._command import StrPath, database_file, run

_SCRATCH_TABLES = """
    PRAGMA page_size = 65536;
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE docword_spark_argument (Name TEXT, Value);
    CREATE TABLE docword_spark_result (Name TEXT, Value);
    CREATE TABLE docword_spark_text (Doc INTEGER PRIMARY KEY, Text TEXT);"""


def call(
    procedure: str,
    arguments: Mapping[str, object],
    *,
    texts: Iterable[str | None] = (),
    db: StrPath = ":memory:",
    threads: int | None = None,
) -> dict[str, Any]:
    """Runs a step, which takes those of `arguments` that it has parameters for, and returns its results by name."""
    with database_file() as scratch, closing(sqlite3.connect(scratch)) as connection:
        connection.executescript(_SCRATCH_TABLES)
        with connection:
            connection.executemany("INSERT INTO docword_spark_argument VALUES (?, ?)", arguments.items())
            connection.executemany("INSERT INTO docword_spark_text VALUES (?, ?)", enumerate(texts))

        quoted = str(scratch).replace("'", "''")
        variables = (f"@{n} any = (SELECT Value FROM docword_spark_argument WHERE Name = '{n}')" for n in arguments)
        script = f"""
            ATTACH '{quoted}' AS scratch;
            PRAGMA scratch.synchronous = OFF;
            DECLARE {", ".join(variables)};
            EXEC {procedure} *"""
        run("sql", db, stdin=[script.encode()], environment={"RAYON_NUM_THREADS": str(threads)} if threads else None)
        return dict(connection.execute("SELECT Name, Value FROM docword_spark_result"))
