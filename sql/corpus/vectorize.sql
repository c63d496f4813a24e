-- Sets a corpus's tokeniser options, and rebuilds its vectors if they or its tables have changed.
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

-- Stores the options that are given, and keeps the others. docs/words.md explains each.
CREATE PROCEDURE Vectorize_Settings
    @corpus     text,
    @language   text = NULL,  -- 'auto', or names or codes such as 'english, es'
    @stemming   text = NULL,  -- 'root', 'inflectional' or 'none'
    @stop_words bit = NULL,
    @numbers    bit = NULL,
    @pairs      bit = NULL,
    @ignore     text = NULL,  -- these four add rows to the corpus's tables: one entry, or a JSON array
    @phrase     text = NULL,
    @synonym    text = NULL,  -- an entry is 'text=meaning'
    @term       text = NULL
AS
BEGIN
    IF (@stemming NOT IN ('root', 'inflectional', 'none'))
        THROW '@stemming must be root, inflectional or none, not ' || @stemming;
    IF (EXISTS (SELECT 1 FROM list_entries(@synonym) WHERE Text NOT LIKE '_%=%_'))
        THROW 'a synonym is written text=meaning, such as parcel=package';

    UPDATE docword_corpus
    SET Settings = json_patch(Settings, (
        WITH Given (Name, Json) AS (
            VALUES ('language', CASE lower(@language) WHEN 'auto' THEN 'null'
                                ELSE '"' || language_names(@language) || '"' END),
                   ('stemming', '"' || @stemming || '"'),
                   ('stop_words', CASE @stop_words WHEN 1 THEN 'true' WHEN 0 THEN 'false' END),
                   ('numbers', CASE @numbers WHEN 1 THEN 'true' WHEN 0 THEN 'false' END),
                   ('pairs', CASE @pairs WHEN 1 THEN 'true' WHEN 0 THEN 'false' END)
        )
        SELECT json_group_object(Name, json(Json)) FROM Given WHERE Json IS NOT NULL))
    WHERE Corpus = @corpus;

    INSERT INTO StopWord (Corpus, Text) SELECT @corpus, Text FROM list_entries(@ignore);
    INSERT INTO docword_phrase (Corpus, Text) SELECT @corpus, Text FROM list_entries(@phrase);
    INSERT INTO docword_term (Corpus, Text) SELECT @corpus, Text FROM list_entries(@term);
    INSERT INTO docword_synonym (Corpus, Text, Means)
    SELECT @corpus, trim(substr(Text, 1, instr(Text, '=') - 1)), trim(substr(Text, instr(Text, '=') + 1))
    FROM list_entries(@synonym);
END

-- Counts the words of a corpus's new and edited documents; of all of them, if its tokeniser has changed.
CREATE PROCEDURE Vectorize_Corpus
    @corpus     text,
    @all_counts object OUTPUT
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_uncounted (Doc INTEGER PRIMARY KEY);
    DELETE FROM docword_uncounted;
    INSERT OR IGNORE INTO docword_uncounted
    SELECT d.Doc FROM docword_change c CROSS JOIN DocText d ON d.Doc = c.Doc
    WHERE c.Kind <> 2 AND d.Corpus = @corpus;

    DECLARE @language text, @tokenizer text;
    DECLARE @previous text = (SELECT Tokenizer FROM docword_corpus WHERE Corpus = @corpus);
    EXEC Vectorize_Language @corpus, @language OUTPUT;
    EXEC Vectorize_Tokenizer @corpus, @language, @tokenizer OUTPUT;

    IF (@tokenizer <> @previous)
    BEGIN
        INSERT OR IGNORE INTO docword_uncounted SELECT Doc FROM DocText WHERE Corpus = @corpus AND Text IS NOT NULL;
        DELETE FROM DocWord WHERE Doc IN (SELECT Doc FROM DocText WHERE Corpus = @corpus AND Text IS NOT NULL);
        UPDATE WordText SET Spellings = NULL WHERE Corpus = @corpus;
    END

    IF (EXISTS (SELECT 1 FROM docword_uncounted))
        EXEC Vectorize_Count @corpus, @tokenizer, @all_counts OUTPUT;

    IF (@tokenizer IS NOT @previous)
    BEGIN
        IF (@previous IS NOT NULL)
            DELETE FROM WordText WHERE Corpus = @corpus AND Spellings IS NULL;
        UPDATE docword_corpus SET Tokenizer = @tokenizer, Stamp = random() WHERE Corpus = @corpus;
    END
END

-- Gives the language that the user chose, or else detects it, and keeps StopWord in step with it.
CREATE PROCEDURE Vectorize_Language
    @corpus   text,
    @language text OUTPUT
AS
BEGIN
    DECLARE @old text, @stored_countdown int, @countdown int;
    SET @old, @stored_countdown = SELECT max(Language), max(Countdown) FROM docword_language WHERE Corpus = @corpus;
    SET @language = (SELECT json_extract(Settings, '$.language') FROM docword_corpus WHERE Corpus = @corpus);

    IF (@language IS NULL)
    BEGIN
        -- Detection reads every text, so a large corpus waits until a tenth of it has changed.
        DECLARE @changed int = (SELECT count(*) FROM docword_uncounted)
            + (SELECT count(*) FROM docword_change WHERE Kind = 1 AND Doc NOT IN docword_uncounted);
        SET @language, @countdown = @old, coalesce(@stored_countdown, 0) - @changed;
        IF (@countdown <= 0)
        BEGIN
            SET @language, @countdown =
                SELECT detect_language(Text), iif(count(*) < 5000, 1, count(*) / 10)
                FROM DocText WHERE Corpus = @corpus;
            IF (@language IS NOT @old)
                PRINT printf('Corpus %s: its language is %s%s.', @corpus, @language, ', and no longer ' || @old);
        END
    END

    -- The user's own additions and deletions stay, as far as the two languages allow.
    IF (@language IS NOT @old)
    BEGIN
        DELETE FROM StopWord
        WHERE Corpus = @corpus
          AND Text IN (SELECT Text FROM language_stop_words(@old)
                       EXCEPT SELECT Text FROM language_stop_words(@language));
        INSERT INTO StopWord (Corpus, Text)
        SELECT @corpus, Text FROM language_stop_words(@language)
        EXCEPT SELECT @corpus, Text FROM language_stop_words(@old);
    END

    IF (@language IS NOT @old OR @countdown IS NOT @stored_countdown)
        REPLACE INTO docword_language (Corpus, Language, Countdown) VALUES (@corpus, @language, @countdown);
END

-- Gathers a corpus's options and tables into JSON that stands alone, so that a model can keep it.
CREATE PROCEDURE Vectorize_Tokenizer
    @corpus    text,
    @language  text,
    @tokenizer text OUTPUT
READ ONLY
AS
BEGIN
    SET @tokenizer =
        WITH
        Stop AS (SELECT DISTINCT Text FROM StopWord WHERE coalesce(Corpus, @corpus) = @corpus ORDER BY Text),
        Phrase AS (SELECT DISTINCT Text FROM docword_phrase WHERE coalesce(Corpus, @corpus) = @corpus ORDER BY Text),
        Term AS (SELECT DISTINCT Text FROM docword_term WHERE coalesce(Corpus, @corpus) = @corpus ORDER BY Text),
        -- Of two rows for one text, the later counts: the corpus's own.
        Synonym AS (SELECT DISTINCT Corpus, Text, Means FROM docword_synonym
                    WHERE coalesce(Corpus, @corpus) = @corpus ORDER BY Corpus, Text, Means)
        SELECT json_set(
            json_patch('{"stemming":"root","stop_words":true,"numbers":true,"pairs":false}', Settings),
            '$.language', @language,
            '$.stop_list', json((SELECT json_group_array(Text) FROM Stop)),
            '$.phrases', json((SELECT json_group_array(Text) FROM Phrase)),
            '$.synonyms', json((SELECT json_group_array(json_array(Text, Means)) FROM Synonym)),
            '$.terms', json((SELECT json_group_array(Text) FROM Term)))
        FROM docword_corpus WHERE Corpus = @corpus;
END

-- Fills DocWord and WordText for the documents in docword_uncounted (thesis 5.2.1).
-- Another thread counts one batch while SQLite stores the batch before it.
CREATE PROCEDURE Vectorize_Count
    @corpus     text,
    @tokenizer  text,
    @all_counts object OUTPUT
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

    SET @all_counts = all_counted(@counter);

    INSERT INTO WordText (Word, Corpus, Stem, Text, Spellings)
    SELECT Word, @corpus, Stem, Text, Spellings FROM new_words(@counter);

    UPDATE WordText
    SET Text = commonest_spelling(WordText.Text, WordText.Spellings, met.Text, met.Spellings),
        Spellings = joined_spellings(WordText.Text, WordText.Spellings, met.Text, met.Spellings)
    FROM old_words(@counter) met
    WHERE WordText.Word = met.Word;
END
