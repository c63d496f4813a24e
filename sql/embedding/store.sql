-- Embeds a corpus's documents with a model, which it downloads if need be, and stores the vectors.
CREATE PROCEDURE Embed
    @model  text,  -- a sentence-transformer's name, or its folder
    @corpus text = NULL,
    @where  text = NULL
AS
BEGIN
    DECLARE @encoder object, @embedder text, @docs object;
    EXEC Run_Select @corpus OUTPUT, *;
    EXEC Run_Matrix @corpus, @docs OUTPUT;
    EXEC Embed_Open @model, @corpus, @encoder OUTPUT, @embedder OUTPUT;
    EXEC Embed_Store @embedder, @docs, @encoder;
END

-- The one step that may download. Only a name that the user gave in this call reaches it.
CREATE PROCEDURE Embed_Open
    @model    text,
    @corpus   text,
    @encoder  object OUTPUT,
    @embedder text OUTPUT
AS
BEGIN
    IF (NOT (SELECT HasText FROM docword_corpus WHERE Corpus = @corpus))
        THROW printf('the corpus %s has no text for a model to read', @corpus);
    IF (encoder_needs_download(@model))
        PRINT printf('Downloading the model %s, once. No document leaves this machine.', @model);
    PROGRESS 'Loading the model';
    SET @encoder = encoder_open(@model);
    SET @embedder = encoder_embedder(@encoder);
END

-- The embeddings of a matrix's documents.
CREATE PROCEDURE Embed_Read
    @embedder   text,
    @docs       object,
    @embeddings object OUTPUT,
    @encoder    object = NULL
AS
BEGIN
    EXEC Embed_Store @embedder, @docs, @encoder;
    SET @embeddings = SELECT embedding_list(e.Doc, e.Vector)
                      FROM docword_wanted w CROSS JOIN docword_embedding e ON e.Doc = w.Doc AND e.Embedder = @embedder;
END

-- Brings the stored embeddings of a matrix's documents up to date, and lists those in docword_wanted.
CREATE PROCEDURE Embed_Store
    @embedder text,
    @docs     object,
    @encoder  object
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_wanted (Doc INTEGER PRIMARY KEY, Digest INTEGER);
    DELETE FROM docword_wanted;
    INSERT INTO docword_wanted
    SELECT m.Doc, text_digest(d.Text) FROM matrix_docs(@docs) m LEFT JOIN DocText d ON d.Doc = m.Doc;

    IF (@embedder GLOB 'column:*')
        EXEC Embed_FromColumn @embedder;
    ELSE
        EXEC Embed_FromModel @embedder, @encoder;
END

-- Embeds each text that has no stored vector, once. Its copies then take that vector.
CREATE PROCEDURE Embed_FromModel
    @embedder text,
    @encoder  object  -- if NULL, it is opened when needed, and never downloaded
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_unembedded (Position INTEGER PRIMARY KEY, Doc INTEGER);
    DELETE FROM docword_unembedded;
    INSERT INTO docword_unembedded (Doc)
    SELECT min(Doc) FROM docword_wanted w
    WHERE NOT EXISTS (SELECT 1 FROM docword_embedding e WHERE e.Digest = w.Digest AND e.Embedder = @embedder)
    GROUP BY Digest ORDER BY 1;

    DECLARE @total int = changes(), @done int = 0, @batch_size int = 512, @texts object;
    IF (@total > 0 AND NOT is_object(@encoder))
        SET @encoder = encoder_reopen(@embedder);
    WHILE (@done < @total)
    BEGIN
        PROGRESS 'Embedding', @done, @total;
        SET @texts = SELECT text_batch(Doc, Text) FROM docword_unembedded CROSS JOIN DocText USING (Doc)
                     WHERE Position BETWEEN @done + 1 AND @done + @batch_size;
        INSERT OR REPLACE INTO docword_embedding (Doc, Embedder, Digest, Vector)
        SELECT Doc, @embedder, Digest, Vector FROM embedded_texts(@encoder, @texts);
        SET @done = @done + @batch_size;
    END
    IF (@total > 0)
        PRINT printf('Embedded %,d new %s.', @total, iif(@total = 1, 'text', 'texts'));

    INSERT OR REPLACE INTO docword_embedding (Doc, Embedder, Digest, Vector)
    SELECT Doc, @embedder, Digest,
           (SELECT Vector FROM docword_embedding e WHERE e.Digest = w.Digest AND e.Embedder = @embedder)
    FROM docword_wanted w
    WHERE NOT EXISTS (SELECT 1 FROM docword_embedding e
                      WHERE e.Doc = w.Doc AND e.Embedder = @embedder AND +e.Digest = w.Digest);
END

-- Reads the user's own embeddings from Fields, which may have changed since the last time.
CREATE PROCEDURE Embed_FromColumn
    @embedder text
AS
BEGIN
    DECLARE @column text = substr(@embedder, length('column:') + 1);
    IF (NOT EXISTS (SELECT 1 FROM docword_wanted))
        RETURN;
    IF (NOT EXISTS (SELECT 1 FROM docword_wanted CROSS JOIN DocText USING (Doc), json_each(Fields)
                    WHERE key = @column COLLATE NOCASE))
        THROW 'there is no column ' || @column || ' to take embeddings from'
              || coalesce('. The other columns are ' || (
                     SELECT group_concat(key, ', ') FROM DocText, json_each(Fields)
                     WHERE Doc = (SELECT min(Doc) FROM docword_wanted)), '');

    INSERT OR REPLACE INTO docword_embedding (Doc, Embedder, Digest, Vector)
    SELECT Doc, @embedder, Digest,
           embedding_blob((SELECT value FROM json_each(Fields) WHERE key = @column COLLATE NOCASE), Name)
    FROM docword_wanted CROSS JOIN DocText USING (Doc);

    DECLARE @uneven text;
    SET @uneven =
        WITH Size AS (
            SELECT length(Vector) / 4 AS Dimensions, count(*) AS Documents, min(Doc) AS Doc
            FROM docword_wanted CROSS JOIN docword_embedding USING (Doc) WHERE Embedder = @embedder GROUP BY 1
        )
        SELECT printf('the embedding of document %s has %d dimensions, and others have %d',
                      d.Name, rare.Dimensions, usual.Dimensions)
        FROM Size rare JOIN Size usual ON usual.Dimensions <> rare.Dimensions JOIN DocText d ON d.Doc = rare.Doc
        ORDER BY usual.Documents DESC LIMIT 1;
    IF (@uneven IS NOT NULL)
        THROW @uneven;
END
