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

-- Gives the language that the user chose, or else detects it, and keeps StopWord in step with it.
CREATE PROCEDURE Vectorize_Language
    @corpus   text,
    @changed  int,  -- how many texts have been added, edited or deleted
    @language text OUTPUT
AS
BEGIN
    DECLARE @old text, @stored_countdown int, @countdown int;
    SET @old, @stored_countdown = SELECT max(Language), max(Countdown) FROM docword_language WHERE Corpus = @corpus;
    SET @language = (SELECT json_extract(Settings, '$.language') FROM docword_corpus WHERE Corpus = @corpus);

    IF (@language IS NULL)
    BEGIN
        -- Detection reads every text, so a large corpus waits until a tenth of it has changed.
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
