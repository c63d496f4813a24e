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
    IF (NOT is_object(@members))
        EXEC KMeans_Start @docs, @k, @seed, @members OUTPUT, @points;

    EXEC EM_Iterate @weights, @members OUTPUT, *;
    SET @scorer = em_scorer(@weights, em_m_step(@weights, @members, @smoothing));
END

-- Alternates the two steps until the clusters settle.
CREATE PROCEDURE EM_Iterate
    @weights   object,
    @members   object OUTPUT,
    @fixed     object = NULL,  -- documents that are held in their clusters
    @max_iter  int = 12,
    @threshold float = 0.002,  -- stop when no more than this share of the documents moves
    @smoothing float = 5,      -- A, as a multiple of the mean cluster's size
    @sharpness float = 40      -- what the scores are multiplied by before the softmax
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
