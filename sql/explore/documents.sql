-- A page of a cluster's documents from typical to stray, or of those that are set apart for one
-- reason. With @grain, only those whose column has @value (see columns.sql).
CREATE PROCEDURE Explore_Documents
    @run     int,
    @cluster int = NULL,
    @status  text = NULL,
    @stray   bit = 0,  -- the strays first
    @path    text = NULL,
    @grain   text = NULL,
    @value   any = NULL,
    @limit   int = 25,
    @offset  int = 0
READ ONLY
AS
BEGIN
    WITH Page AS (
        SELECT m.Doc, m.Score, m.SecondCluster, count(*) OVER () AS Total
        FROM docword_member m
        WHERE m.Run = @run AND iif(m.Status IS 'unplaced', NULL, m.Cluster) IS @cluster
          AND (@status IS NULL OR coalesce(m.Status, 'unplaced') = @status)
          AND (@grain IS NULL
               OR @value IS (SELECT value_group(iif(@path IS NULL, Label, json_extract(Fields, @path)), @grain)
                             FROM DocText d WHERE d.Doc = m.Doc))
        ORDER BY iif(@stray, m.Score, -m.Score), m.Doc LIMIT @limit OFFSET @offset
    )
    SELECT Doc, d.Name, d.Label, p.Score, p.SecondCluster, substr(CAST(d.Text AS TEXT), 1, 1000) AS Text, p.Total
    FROM Page p JOIN DocText d USING (Doc)
    ORDER BY iif(@stray, p.Score, -p.Score), Doc;
END

-- A cluster's keywords, with the spellings to mark in its documents.
CREATE PROCEDURE Explore_Keywords
    @run     int,
    @cluster int
READ ONLY
AS
BEGIN
    SELECT k.Text, k.Weight, w.Spellings
    FROM RunClusterWord k LEFT JOIN WordText w ON w.Word = k.Word
    WHERE k.Run = @run AND k.Cluster = @cluster ORDER BY k.Rank;
END

-- One document, with its place in a run if it has one; then its other columns.
CREATE PROCEDURE Explore_Document
    @doc    int,
    @run    int = NULL,
    @length int = 100000  -- of the text to give
READ ONLY
AS
BEGIN
    SELECT d.Doc, d.Corpus, d.Name, d.Label, substr(CAST(d.Text AS TEXT), 1, @length) AS Text,
           length(CAST(d.Text AS TEXT)) AS Length, m.Cluster, m.Score, m.SecondCluster, m.Status
    FROM DocText d LEFT JOIN docword_member m ON m.Run = @run AND m.Doc = d.Doc
    WHERE d.Doc = @doc;

    SELECT f.key AS Name, CAST(f.value AS TEXT) AS Value
    FROM DocText d, json_each(iif(json_valid(d.Fields), d.Fields, NULL)) f WHERE d.Doc = @doc;
END
