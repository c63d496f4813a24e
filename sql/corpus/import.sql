-- Adds the rows of files or of a query to a corpus, updates those that have changed, and counts
-- their words. Returns the name of the corpus.
CREATE PROCEDURE Import
    @query      text = NULL,         -- a SELECT; with @file, it runs in that database or dump
    @file       text = NULL,         -- a file or a folder, or a JSON array of them
    @corpus     text = NULL OUTPUT,
    @text       text = NULL,         -- a column's name or number, or a JSON array of them
    @id         text = NULL,
    @label      text = NULL,
    @replace    bit = 0,             -- also drop the documents that the input lacks
    @per_source bit = 0,             -- with no @corpus, keep one for each source and text column
    LIKE Vectorize_Settings,
    LIKE Import_Open
AS
BEGIN
    DECLARE @source object;
    EXEC Import_Open @query, @file, @text, @id, @label, @corpus, @per_source, @source OUTPUT, *;
    DECLARE @layout text = source_layout(@source);

    -- From here on, docword_change holds this import's changes alone.
    EXEC Corpus_AdoptVectors;
    IF (EXISTS (SELECT 1 FROM docword_change))
        EXEC Corpus_Refresh;

    EXEC Import_ChooseCorpus @query, @file, @layout, @per_source, @corpus OUTPUT;
    EXEC Import_Store @source, @corpus, @replace;
    IF (NOT json_extract(@layout, '$.vectors'))
        EXEC Vectorize_Settings @corpus, *;
    EXEC Corpus_CountWords;
    RETURN @corpus;
END

-- Opens the input. Each option settles something that is otherwise told from the input itself.
CREATE PROCEDURE Import_Open
    @query         text,
    @file          text,
    @text          text,
    @id            text,
    @label         text,
    @corpus        text,
    @per_source    bit,
    @source        object OUTPUT,
    @no_id         bit = 0,      -- name documents by their text, even if a column is named id
    @folder_labels bit = 0,      -- a file's subfolder is its label
    @input_format  text = NULL,
    @separator     text = NULL,
    @quotes        bit = NULL,   -- whether quotation marks enclose cells
    @encoding      text = NULL,
    @header        int = NULL,   -- the line of the columns' names, or 0 for none
    @sheet         text = NULL,  -- a workbook's sheet, a dump's table, or the XML element of a document
    @html          bit = NULL,   -- whether the texts are HTML
    @vocabulary    text = NULL,  -- for vectors: a file of words, and one of labels
    @classes       text = NULL,
    @transpose     bit = NULL    -- whether a matrix's columns are the documents
AS
BEGIN
    IF (@header < 0)
        THROW '@header must be a line''s number, or 0 for none';

    DECLARE @options text = json_object(
        'query', @query, 'text', @text, 'id', @id, 'label', @label, 'no_id', @no_id, 'folder_labels', @folder_labels,
        'input_format', @input_format, 'separator', @separator, 'quotes', @quotes, 'encoding', @encoding,
        'header', @header, 'sheet', @sheet, 'html', @html,
        'vocabulary', @vocabulary, 'classes', @classes, 'transpose', @transpose);
    EXEC Import_RecallColumns @query, @file, @corpus, @per_source, @options OUTPUT;
    SET @source = source_open(@file, @options);
    EXEC Import_Notes @source;
END

-- Where the input belongs with a corpus that exists, gives each role that the options leave open to the
-- column that had it in that corpus's latest import, if the input has that column.
CREATE PROCEDURE Import_RecallColumns
    @query      text,
    @file       text,
    @corpus     text,
    @per_source bit,
    @options    text OUTPUT
READ ONLY
AS
BEGIN
    IF (NOT EXISTS (SELECT 1 FROM docword_corpus WHERE HasText AND Layout IS NOT NULL))
        RETURN;
    DECLARE @layout text = source_peek(@file, @options), @source text, @earlier text;
    DECLARE @has_text bit = json_extract(@options, '$.text') IS NOT NULL;
    EXEC Import_NameSource @query, @file, @layout, @source OUTPUT;

    -- The one corpus that this source has filled, or that has just these columns, or else the only one.
    SET @corpus = coalesce(@corpus,
        (SELECT iif(count(*) = 1, max(Corpus), NULL) FROM docword_corpus
         WHERE Source = @source AND (NOT @has_text OR TextColumns = json_extract(@layout, '$.text'))),
        (SELECT iif(count(*) = 1, max(Corpus), NULL) FROM docword_corpus
         WHERE json_extract(Layout, '$.columns') = json_extract(@layout, '$.columns')),
        (SELECT iif(count(*) = 1, max(Corpus), NULL) FROM docword_corpus WHERE NOT @per_source));
    SET @earlier = SELECT Layout FROM docword_corpus WHERE Corpus = @corpus AND HasText;
    IF (@layout IS NULL OR @earlier IS NULL)
        RETURN;

    SET @options =
        WITH Offered AS (SELECT value FROM json_each(@layout, '$.columns')),
             Recalled (Option, Value) AS (
                 SELECT 'text', json_extract(@earlier, '$.text') || ''
                 WHERE NOT EXISTS (SELECT 1 FROM json_each(@earlier, '$.text') WHERE value NOT IN Offered)
                 UNION ALL
                 SELECT 'id', json_extract(@earlier, '$.id')
                 WHERE json_extract(@earlier, '$.id') IN Offered AND NOT json_extract(@options, '$.no_id')
                 UNION ALL
                 SELECT 'label', json_extract(@earlier, '$.label')
                 WHERE json_extract(@earlier, '$.label') IN Offered AND NOT json_extract(@options, '$.folder_labels')
             )
        SELECT json_patch(@options, json_group_object(Option, Value)) FROM Recalled
        WHERE json_extract(@options, '$.' || Option) IS NULL;

    -- A column named id that was passed over stays so.
    IF (json_extract(@earlier, '$.id') IS NULL AND json_extract(@options, '$.id') IS NULL
        AND EXISTS (SELECT 1 FROM json_each(@earlier, '$.columns') WHERE lower(trim(value)) = 'id'))
        SET @options = json_set(@options, '$.no_id', 1);
END

-- What a corpus records as its Source: the query, or the file's name with any sheet.
CREATE PROCEDURE Import_NameSource
    @query  text,
    @file   text,
    @layout text,
    @source text OUTPUT
READ ONLY
AS
BEGIN
    SET @source = coalesce(source_name(@file) || ': ' || @query, @query,
                           source_name(@file) || coalesce(': ' || json_extract(@layout, '$.part'), ''));
END

-- Passes on what the readers have guessed or skipped so far.
CREATE PROCEDURE Import_Notes
    @source object
AS
BEGIN
    DECLARE @notes text = source_notes(@source);
    IF (@notes IS NOT NULL)
        PRINT @notes;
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
    DECLARE @part text = coalesce(': ' || json_extract(@layout, '$.part'), ''), @source text;
    EXEC Import_NameSource @query, @file, @layout, @source OUTPUT;
    DECLARE @columns text = json_extract(@layout, '$.text'), @has_text bit = NOT json_extract(@layout, '$.vectors');

    SET @corpus = coalesce(@corpus, (SELECT Corpus FROM docword_corpus
                                     WHERE Source = @source AND TextColumns = @columns));
    IF (@corpus IS NULL AND NOT @per_source AND EXISTS (SELECT 1 FROM docword_corpus))
        EXEC Corpus_Find @corpus OUTPUT;

    IF (@corpus IS NULL)
    BEGIN
        DECLARE @base text = corpus_name(@query, @file) || @part, @number int = 2;
        IF (EXISTS (SELECT 1 FROM docword_corpus WHERE Source = @source))
            SET @base = @base || coalesce(': ' || (SELECT group_concat(substr(value, 1, 40), ', ')
                                                   FROM json_each(@columns)), '');
        SET @corpus = @base;
        WHILE (@corpus IN (SELECT Corpus FROM docword_corpus))
            SET @corpus, @number = @base || ' ' || @number, @number + 1;
    END

    INSERT OR IGNORE INTO docword_corpus (Corpus, HasText, Source, TextColumns)
    VALUES (@corpus, @has_text, @source, @columns);
    IF (@has_text <> (SELECT HasText FROM docword_corpus WHERE Corpus = @corpus))
        THROW printf('the corpus %s holds %s, and this input has %s. Start another with --corpus (@corpus)',
                     @corpus, iif(@has_text, 'vectors', 'texts'), iif(@has_text, 'texts', 'vectors'));
END

-- Tells the user how to give clusters to the new documents, where the current run is of their corpus.
CREATE PROCEDURE Import_SuggestAssign
    @corpus text
READ ONLY
AS
BEGIN
    PRINT (SELECT printf('Run %d does not have the new documents yet: docword assign adds them.', Run)
           FROM ClusterRun r
           WHERE Run = (SELECT CurrentRun FROM docword_state) AND Corpus = @corpus
             AND EXISTS (SELECT 1 FROM DocText d
                         WHERE d.Doc > json_extract(r.Selection, '$.last_doc') AND +d.Corpus = @corpus
                           AND NOT EXISTS (SELECT 1 FROM docword_member m WHERE m.Run = r.Run AND m.Doc = d.Doc)));
END

-- Says which columns the latest import used, and lists its first documents with their tokens.
CREATE PROCEDURE Import_Preview
    @corpus text,
    @limit  int = 5
READ ONLY
AS
BEGIN
    DECLARE @layout text = (SELECT Layout FROM docword_corpus WHERE Corpus = @corpus);
    DECLARE @id text = json_extract(@layout, '$.id'), @label text = json_extract(@layout, '$.label');
    PRINT 'Text:   ' || coalesce((SELECT group_concat(value, ', ') FROM json_each(@layout, '$.text')), '(vectors)');
    PRINT 'Id:     ' || coalesce(@id, '(made from the text)');
    PRINT 'Label:  ' || coalesce(@label, '(none)');
    PRINT 'Fields: ' || coalesce((SELECT group_concat(substr(value, 1, 40), ', ') FROM json_each(@layout, '$.columns')
                                  WHERE value IS NOT @id AND value IS NOT @label
                                    AND value NOT IN (SELECT value FROM json_each(@layout, '$.text'))), '(none)');

    SELECT d.Name, d.Label, d.Text,
           CASE WHEN d.Text IS NOT NULL THEN (SELECT group_concat(Token, ' ') FROM docword_tokens(d.Text, @corpus))
                ELSE (SELECT group_concat(t.Text, ' ') FROM DocWord w JOIN WordText t ON t.Word = w.Word
                      WHERE w.Doc = d.Doc)
           END AS Tokens
    FROM docword_source_row r CROSS JOIN DocText d ON d.Doc = r.Doc
    WHERE r.Corpus = @corpus AND r.Position <= @limit
    ORDER BY r.Position;
END
