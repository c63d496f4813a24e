-- A run's number and what it is of. The rest of a report's figures come from the Explore_ procedures.
CREATE PROCEDURE Report_Run
    @run any = NULL
READ ONLY
AS
BEGIN
    EXEC Run_Find @run OUTPUT;

    -- In a survey, the text column's name is the question.
    DECLARE @question text;
    SET @question = SELECT group_concat(t.value, ', ')
                    FROM ClusterRun JOIN docword_corpus c USING (Corpus), json_each(c.TextColumns) t
                    WHERE Run = @run AND instr(t.value, ' ');

    SELECT Run, coalesce(GivenName, @question, Corpus) AS Heading, Corpus, Method, date(Created) AS Created
    FROM ClusterRun WHERE Run = @run;
END

-- One run for each corpus: the current run, or else the newest that covers the most documents.
CREATE PROCEDURE Report_Corpora
READ ONLY
AS
BEGIN
    EXEC Run_Find;

    WITH Ranked AS (
        SELECT Run, min(Run) OVER (PARTITION BY Corpus) AS FirstRun,
               row_number() OVER (PARTITION BY Corpus
                                  ORDER BY Run = (SELECT CurrentRun FROM docword_state) DESC,
                                           (SELECT count(*) FROM docword_member m WHERE m.Run = r.Run) DESC,
                                           Run DESC) AS Rank
        FROM ClusterRun r
    )
    SELECT Run FROM Ranked WHERE Rank = 1 ORDER BY FirstRun;
END

-- Each cluster's stored examples, and then its most typical documents, up to @count in all.
CREATE PROCEDURE Report_Examples
    @run    int,
    @count  int,
    @length int  -- of the text to give
READ ONLY
AS
BEGIN
    WITH Ranked AS (
        SELECT m.Doc, m.Cluster,
               row_number() OVER (PARTITION BY m.Cluster ORDER BY e.Rank NULLS LAST, m.Score DESC) AS Rank
        FROM docword_member m LEFT JOIN docword_example e ON e.Run = m.Run AND e.Doc = m.Doc
        WHERE m.Run = @run AND m.Cluster IS NOT NULL AND m.Status IS NULL
    )
    SELECT r.Cluster, d.Name, substr(d.Text, 1, @length) || iif(length(d.Text) > @length, '…', '') AS Text
    FROM Ranked r CROSS JOIN DocText d ON d.Doc = r.Doc
    WHERE r.Rank <= @count ORDER BY r.Cluster, r.Rank;
END
