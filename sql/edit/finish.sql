-- What every edit of the clusters does last: makes the model agree with the clusters in docword_member
-- and docword_pin, scores each document again, and describes the clusters again.
CREATE PROCEDURE Edit_Finish
    @run   int,
    @model object
AS
BEGIN
    DECLARE @corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @run), @docs object, @known object;
    EXEC Edit_Select @run;
    EXEC Run_Matrix @corpus, @docs OUTPUT;
    EXEC Edit_ApplyPins @run, @docs, @model OUTPUT;

    EXEC Run_ClearBatch;
    INSERT INTO docword_batch SELECT Doc FROM docword_selected;
    EXEC Run_ReadBatch @model, @corpus, @known OUTPUT;
    EXEC Edit_Settle @run, @model, @known;
    EXEC Run_Name @run, @docs;

    SET @docs, @known = NULL, NULL;
    EXEC Run_PlaceDeferred @run, @corpus;

    -- The clusters are now the user's own, so no refit may choose k again.
    UPDATE ClusterRun SET Selection = json_set(Selection, '$.k_chosen_on', NULL) WHERE Run = @run;
    EXEC Edit_Report @run;
END

-- Selects a run's documents, but for those that wait for Assign. Past the memory budget, it selects a
-- sample, and leaves the others in docword_deferred.
CREATE PROCEDURE Edit_Select
    @run int
AS
BEGIN
    EXEC Run_ClearSelection;
    INSERT INTO docword_selected SELECT Doc FROM docword_member WHERE Run = @run AND Status IS NOT 'edited';
    EXEC Run_SampleLike @run;
    IF (NOT EXISTS (SELECT 1 FROM docword_deferred))
        RETURN;

    -- A sample would miss a small cluster, or a few pinned documents, so those are taken whole.
    INSERT INTO docword_selected
    WITH Member AS (
        SELECT Doc, sum(Doc IN docword_selected) OVER (PARTITION BY m.Cluster, p.Cluster) AS Sampled
        FROM docword_member m LEFT JOIN docword_pin p USING (Run, Doc)
        WHERE Run = @run
    )
    SELECT Doc FROM Member WHERE Sampled < 20 AND Doc IN docword_deferred;
    DELETE FROM docword_deferred WHERE Doc IN docword_selected;
END

-- Puts each pinned document in its cluster, and teaches the model to send texts like it there too.
CREATE PROCEDURE Edit_ApplyPins
    @run   int,
    @docs  object,
    @model object OUTPUT
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_misplaced (Doc INTEGER PRIMARY KEY, Cluster INTEGER);
    DELETE FROM docword_misplaced;
    INSERT INTO docword_misplaced
    SELECT p.Doc, p.Cluster FROM docword_pin p JOIN docword_member m USING (Run, Doc)
    WHERE Run = @run AND m.Cluster IS NOT p.Cluster AND m.Status IS NOT 'edited'
      AND p.Cluster IN (SELECT Cluster FROM docword_cluster WHERE Run = @run);

    UPDATE docword_member SET Cluster = x.Cluster, Component = NULL, Status = NULL
    FROM docword_misplaced x WHERE Run = @run AND docword_member.Doc = x.Doc;

    DECLARE @cluster int = (SELECT min(Cluster) FROM docword_misplaced), @component int, @sides object;
    WHILE (@cluster IS NOT NULL)
    BEGIN
        SET @component = SELECT c.Component FROM docword_component c WHERE c.Run = @run AND c.Cluster = @cluster
                         ORDER BY c.Component LIMIT 1;
        IF (@component IS NULL)
            INSERT INTO docword_component (Run, Component, Cluster) VALUES (@run, model_components(@model), @cluster);

        -- The moved documents are on one side, and those of all other clusters on the other.
        SET @sides = hard_members(@docs, (
            SELECT doc_clusters(Doc, Cluster = @cluster) FROM docword_selected CROSS JOIN docword_member USING (Doc)
            WHERE Run = @run AND (Cluster <> @cluster OR Doc IN (SELECT Doc FROM docword_misplaced))));
        SET @model = model_claiming(@model, @docs, @sides, @component);
        SET @cluster = SELECT min(Cluster) FROM docword_misplaced WHERE Cluster > @cluster;
    END
END

-- Retires the clusters that are empty, anchors the model, and stores it with the scores that it gives.
CREATE PROCEDURE Edit_Settle
    @run   int,
    @model object,
    @known object  -- the selected documents, in the model's words
AS
BEGIN
    EXEC Run_Recount @run;
    DECLARE @emptied text = (SELECT group_concat(Cluster, ', ') FROM docword_cluster WHERE Run = @run AND Size = 0);
    PRINT 'No document is left in cluster ' || @emptied || ', so its number is retired.';
    DELETE FROM docword_cluster WHERE Run = @run AND Size = 0;
    DELETE FROM docword_component
    WHERE Run = @run AND Cluster NOT IN (SELECT Cluster FROM docword_cluster WHERE Run = @run);

    EXEC Edit_Anchor @run, @known, @model OUTPUT;
    EXEC Run_Store @run, @model, @known, model_place(@model, @known);
    EXEC Run_HoldPins @run;
END

-- Anchors each document that the model would take from its pin, or from the cluster that it has in the run.
CREATE PROCEDURE Edit_Anchor
    @run   int,
    @known object,
    @model object OUTPUT
AS
BEGIN
    DECLARE @wanted object, @pinned object, @numbering object;
    SET @wanted, @pinned = SELECT doc_clusters(d.Doc, coalesce(p.Cluster, m.Cluster)), doc_clusters(d.Doc, p.Cluster)
                           FROM matrix_docs(@known) d
                           LEFT JOIN docword_member m ON m.Run = @run AND m.Doc = d.Doc
                           LEFT JOIN docword_pin p ON p.Run = @run AND p.Doc = d.Doc;
    SET @numbering = SELECT component_clusters(Component, Cluster) FROM docword_component WHERE Run = @run;
    SET @model = model_keeping(@model, @known, @numbering,
                               hard_members(@known, @wanted), hard_members(@known, @pinned));
END

-- Overrules the model for the pinned documents that it cannot tell from a copy, or knows no word of.
CREATE PROCEDURE Run_HoldPins
    @run int
AS
BEGIN
    UPDATE docword_member AS m
    SET Cluster = p.Cluster, Component = NULL, Status = NULL,
        Score = iif(m.SecondCluster = p.Cluster, m.SecondScore, 0),
        SecondCluster = m.Cluster, SecondScore = m.Score
    FROM docword_pin p
    WHERE p.Run = @run AND m.Run = @run AND m.Doc = p.Doc AND m.Cluster IS NOT p.Cluster AND m.Status IS NOT 'edited'
      AND p.Cluster IN (SELECT Cluster FROM docword_cluster WHERE Run = @run);
    EXEC Run_Recount @run;
END

CREATE PROCEDURE Run_Recount
    @run int
AS
BEGIN
    UPDATE docword_cluster SET Size = 0 WHERE Run = @run;
    UPDATE docword_cluster SET Size = counted.Size
    FROM (SELECT Cluster, count(*) AS Size FROM docword_member WHERE Run = @run GROUP BY Cluster) counted
    WHERE Run = @run AND docword_cluster.Cluster = counted.Cluster;
END
