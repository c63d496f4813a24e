-- Makes a run the current one. Returns its number.
CREATE PROCEDURE UseRun
    @run any
AS
BEGIN
    EXEC Run_Find @run OUTPUT;
    UPDATE docword_state SET CurrentRun = @run;
    RETURN @run;
END

-- Names a run, and the runs that it edits, so that a refit can continue it. Returns its number.
CREATE PROCEDURE NameRun
    @name text,
    @run  any = NULL
AS
BEGIN
    EXEC Run_Find @run OUTPUT;
    EXEC Run_CheckName @name;
    DECLARE @holder int = (SELECT Run FROM ClusterRun WHERE Name = @name AND Run <> @run);
    IF (@holder IS NOT NULL)
        THROW printf('run %d has the name %s already', @holder, @name);

    DECLARE @old text = (SELECT GivenName FROM ClusterRun WHERE Run = @run);
    WITH RECURSIVE Edited (Run) AS (
        SELECT @run
        UNION ALL
        SELECT Parent FROM ClusterRun JOIN Edited USING (Run) WHERE Kind = 'edit'
    )
    UPDATE ClusterRun SET GivenName = @name, Name = iif(Run = @run, @name, NULL)
    WHERE Run IN Edited AND (Run = @run OR GivenName IS NULL);
    UPDATE ClusterRun SET Name = @old WHERE Run = (SELECT max(Run) FROM ClusterRun WHERE GivenName = @old);
    RETURN @run;
END

-- Deletes a run. Its name passes to the newest run that had it before, and if it was current, its
-- parent or else the newest run becomes so. Returns the current run's number.
CREATE PROCEDURE DropRun
    @run any
AS
BEGIN
    IF (@run IS NULL)
        THROW 'say which run to drop, by its name or number';
    EXEC Run_Find @run OUTPUT;
    DECLARE @name text = (SELECT Name FROM ClusterRun WHERE Run = @run);
    DELETE FROM ClusterRun WHERE Run = @run;
    PRINT printf('Dropped run %d.', @run);
    PRINT (SELECT printf('The name %s returns to run %d.', Name, Run) FROM ClusterRun WHERE Name = @name);
    SET @run = SELECT CurrentRun FROM docword_state;
    RETURN @run;
END

-- Drops an edit, a refit or a run within another. Returns the number of the run before it.
CREATE PROCEDURE Undo
    @run any = NULL
AS
BEGIN
    EXEC Run_Find @run OUTPUT;
    DECLARE @parent int, @edit text;
    SET @parent, @edit = SELECT Parent, Edit FROM ClusterRun WHERE Run = @run;
    IF (@parent IS NULL)
        THROW printf('there is nothing to undo, as no run comes before run %d. DropRun deletes a run', @run);
    DECLARE @heir int = (SELECT max(Run) FROM ClusterRun WHERE Parent = @run AND Kind IN ('edit', 'refit'));
    IF (@heir IS NOT NULL)
        THROW printf('run %d builds on run %d, and would keep its changes: undo that one first', @heir, @run);

    DELETE FROM ClusterRun WHERE Run = @run;
    PRINT printf('Dropped run %d%s, and returned to run %d.', @run, ', which ' || @edit, @parent);
    SET @run = @parent;
    RETURN @run;
END
