-- Does what the appendix takes for granted (thesis 5.2): chooses the documents and their words,
-- fills PAM_DocSel, and weighs the words for each method.
--
--     EM_DocWord:   weight = TF
--     PAM_DocWord:  weight = TF · ln(n / DF)
CREATE PROCEDURE thesis.Prepare
    @seed      int = 0,
    @corpus    text = NULL,
    @where     text = NULL,
    @weighting text = NULL,  -- one weighting for both methods
    LIKE Vectors_Truncate,
    LIKE Run_Begin
AS
BEGIN
    DECLARE @k numeric, @docs object, @used object;
    EXEC Run_Begin @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, *;
    EXEC Vectors_Truncate @docs, @used OUTPUT, *;
    EXEC PAM_Clear;
    EXEC EM_Clear;

    INSERT INTO docword_prepared (Corpus, Seed, Selection, MinDf, MaxDf, Weighting, Truncate)
    VALUES (@corpus, @seed, (SELECT Selection FROM docword_selection), @min_df, @max_df, @weighting, @truncate);
    INSERT INTO docword_prepared_doc (Doc, Position) SELECT Doc, Position FROM matrix_positions(@docs);
    INSERT INTO PAM_DocSel (Doc, Position) SELECT Doc, Position FROM docword_prepared_doc;
    INSERT OR IGNORE INTO docword_prepared_doc (Doc) SELECT Doc FROM docword_selected;

    EXEC thesis.Prepare_Weights @used, coalesce(@weighting, 'tf');
    INSERT INTO EM_DocWord SELECT Doc, Word, Weight FROM docword_thesis_weight;
    EXEC thesis.Prepare_Weights @used, coalesce(@weighting, 'tfidf');
    INSERT INTO PAM_DocWord SELECT Doc, Word, Weight FROM docword_thesis_weight;
END

-- Turns counts into weights (thesis 3.5), with IDF = ln(n / DF):
--
--     boolean 1;  tf TF;  tfidf TF · IDF;  tfidf_max (TF / max TF) · (IDF / max IDF)
CREATE PROCEDURE thesis.Prepare_Weights
    @docs      object,
    @weighting text
AS
BEGIN
    EXEC Vectors_CheckWeighting @weighting;
    DECLARE @n float = matrix_documents(@docs);

    CREATE TEMP TABLE IF NOT EXISTS docword_thesis_weight (Doc INTEGER, Word INTEGER, Weight REAL);
    DELETE FROM docword_thesis_weight;
    INSERT INTO docword_thesis_weight
    WITH Term AS (SELECT Doc, Word, TF, DF, ln(@n / DF) AS IDF FROM matrix_terms(@docs))
    SELECT Doc, Word, CASE @weighting
               WHEN 'boolean'   THEN 1
               WHEN 'tf'        THEN TF
               WHEN 'tfidf'     THEN TF * IDF
               WHEN 'tfidf_max' THEN coalesce(TF / max(TF) OVER Document * IDF / max(IDF) OVER Document, 0)
               WHEN 'log_tfidf' THEN iif(TF > 1, 1 + ln(TF), TF) * ln((@n + 1) / DF)
           END
    FROM Term WINDOW Document AS (PARTITION BY Doc);
END

-- Packs the weights of each of a method's documents into one value, for cosine and log_prob.
CREATE PROCEDURE thesis.Prepare_Vectors
    @method text
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_thesis_vector (Doc INTEGER PRIMARY KEY, Vector BLOB);
    DELETE FROM docword_thesis_vector;

    IF (@method = 'pam')
        INSERT INTO docword_thesis_vector
        SELECT Doc, coalesce(word_vector(Word, Weight), '{}')
        FROM PAM_DocSel LEFT JOIN PAM_DocWord USING (Doc) GROUP BY Doc;
    ELSE
        INSERT INTO docword_thesis_vector
        SELECT Doc, coalesce(word_vector(Word, Weight), '{}')
        FROM EM_DocSel LEFT JOIN EM_DocWord USING (Doc) GROUP BY Doc;
END

-- What thesis.PAM and thesis.EM do first. They work on what thesis.Prepare left, unless that has
-- been saved or their call chooses documents or words of its own.
CREATE PROCEDURE thesis.Prepare_IfNeeded
    @method        text,
    @k             numeric OUTPUT,
    @alone         bit OUTPUT,  -- whether it had to prepare
    @seed          int = NULL,
    @latest_import bit = NULL,
    LIKE thesis.Prepare
AS
BEGIN
    SET @alone = NOT EXISTS (SELECT 1 FROM docword_prepared WHERE NOT Saved)
                 OR coalesce(@corpus, @where, @latest_import, @within, @clusters, @search) IS NOT NULL
                 OR coalesce(@min_df, @max_df, @weighting, @truncate) IS NOT NULL;
    IF (@alone)
        EXEC thesis.Prepare *;
    UPDATE docword_prepared SET Method = @method, Seed = coalesce(@seed, Seed);

    DECLARE @docs object;
    EXEC thesis.Prepare_Reload @docs OUTPUT;
    IF (@k IS NULL)
        EXEC Run_ChooseK @docs, (SELECT Seed FROM docword_prepared), @k OUTPUT;
    EXEC Run_CheckK @docs, @k OUTPUT;
END

-- Reads the prepared documents into a matrix again, since a matrix does not outlive its call.
CREATE PROCEDURE thesis.Prepare_Reload
    @docs object OUTPUT
AS
BEGIN
    EXEC Corpus_Refresh;
    EXEC Run_ClearSelection;
    INSERT INTO docword_selected SELECT Doc FROM docword_prepared_doc;
    INSERT INTO docword_selection (Selection) SELECT Selection FROM docword_prepared;

    DECLARE @corpus text, @min_df float, @max_df float;
    SET @corpus, @min_df, @max_df = SELECT Corpus, MinDf, MaxDf FROM docword_prepared;
    EXEC Run_Matrix @corpus, @docs OUTPUT, *;
END
