-- A map of a run: a place for each document of a sample. Each cluster is an island, and alike
-- islands lie near each other. docs/explorer.md says how to read it.
CREATE PROCEDURE Explore_Map
    @run    any = NULL,
    @points int = 6000  -- about how many documents to show at most
READ ONLY
AS
BEGIN
    EXEC Run_Find @run OUTPUT;

    DECLARE @sample text;
    EXEC Map_Sample @run, @points, @sample OUTPUT;

    DECLARE @counts object, @words object;
    SET @counts = SELECT doc_counts(Doc, Word, Weight) FROM DocWord WHERE Doc IN (SELECT value FROM json_each(@sample));
    SET @words = SELECT word_list(Word, coalesce(Stem, Text)) FROM WordText
                 WHERE Corpus IS NULL OR Corpus = (SELECT Corpus FROM ClusterRun WHERE Run = @run);

    DECLARE @docs object = doc_matrix(@counts, @words, NULL, NULL);
    IF (matrix_documents(@docs) = 0)
        RETURN;

    DECLARE @clusters object;
    SET @clusters = SELECT doc_clusters(Doc, Cluster) FROM docword_member
                    WHERE Run = @run AND Doc IN (SELECT value FROM json_each(@sample));

    DECLARE @vectors object = lsa(tf_idf(@docs), min(64, 4 + matrix_documents(@docs) / 6), 2, 0);
    DECLARE @islands object = map_islands(@vectors, hard_members(@docs, @clusters));

    SELECT p.Doc, m.Cluster, round(p.X, 2) AS X, round(p.Y, 2) AS Y
    FROM map_places(@docs, @vectors, @islands) p CROSS JOIN docword_member m ON m.Run = @run AND m.Doc = p.Doc;
END

-- The documents to map, as a JSON array: the same share of each cluster, taken evenly from typical
-- to stray, but never fewer than 5. Laying out is quadratic, so it stops at 1,000 clusters, and at
-- 1,000 documents of one.
CREATE PROCEDURE Map_Sample
    @run    int,
    @points int,
    @sample text OUTPUT
READ ONLY
AS
BEGIN
    DECLARE @share float;
    SET @share = SELECT min(1.0, @points / total(Size), 1000.0 / max(Size)) FROM docword_cluster WHERE Run = @run;

    SET @sample =
        WITH Largest AS (
            SELECT Cluster, max(@share, 5.0 / Size) AS Share FROM docword_cluster
            WHERE Run = @run AND Size > 0 ORDER BY Size DESC, Cluster LIMIT 1000
        ),
        Ranked AS (
            SELECT Doc, Cluster, row_number() OVER (PARTITION BY Cluster ORDER BY Score DESC) AS Rank
            FROM docword_member WHERE Run = @run
        )
        SELECT json_group_array(Doc) FROM Ranked CROSS JOIN Largest USING (Cluster)
        WHERE CAST(Rank * Share AS INTEGER) > CAST((Rank - 1) * Share AS INTEGER);
END
