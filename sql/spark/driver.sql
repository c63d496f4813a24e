-- The steps of EM on Spark that run on the driver. docs/spark.md shows how they fit together.
--
-- Each step here and in worker.sql leaves its results in docword_spark_result (Name, Value), a table
-- of a scratch database that the caller attaches.

-- Fits EM to the sample, which is the latest import. Its model fixes the words and their weights,
-- and gives every other document its first cluster.
CREATE PROCEDURE Spark_Start
    @corpus text,
    @k      numeric = NULL,
    @seed   int = 0,
    LIKE Run_Matrix
AS
BEGIN
    DECLARE @docs object, @members object, @scorer object;
    EXEC Run_Begin @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, @latest_import = 1, *;
    EXEC EM_Fit @docs, @k OUTPUT, @members OUTPUT, @scorer OUTPUT, *;

    DECLARE @tokenizer text = (SELECT Tokenizer FROM docword_corpus WHERE Corpus = @corpus);
    INSERT INTO docword_spark_result VALUES ('model', model_bytes(model_new(@docs, @tokenizer, @scorer)));
END

-- The stopping rule of EM_Iterate, after @rounds rounds.
CREATE PROCEDURE Spark_Settled
    @sums   blob,
    @rounds int,
    LIKE EM_Iterate
AS
BEGIN
    INSERT INTO docword_spark_result VALUES ('settled', @rounds >= @max_iter OR spark_sums_moved(@sums) <= @threshold);
END

-- Takes the last M-step over all documents, and saves its model as a run on the sample.
CREATE PROCEDURE Spark_Save
    @model  blob,
    @sums   blob,
    @corpus text,
    LIKE Run_Matrix,
    LIKE EM_Iterate,
    LIKE Run_Save
AS
BEGIN
    DECLARE @k numeric, @docs object, @run int;
    EXEC Run_Begin @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, @latest_import = 1, *;

    DECLARE @weights object = spark_weights(spark_block(model_load(@model), @docs));
    DECLARE @scorer object = em_scorer(@weights, spark_m_step(@sums, @smoothing));
    EXEC Run_Save 'em', @corpus, @docs, @scorer, NULL, @fill_empty = 1, @run = @run OUTPUT, *;

    INSERT INTO docword_spark_result
    SELECT 'model', m.Bytes FROM ClusterRun r JOIN docword_model m ON m.Model = r.Model WHERE r.Run = @run;

    INSERT INTO docword_spark_result
    SELECT 'clusters', json_group_array(json_array(p.Component, c.Cluster, c.Name))
    FROM docword_component p
    JOIN docword_cluster c ON c.Run = p.Run AND c.Cluster = p.Cluster
    WHERE p.Run = @run;
END
