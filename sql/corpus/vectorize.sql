-- Sets a corpus's tokeniser options, and rebuilds its vectors if they or its stop words have changed.
CREATE PROCEDURE Vectorize
    @corpus text = NULL,
    LIKE Vectorize_Settings
AS
BEGIN
    IF (NOT EXISTS (SELECT 1 FROM docword_corpus WHERE Corpus = coalesce(@corpus, Corpus)))
        EXEC Corpus_Refresh;
    IF (@corpus IS NOT NULL OR @call_arguments <> '{}')
    BEGIN
        EXEC Corpus_Find @corpus OUTPUT;
        EXEC Vectorize_Settings @corpus, *;
    END
    EXEC Corpus_Refresh;
END

-- Stores the options that are given, and keeps the others.
CREATE PROCEDURE Vectorize_Settings
    @corpus     text,
    @language   text = NULL,
    @stemming   text = NULL,  -- 'root' or 'none'
    @stop_words bit = NULL
AS
BEGIN
    IF (@stemming NOT IN ('root', 'none'))
        THROW '@stemming must be root or none, not ' || @stemming;

    DECLARE @old_language text = (SELECT json_extract(Settings, '$.language') FROM docword_corpus WHERE Corpus = @corpus);
    SET @language = language_name(coalesce(@language, @old_language, 'english'));

    -- A new language brings its stop words. The user's own additions stay.
    IF (@language IS NOT @old_language)
    BEGIN
        DELETE FROM StopWord
        WHERE Corpus = @corpus AND Text IN (SELECT Text FROM language_stop_words(coalesce(@old_language, @language)));
        INSERT INTO StopWord (Corpus, Text) SELECT @corpus, Text FROM language_stop_words(@language);
    END

    UPDATE docword_corpus
    SET Settings = json_set(Settings,
        '$.language', @language,
        '$.stemming', coalesce(@stemming, json_extract(Settings, '$.stemming'), 'root'),
        '$.stop_words', json(iif(coalesce(@stop_words, json_extract(Settings, '$.stop_words'), 1), 'true', 'false')))
    WHERE Corpus = @corpus;
END

-- Counts the words of a corpus's new and edited documents; of all of them, if its tokeniser has changed.
CREATE PROCEDURE Vectorize_Corpus
    @corpus text
AS
BEGIN
    IF ((SELECT Settings FROM docword_corpus WHERE Corpus = @corpus) = '{}')
        EXEC Vectorize_Settings @corpus;

    DECLARE @tokenizer text, @previous text;
    SET @tokenizer, @previous =
        SELECT json_set(Settings, '$.stop_list', (
                   SELECT json_group_array(Text)
                   FROM (SELECT DISTINCT Text FROM StopWord WHERE coalesce(Corpus, @corpus) = @corpus ORDER BY Text))),
               Tokenizer
        FROM docword_corpus WHERE Corpus = @corpus;

    CREATE TEMP TABLE IF NOT EXISTS docword_uncounted (Doc INTEGER PRIMARY KEY);
    DELETE FROM docword_uncounted;

    IF (@tokenizer <> @previous)
    BEGIN
        INSERT INTO docword_uncounted SELECT Doc FROM DocText WHERE Corpus = @corpus AND Text IS NOT NULL;
        DELETE FROM DocWord WHERE Doc IN docword_uncounted;
        UPDATE WordText SET Spellings = NULL WHERE Corpus = @corpus;
    END
    ELSE
        INSERT OR IGNORE INTO docword_uncounted
        SELECT d.Doc FROM docword_change c CROSS JOIN DocText d ON d.Doc = c.Doc
        WHERE c.Kind <> 2 AND d.Corpus = @corpus;

    IF (EXISTS (SELECT 1 FROM docword_uncounted))
        EXEC Vectorize_Count @corpus, @tokenizer;

    IF (@tokenizer IS NOT @previous)
    BEGIN
        IF (@previous IS NOT NULL)
            DELETE FROM WordText WHERE Corpus = @corpus AND Spellings IS NULL;
        UPDATE docword_corpus SET Tokenizer = @tokenizer, Stamp = random() WHERE Corpus = @corpus;
    END
END

-- Fills DocWord and WordText for the documents in docword_uncounted (thesis 5.2.1).
-- Other threads count one batch while SQLite stores the batch before it.
CREATE PROCEDURE Vectorize_Count
    @corpus    text,
    @tokenizer text
AS
BEGIN
    DECLARE @counter object = word_counter(
        @tokenizer,
        (SELECT word_list(Word, Stem) FROM WordText WHERE Corpus = @corpus),
        (SELECT max(coalesce(max(Word), 0), 0) + 1 FROM WordText));

    DECLARE @total int = (SELECT count(*) FROM docword_uncounted), @done int = 0;
    DECLARE @texts object, @counting object, @counted object;
    DECLARE @last int = -9223372036854775807, @batch_size int = 64, @read int = 1;

    WHILE (@read > 0)
    BEGIN
        SET @texts, @last, @read =
            SELECT text_batch(d.Doc, d.Text), max(d.Doc), count(*)
            FROM (SELECT Doc FROM docword_uncounted WHERE Doc > @last ORDER BY Doc LIMIT @batch_size) b
            CROSS JOIN DocText d ON d.Doc = b.Doc;
        SET @counting = count_words(@counter, @texts);

        INSERT INTO DocWord (Doc, Word, Weight) SELECT Doc, Word, Weight FROM counted_words(@counted);
        SET @counted = @counting;

        -- Grow the batch toward a megabyte of text.
        SET @batch_size = max(8, min(2 * @batch_size, @batch_size * 1000000 / (text_bytes(@texts) + 1)));
        SET @done = @done + @read;
        PROGRESS 'Counting words', @done, @total;
    END

    INSERT INTO WordText (Word, Corpus, Stem, Text, Spellings)
    SELECT Word, @corpus, Stem, Text, Spellings FROM met_words(@counter) WHERE true
    ON CONFLICT (Word) DO UPDATE
    SET Text = commonest_spelling(Spellings, excluded.Spellings),
        Spellings = joined_spellings(Spellings, excluded.Spellings);
END
