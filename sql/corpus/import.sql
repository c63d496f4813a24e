-- Adds the rows of a query or a file to a corpus, updates those that have changed, and counts
-- their words. Returns the name of the corpus.
CREATE PROCEDURE Import
    @query      text = NULL,         -- a SELECT; with @file, it runs in that database
    @file       text = NULL,
    @corpus     text = NULL OUTPUT,
    @text       text = NULL,         -- a column's name, or a JSON array of names
    @id         text = NULL,
    @label      text = NULL,
    @replace    bit = 0,             -- also drop the documents that the input lacks
    @per_source bit = 0,             -- with no @corpus, keep one for each source and text column
    LIKE Vectorize_Settings
AS
BEGIN
    EXEC Corpus_AdoptVectors;

    DECLARE @source object = source_open(@query, @file, @text, @id, @label);
    DECLARE @layout text = source_layout(@source);
    IF (json_extract(@layout, '$.guessed'))
        PRINT 'Taking the text from the column ' || json_extract(@layout, '$.text[0]') || '.';

    EXEC Import_ChooseCorpus @query, @file, @layout, @per_source, @corpus OUTPUT;
    EXEC Import_Store @source, @corpus, @replace;
    EXEC Vectorize_Settings @corpus, *;
    EXEC Corpus_Refresh;
    RETURN @corpus;
END

-- Finds the corpus that an import goes into, or creates it.
CREATE PROCEDURE Import_ChooseCorpus
    @query      text,
    @file       text,
    @layout     text,
    @per_source bit,
    @corpus     text OUTPUT
AS
BEGIN
    DECLARE @source text = coalesce(source_name(@file) || ': ' || @query, @query, source_name(@file));
    DECLARE @columns text = json_extract(@layout, '$.text');

    SET @corpus = coalesce(@corpus, (SELECT Corpus FROM docword_corpus WHERE Source = @source AND TextColumns = @columns));
    IF (@corpus IS NULL AND NOT @per_source AND EXISTS (SELECT 1 FROM docword_corpus))
        EXEC Corpus_Find @corpus OUTPUT;

    IF (@corpus IS NULL)
    BEGIN
        DECLARE @base text = corpus_name(@query, @file), @number int = 2;
        IF (EXISTS (SELECT 1 FROM docword_corpus WHERE Source = @source))
            SET @base = @base || ': ' || (SELECT group_concat(substr(value, 1, 40), ', ') FROM json_each(@columns));
        SET @corpus = @base;
        WHILE (@corpus IN (SELECT Corpus FROM docword_corpus))
            SET @corpus, @number = @base || ' ' || @number, @number + 1;
    END

    INSERT OR IGNORE INTO docword_corpus (Corpus, Source, TextColumns) VALUES (@corpus, @source, @columns);
END

-- Stores a source's documents in DocText, a batch at a time.
CREATE PROCEDURE Import_Store
    @source  object,
    @corpus  text,
    @replace bit
AS
BEGIN
    DECLARE @last_old int = (SELECT coalesce(max(Doc), 0) FROM DocText);
    DECLARE @is_new bit = NOT EXISTS (SELECT 1 FROM DocText WHERE Corpus = @corpus);
    DECLARE @has_labels bit = json_extract(source_layout(@source), '$.label') IS NOT NULL;
    DECLARE @read int = 0, @added int = 0, @rewritten int = 0, @updated int = 0, @dropped int = 0;

    DELETE FROM docword_source_row WHERE Corpus = @corpus;

    DECLARE @batch object = source_next(@source);
    WHILE (is_object(@batch))
    BEGIN
        IF (@is_new)
            INSERT INTO DocText (Corpus, Name, Text, Label, Fields)
            SELECT @corpus, Name, Text, Label, Fields FROM batch_documents(@batch);
        ELSE
        BEGIN
            SET @rewritten = @rewritten + (
                SELECT count(*) FROM batch_documents(@batch) b
                CROSS JOIN DocText d ON d.Name = b.Name AND d.Corpus = @corpus
                WHERE d.Text IS NOT b.Text);

            -- A source with no label column leaves the labels that were set by hand.
            UPDATE DocText
            SET Text = b.Text, Fields = b.Fields, Label = iif(@has_labels, b.Label, DocText.Label)
            FROM batch_documents(@batch) b
            WHERE DocText.Name = b.Name AND DocText.Corpus = @corpus
              AND (DocText.Text IS NOT b.Text OR DocText.Fields IS NOT b.Fields
                   OR (@has_labels AND DocText.Label IS NOT b.Label));
            SET @updated = @updated + changes();

            INSERT INTO DocText (Corpus, Name, Text, Label, Fields)
            SELECT @corpus, Name, Text, Label, Fields FROM batch_documents(@batch) b
            WHERE NOT EXISTS (SELECT 1 FROM DocText d WHERE d.Name = b.Name AND d.Corpus = @corpus);
        END
        SET @added = @added + changes();

        INSERT INTO docword_source_row (Corpus, Doc, Position)
        SELECT @corpus, d.Doc, b.Position FROM batch_documents(@batch) b
        CROSS JOIN DocText d ON d.Name = b.Name AND d.Corpus = @corpus;
        SET @read = @read + changes();

        IF (@has_labels)
            EXEC Import_Labels @batch, @corpus;

        PROGRESS 'Reading documents', @read;
        SET @batch = source_next(@source);
    END

    IF (@rewritten > 1 AND NOT @replace)
        IF (2 * @rewritten > (SELECT count(*) FROM DocText WHERE Corpus = @corpus AND Doc <= @last_old))
            THROW printf('this import would rewrite %d documents, which is most of the corpus %s. Use --replace '
                      || '(@replace = 1) if it should, or --corpus (@corpus) to start another', @rewritten, @corpus);

    IF (@replace)
    BEGIN
        DELETE FROM DocText
        WHERE Corpus = @corpus AND Doc NOT IN (SELECT Doc FROM docword_source_row WHERE Corpus = @corpus);
        SET @dropped = changes();
    END

    UPDATE docword_corpus SET Layout = source_layout(@source) WHERE Corpus = @corpus;
    PRINT printf('Corpus %s: %d added, %d updated, %d unchanged', @corpus, @added, @updated, @read - @added - @updated)
          || iif(@replace, printf(', %d dropped.', @dropped), '.');
END

-- Keeps every label of the documents in a batch that have several.
CREATE PROCEDURE Import_Labels
    @batch  object,
    @corpus text
AS
BEGIN
    IF (EXISTS (SELECT 1 FROM DocLabel))
        DELETE FROM DocLabel
        WHERE Doc IN (SELECT d.Doc FROM batch_documents(@batch) b
                      CROSS JOIN DocText d ON d.Name = b.Name AND d.Corpus = @corpus);

    INSERT OR IGNORE INTO DocLabel (Doc, Label)
    SELECT d.Doc, b.Label FROM batch_labels(@batch) b
    CROSS JOIN DocText d ON d.Name = b.Name AND d.Corpus = @corpus;
END
