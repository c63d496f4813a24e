-- Gives the best clusters for each text, or for each document of a file, and stores nothing.
-- A text with no known word gets one row, with no cluster.
CREATE PROCEDURE Predict
    @texts text = NULL,  -- a text, or a JSON array of texts
    @top   int = 1,
    @file  text = NULL,
    @text  text = NULL,  -- the file's text column, or a JSON array of them
    @id    text = NULL,
    @run   any = NULL
READ ONLY
AS
BEGIN
    EXEC Run_Find @run OUTPUT;
    IF (@top < 1)
        THROW '--top (@top) must be at least 1';

    DECLARE @options text = json_object('text', @text, 'id', @id, 'no_id', 0);
    IF (@file IS NOT NULL)
        EXEC Import_RecallColumns NULL, @file, (SELECT Corpus FROM ClusterRun WHERE Run = @run), 0, @options OUTPUT;

    IF (@file IS NOT NULL)
        SELECT d.Name, p.Cluster, p.ClusterName, p.Score, d.Text
        FROM source_texts(source_open(@file, @options)) d
        LEFT JOIN docword_predict(d.Text, @run) p ON p.Rank <= @top;
    ELSE
        SELECT p.Cluster, p.ClusterName, p.Score, t.value AS Text
        FROM json_each(iif(json_valid(@texts) AND ltrim(@texts) LIKE '[%', @texts, json_array(@texts))) t
        LEFT JOIN docword_predict(t.value, @run) p ON p.Rank <= @top;
END
