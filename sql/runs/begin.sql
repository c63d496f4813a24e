-- What every method does first: selects the documents and their words, and checks @k.
CREATE PROCEDURE Run_Begin
    @k      numeric OUTPUT,
    @corpus text OUTPUT,
    @docs   object OUTPUT,
    LIKE Run_Select,
    LIKE Run_Sample,
    LIKE Run_Matrix
AS
BEGIN
    EXEC Run_Select @corpus OUTPUT, *;
    EXEC Run_Sample *;
    EXEC Run_Matrix @corpus, @docs OUTPUT, *;
    IF (@k IS NOT NULL)
        EXEC Run_CheckK @docs, @k OUTPUT;
END

-- Reads the selected documents' DocWord rows into a sparse matrix (thesis 5.2.1 and 5.2.3).
CREATE PROCEDURE Run_Matrix
    @corpus text,
    @docs   object OUTPUT,
    @min_df float = NULL,  -- a word must be in at least this many documents; below 1, a share of them
    @max_df float = NULL   -- and in at most this many
AS
BEGIN
    PROGRESS 'Reading vectors';
    DECLARE @counts object, @words object;
    EXEC Run_Counts @corpus, @counts OUTPUT, @words OUTPUT;
    SET @docs = doc_matrix(@counts, @words, @min_df, @max_df);

    IF (matrix_documents(@docs) > 0)
        RETURN;
    IF (coalesce(@min_df, @max_df) IS NOT NULL)
        THROW 'no word is left within the bounds' || coalesce(' @min_df = ' || @min_df, '')
              || coalesce(' @max_df = ' || @max_df, '') || ' (--min-df, --max-df)';
    THROW printf('none of the %d documents has a usable word', (SELECT count(*) FROM docword_selected));
END

-- The selected documents' counts, but for the non-answers', and their corpus's stems.
CREATE PROCEDURE Run_Counts
    @corpus text,
    @counts object OUTPUT,
    @words  object OUTPUT
AS
BEGIN
    -- If these documents have just been counted, a copy is at hand.
    SET @counts = NULL;
    IF (is_object(@handover))
        SET @counts, @words, @handover =
            SELECT counted_counts(@handover, doc_list(Doc)), counted_stems(@handover), NULL FROM docword_selected;
    IF (is_object(@counts))
        RETURN;

    DECLARE @non_answers object;
    EXEC Answers_List @corpus, @non_answers OUTPUT;
    SET @counts = SELECT doc_counts(s.Doc, w.Word, w.Weight)
                  FROM docword_selected s LEFT JOIN DocText d ON d.Doc = s.Doc CROSS JOIN DocWord w ON w.Doc = s.Doc
                  WHERE NOT is_non_answer(@non_answers, d.Text);

    -- Words inserted by hand need name no corpus, and no stem.
    DECLARE @has_text bit = (SELECT HasText FROM docword_corpus WHERE Corpus = @corpus);
    SET @words = SELECT word_list(Word, coalesce(Stem, Text)) FROM WordText
                 WHERE Corpus = @corpus OR (Corpus IS NULL AND NOT @has_text);
END

-- Refuses a k that cannot be met, and lowers one that only copies stand in the way of.
CREATE PROCEDURE Run_CheckK
    @docs object,
    @k    numeric OUTPUT
AS
BEGIN
    EXEC Run_RefuseK @docs, @k;
    DECLARE @distinct int = matrix_distinct(@docs);
    IF (@k > @distinct)
        PRINT printf('Only %d clusters exist, since the other documents are copies.', @distinct);
    SET @k = min(CAST(@k AS INTEGER), @distinct);
END

-- Fails unless k is NULL, or a whole number from 1 to the number of documents.
CREATE PROCEDURE Run_RefuseK
    @docs object,
    @k    numeric
AS
BEGIN
    DECLARE @n int = matrix_documents(@docs);
    IF (@k <> CAST(@k AS INTEGER) OR @k NOT BETWEEN 1 AND @n)
        THROW printf('k = %s cannot be met: k must be a whole number from 1 to %d, '
                  || 'as there are %d documents with a usable word', @k, @n, @n);
END
