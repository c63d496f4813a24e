"""The procedure language."""

import pytest
from support import error, rows, run, sql, value

DOUBLE = """
CREATE PROCEDURE Twice @x int, @plus float = 0.5, @result float OUTPUT AS
BEGIN
    SET @result = 2 * @x + @plus;
END
"""


def test_control_flow():
    script = """
        DECLARE @i int = 0, @sum int = 0;
        WHILE (@i<100) BEGIN
            SET @i = @i + 1;
            IF (@i % 2 = 0) CONTINUE;
            IF (@i > 7) BREAK; ELSE SET @sum = @sum + CASE WHEN @i > 0 THEN @i END;
        END
        SELECT @i, @sum;"""
    assert sql("t.db", script) == [(9, 16)]


def test_arguments_go_by_name_or_position_and_have_defaults():
    run("sql", "t.db", DOUBLE)
    assert rows("sql", "t.db", "EXEC Twice 3, 1, @r OUTPUT") == [{"r": 7.0}]
    assert value("t.db", "EXEC twice @result = @r OUTPUT, @X = '4'") == 8.5


def test_like_takes_another_procedures_options_and_a_star_passes_them_on():
    outer = "CREATE PROCEDURE Outer @x int, LIKE Twice AS BEGIN DECLARE @r float; "
    outer += "EXEC Twice @result = @r OUTPUT, *; RETURN @r; END"
    run("sql", "t.db", DOUBLE + outer)
    assert value("t.db", "EXEC Outer 1, @plus = 10") == 12


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("EXEC Twice", "Twice needs @x"),
        ("EXEC Twice 2.5", "@x must be a whole number, not 2.5"),
        ("EXEC Twice @y = 1", "no parameter @y. It takes @x, @plus, @result"),
        ("EXEC Twice 1, @x = 1", "@x is given twice"),
        ("EXEC Twise", "Did you mean Twice?"),
        ("SELECT @nothing", "@nothing is not declared"),
        ("SELECT 1;\nIF 1 SELECT 2", "line 2: expected a condition in parentheses"),
        ("BREAK", "outside any WHILE"),
        ("CREATE PROCEDURE p AS BEGIN\nSELECT x;\nEND EXEC p", "column: x (raised by the procedure p, at its line 2)"),
        ("SELECT 1;\nSELECT x", "no such column: x (raised by the script, at its line 2)"),
        ("CREATE PROCEDURE p AS BEGIN EXEC p; END EXEC p", "nest more than"),
        ("CREATE PROCEDURE p AS BEGIN COMMIT; END EXEC p", "one transaction"),
        ("CREATE PROCEDURE p READ ONLY AS BEGIN DELETE FROM DocText; END PRAGMA user_version; EXEC p", "cannot write"),
    ],
)
def test_an_error_names_its_cause(script, message):
    run("sql", "t.db", DOUBLE)
    assert message in error("sql", "t.db", script)


def test_a_script_is_all_or_nothing():
    run("sql", "t.db", "CREATE TABLE t (x)")
    assert "stop" in error("sql", "t.db", "INSERT INTO t VALUES (1); THROW 'stop'")
    assert value("t.db", "SELECT count(*) FROM t") == 0


def test_plain_sqlite_passes_through():
    script = """
        BEGIN TRANSACTION;
        CREATE TABLE t (x); CREATE TABLE [a;b] ("end");
        CREATE TRIGGER copy AFTER INSERT ON t BEGIN INSERT INTO [a;b] VALUES (new.x); SELECT 1; END;
        INSERT INTO t VALUES ('é; -- @x ? \\'); /* ; */
        COMMIT; VACUUM;
        SELECT * FROM [a;b]"""
    assert sql("t.db", script) == [("é; -- @x ? \\",)]


def test_a_stand_in_lasts_for_one_connection_and_is_recorded(tmp_path):
    (tmp_path / "mine.sql").write_text(run("explain", "EM_Iterate").stdout.replace("\nBEGIN", "\nBEGIN PRINT 'mine';"))
    run("sql", "t.db", "EXEC Init; INSERT INTO DocWord VALUES (1, 1, 1), (2, 2, 1)")
    assert "mine" in run("sql", "t.db", "EXEC EM 2", "--procedures", "mine.sql").stderr
    run("sql", "t.db", "INSERT INTO docword_procedure VALUES ('EM', 'CREATE PROCEDURE EM AS BEGIN THROW 1; END')")
    assert "mine" not in run("sql", "t.db", "EXEC EM 2").stderr
    assert sql("t.db", "SELECT Replaced FROM ClusterRun") == [("EM_Iterate",), (None,)]


def test_every_built_in_procedure_loads_back():
    names = run("explain").stdout.split()
    assert "EM" in names
    run("sql", "t.db", stdin="\n".join(run("explain", name).stdout for name in names))


def test_the_trace_shows_statements_variables_and_changes():
    script = "CREATE TABLE t (x); DECLARE @n int = 4; INSERT INTO t VALUES (@n), (@n)"
    trace = run("sql", "t.db", script, "--trace").stderr
    assert "script:1  INSERT INTO t VALUES (@n), (@n)" in trace
    assert "2 rows changed, @n = 4" in trace
