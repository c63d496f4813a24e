-- Fits spherical k-means to a matrix's vectors. With no @k, it chooses one.
CREATE PROCEDURE KMeans_Fit
    @docs     object,
    @vectors  object,
    @k        numeric OUTPUT,
    @members  object OUTPUT,
    @seed     int = 0,
    @corpus   text = NULL,
    @name     text = NULL,
    @points   object = NULL,  -- LSA dimensions that the caller has already: at least 2k of them
    @max_iter int = 30,
    LIKE Run_Steer
AS
BEGIN
    DECLARE @fixed object;
    EXEC Run_Steer @docs, @corpus, @name, @k OUTPUT, @members OUTPUT, @fixed OUTPUT, *;
    IF (@k IS NULL)
        EXEC Run_ChooseK @docs, @seed, @k OUTPUT;
    IF (NOT is_object(@members))
        EXEC KMeans_Start @docs, @k, @seed, @members OUTPUT, @points;
    EXEC KMeans_Iterate @vectors, @max_iter, 0.001, @members OUTPUT, @fixed;
END

-- The first clusters: the best of a few runs of k-means on LSA dimensions.
CREATE PROCEDURE KMeans_Start
    @docs    object,
    @k       int,
    @seed    int,
    @members object OUTPUT,
    @points  object = NULL
AS
BEGIN
    PROGRESS 'Finding a start';
    IF (is_embedded(@docs))
        SET @points = embedding_points(@docs, min(max(16, 2 * @k), 200), @seed);
    ELSE IF (is_object(@points))
        SET @points = first_dimensions(@points, 2 * @k);
    ELSE
        SET @points = lsa(tf_idf(@docs), min(2 * @k, 200), 2, @seed);
    EXEC KMeans_Best @points, @k, @seed, max(3, min(20, 10000 / matrix_documents(@docs))), @members OUTPUT;
END

-- Runs k-means from several k-means++ seedings, and keeps the tightest clusters. A sample of the
-- points places the centres about as well as all of them, and a smaller one the seeds.
CREATE PROCEDURE KMeans_Best
    @vectors object,
    @k       int,
    @seed    int,
    @starts  int,
    @members object OUTPUT
AS
BEGIN
    DECLARE @sample object = sample_points(@vectors, max(1500, min(100 * @k, 2000 + 30 * @k)));
    DECLARE @candidates object = sample_points(@sample, max(1500, 12 * @k));
    DECLARE @start int = 0, @tried object;
    WHILE (@start < @starts)
    BEGIN
        SET @tried = kmeans_assign(@sample, kmeans_seeds(@candidates, @k, @seed % 1000000007 * 1000 + @start));
        EXEC KMeans_Iterate @sample, 15, 0.02, @tried OUTPUT;
        IF (@start = 0 OR members_fit(@tried) > members_fit(@members))
            SET @members = @tried;
        SET @start = @start + 1;
    END
    SET @members = kmeans_assign(@vectors, kmeans_centres(@sample, @members));
END

-- Lloyd's loop: move each centre to its cluster's mean, and each document to its nearest centre.
CREATE PROCEDURE KMeans_Iterate
    @vectors   object,
    @max_iter  int,
    @threshold float,  -- stop when no more than this share of the documents moves
    @members   object OUTPUT,
    @fixed     object = NULL  -- documents that are held in their clusters
AS
BEGIN
    DECLARE @i int = 0, @centres object, @previous object;
    WHILE (@i < @max_iter)
    BEGIN
        SET @previous = @members;
        SET @centres = kmeans_centres(@vectors, @members);
        SET @members = members_holding(kmeans_assign(@vectors, @centres), @fixed);
        IF (members_moved(@members, @previous) <= @threshold) BREAK;
        SET @i = @i + 1;
    END
END
