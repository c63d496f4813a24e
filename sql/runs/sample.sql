-- Past a memory budget, keeps a sample of the selected documents for the fit, and moves the others
-- to docword_deferred. A hash of its content decides whether a document is in the sample.
CREATE PROCEDURE Run_Sample
    @memory float = NULL,  -- megabytes
    @name   text = NULL    -- the run that this one continues
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_deferred (Doc INTEGER PRIMARY KEY);
    DELETE FROM docword_deferred;
    SET @memory = coalesce(@memory, 1024);
    IF (@memory <= 0)
        THROW '@memory must be above 0, not ' || @memory;

    -- About what a fit holds for each document, and for each of its DocWord rows.
    DECLARE @per_doc int = 600, @per_row int = 60, @budget float = @memory * 1e6;
    DECLARE @n int = (SELECT count(*) FROM docword_selected), @least int = 5000;

    IF (@n <= @least)
        RETURN;

    -- Counting a whole table is far quicker than a join, and mostly settles it.
    DECLARE @rows int = (SELECT count(*) FROM DocWord);
    IF (@n * @per_doc + @rows * @per_row > @budget AND @n < (SELECT count(*) FROM DocText))
        SET @rows = SELECT count(*) FROM docword_selected s CROSS JOIN DocWord w ON w.Doc = s.Doc;
    DECLARE @share float = max(@budget / (@n * @per_doc + @rows * @per_row), 1.0 * @least / @n);
    IF (@share >= 1)
        RETURN;

    PROGRESS 'Drawing a sample';
    CREATE TEMP VIEW IF NOT EXISTS docword_lot (Doc, Lot) AS
    SELECT Doc, hash_fraction(coalesce(Text, doc_vector(Doc))) FROM main.DocText;
    INSERT INTO docword_deferred SELECT Doc FROM docword_selected CROSS JOIN docword_lot USING (Doc) WHERE Lot >= @share;

    -- A few texts, each copied many times, may all fall outside the sample.
    IF (2 * (@n - changes()) < @share * @n)
        DELETE FROM docword_deferred
        WHERE Doc IN (SELECT min(Doc) FROM docword_deferred CROSS JOIN docword_lot USING (Doc)
                      GROUP BY Lot ORDER BY count(*) DESC, Lot LIMIT @least);

    -- A cluster that was made by hand lives on in its pinned documents, so the sample needs some of each.
    WITH Pinned AS (SELECT Doc, count(*) OVER (PARTITION BY Cluster) AS Pins
                    FROM docword_pin JOIN ClusterRun USING (Run) WHERE Name = @name)
    DELETE FROM docword_deferred WHERE Doc IN (SELECT Doc FROM Pinned WHERE Pins * @share < 20);

    DELETE FROM docword_selected WHERE Doc IN docword_deferred;
    PRINT printf('Fitting on a sample of %,d of the %,d documents, to stay near %g MB (--memory, @memory).',
                 @n - changes(), @n, @memory);
END

-- Places the documents that were left out of the sample, with the model fitted to it.
CREATE PROCEDURE Run_PlaceDeferred
    @run    int,
    @corpus text
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_deferred (Doc INTEGER PRIMARY KEY);
    IF (NOT EXISTS (SELECT 1 FROM docword_deferred))
        RETURN;

    DELETE FROM docword_selected;
    INSERT INTO docword_selected SELECT Doc FROM docword_deferred;
    DELETE FROM docword_deferred;
    EXEC Assign_Place @run, @corpus;
    EXEC Run_HoldPins @run;
END
