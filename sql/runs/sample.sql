-- Past a memory budget, keeps a sample of the selected documents for the fit, and moves the others
-- to docword_deferred. A hash of its content decides whether a document is in the sample.
CREATE PROCEDURE Run_Sample
    @memory float = NULL  -- megabytes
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

    -- Counting a whole table is far quicker than a join, and mostly settles it.
    IF (@n <= @least)
        RETURN;
    IF (@n * @per_doc + (SELECT count(*) FROM DocWord) * @per_row <= @budget)
        RETURN;
    DECLARE @rows int = CASE WHEN @n = (SELECT count(*) FROM DocText) THEN (SELECT count(*) FROM DocWord)
                             ELSE (SELECT count(*) FROM docword_selected s CROSS JOIN DocWord w ON w.Doc = s.Doc) END;
    DECLARE @share float = max(@budget / (@n * @per_doc + @rows * @per_row), 1.0 * @least / @n);
    IF (@share >= 1)
        RETURN;

    PROGRESS 'Drawing a sample';
    INSERT INTO docword_deferred
    SELECT s.Doc FROM docword_selected s CROSS JOIN DocText d ON d.Doc = s.Doc
    WHERE hash_fraction(coalesce(d.Text, doc_vector(d.Doc))) >= @share;

    -- A few texts, each copied many times, may all fall outside the sample.
    IF (2 * (@n - changes()) < @share * @n)
        DELETE FROM docword_deferred
        WHERE Doc IN (SELECT min(s.Doc) FROM docword_deferred s CROSS JOIN DocText d ON d.Doc = s.Doc
                      GROUP BY hash_fraction(coalesce(d.Text, doc_vector(d.Doc)))
                      ORDER BY count(*) DESC, hash_fraction(coalesce(d.Text, doc_vector(d.Doc))) LIMIT @least);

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
