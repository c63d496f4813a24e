-- Spherical k-means on TF-IDF vectors, started from LSA. Returns the run's number.
CREATE PROCEDURE KMeans
    @k        numeric = NULL,
    @seed     int = 0,
    @corpus   text = NULL,
    @where    text = NULL,
    @name     text = NULL,
    LIKE KMeans_Fit,
    LIKE Run_Begin,
    LIKE Run_Save
AS
BEGIN
    DECLARE @docs object, @members object, @run int;
    EXEC Run_Begin @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, *;

    DECLARE @vectors object = tf_idf(@docs);
    EXEC KMeans_Fit @docs, @vectors, @k OUTPUT, @members OUTPUT, *;

    DECLARE @scorer object = centre_scorer(@vectors, kmeans_centres(@vectors, @members));
    EXEC Run_Save 'kmeans', @corpus, @docs, @scorer, NULL, @fill_empty = 1, @run = @run OUTPUT, *;
    RETURN @run;
END
