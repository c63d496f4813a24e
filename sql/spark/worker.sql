-- The steps of EM on Spark that run on the workers, each on one block of documents.

-- Tokenises the texts in docword_spark_text (Doc, Text), and keeps the words that a model knows.
CREATE PROCEDURE Spark_Matrix
    @fitted object,
    @docs   object OUTPUT
AS
BEGIN
    -- A worker has no corpus, so it knows only the non-answers that apply to all.
    DECLARE @non_answers object;
    EXEC Answers_List '', @non_answers OUTPUT;

    DECLARE @counter object = word_counter(model_tokenizer(@fitted), NULL, 1, @non_answers);
    DECLARE @waiting int = count_words(@counter, (SELECT text_batch(Doc, Text) FROM docword_spark_text), 1);
    DECLARE @counted object = all_counted(@counter);
    SET @docs = SELECT model_matrix(@fitted, counted_counts(@counted, doc_list(Doc)), counted_stems(@counted))
                FROM docword_spark_text;
END

-- Makes a block of the texts, and gives each document the cluster that the sample's model chooses.
CREATE PROCEDURE Spark_Prepare
    @model blob
AS
BEGIN
    DECLARE @fitted object = model_load(@model), @docs object;
    EXEC Spark_Matrix @fitted, @docs OUTPUT;

    DECLARE @block blob = spark_block(@fitted, @docs);
    DECLARE @first object = placed_members(model_place(@fitted, @docs));
    INSERT INTO docword_spark_result VALUES ('block', @block);
    EXEC Spark_Report spark_weights(@block), @first, @moved = 1;
END

-- One round of EM_Iterate. The M-step reads the sums of all blocks, and the E-step scores this one.
CREATE PROCEDURE Spark_Round
    @block   blob,
    @members blob,
    @sums    blob,
    LIKE EM_Iterate
AS
BEGIN
    DECLARE @weights object = spark_weights(@block), @previous object = spark_members_load(@members);
    DECLARE @mixture object = spark_m_step(@sums, @smoothing);
    DECLARE @next object = em_e_step(@weights, @mixture, @previous, @sharpness);
    EXEC Spark_Report @weights, @next, members_moved(@next, @previous);
END

-- Hands back a block's memberships, and its part of the next M-step's sums.
CREATE PROCEDURE Spark_Report
    @weights object,
    @members object,
    @moved   float  -- the share of the documents that have just changed cluster
AS
BEGIN
    INSERT INTO docword_spark_result VALUES ('members', spark_members_bytes(@members));
    INSERT INTO docword_spark_result VALUES ('sums', spark_sums(@weights, @members, @moved));
END

-- The reduction.
CREATE PROCEDURE Spark_Add
    @sums blob,
    @more blob
AS
BEGIN
    INSERT INTO docword_spark_result VALUES ('sums', spark_sums_add(@sums, @more));
END

-- Scores the texts with the final model. A text with no known word gets no entry.
CREATE PROCEDURE Spark_Place
    @model blob
AS
BEGIN
    DECLARE @fitted object = model_load(@model), @docs object;
    EXEC Spark_Matrix @fitted, @docs OUTPUT;

    DECLARE @placed object = model_place(@fitted, @docs);
    INSERT INTO docword_spark_result
    SELECT 'placed', json_group_array(json_array(Doc, Component, Score)) FROM placed_rows(@docs, @placed);
END
