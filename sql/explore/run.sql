-- Every run, newest first.
CREATE PROCEDURE Explore_Runs
READ ONLY
AS
BEGIN
    SELECT r.Run, r.Name, r.GivenName, r.Corpus, r.Method, r.Kind, r.Edit, r.Selection, r.Parent, r.Created,
           count(c.Cluster) AS Clusters, total(c.Size) AS Documents,
           r.Run = (SELECT CurrentRun FROM docword_state) AS IsCurrent,
           (SELECT group_concat(p.Name, ' + ') FROM json_each(r.Selection, '$.clusters') chosen
            JOIN docword_cluster p ON p.Run = r.Parent AND p.Cluster = chosen.value) AS Gathered
    FROM ClusterRun r LEFT JOIN docword_cluster c ON c.Run = r.Run
    GROUP BY r.Run ORDER BY r.Run DESC;
END

-- A run's clusters, largest first. Their unplaced documents are counted apart, in Explore_Overview.
CREATE PROCEDURE Explore_Clusters
    @run any = NULL
READ ONLY
AS
BEGIN
    EXEC Run_Find @run OUTPUT;

    SELECT Cluster, Name, Size - Unplaced AS Size, Keywords FROM RunClusterSummary
    WHERE Run = @run ORDER BY 3 DESC, Cluster;
END

-- What a run's clusters leave out, by reason; then the run's measures.
CREATE PROCEDURE Explore_Overview
    @run any = NULL
READ ONLY
AS
BEGIN
    EXEC Run_Find @run OUTPUT;

    SELECT coalesce(Status, 'unplaced') AS Status, count(*) AS Size,
           coalesce(Status, '') NOT IN ('blank', 'no words', 'non-answer') AS Answered
    FROM docword_member WHERE Run = @run AND (Cluster IS NULL OR Status = 'unplaced')
    GROUP BY 1 ORDER BY Answered DESC, Size DESC;

    SELECT Measure, Value FROM RunClusterScore WHERE Run = @run AND Cluster IS NULL AND Value IS NOT NULL;
END

-- How the documents that two runs share are spread over the clusters of each.
CREATE PROCEDURE Explore_Compare
    @run   int,
    @other int
READ ONLY
AS
BEGIN
    SELECT a.Cluster, b.Cluster AS Value, count(*) AS Size
    FROM docword_member a CROSS JOIN docword_member b ON b.Run = @other AND b.Doc = a.Doc
    WHERE a.Run = @run AND a.Cluster IS NOT NULL
    GROUP BY 1, 2;
END

-- The latest sweep of a corpus.
CREATE PROCEDURE Explore_Sweep
    @corpus text
READ ONLY
AS
BEGIN
    SELECT K, Method, Silhouette, Coherence, NMI, Purity FROM ClusterSweep
    WHERE Sweep = (SELECT max(Sweep) FROM ClusterSweep WHERE Corpus = @corpus) ORDER BY K;
END

-- What the explorer does after making a run. Browsing leaves the current run alone, so the new run
-- stays current only if it is an edit of the run that was.
CREATE PROCEDURE Browse_KeepCurrent
    @was int
AS
BEGIN
    UPDATE docword_state SET CurrentRun = @was
    WHERE @was IS NOT NULL AND CurrentRun NOT IN (SELECT Run FROM ClusterRun WHERE Kind = 'edit' AND Parent = @was);
END
