-- Clusters with each k of a range (thesis 5.3), and keeps a row of measures for each in ClusterSweep.
-- It makes no run, and returns the sweep's number. What does not depend on k is done once.
CREATE PROCEDURE Sweep
    @k_min      int = 2,
    @k_max      int = NULL,   -- by default, 20 or @k_min
    @step       int = 1,
    @method     text = 'em',  -- or 'pam' or 'kmeans'
    @seed       int = 0,
    @corpus     text = NULL,
    @where      text = NULL,
    @label      text = NULL,  -- as in Evaluate
    @max_iter   int = NULL,
    @threshold  float = NULL,
    LIKE PAM_Vectors,
    LIKE PAM_Fit,
    LIKE Vectors_Truncate,
    LIKE Embed_Begin
AS
BEGIN
    SET @method, @k_max = lower(@method), coalesce(@k_max, max(20, @k_min));
    EXEC Sweep_Check *;

    DECLARE @k numeric = @k_min, @docs object, @used object;
    EXEC Embed_Begin @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, @mixes = (@method = 'em'), *;
    EXEC Vectors_Truncate @docs, @used OUTPUT, *;
    EXEC Measure_Labels @label;
    SET @name = NULL;  -- A name may choose the corpus, but no fit continues its run.
    IF (@k_max > matrix_distinct(@docs))
    BEGIN
        SET @k_max = matrix_distinct(@docs);
        PRINT printf('The sweep ends by k = %d, the number of distinct documents.', @k_max);
    END

    DECLARE @points object, @vectors object, @weights object, @matrix object, @partition object;
    DECLARE @members object, @scorer object, @yardstick object = unit_weights(@docs, 'tfidf');
    EXEC Sweep_Share @used, @points OUTPUT, @vectors OUTPUT, @weights OUTPUT, *;

    DECLARE @sweep int = (SELECT coalesce(max(Sweep), 0) + 1 FROM ClusterSweep);
    WHILE (@k <= @k_max)
    BEGIN
        PROGRESS 'Trying k = ' || @k;
        SET @members = NULL;
        IF (@method = 'pam')
        BEGIN
            -- The default dimensions grow with k, so they need a matrix of their own.
            IF (is_object(@points))
            BEGIN
                SET @matrix = NULL;
                EXEC PAM_Vectors @used, @k, @vectors OUTPUT, *;
            END
            EXEC PAM_Fit @used, @k, @vectors, @weights, @matrix OUTPUT, @partition OUTPUT, *;
            SET @members = partition_members(@partition);
        END
        ELSE IF (@classic)
            EXEC EM_Classic @weights, @k, @members OUTPUT, *;
        ELSE IF (@method = 'em')
        BEGIN
            EXEC EM_Fit @used, @k OUTPUT, @members OUTPUT, @scorer OUTPUT, *;
            EXEC Sweep_Place @used, @scorer, @members OUTPUT;
        END
        ELSE
        BEGIN
            EXEC KMeans_Fit @used, @vectors, @k OUTPUT, @members OUTPUT, *;
            EXEC Sweep_Place @used, centre_scorer(@used, @vectors, kmeans_centres(@vectors, @members)), @members OUTPUT;
        END

        EXEC Measure_Clusters @yardstick, @members;
        EXEC Sweep_Store @sweep, @corpus, @method, @k;
        SET @k = @k + @step;
    END
    RETURN @sweep;
END

-- Refuses a range that is empty, and options that the method does not have.
CREATE PROCEDURE Sweep_Check
    @k_min      int,
    @k_max      int,
    @step       int,
    @method     text,
    @classic    bit,
    @dimensions int
AS
BEGIN
    IF (@method NOT IN ('em', 'pam', 'kmeans'))
        THROW '@method must be em, pam or kmeans, not ' || @method;
    IF (@k_min > @k_max OR @step < 1)
        THROW printf('there is no k from %d to %d in steps of %d', @k_min, @k_max, @step);
    IF (@method = 'kmeans' AND @classic)
        THROW 'k-means has no classic edition';
    IF (@method = 'em' AND @dimensions IS NOT NULL)
        THROW '@dimensions (--dimensions) is for PAM and k-means';
END

-- The work that serves every k: the weights, and one SVD whose first dimensions serve a smaller k.
CREATE PROCEDURE Sweep_Share
    @docs       object,
    @points     object OUTPUT,
    @vectors    object OUTPUT,
    @weights    object OUTPUT,
    @method     text,
    @k_max      int,
    @seed       int,
    @classic    bit,
    @weighting  text,
    @dimensions int
AS
BEGIN
    IF (@method = 'pam')
        EXEC PAM_Vectors @docs, @k_max, @vectors OUTPUT, @weights OUTPUT, *;
    ELSE IF (@method = 'kmeans')
        EXEC Vectors_Make @docs, @vectors OUTPUT, *;
    ELSE
        EXEC EM_Weigh @docs, @classic, @weighting, @weights OUTPUT;

    IF (@classic)
        RETURN;
    IF (@method <> 'pam')
        EXEC Vectors_OfWords @docs, @points OUTPUT, @seed, @dimensions = min(max(2 * @k_max, 32), 200);
    ELSE IF (@dimensions IS NULL)
        SET @points = @vectors;
END

-- The clusters that a run would store: each document where the model places it, and none left empty.
CREATE PROCEDURE Sweep_Place
    @docs    object,
    @scorer  object,
    @members object OUTPUT
AS
BEGIN
    DECLARE @model object, @placed object;
    EXEC Run_Model NULL, @docs, @scorer, NULL, 1, @model OUTPUT, @placed OUTPUT;
    SET @members = placed_members(@placed);
END

-- Turns the whole clustering's measures into one row.
CREATE PROCEDURE Sweep_Store
    @sweep  int,
    @corpus text,
    @method text,
    @k      int
AS
BEGIN
    INSERT INTO ClusterSweep (Sweep, Corpus, Method, K, Clusters, Silhouette, Coherence, Purity, Entropy, NMI, ARI,
                              SilhouetteUnweighted, PurityUnweighted, EntropyUnweighted, Options)
    SELECT @sweep, @corpus, @method, @k,
           max(Value) FILTER (WHERE Measure = 'clusters'),
           max(Value) FILTER (WHERE Measure = 'silhouette'),
           max(Value) FILTER (WHERE Measure = 'coherence'),
           max(Value) FILTER (WHERE Measure = 'purity'),
           max(Value) FILTER (WHERE Measure = 'entropy'),
           max(Value) FILTER (WHERE Measure = 'nmi'),
           max(Value) FILTER (WHERE Measure = 'ari'),
           max(Value) FILTER (WHERE Measure = 'silhouette_unweighted'),
           max(Value) FILTER (WHERE Measure = 'purity_unweighted'),
           max(Value) FILTER (WHERE Measure = 'entropy_unweighted'),
           @call_arguments
    FROM docword_measure WHERE Cluster IS NULL;
END

-- Gives the rows of a sweep, by default the latest. Without labels, it leaves out the measures that need them.
CREATE PROCEDURE Sweep_Show
    @sweep int = NULL
READ ONLY
AS
BEGIN
    SET @sweep = coalesce(@sweep, (SELECT max(Sweep) FROM ClusterSweep));
    IF (EXISTS (SELECT 1 FROM ClusterSweep WHERE Sweep = @sweep AND Purity IS NOT NULL))
        SELECT K, Clusters, Silhouette, Coherence, Purity, Entropy, NMI, ARI
        FROM ClusterSweep WHERE Sweep = @sweep ORDER BY K;
    ELSE
        SELECT K, Clusters, Silhouette, Coherence FROM ClusterSweep WHERE Sweep = @sweep ORDER BY K;
END
