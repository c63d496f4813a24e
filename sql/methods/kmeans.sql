-- Spherical k-means on TF-IDF vectors, started from LSA. Returns the run's number.
CREATE PROCEDURE KMeans
    @k        numeric = NULL,
    @seed     int = 0,
    @corpus   text = NULL,
    @where    text = NULL,
    @name     text = NULL,
    LIKE KMeans_Fit,
    LIKE Vectors_Make,
    LIKE Vectors_Truncate,
    LIKE Embed_Begin,
    LIKE Run_Save
AS
BEGIN
    DECLARE @docs object, @used object, @vectors object, @members object, @exact object, @run int;
    EXEC Embed_Begin @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, @mixes = 0, @classic = 0, *;
    EXEC Vectors_Truncate @docs, @used OUTPUT, *;
    EXEC Vectors_Make @used, @vectors OUTPUT, *;
    EXEC KMeans_Fit @used, @vectors, @k OUTPUT, @members OUTPUT, *;

    -- The model reads whole documents, so it may not place truncated ones as the fit did.
    IF (@truncate IS NOT NULL)
        SET @exact = @members;
    DECLARE @scorer object = centre_scorer(@docs, @vectors, kmeans_centres(@vectors, @members));
    EXEC Run_Save 'kmeans', @corpus, @docs, @scorer, @exact, @fill_empty = 1, @run = @run OUTPUT, *;
    RETURN @run;
END
