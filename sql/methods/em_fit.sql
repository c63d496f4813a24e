-- Fits the default mixture to a matrix. With no @k, it chooses one.
CREATE PROCEDURE EM_Fit
    @docs    object,
    @k       numeric OUTPUT,
    @members object OUTPUT,
    @scorer  object OUTPUT,
    @seed    int = 0,
    @corpus  text = NULL,
    @name    text = NULL,
    @points  object = NULL,  -- LSA dimensions that the caller has already: at least 2k of them
    LIKE EM_Iterate,
    LIKE Run_Steer
AS
BEGIN
    DECLARE @fixed object, @weights object = em_weights(@docs);
    EXEC Run_Steer @docs, @corpus, @name, @k OUTPUT, @members OUTPUT, @fixed OUTPUT, *;
    IF (@k IS NULL)
        EXEC Run_ChooseK @docs, @seed, @k OUTPUT;

    -- A tiny cluster says little of the words that it lacks. Unless it is smoothed more, a document
    -- that shares none of its words would rather be in an empty one.
    SET @smoothing = @smoothing * max(1, min(2, 20.0 * @k / matrix_documents(@docs)));

    IF (NOT is_object(@members))
        EXEC EM_Init @docs, @weights, @k, @seed, @members OUTPUT, @points, *;

    -- The rounds come in three stages. Each later one gives more weight to the words that tell the
    -- clusters so far apart. They are shared out evenly, and the first stages take any that are left.
    DECLARE @stage int = 0, @rounds int;
    WHILE (@stage < min(3, @max_iter))
    BEGIN
        IF (@stage > 0)
            SET @weights = em_focus(@weights, @members, @docs);
        SET @rounds = @max_iter / 3 + (@stage < @max_iter % 3);
        EXEC EM_Iterate @weights, @members OUTPUT, @max_iter = @rounds, *;
        SET @stage = @stage + 1;
    END
    SET @scorer = em_scorer(@weights, em_m_step(@weights, @members, @smoothing));
END

-- The first memberships. A large corpus finds them on a sample. A small one can afford several
-- starts, on more or fewer LSA dimensions, and keeps the likeliest.
CREATE PROCEDURE EM_Init
    @docs    object,
    @weights object,
    @k       int,
    @seed    int,
    @members object OUTPUT,
    @points  object = NULL,
    LIKE EM_Iterate
AS
BEGIN
    PROGRESS 'Finding a start';
    DECLARE @sample object = @docs;
    DECLARE @sample_size int = max(5000, 80 * @k, min(20000, matrix_documents(@docs) / 4));
    IF (matrix_documents(@docs) > 1.5 * @sample_size AND NOT is_object(@points))
    BEGIN
        SET @sample = matrix_sample(@docs, @sample_size);
        SET @weights = em_weights(@sample);
    END

    DECLARE @starts int = max(1, min(16, 150000 / (matrix_entries(@docs) + (15 + @k) * matrix_documents(@docs))));
    DECLARE @usual int = iif(@starts > 1, max(16, 2 * @k), max(24, 3 * @k / 2));
    IF (NOT is_object(@points))
        SET @points = lsa(tf_idf(@sample), min(200, iif(@starts > 1, max(24, 4 * @k), @usual)),
                          iif(@k < 40, 3, 2), @seed);

    DECLARE @start int = 0, @dimensions int, @tried object;
    WHILE (@start < @starts)
    BEGIN
        SET @dimensions = CASE @start % 3 WHEN 0 THEN @usual WHEN 1 THEN 4 * @k ELSE @k + 1 END;
        EXEC EM_Start @sample, @weights, first_dimensions(@points, @dimensions), @k,
                      @seed % 1000000007 * 100 + @start, @tried OUTPUT, *;
        IF (@starts > 1)
            EXEC EM_Iterate @weights, @tried OUTPUT, @max_iter = 3, *;
        IF (@start = 0 OR members_fit(@tried) > members_fit(@members))
            SET @members = @tried;
        SET @start = @start + 1;
    END
    SET @members = members_spread(@members, @docs);
END

-- One start. k-means tends to split one topic and join two others, and EM cannot undo that. So it
-- begins with half as many clusters again, and then dissolves those that the documents miss least.
CREATE PROCEDURE EM_Start
    @docs    object,
    @weights object,
    @points  object,
    @k       int,
    @seed    int,
    @members object OUTPUT,
    LIKE EM_Iterate
AS
BEGIN
    DECLARE @spare int = max(0, min((@k + 1) / 2, 100, matrix_distinct(@docs) / 2 - @k));
    EXEC Embed_Start @docs, @k, @seed, @points OUTPUT;
    EXEC KMeans_Best @points, @k + @spare, @seed, 1, @members OUTPUT;
    EXEC EM_Iterate @weights, @members OUTPUT, @max_iter = 2, *;

    DECLARE @mixture object;
    WHILE (members_k(@members) > @k)
    BEGIN
        SET @mixture = em_m_step(@weights, @members, @smoothing);
        SET @members = em_prune(@weights, @mixture, @members, @sharpness,
                                min(members_k(@members) - @k, (@spare + 3) / 4));
    END
END

-- Alternates the two steps until the clusters settle.
CREATE PROCEDURE EM_Iterate
    @weights   object,
    @members   object OUTPUT,
    @fixed     object = NULL,  -- documents that are held in their clusters
    @max_iter  int = 7,
    @threshold float = 0.003,  -- stop when no more than this share of the documents moves
    @smoothing float = 1,      -- A, as a multiple of the mean cluster's size; less past 20 clusters
    @sharpness float = 30      -- what the scores are multiplied by before the softmax
AS
BEGIN
    DECLARE @i int = 0, @mixture object, @previous object;
    WHILE (@i < @max_iter)
    BEGIN
        PROGRESS 'Clustering', @i, @max_iter;
        SET @previous = @members;
        SET @mixture = em_m_step(@weights, @members, @smoothing);
        SET @members = em_e_step(@weights, @mixture, @members, @sharpness);
        SET @members = members_holding(@members, @fixed);
        IF (members_moved(@members, @previous) <= @threshold) BREAK;
        SET @i = @i + 1;
    END
END
