-- Stores a source's documents in DocText, a batch at a time, and reports what changed.
CREATE PROCEDURE Import_Store
    @source  object,
    @corpus  text,
    @replace bit
AS
BEGIN
    DECLARE @last_old int = (SELECT coalesce(max(Doc), 0) FROM DocText);
    -- A corpus is new until it is imported into or stamped, as it is for any other client's rows.
    DECLARE @has_text bit, @is_new bit;
    SET @has_text, @is_new =
        SELECT HasText, Layout IS NULL AND Stamp IS NULL FROM docword_corpus WHERE Corpus = @corpus;
    DECLARE @import int = (SELECT coalesce(max(LatestImport), 0) + 1 FROM docword_corpus);
    DECLARE @read int = 0, @added int = 0, @updated int = 0, @rewritten int = 0, @dropped int = 0;

    IF (@is_new AND @has_text)
    BEGIN
        EXEC Import_Fill @source, @corpus, @import, @read OUTPUT;
        SET @added = @read;
    END

    DECLARE @batch object = source_next(@source);
    WHILE (is_object(@batch))
    BEGIN
        EXEC Import_Merge @batch, @corpus, @import;
        EXEC Import_Labels @batch, @corpus;
        IF (NOT @has_text)
            EXEC Import_Vectors @batch, @corpus;

        SET @read, @added, @updated, @rewritten =
            SELECT @read + count(*), @added + sum(IsNew), @updated + sum(HasNewText OR HasNewFields),
                   @rewritten + sum(HasNewText)
            FROM docword_batch_row;
        PROGRESS 'Reading documents', @read;
        SET @batch = source_next(@source);
    END
    EXEC Import_Notes @source;

    IF (@rewritten > 1 AND NOT @replace)
        IF (2 * @rewritten > (SELECT count(*) FROM (
                SELECT 1 FROM DocText WHERE Corpus = @corpus AND Doc <= @last_old LIMIT 2 * @rewritten)))
            THROW printf('this import would rewrite %d documents, which is most of the corpus %s. Use --replace '
                      || '(@replace = 1) if it should, or --corpus (@corpus) to start another', @rewritten, @corpus);

    IF (@replace AND NOT @is_new)
    BEGIN
        DELETE FROM DocText
        WHERE Corpus = @corpus
          AND NOT EXISTS (SELECT 1 FROM docword_imported i WHERE i.Doc = DocText.Doc AND i.Import = @import);
        SET @dropped = changes();
    END

    UPDATE docword_corpus
    SET Layout = source_final_layout(@source), LatestImport = @import,
        Stamp = iif(@added + @updated + @dropped > 0, random(), Stamp)
    WHERE Corpus = @corpus;
    PRINT printf('Corpus %s: %d added, %d updated, %d unchanged', @corpus, @added, @updated, @read - @added - @updated)
          || iif(@replace, printf(', %d dropped.', @dropped), '.');
END

-- Stores a whole source in a corpus that is still empty, so that there is nothing to compare.
--
-- Our triggers on INSERT would triple the cost, and have nothing to tell here: a corpus with no
-- tokeniser yet is counted whole. They are set aside meanwhile. No other client can see that, and
-- a failure brings them back with all else.
CREATE PROCEDURE Import_Fill
    @source object,
    @corpus text,
    @import int,
    @read   int OUTPUT
AS
BEGIN
    DECLARE @triggers text = (
        SELECT json_group_array(sql) FROM main.sqlite_master
        WHERE type = 'trigger' AND name IN ('docword_doc_added', 'docword_doc_contested', 'docword_doc_homeless'));
    DROP TRIGGER IF EXISTS main.docword_doc_added;
    DROP TRIGGER IF EXISTS main.docword_doc_contested;
    DROP TRIGGER IF EXISTS main.docword_doc_homeless;

    -- The highest number that a document has ever had.
    DECLARE @last int = max((SELECT coalesce(max(seq), 0) FROM main.sqlite_sequence WHERE name = 'DocText'),
                            (SELECT coalesce(max(Doc), 0) FROM DocText));

    DECLARE @batch object = source_next(@source);
    WHILE (is_object(@batch))
    BEGIN
        INSERT INTO DocText (Doc, Corpus, Name, Text, Label, Fields)
        SELECT @last + Position, @corpus, Name, Text, Label, Fields FROM batch_documents(@batch);
        INSERT INTO docword_imported (Doc, Import, Position)
        SELECT @last + Position, @import, Position FROM batch_documents(@batch);
        EXEC Import_Labels @batch, @corpus;

        SET @read = @read + batch_size(@batch);
        PROGRESS 'Reading documents', @read;
        SET @batch = source_next(@source);
    END

    WHILE (json_array_length(@triggers) > 0)
    BEGIN
        EXEC (json_extract(@triggers, '$[0]'));
        SET @triggers = json_remove(@triggers, '$[0]');
    END
END

-- Keeps every label of the documents in a batch that have several.
CREATE PROCEDURE Import_Labels
    @batch  object,
    @corpus text
AS
BEGIN
    INSERT OR IGNORE INTO DocLabel (Doc, Label)
    SELECT d.Doc, b.Label FROM batch_labels(@batch) b
    CROSS JOIN DocText d ON d.Name = b.Name AND d.Corpus = @corpus;
END

-- Matches a batch with a corpus by name, adds what is new, and updates what differs.
CREATE PROCEDURE Import_Merge
    @batch  object,
    @corpus text,
    @import int
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_batch_row (
        Position INTEGER PRIMARY KEY, Doc INTEGER, IsNew INTEGER, HasNewText INTEGER, HasNewFields INTEGER);
    DELETE FROM docword_batch_row;

    -- An input with no label column leaves the labels that were set by hand.
    DECLARE @has_labels bit = batch_has_labels(@batch);
    INSERT INTO docword_batch_row
    SELECT b.Position, d.Doc, 0, d.Text IS NOT b.Text,
           d.Fields IS NOT b.Fields OR (@has_labels AND d.Label IS NOT b.Label)
    FROM batch_documents(@batch) b CROSS JOIN DocText d ON d.Name = b.Name AND d.Corpus = @corpus;

    IF (changes() < batch_size(@batch))
    BEGIN
        INSERT INTO DocText (Corpus, Name, Text, Label, Fields)
        SELECT @corpus, Name, Text, Label, Fields FROM batch_documents(@batch)
        WHERE Position NOT IN (SELECT Position FROM docword_batch_row);

        INSERT OR IGNORE INTO docword_batch_row
        SELECT b.Position, d.Doc, 1, 0, 0
        FROM batch_documents(@batch) b CROSS JOIN DocText d ON d.Name = b.Name AND d.Corpus = @corpus;
    END

    IF (EXISTS (SELECT 1 FROM docword_batch_row WHERE HasNewText OR HasNewFields))
        EXEC Import_Update @batch;

    IF (@has_labels)
        DELETE FROM DocLabel WHERE Doc IN (SELECT Doc FROM docword_batch_row);
    REPLACE INTO docword_imported (Doc, Import, Position) SELECT Doc, @import, Position FROM docword_batch_row;
END

-- Rewrites the documents of a merged batch that differ from the stored ones.
CREATE PROCEDURE Import_Update
    @batch object
AS
BEGIN
    -- They are copied to a table with a key, or SQLite would read the batch again for each document.
    CREATE TEMP TABLE IF NOT EXISTS docword_revised (Doc INTEGER PRIMARY KEY, Text TEXT, Label TEXT, Fields TEXT);
    INSERT INTO docword_revised
    SELECT r.Doc, b.Text, b.Label, b.Fields
    FROM batch_documents(@batch) b CROSS JOIN docword_batch_row r ON r.Position = b.Position
    WHERE r.HasNewText OR r.HasNewFields;

    DECLARE @has_labels bit = batch_has_labels(@batch);
    UPDATE DocText
    SET (Text, Label, Fields) = (SELECT r.Text, iif(@has_labels, r.Label, DocText.Label), r.Fields
                                 FROM docword_revised r WHERE r.Doc = DocText.Doc)
    WHERE Doc IN (SELECT Doc FROM docword_revised);
    DELETE FROM docword_revised;
END

-- Stores the vectors of a merged batch, and marks the documents whose vectors differ from before.
CREATE PROCEDURE Import_Vectors
    @batch  object,
    @corpus text
AS
BEGIN
    -- In a new database, words keep the file's own numbers.
    DECLARE @last_word int = (SELECT max(coalesce(max(Word), 0), 0) FROM WordText);
    INSERT INTO WordText (Word, Corpus, Stem, Text)
    SELECT @last_word + Number, @corpus, Stem, Stem FROM batch_terms(@batch)
    WHERE Stem NOT IN (SELECT Stem FROM WordText WHERE Corpus = @corpus AND Stem IS NOT NULL);
    DECLARE @words object = (SELECT word_list(Word, Stem) FROM WordText WHERE Corpus = @corpus);

    IF (EXISTS (SELECT 1 FROM docword_batch_row WHERE NOT IsNew))
    BEGIN
        -- A vector is unchanged if each of its weights is stored already, and no other is.
        WITH Given AS (
            SELECT r.Position, count(*) AS Words, sum(w.Weight IS b.Weight) AS Same
            FROM batch_weights(@batch, @words) b
            CROSS JOIN docword_batch_row r ON r.Position = b.Position
            LEFT JOIN DocWord w ON w.Doc = r.Doc AND w.Word = b.Word
            GROUP BY r.Position
        )
        UPDATE docword_batch_row SET HasNewText = 1
        WHERE Position IN (
            SELECT r.Position FROM docword_batch_row r LEFT JOIN Given g ON g.Position = r.Position
            WHERE NOT r.IsNew
              AND (g.Same < g.Words OR coalesce(g.Words, 0) <> (SELECT count(*) FROM DocWord w WHERE w.Doc = r.Doc)));

        INSERT INTO docword_unplace SELECT Doc FROM docword_batch_row WHERE HasNewText;
        DELETE FROM DocWord WHERE Doc IN (SELECT Doc FROM docword_batch_row WHERE HasNewText);
    END

    INSERT INTO DocWord (Doc, Word, Weight)
    SELECT r.Doc, b.Word, b.Weight
    FROM batch_weights(@batch, @words) b CROSS JOIN docword_batch_row r ON r.Position = b.Position
    WHERE r.IsNew OR r.HasNewText;
END
