-- Counts the words of a corpus's new and edited documents; of all of them, if its tokeniser is new.
CREATE PROCEDURE Vectorize_Corpus
    @corpus text
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_uncounted (Doc INTEGER PRIMARY KEY);
    DELETE FROM docword_uncounted;
    INSERT OR IGNORE INTO docword_uncounted
    SELECT d.Doc FROM docword_change c CROSS JOIN DocText d ON d.Doc = c.Doc
    WHERE c.Kind <> 2 AND d.Corpus = @corpus;
    DECLARE @uncounted int = changes();
    DECLARE @deleted int = (SELECT count(*) FROM docword_change WHERE Kind = 1 AND Doc NOT IN docword_uncounted);

    DECLARE @language text, @tokenizer text;
    DECLARE @previous text = (SELECT Tokenizer FROM docword_corpus WHERE Corpus = @corpus);
    EXEC Vectorize_Language @corpus, @uncounted + @deleted, @language OUTPUT;
    EXEC Vectorize_Tokenizer @corpus, @language, @tokenizer OUTPUT;

    IF (@tokenizer = @previous)
    BEGIN
        IF (@uncounted > 0)
            EXEC Vectorize_Count @corpus, @tokenizer, @counts_all = 0;
        RETURN;
    END

    IF (@previous IS NOT NULL)
    BEGIN
        DELETE FROM DocWord WHERE Doc IN (SELECT Doc FROM DocText WHERE Corpus = @corpus AND Text IS NOT NULL);
        UPDATE WordText SET Spellings = NULL WHERE Corpus = @corpus;
    END
    EXEC Vectorize_Count @corpus, @tokenizer, @counts_all = 1;
    IF (@previous IS NOT NULL)
        DELETE FROM WordText WHERE Corpus = @corpus AND Spellings IS NULL;
    UPDATE docword_corpus SET Tokenizer = @tokenizer, Stamp = random() WHERE Corpus = @corpus;
END

-- Fills DocWord and WordText (thesis 5.2.1). Another thread counts batches of texts, a few megabytes
-- ahead of the one that SQLite is storing.
CREATE PROCEDURE Vectorize_Count
    @corpus     text,
    @tokenizer  text,
    @counts_all bit  -- the whole corpus, or else the documents in docword_uncounted
AS
BEGIN
    DECLARE @non_answers object;
    EXEC Answers_List @corpus, @non_answers OUTPUT;
    DECLARE @counter object = word_counter(
        @tokenizer,
        (SELECT word_list(Word, Stem) FROM WordText WHERE Corpus = @corpus),
        (SELECT max(coalesce(max(Word), 0), 0) + 1 FROM WordText),
        @non_answers);

    DECLARE @texts object, @last numeric = -9e999, @span int = 16, @waiting int = 0, @ahead int = 2;
    DECLARE @done int = 0, @total int = CASE WHEN @counts_all THEN (SELECT count(*) FROM DocText)
                                             ELSE (SELECT count(*) FROM docword_uncounted) END;
    WHILE (@last IS NOT NULL OR @waiting > 0)
    BEGIN
        WHILE (@last IS NOT NULL AND @waiting < @ahead)
        BEGIN
            EXEC Vectorize_Read @corpus, @counts_all, @span, @last OUTPUT, @texts OUTPUT;
            SET @waiting = count_words(@counter, @texts, @last IS NULL);
            SET @done = @done + text_count(@texts);

            -- Aim at batches of 128 kB, with 6 MB of them waiting.
            DECLARE @bytes int = text_bytes(@texts) + 1;
            SET @span = max(1, min(2 * @span, 8192, @span * 128000 / @bytes));
            SET @ahead = max(2, min(48, 6000000 / @bytes));
        END
        PROGRESS 'Counting words', @done, @total;

        INSERT INTO DocWord (Doc, Word, Weight) SELECT Doc, Word, Weight FROM counted_words(@counter);
        SET @waiting = @waiting - 1;
    END

    EXEC Vectorize_StoreWords @corpus, @counter;

    -- A method that comes next takes this copy, and need not read the rows back. A trigger could have changed them.
    SET @handover = all_counted(@counter);
    IF (EXISTS (SELECT 1 FROM (SELECT * FROM main.sqlite_master UNION ALL SELECT * FROM temp.sqlite_master)
                WHERE type = 'trigger' AND lower(tbl_name) IN ('docword', 'wordtext')))
        SET @handover = NULL;
END

-- The next batch of texts: the first past the document @last, and up to 256 kB of those within @span
-- numbers of it.
CREATE PROCEDURE Vectorize_Read
    @corpus     text,
    @counts_all bit,
    @span       int,
    @last       numeric OUTPUT,
    @texts      object OUTPUT
AS
BEGIN
    DECLARE @most_bytes int = 256000;
    DECLARE @first int = CASE
        WHEN @counts_all THEN (SELECT Doc FROM DocText WHERE Doc > @last AND +Corpus = @corpus ORDER BY Doc LIMIT 1)
        ELSE (SELECT min(Doc) FROM docword_uncounted WHERE Doc > @last) END;
    SET @last = min(@first, 9223372036854775807 - @span) + @span;

    -- A document with no text keeps the vector that it was given by hand.
    IF (@counts_all)
        SET @texts = SELECT text_batch(Doc, Text, @most_bytes) FROM DocText d
                     WHERE Doc BETWEEN @first AND @last AND +Corpus = @corpus
                       AND (Text IS NOT NULL OR NOT EXISTS (SELECT 1 FROM DocWord WHERE Doc = d.Doc));
    ELSE
        SET @texts = SELECT text_batch(Doc, Text, @most_bytes) FROM docword_uncounted u CROSS JOIN DocText USING (Doc)
                     WHERE u.Doc BETWEEN @first AND @last
                       AND (Text IS NOT NULL OR NOT EXISTS (SELECT 1 FROM DocWord WHERE Doc = u.Doc));
    IF (text_bytes(@texts) >= @most_bytes)
        SET @last = text_last(@texts);
END

-- Adds the words that a counter met first, and brings the spellings of the others up to date.
CREATE PROCEDURE Vectorize_StoreWords
    @corpus  text,
    @counter object
AS
BEGIN
    INSERT INTO WordText (Word, Corpus, Stem, Text, Spellings)
    SELECT Word, @corpus, Stem, Text, Spellings FROM new_words(@counter);

    IF (EXISTS (SELECT 1 FROM old_words(@counter)))
        UPDATE WordText
        SET Text = commonest_spelling(WordText.Text, WordText.Spellings, met.Text, met.Spellings),
            Spellings = joined_spellings(WordText.Text, WordText.Spellings, met.Text, met.Spellings)
        FROM old_words(@counter) met
        WHERE WordText.Word = met.Word;
END
