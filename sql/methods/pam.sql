-- Partitioning Around Medoids (thesis 4.4): a real document stands for each cluster. By default it
-- runs FasterPAM on LSA dimensions. docs/pam.md has the details. Returns the run's number.
CREATE PROCEDURE PAM
    @k              numeric = NULL,
    @max_iter       int = NULL,
    @last_swap_cost float OUTPUT,
    @seed           int = 0,
    @corpus         text = NULL,
    @where          text = NULL,
    @name           text = NULL,
    LIKE PAM_Vectors,
    LIKE PAM_Fit,
    LIKE Vectors_Truncate,
    LIKE PAM_Keep,
    LIKE Embed_Begin,
    LIKE Run_Steer,
    LIKE Run_Save
AS
BEGIN
    DECLARE @docs object, @used object, @vectors object, @weights object, @matrix object, @partition object, @run int;
    DECLARE @start object, @fixed object;
    EXEC Steer_Check *;
    EXEC Embed_Begin @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, @mixes = 0, *;
    EXEC Vectors_Truncate @docs, @used OUTPUT, *;
    IF (NOT @classic)
        EXEC Run_Steer @used, @corpus, @name, @k OUTPUT, @start OUTPUT, @fixed OUTPUT, *;
    IF (@k IS NULL)
        EXEC Run_ChooseK @docs, @seed, @k OUTPUT;
    EXEC PAM_Vectors @used, @k, @vectors OUTPUT, @weights OUTPUT, *;

    IF (is_object(@start))
    BEGIN
        EXEC PAM_Continue @used, @vectors, @start, @fixed, @partition OUTPUT, *;
        -- It needed no matrix, so one is made only for PAM_DissMat.
        IF (@keep_tables OR matrix_documents(@docs) <= 100)
            EXEC PAM_Fit @used, @k, @vectors, @weights, @matrix OUTPUT, @max_iter = 0, @tries = 1, *;
    END
    ELSE
        EXEC PAM_Fit @used, @k, @vectors, @weights, @matrix OUTPUT, @partition OUTPUT, @last_swap_cost OUTPUT, *;
    EXEC PAM_Keep @docs, @matrix, @partition, *;

    SET @matrix = NULL;
    EXEC PAM_Save @corpus, @docs, @vectors, @run OUTPUT, *;
    RETURN @run;
END

-- The vectors that PAM compares. On words, it also gives their weights in 64-bit floats.
CREATE PROCEDURE PAM_Vectors
    @docs       object,
    @k          int,
    @vectors    object OUTPUT,
    @weights    object OUTPUT,
    @points     object = NULL,  -- LSA dimensions that the caller has already, for a larger k
    @seed       int = 0,
    @classic    bit = 0,        -- the thesis's BUILD and SWAP, on the thesis's vectors
    @weighting  text = NULL,
    @dimensions int = NULL      -- of LSA; 0 keeps the words
AS
BEGIN
    IF (is_embedded(@docs))
    BEGIN
        SET @vectors = embedding_points(@docs);
        RETURN;
    END
    SET @weighting = coalesce(@weighting, iif(@classic, 'tfidf', 'log_tfidf'));

    -- Twice k is best, but in a tiny corpus the dimensions past k are mostly noise.
    SET @dimensions = coalesce(@dimensions, iif(@classic, 0, min(2 * @k, @k + matrix_documents(@docs) / 30, 200)));

    IF (is_object(@points))
        SET @vectors = first_dimensions(@points, @dimensions);
    ELSE
        EXEC Vectors_Make @docs, @vectors OUTPUT, *;
    IF (@dimensions = 0)
        SET @weights = unit_weights(@docs, @weighting);
END

-- Finds medoids a few times over, and keeps those with the least total dissimilarity. Where the
-- matrix would not fit in @memory, each try works on a sample that holds the best medoids so far,
-- as CLARA does (Kaufman and Rousseeuw, 1990).
CREATE PROCEDURE PAM_Fit
    @docs           object,
    @k              int,
    @vectors        object,
    @weights        object,
    @matrix         object OUTPUT,  -- pass it back to share it with another k
    @best           object OUTPUT,
    @last_swap_cost float OUTPUT,
    @seed           int = 0,
    @classic        bit = 0,
    @max_iter       int = 100,
    @memory         float = NULL,   -- megabytes for the matrix, at 8 bytes a pair
    @tries          int = 3
AS
BEGIN
    -- On LSA dimensions a small sample does as well as a large one, unless k is large.
    SET @memory = coalesce(@memory, iif(is_object(@weights) OR @k > 50, 256, 64));
    DECLARE @n int = matrix_documents(@docs);
    DECLARE @size int = min(@n, CAST(sqrt(max(@memory, 0) * 1e6 / 8) AS INTEGER));
    IF (@tries < 1)
        THROW '@tries must be at least 1, not ' || @tries;
    IF (@size < @k)
        THROW printf('@memory (--memory) = %g MB holds the pairs of %d documents, too few for k = %d',
                     @memory, @size, @k);
    IF (@size < @n AND NOT is_object(@best))  -- A sweep passes its last result back, and is told once.
        PRINT printf('All pairs of %,d documents would pass %g MB (--memory), so PAM works on samples of %,d.',
                     @n, @memory, @size);
    IF (@size = @n AND @classic)
        SET @tries = 1;

    DECLARE @try int = 0, @draw int, @medoids object, @cost float, @tried object;
    SET @best = NULL;
    WHILE (@try < @tries)
    BEGIN
        PROGRESS 'Clustering', @try, @tries;
        SET @draw = seeded_random(@seed, @try);
        IF (@size < @n OR NOT is_object(@matrix))
        BEGIN
            SET @matrix, @medoids = NULL, NULL;  -- so that two matrices are never held at once
            EXEC PAM_Compare @vectors, @weights, pam_sample(@docs, @size, @k, @draw, @best), @matrix OUTPUT;
        END

        IF (@classic)
            EXEC PAM_Classic @matrix, @k, @max_iter, @medoids OUTPUT, @cost OUTPUT;
        ELSE
            EXEC PAM_Faster @matrix, @k, @max_iter, @draw, @medoids OUTPUT, @cost OUTPUT;

        SET @tried = pam_partition(@docs, @vectors, @medoids);
        IF (@try = 0 OR partition_loss(@tried) < partition_loss(@best) - 1e-9)
            SET @best, @last_swap_cost = @tried, @cost;
        SET @try = @try + 1;
    END
END

-- The matrix of 1 − cosine between the documents of a sample.
CREATE PROCEDURE PAM_Compare
    @vectors object,
    @weights object,
    @sample  object,
    @matrix  object OUTPUT
AS
BEGIN
    IF (is_object(@weights))
        SET @matrix = word_dissimilarities(@weights, @sample);
    ELSE
        SET @matrix = point_dissimilarities(@vectors, @sample);
END

-- FasterPAM (Schubert and Rousseeuw, 2021): from random medoids, makes each helpful swap as soon as
-- it is found, until a whole pass over the documents finds none.
CREATE PROCEDURE PAM_Faster
    @matrix   object,
    @k        int,
    @max_iter int,
    @seed     int,
    @medoids  object OUTPUT,
    @cost     float OUTPUT  -- what the last pass changed the total dissimilarity by
AS
BEGIN
    DECLARE @passes int = 0, @before float;
    SET @medoids = pam_random_medoids(@matrix, @k, @seed);
    WHILE (@passes < @max_iter)
    BEGIN
        SET @before = pam_loss(@medoids);
        SET @medoids = pam_swap_eagerly(@medoids);
        SET @cost = pam_loss(@medoids) - @before;
        IF (@cost >= -1e-9) BREAK;
        SET @passes = @passes + 1;
    END
END

-- The thesis's BUILD and SWAP (4.4) on the kernels. It gives the same medoids as thesis.PAM.
CREATE PROCEDURE PAM_Classic
    @matrix   object,
    @k        int,
    @max_iter int,
    @medoids  object OUTPUT,
    @cost     float OUTPUT  -- of the last swap that was evaluated
AS
BEGIN
    DECLARE @built int = 0, @swaps int = 0, @swap object;
    SET @medoids = pam_no_medoids(@matrix);
    WHILE (@built < @k)
        SET @medoids, @built = pam_add_medoid(@medoids), @built + 1;

    WHILE (@swaps < @max_iter)
    BEGIN
        SET @swap = pam_best_swap(@medoids);
        SET @cost = pam_swap_cost(@swap);
        IF (coalesce(@cost, 0) >= -1e-9) BREAK;
        SET @medoids = pam_swap(@medoids, @swap);
        SET @swaps = @swaps + 1;
    END
END
