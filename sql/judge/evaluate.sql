-- Measures a run (thesis 4.6), and returns its number. The measures go to ClusterScore, and each
-- document's silhouette to DocSilhouette. docs/evaluate.md defines them.
CREATE PROCEDURE Evaluate
    @run       any = NULL,
    @label     text = NULL,    -- the member of Fields that holds the known classes; by default, Label
    @weighting text = 'tfidf'  -- the weights on which silhouettes are measured
AS
BEGIN
    EXEC Run_Find @run OUTPUT;
    EXEC Vectors_CheckWeighting @weighting;

    DECLARE @docs object;
    EXEC Evaluate_Read @run, @docs OUTPUT;
    DECLARE @clusters object = (SELECT doc_clusters(Doc, Cluster) FROM docword_member WHERE Run = @run);
    EXEC Measure_Labels @label;
    EXEC Measure_Clusters unit_weights(@docs, @weighting), hard_members(@docs, @clusters), @run;

    DELETE FROM docword_score WHERE Run = @run AND Measure IN (SELECT Measure FROM docword_measure);
    INSERT INTO docword_score (Run, Cluster, Measure, Value)
    SELECT @run, Cluster, Measure, Value FROM docword_measure WHERE Value IS NOT NULL;

    INSERT OR REPLACE INTO docword_silhouette (Run, Doc, Cluster, Silhouette, Neighbour)
    SELECT @run, Doc, Cluster, Silhouette, Neighbour FROM docword_judged;
    RETURN @run;
END

-- Selects the documents that have a cluster in a run, and reads them on the words of its model.
CREATE PROCEDURE Evaluate_Read
    @run  int,
    @docs object OUTPUT
AS
BEGIN
    DECLARE @corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @run);
    EXEC Corpus_Refresh;
    EXEC Run_ClearSelection;
    INSERT INTO docword_selected SELECT Doc FROM docword_member WHERE Run = @run AND Cluster IS NOT NULL;

    DECLARE @model object;
    EXEC Run_Load @run, @model OUTPUT;
    EXEC Run_ClearBatch;
    INSERT INTO docword_batch SELECT Doc FROM docword_selected;
    EXEC Run_ReadWords @model, @corpus, @docs OUTPUT;
    IF (matrix_documents(@docs) = 0)
        THROW printf('run %d has no document with both a cluster and a word of its model', @run);
END

-- Gives the measures that Evaluate stored: of the whole run, of each cluster or of each document.
CREATE PROCEDURE Evaluate_Show
    @run any = NULL,
    @by  text = 'run'
READ ONLY
AS
BEGIN
    EXEC Run_Find @run OUTPUT;

    IF (@by = 'run')
        SELECT Measure,
               iif(Measure IN ('documents', 'clusters', 'labelled'), CAST(Value AS INTEGER), Value) AS Value
        FROM docword_score WHERE Run = @run AND Cluster IS NULL ORDER BY rowid;
    ELSE IF (@by = 'cluster')
        SELECT c.Cluster, c.Name, c.Size,
               max(s.Value) FILTER (WHERE s.Measure = 'silhouette') AS Silhouette,
               max(s.Value) FILTER (WHERE s.Measure = 'coherence') AS Coherence,
               max(s.Value) FILTER (WHERE s.Measure = 'purity') AS Purity,
               max(s.Value) FILTER (WHERE s.Measure = 'entropy') AS Entropy
        FROM docword_cluster c LEFT JOIN docword_score s ON s.Run = c.Run AND s.Cluster = c.Cluster
        WHERE c.Run = @run GROUP BY c.Cluster ORDER BY c.Cluster;
    ELSE IF (@by = 'document')
        SELECT Doc, Name, Cluster, Silhouette, Neighbour FROM RunDocSilhouette
        WHERE Run = @run ORDER BY Cluster, Silhouette DESC, Name;
    ELSE
        THROW '@by must be run, cluster or document, not ' || @by;
END
