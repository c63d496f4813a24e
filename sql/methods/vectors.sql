-- Truncation (thesis chapter 6): keeps only the heaviest words of each document.
CREATE PROCEDURE Vectors_Truncate
    @docs     object,
    @used     object OUTPUT,
    @truncate int = NULL  -- how many words a document keeps; by default, all
AS
BEGIN
    IF (@truncate < 1)
        THROW '@truncate (--truncate) must be at least 1, not ' || @truncate;
    SET @used = @docs;
    IF (@truncate IS NOT NULL)
        SET @used = matrix_truncated(@docs, @truncate);
END

-- Documents at unit length, for the methods that compare by cosine: their embeddings, if they have any.
CREATE PROCEDURE Vectors_Make
    @docs    object,
    @vectors object OUTPUT,
    LIKE Vectors_OfWords
AS
BEGIN
    SET @vectors = embedding_points(@docs);
    IF (NOT is_object(@vectors))
        EXEC Vectors_OfWords @docs, @vectors OUTPUT, *;
END

-- Documents at unit length, on their words or on LSA dimensions.
CREATE PROCEDURE Vectors_OfWords
    @docs       object,
    @vectors    object OUTPUT,
    @seed       int = 0,
    @weighting  text = 'log_tfidf',
    @dimensions int = 0  -- 0 keeps the words
AS
BEGIN
    EXEC Vectors_CheckWeighting @weighting;
    IF (@dimensions NOT BETWEEN 0 AND 1000)
        THROW '@dimensions (--dimensions) must be from 0 to 1000, not ' || @dimensions;

    SET @vectors = unit_vectors(@docs, @weighting);
    IF (@dimensions = 0)
        RETURN;

    -- A rough SVD mixes the topics of short texts, so it gets as many iterations as are cheap.
    DECLARE @work int = @dimensions * (matrix_entries(@docs) + @dimensions * matrix_words(@docs));
    SET @vectors = lsa(@vectors, @dimensions, max(2, min(40, 50000000 / @work)), @seed);
END

-- Refuses a weighting that is not one of the thesis's four (3.5), or ours.
CREATE PROCEDURE Vectors_CheckWeighting
    @weighting text
AS
BEGIN
    IF (@weighting NOT IN ('boolean', 'tf', 'tfidf', 'tfidf_max', 'log_tfidf'))
        THROW '@weighting must be boolean, tf, tfidf, tfidf_max or log_tfidf, not ' || @weighting;
END
