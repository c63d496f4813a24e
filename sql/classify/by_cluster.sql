-- The CDC paper's classifiers (section 2.6). In both, a document takes the topics of its cluster.
-- CM1 clusters the documents that do not teach, and ranks the topics by Jensen–Shannon divergence
-- from each cluster. CM2 clusters all the documents, and those that teach vote in their clusters.
CREATE PROCEDURE Classify_ByCluster
    @docs     object,
    @labels   object,
    @held_out object OUTPUT,  -- scores for the documents that were held out
    @scores   object OUTPUT,  -- and for those with no label
    @method   text = 'cm2',
    @folds    int = 5,
    LIKE Classify_Cluster
AS
BEGIN
    IF (@k IS NOT NULL)
        EXEC Run_CheckK @docs, @k OUTPUT;

    DECLARE @members object, @fold int, @tested int, @split object, @is_last bit = 0;
    IF (@method = 'cm2')
        EXEC Classify_Cluster @docs, @docs, @members OUTPUT, *;

    WHILE (NOT @is_last)
    BEGIN
        EXEC Classify_NextFold @labels, @folds, @fold OUTPUT, @tested OUTPUT, @split OUTPUT;
        IF (NOT is_object(@split))
            SET @split, @is_last = labels_split(@labels, NULL), 1;

        IF (@method = 'cm2')
            SET @scores = popular_topics(@split, @members);
        ELSE
        BEGIN
            DECLARE @untaught object = split_untaught(@docs, @split);
            IF (split_asked(@split) > 0)
                EXEC Classify_Cluster @docs, @untaught, @members OUTPUT, *;
            ELSE
                SET @members = split_members(@split);
            SET @scores = nearest_topics(@docs, @split, @members);
        END

        IF (NOT @is_last)
            SET @held_out = scores_append(@held_out, @scores);
    END
END

-- Clusters some of the documents with CDC, and saves no run.
CREATE PROCEDURE Classify_Cluster
    @docs       object,
    @part       object,         -- the documents to cluster
    @members    object OUTPUT,  -- a row for each of @docs
    @k          numeric = NULL,
    @classic    bit = 0,
    @max_length float = NULL,
    @seed       int = 0
AS
BEGIN
    DECLARE @scorer object;
    SET @k = min(@k, matrix_distinct(@part));
    EXEC CDC_FindMaxLength @part, @max_length OUTPUT;
    IF (@classic)
    BEGIN
        EXEC CDC_Clear;
        EXEC CDC_FitClassic @part, @k, @scorer OUTPUT, @max_length;
    END
    ELSE
        EXEC CDC_Fit @part, @k, NULL, NULL, @scorer OUTPUT, @max_length, @seed;

    DECLARE @placed object = model_place(model_new(@part, NULL, @scorer), @part);
    SET @members = hard_members(@docs, (SELECT doc_clusters(Doc, Component) FROM placed_rows(@part, @placed)));
END
