-- What every method does last: stores its model, places every document with that model, and
-- makes the run current. So predicting a stored document gives its stored cluster.
CREATE PROCEDURE Run_Save
    @method     text,
    @corpus     text,
    @docs       object,
    @scorer     object,
    @members    object,  -- the clusters to keep exactly; NULL leaves them to the scorer
    @fill_empty bit,     -- whether a cluster left empty must take a document
    @run        int OUTPUT,
    @seed       int = 0,
    @name       text = NULL
AS
BEGIN
    PROGRESS 'Saving the run';
    DECLARE @model object = model_new(@docs, (SELECT Tokenizer FROM docword_corpus WHERE Corpus = @corpus), @scorer);
    IF (is_object(@members))
        SET @model = model_following(@model, @docs, @members);

    DECLARE @placed object = model_place(@model, @docs);
    IF (@fill_empty AND EXISTS (SELECT 1 FROM placed_sizes(@placed) WHERE Size = 0))
    BEGIN
        SET @model = model_filled(@model, @docs, @placed);
        SET @placed = model_place(@model, @docs);
    END

    DECLARE @bytes blob = model_bytes(@model);
    INSERT INTO docword_model (Checksum, Bytes) VALUES (model_checksum(@bytes), @bytes);

    UPDATE ClusterRun SET Name = NULL WHERE Name = @name;
    INSERT INTO ClusterRun (Name, GivenName, Corpus, Method, K, Seed, Options, Replaced, Model)
    VALUES (@name, @name, @corpus, @method, (SELECT count(*) FROM placed_sizes(@placed) WHERE Size > 0),
            @seed, @call_arguments, @replaced_steps, (SELECT max(Model) FROM docword_model));
    SET @run = last_insert_rowid();

    EXEC Run_Number @run, @placed;
    EXEC Run_StoreMembers @run, @docs, @placed;
    EXEC Run_Describe @run, @docs;
    UPDATE docword_state SET CurrentRun = @run;
END

-- Gives each component that holds documents a cluster's number, largest first.
CREATE PROCEDURE Run_Number
    @run    int,
    @placed object
AS
BEGIN
    INSERT INTO docword_component (Run, Component, Cluster)
    SELECT @run, Component, row_number() OVER (ORDER BY Size DESC, Component)
    FROM placed_sizes(@placed) WHERE Size > 0;

    INSERT INTO docword_cluster (Run, Cluster, Size)
    SELECT @run, c.Cluster, sum(p.Size)
    FROM placed_sizes(@placed) p
    CROSS JOIN docword_component c ON c.Run = @run AND c.Component = p.Component
    GROUP BY c.Cluster;
END

-- Stores a row for each selected document.
CREATE PROCEDURE Run_StoreMembers
    @run    int,
    @docs   object,
    @placed object
AS
BEGIN
    INSERT INTO docword_member (Run, Doc, Cluster, Score, SecondCluster, SecondScore)
    SELECT @run, p.Doc, best.Cluster, p.Score, second.Cluster, iif(second.Cluster, p.SecondScore, NULL)
    FROM placed_rows(@docs, @placed) p
    LEFT JOIN docword_component best ON best.Run = @run AND best.Component = p.Component
    LEFT JOIN docword_component second ON second.Run = @run AND second.Component = p.SecondComponent;

    DECLARE @wordless int = (SELECT count(*) FROM docword_selected) - matrix_documents(@docs);
    IF (@wordless > 0)
    BEGIN
        INSERT OR IGNORE INTO docword_member (Run, Doc, Status) SELECT @run, Doc, 'no words' FROM docword_selected;
        PRINT @wordless || iif(@wordless = 1, ' document has', ' documents have') || ' no usable word, and so no cluster.';
    END
END
