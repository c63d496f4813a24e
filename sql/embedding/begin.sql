-- Run_Begin, for the methods that can use embeddings.
CREATE PROCEDURE Embed_Begin
    @k       numeric OUTPUT,
    @corpus  text OUTPUT,
    @docs    object OUTPUT,
    @mixes   bit,  -- whether the method uses the words too
    @classic bit,
    LIKE Embed_Matrix,
    LIKE Run_Begin
AS
BEGIN
    IF (coalesce(@model, @embedding, @embedding_weight) IS NULL)
    BEGIN
        EXEC Run_Begin @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, *;
        IF (NOT @classic)
            EXEC Embed_Suggest @corpus, @docs;
        RETURN;
    END
    IF (@classic)
        THROW 'the classic editions use words alone: leave out @classic (--classic), or the embeddings';
    IF (@embedding_weight IS NOT NULL AND NOT @mixes)
        THROW '@embedding_weight (--embedding-weight) is for EM: PAM and k-means use the embeddings alone';

    -- Texts with the same words may differ in their embeddings, so only an impossible k is refused at once.
    DECLARE @unchecked numeric;
    EXEC Run_Begin @unchecked OUTPUT, @corpus OUTPUT, @docs OUTPUT, *;
    EXEC Run_RefuseK @docs, @k;

    IF (NOT @mixes)
        SET @embedding_weight = 1;
    EXEC Embed_Matrix @corpus, @docs OUTPUT, *;
    IF (@k IS NOT NULL)
        EXEC Run_CheckK @docs, @k OUTPUT;
END

-- Gives each document of a matrix its embedding, from a model or from a column.
CREATE PROCEDURE Embed_Matrix
    @corpus           text,
    @docs             object OUTPUT,
    @model            text = NULL,  -- a sentence-transformer's name, or its folder
    @embedding        text = NULL,  -- the member of Fields that holds the user's own embeddings
    @embedding_weight float = NULL  -- how much they count beside the words
AS
BEGIN
    IF ((@model IS NULL) = (@embedding IS NULL))
        THROW 'embeddings come from either @model (--model) or @embedding (--embedding): give one of them';
    IF (@embedding_weight NOT BETWEEN 0 AND 1000)
        THROW '@embedding_weight (--embedding-weight) must be from 0 to 1000';

    DECLARE @encoder object, @embedder text = 'column:' || @embedding;
    IF (@model IS NOT NULL)
        EXEC Embed_Open @model, @corpus, @encoder OUTPUT, @embedder OUTPUT;
    IF (@embedding_weight IS NULL)
        EXEC Embed_Weigh @docs, @model, @embedding_weight OUTPUT;
    IF (@embedding_weight = 0)
        RETURN;

    DECLARE @embeddings object;
    EXEC Embed_Read @embedder, @docs, @embeddings OUTPUT, @encoder;
    SET @docs = matrix_embedded(@docs, @embeddings, @embedder, @embedding_weight);
END

-- The embeddings' weight. A sentence-transformer knows more than a few words can tell, and less than
-- many words do, so its weight falls with the texts' length. A small corpus tells less of its words.
CREATE PROCEDURE Embed_Weigh
    @docs   object,
    @model  text,
    @weight float OUTPUT
AS
BEGIN
    DECLARE @length float = 1.0 * matrix_entries(@docs) / matrix_documents(@docs);
    DECLARE @longest float = iif(matrix_documents(@docs) < 1000, 60, 27);
    SET @weight = 2 * iif(@model IS NULL, 1, max(0, min(1, (@longest - @length) / (0.75 * @longest))));
    IF (@weight = 0)
        PRINT printf('The model is not used: with %d words a text, the words alone do better, and sooner.', @length)
              || ' To use it anyway, give --embedding-weight (@embedding_weight) 1.';
END

-- Joins the embeddings, if there are any, to the LSA dimensions that EM starts from.
CREATE PROCEDURE Embed_Start
    @docs   object,
    @k      int,
    @seed   int,
    @points object OUTPUT
AS
BEGIN
    SET @points = beside_embeddings(@points, 1.2, @docs, min(@k + 1, 200), @seed);
END

-- Suggests a model, on the first run of a corpus whose texts are short or few.
CREATE PROCEDURE Embed_Suggest
    @corpus text,
    @docs   object
AS
BEGIN
    DECLARE @n int = matrix_documents(@docs);
    IF (matrix_entries(@docs) > @n * iif(@n < 1000, 30, 12) OR EXISTS (SELECT 1 FROM ClusterRun WHERE Corpus = @corpus))
        RETURN;
    PRINT (SELECT 'Texts this short or few share few words. For better clusters, try --model (@model) '
                  || iif(coalesce(json_extract(Tokenizer, '$.language'), 'english') = 'english',
                         'all-MiniLM-L6-v2', 'paraphrase-multilingual-MiniLM-L12-v2') || ', which runs on this machine.'
           FROM docword_corpus WHERE Corpus = @corpus AND HasText);
END

-- Gives a matrix the embeddings that a stored model expects, if it expects any.
CREATE PROCEDURE Embed_ForModel
    @model object,
    @docs  object OUTPUT
AS
BEGIN
    IF (model_embedder(@model) IS NULL)
        RETURN;
    DECLARE @embeddings object;
    EXEC Embed_Read model_embedder(@model), @docs, @embeddings OUTPUT;
    SET @docs = model_embedded(@model, @docs, @embeddings);
END

-- For Classify: the embeddings that are asked for, or else those of the current run, if it is of this corpus.
CREATE PROCEDURE Embed_AsAskedOrRun
    @corpus text,
    @docs   object OUTPUT,
    LIKE Embed_Matrix
AS
BEGIN
    IF (coalesce(@model, @embedding) IS NOT NULL)
    BEGIN
        EXEC Embed_Matrix @corpus, @docs OUTPUT, *;
        RETURN;
    END
    DECLARE @fitted object, @run int = (SELECT Run FROM ClusterRun JOIN docword_model USING (Model)
                                        WHERE Run = (SELECT CurrentRun FROM docword_state)
                                          AND Corpus = @corpus AND Embedder IS NOT NULL);
    IF (@run IS NULL OR @embedding_weight = 0)
        RETURN;
    EXEC Run_Load @run, @fitted OUTPUT;
    EXEC Embed_ForModel @fitted, @docs OUTPUT;
END
