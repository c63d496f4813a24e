-- A stored run's model, and the cluster of each of its components.
CREATE PROCEDURE Run_Load
    @run       int,
    @model     object OUTPUT,
    @numbering object OUTPUT
READ ONLY
AS
BEGIN
    SET @model = SELECT model_load(Bytes) FROM ClusterRun JOIN docword_model USING (Model) WHERE Run = @run;
    SET @numbering = SELECT component_clusters(Component, Cluster) FROM docword_component WHERE Run = @run;
END

CREATE PROCEDURE Run_ClearBatch
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_batch (Doc INTEGER PRIMARY KEY);
    DELETE FROM docword_batch;
END

-- Puts the next of the selected documents in docword_batch, and reads them for a model. Run_ClearBatch
-- starts from the first. @docs is NULL when none is left.
CREATE PROCEDURE Run_NextBatch
    @model  object,
    @corpus text,
    @docs   object OUTPUT
AS
BEGIN
    DECLARE @last int = (SELECT coalesce(max(Doc), -9223372036854775807) FROM docword_batch);
    DELETE FROM docword_batch;
    INSERT INTO docword_batch SELECT Doc FROM docword_selected WHERE Doc > @last ORDER BY Doc LIMIT 50000;

    SET @docs = NULL;
    IF (EXISTS (SELECT 1 FROM docword_batch))
        EXEC Run_ReadBatch @model, @corpus, @docs OUTPUT;
END

-- Reads the documents in docword_batch as a model sees them: on its words, and with its embeddings.
CREATE PROCEDURE Run_ReadBatch
    @model  object,
    @corpus text,
    @docs   object OUTPUT
AS
BEGIN
    EXEC Run_ReadWords @model, @corpus, @docs OUTPUT;
    EXEC Embed_ForModel @model, @docs OUTPUT;
END

-- Reads the documents in docword_batch into a matrix of a model's words.
CREATE PROCEDURE Run_ReadWords
    @model  object,
    @corpus text,
    @docs   object OUTPUT
AS
BEGIN
    DECLARE @counts object, @words object, @reader object, @tokenizer text = model_tokenizer(@model);
    DECLARE @non_answers object;
    EXEC Answers_List @corpus, @non_answers OUTPUT;

    -- If the corpus's tokeniser has changed since the fit, DocWord is not what the model expects.
    IF (@tokenizer <> (SELECT Tokenizer FROM docword_corpus WHERE Corpus = @corpus))
    BEGIN
        SET @reader = text_reader(@tokenizer);
        SET @counts, @words =
            SELECT doc_counts(b.Doc, s.Word, s.Weight), word_list(s.Word, s.Stem)
            FROM docword_batch b CROSS JOIN DocText d ON d.Doc = b.Doc CROSS JOIN read_stems(@reader, d.Text) s
            WHERE NOT is_non_answer(@non_answers, d.Text);
    END
    ELSE
    BEGIN
        SET @counts = SELECT doc_counts(w.Doc, w.Word, w.Weight)
                      FROM docword_batch b LEFT JOIN DocText d ON d.Doc = b.Doc CROSS JOIN DocWord w ON w.Doc = b.Doc
                      WHERE NOT is_non_answer(@non_answers, d.Text);
        SET @words = SELECT word_list(Word, coalesce(Stem, Text)) FROM WordText
                     WHERE Corpus = @corpus OR (Corpus IS NULL AND @tokenizer IS NULL);
    END
    SET @docs = model_matrix(@model, @counts, @words);
END

-- Keeps a sample of the selected documents if they pass the memory budget that a run was fitted
-- with. The others go to docword_deferred.
CREATE PROCEDURE Run_SampleLike
    @run int
AS
BEGIN
    EXEC Run_Sample (SELECT json_extract(Options, '$.memory') FROM ClusterRun WHERE Run = @run);
END
