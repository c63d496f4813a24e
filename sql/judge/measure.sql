-- Puts the known class of each selected document that has one in the temporary table docword_class.
CREATE PROCEDURE Measure_Labels
    @label text  -- a member of Fields, or NULL for the column Label
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_class (Doc INTEGER PRIMARY KEY, Label TEXT);
    DELETE FROM docword_class;

    IF (@label IS NOT NULL)
        INSERT OR IGNORE INTO docword_class
        SELECT s.Doc, f.value FROM docword_selected s CROSS JOIN DocText d ON d.Doc = s.Doc, json_each(d.Fields) f
        WHERE f.key = @label COLLATE NOCASE AND f.value <> '';

    IF (lower(coalesce(@label, 'label')) = 'label' AND NOT EXISTS (SELECT 1 FROM docword_class))
        INSERT INTO docword_class
        SELECT s.Doc, d.Label FROM docword_selected s CROSS JOIN DocText d ON d.Doc = s.Doc WHERE d.Label <> '';

    IF (@label IS NOT NULL AND NOT EXISTS (SELECT 1 FROM docword_class))
        THROW 'no document has a value in the field ' || @label || '. Leave out @label (--label) to use their labels';
END

-- Fills two temporary tables: docword_judged with a row for each document, and docword_measure with
-- the measures of each cluster and, under no cluster, of them all. A measure that does not exist is NULL.
CREATE PROCEDURE Measure_Clusters
    @weights object,
    @members object,
    @run     int = NULL  -- a run whose documents count even where they have no word left
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_judged
        (Doc INTEGER PRIMARY KEY, Cluster INTEGER, Silhouette REAL, Neighbour INTEGER);
    CREATE TEMP TABLE IF NOT EXISTS docword_measure (Cluster INTEGER, Measure TEXT, Value REAL, Size INTEGER);
    DELETE FROM docword_judged;
    DELETE FROM docword_measure;

    DECLARE @sums object = cluster_sums(@weights, @members);
    INSERT INTO docword_judged SELECT Doc, Cluster, Silhouette, Neighbour FROM silhouette_rows(@sums);
    INSERT OR IGNORE INTO docword_judged (Doc, Cluster)
    SELECT Doc, Cluster FROM docword_member WHERE Run = @run AND Cluster IS NOT NULL;

    INSERT INTO docword_measure (Measure, Value)
    VALUES ('documents', (SELECT count(*) FROM docword_judged)),
           ('clusters', (SELECT count(DISTINCT Cluster) FROM docword_judged));

    INSERT INTO docword_measure (Cluster, Measure, Value, Size)
    SELECT Cluster, 'silhouette', avg(Silhouette), count(Silhouette) FROM docword_judged GROUP BY Cluster;
    EXEC Measure_Average 'silhouette';

    INSERT INTO docword_measure (Cluster, Measure, Value)
    SELECT Cluster, 'coherence', Coherence FROM coherence_rows(@sums);
    INSERT INTO docword_measure (Measure, Value)
    SELECT 'coherence', avg(Value) FROM docword_measure WHERE Measure = 'coherence';

    CREATE TEMP TABLE IF NOT EXISTS docword_crosstab (Cluster INTEGER, Label TEXT, Docs REAL);
    DELETE FROM docword_crosstab;
    INSERT INTO docword_crosstab
    SELECT Cluster, Label, count(*) FROM docword_judged JOIN docword_class USING (Doc) GROUP BY Cluster, Label;

    INSERT INTO docword_measure (Measure, Value) SELECT 'labelled', sum(Docs) FROM docword_crosstab;
    EXEC Measure_Purity;
    EXEC Measure_Agreement;
END

-- Averages a measure over the clusters in both ways: weighted by their sizes, and plainly.
CREATE PROCEDURE Measure_Average
    @measure text
AS
BEGIN
    INSERT INTO docword_measure (Measure, Value)
    WITH Part AS (SELECT Value, Size FROM docword_measure WHERE Measure = @measure AND Value IS NOT NULL)
    SELECT @measure, sum(Value * Size) / sum(Size) FROM Part
    UNION ALL
    SELECT @measure || '_unweighted', avg(Value) FROM Part;
END

-- With p the share of a cluster's documents that are in a class, and c classes (thesis 4.6.1 and 4.6.2):
--
--     purity = max p        entropy = −Σ p ln p / ln c
CREATE PROCEDURE Measure_Purity
AS
BEGIN
    DECLARE @classes int = (SELECT count(DISTINCT Label) FROM docword_crosstab);

    INSERT INTO docword_measure (Cluster, Measure, Value, Size)
    SELECT Cluster, 'purity', max(Docs) / sum(Docs), sum(Docs) FROM docword_crosstab GROUP BY Cluster;
    EXEC Measure_Average 'purity';

    INSERT INTO docword_measure (Cluster, Measure, Value, Size)
    WITH Share AS (SELECT Cluster, Docs, Docs / sum(Docs) OVER (PARTITION BY Cluster) AS p FROM docword_crosstab)
    SELECT Cluster, 'entropy', sum(p * ln(1 / p)) / ln(max(@classes, 2)), sum(Docs) FROM Share GROUP BY Cluster;
    EXEC Measure_Average 'entropy';
END

-- How far the clusters K and the classes C agree. H is entropy; a pair is two documents of one group.
--
--     NMI = 2 (H(K) + H(C) − H(K, C)) / (H(K) + H(C))
--     ARI = (pairs in both − expected) / (mean of the pairs in K and in C − expected)
--
-- Where a denominator is zero, clusters and classes are the same, and the measure is 1.
CREATE PROCEDURE Measure_Agreement
AS
BEGIN
    DECLARE @n float = (SELECT sum(Docs) FROM docword_crosstab);

    INSERT INTO docword_measure (Measure, Value)
    WITH Part (Kind, Docs) AS (
        SELECT 'K', sum(Docs) FROM docword_crosstab GROUP BY Cluster
        UNION ALL SELECT 'C', sum(Docs) FROM docword_crosstab GROUP BY Label
        UNION ALL SELECT 'both', Docs FROM docword_crosstab
    ),
    Summary AS (
        SELECT Kind, sum(Docs / @n * ln(@n / Docs)) AS H, sum(Docs * (Docs - 1) / 2) AS Pairs FROM Part GROUP BY Kind
    ),
    Term AS (
        SELECT max(k.H + c.H - b.H, 0) AS Information, (k.H + c.H) / 2 AS MeanH,
               b.Pairs, (k.Pairs + c.Pairs) / 2 AS MeanPairs, k.Pairs / (@n * (@n - 1) / 2) * c.Pairs AS Expected
        FROM Summary k, Summary c, Summary b WHERE k.Kind = 'K' AND c.Kind = 'C' AND b.Kind = 'both'
    )
    SELECT 'nmi', (SELECT coalesce(Information / MeanH, 1) FROM Term)
    UNION ALL
    SELECT 'ari', (SELECT coalesce((Pairs - Expected) / (MeanPairs - Expected), 1) FROM Term);
END
