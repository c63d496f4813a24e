-- In this file, a column is a JSON path into Fields, or NULL for Label. Its grain says how
-- value_group() groups its values: by themselves, in ranges of a width, or by day, week, month or year.

-- The user's columns, judged by a sample of the run's documents.
CREATE PROCEDURE Explore_Columns
    @run int
READ ONLY
AS
BEGIN
    DECLARE @share float;
    EXEC Columns_Share @run, 1000, @share OUTPUT;

    WITH Sample AS (
        SELECT d.Label, d.Fields FROM docword_member m CROSS JOIN DocText d ON d.Doc = m.Doc
        WHERE m.Run = @run AND m.Doc * 40503 % 65536 < 65536 * @share
    ),
    Cell AS (
        SELECT 'Label' AS Name, NULL AS Path, -1 AS Position, Label AS Value FROM Sample
        UNION ALL
        SELECT f.key, '$.' || json_quote(f.key), f.id, f.value
        FROM Sample, json_each(iif(json_valid(Fields), Fields, NULL)) f
    )
    SELECT Name, Path, column_grain(Value) AS Grain, count(DISTINCT Value) AS Different, count(*) AS Filled
    FROM Cell WHERE Value <> '' GROUP BY Path ORDER BY avg(Position);
END

-- The share of a run that makes a sample of about @size documents. Multiplying Doc by 40503, which
-- is 65536 over the golden ratio, spreads the sample evenly without following any period in the rows.
CREATE PROCEDURE Columns_Share
    @run   int,
    @size  int,
    @share float OUTPUT
READ ONLY
AS
BEGIN
    SET @share = SELECT min(1.0, @size / max(1.0, total(Size))) FROM docword_cluster WHERE Run = @run;
END

-- A cluster's documents by the values of a column; then the whole run's, from a sample if it is large.
CREATE PROCEDURE Explore_Breakdown
    @run     int,
    @cluster int,
    @path    text = NULL,
    @grain   text = 'value'
READ ONLY
AS
BEGIN
    SELECT value_group(iif(@path IS NULL, Label, json_extract(Fields, @path)), @grain) AS Value, count(*) AS Size
    FROM RunDocCluster WHERE Run = @run AND Cluster = @cluster
    GROUP BY 1 ORDER BY Size DESC, Value LIMIT 1000;

    DECLARE @share float;
    EXEC Columns_Share @run, 20000, @share OUTPUT;

    SELECT value_group(iif(@path IS NULL, d.Label, json_extract(d.Fields, @path)), @grain) AS Value,
           1.0 * count(*) / sum(count(*)) OVER () AS Share
    FROM docword_member m CROSS JOIN DocText d ON d.Doc = m.Doc
    WHERE m.Run = @run AND m.Cluster IS NOT NULL AND m.Doc * 40503 % 65536 < 65536 * @share
    GROUP BY 1 ORDER BY Share DESC LIMIT 1000;
END

-- Every cluster against the values of a column. A column with a value for each document would fill
-- the page, so only the largest cells are given.
CREATE PROCEDURE Explore_Table
    @run   int,
    @path  text = NULL,
    @grain text = 'value'
READ ONLY
AS
BEGIN
    SELECT m.Cluster, value_group(iif(@path IS NULL, d.Label, json_extract(d.Fields, @path)), @grain) AS Value,
           count(*) AS Size
    FROM docword_member m CROSS JOIN DocText d ON d.Doc = m.Doc
    WHERE m.Run = @run AND m.Cluster IS NOT NULL
    GROUP BY 1, 2 ORDER BY Size DESC LIMIT 20000;
END
