-- The queries behind `docword export`.

-- Gives the runs to export as a JSON array of numbers. With none named, they are the current run
-- and the newest of each other corpus of its source, such as the other questions of a survey.
CREATE PROCEDURE Export_ChooseRuns
    @named  text,  -- a JSON array of names and numbers
    @corpus text
READ ONLY
AS
BEGIN
    DECLARE @run any, @runs text = '[]', @position int = 0;
    IF (@corpus IS NOT NULL)
    BEGIN
        EXEC Corpus_Find @corpus OUTPUT;
        SET @run = SELECT Run FROM ClusterRun WHERE Corpus = @corpus
                   ORDER BY Run = (SELECT CurrentRun FROM docword_state) DESC, Run DESC;
        IF (@run IS NULL)
            THROW 'the corpus ' || @corpus || ' has no run yet: cluster it first';
        RETURN json_array(@run);
    END

    WHILE (@position < json_array_length(@named))
    BEGIN
        SET @run, @position = SELECT json_extract(@named, '$[' || @position || ']'), @position + 1;
        EXEC Run_Find @run OUTPUT;
        IF (@run NOT IN (SELECT value FROM json_each(@runs)))
            SET @runs = json_insert(@runs, '$[#]', @run);
    END
    IF (@position > 0)
        RETURN @runs;

    EXEC Run_Find @run OUTPUT;
    SET @runs =
        WITH Chosen (Run) AS (
            SELECT @run
            UNION
            SELECT max(newest.Run)
            FROM ClusterRun r
            JOIN docword_corpus own ON own.Corpus = r.Corpus
            JOIN docword_corpus sibling ON sibling.Source = own.Source AND sibling.TextColumns <> own.TextColumns
            JOIN ClusterRun newest ON newest.Corpus = sibling.Corpus
            WHERE r.Run = @run
            GROUP BY sibling.TextColumns
        )
        SELECT json_group_array(Run) FROM (SELECT Run FROM Chosen ORDER BY Run);
    RETURN @runs;
END

-- Each run, with its corpus's source and that source's columns.
CREATE PROCEDURE Export_Runs
    @runs text
READ ONLY
AS
BEGIN
    SELECT r.Run, r.Name, r.Corpus, c.Source, c.Layout
    FROM json_each(@runs) chosen
    CROSS JOIN ClusterRun r ON r.Run = chosen.value
    LEFT JOIN docword_corpus c ON c.Corpus = r.Corpus
    ORDER BY chosen.key;
END

-- Every document of a corpus, with its place in the latest import if it has one.
CREATE PROCEDURE Export_Order
    @corpus text
READ ONLY
AS
BEGIN
    DECLARE @latest int = (SELECT LatestImport FROM docword_corpus WHERE Corpus = @corpus);
    SELECT d.Doc, i.Position
    FROM DocText d
    LEFT JOIN docword_imported i ON i.Doc = d.Doc AND i.Import = @latest
    WHERE d.Corpus = @corpus;
END

-- The documents in a JSON array of Doc numbers, in its order. Several labels come as a JSON array.
CREATE PROCEDURE Export_Documents
    @docs text
READ ONLY
AS
BEGIN
    SELECT d.Doc, d.Name, d.Text, d.Label,
           (SELECT nullif(json_group_array(Label), '[]')
            FROM (SELECT l.Label FROM DocLabel l WHERE l.Doc = d.Doc ORDER BY l.Label <> d.Label, l.Label)),
           d.Fields
    FROM json_each(@docs) chosen
    CROSS JOIN DocText d ON d.Doc = chosen.value;
END

CREATE PROCEDURE Export_Members
    @run int
READ ONLY
AS
BEGIN
    SELECT Doc, Cluster, round(Score, 6), Status FROM docword_member WHERE Run = @run;
END

CREATE PROCEDURE Export_Clusters
    @run int
READ ONLY
AS
BEGIN
    SELECT Cluster, Name, Keywords, substr(Example, 1, 300) FROM RunClusterSummary WHERE Run = @run;
END
