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
    @counted    object OUTPUT,       -- the new counts, for a method that is called next
    LIKE Vectorize_Settings,
    LIKE Import_Open
AS
BEGIN
    DECLARE @source object;
    EXEC Import_Open @query, @file, @text, @id, @label, @source OUTPUT, *;
    DECLARE @layout text = source_layout(@source);

    -- From here on, docword_change holds this import's changes alone.
    EXEC Corpus_AdoptVectors;
    IF (EXISTS (SELECT 1 FROM docword_change))
        EXEC Corpus_Refresh;

    EXEC Import_ChooseCorpus @query, @file, @layout, @per_source, @corpus OUTPUT;
    EXEC Import_Store @source, @corpus, @replace;
    IF (NOT json_extract(@layout, '$.vectors'))
        EXEC Vectorize_Settings @corpus, *;
    EXEC Corpus_CountWords @counted OUTPUT;
    RETURN @corpus;
END

-- Opens the input. Each option settles something that is otherwise told from the input itself.
CREATE PROCEDURE Import_Open
    @query         text,
    @file          text,
    @text          text,
    @id            text,
    @label         text,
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

    SET @source = source_open(@file, json_object(
        'query', @query, 'text', @text, 'id', @id, 'label', @label, 'no_id', @no_id, 'folder_labels', @folder_labels,
        'input_format', @input_format, 'separator', @separator, 'quotes', @quotes, 'encoding', @encoding,
        'header', @header, 'sheet', @sheet, 'html', @html,
        'vocabulary', @vocabulary, 'classes', @classes, 'transpose', @transpose));
    EXEC Import_Notes @source;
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
    DECLARE @part text = coalesce(': ' || json_extract(@layout, '$.part'), '');
    DECLARE @source text = coalesce(source_name(@file) || ': ' || @query, @query, source_name(@file) || @part);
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
