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
    @name       text = NULL,
    @fresh      bit = 0,    -- carry nothing over from the run that has this name
    @keep       int = NULL, -- drop all but this many runs of this name
    @stored     object OUTPUT  -- the clusters that the documents were given
AS
BEGIN
    PROGRESS 'Saving the run';
    DECLARE @model object, @placed object, @earlier int;
    EXEC Run_Model @corpus, @docs, @scorer, @members, @fill_empty, @model OUTPUT, @placed OUTPUT;
    EXEC Refit_Recall @corpus, @name, @fresh, @earlier OUTPUT;
    EXEC Run_Create @method, @corpus, @earlier, @run OUTPUT, @seed, @name, @keep;
    EXEC Refit_Remember @run, @docs;

    IF (@earlier IS NULL)
        EXEC Run_Number @run, @placed;
    ELSE
        EXEC Refit_Number @run, @earlier, @docs, @placed;
    EXEC Run_Store @run, @model, @docs, @placed;

    IF (@earlier IS NOT NULL)
        EXEC Refit_CarryEdits @run, @earlier;
    IF (EXISTS (SELECT 1 FROM docword_guide))
        EXEC Steer_Finish @run;
    IF (EXISTS (SELECT 1 FROM docword_pin WHERE Run = @run))
    BEGIN
        EXEC Edit_ApplyPins @run, @docs, @model OUTPUT;
        EXEC Edit_Settle @run, @model, @docs;
    END

    EXEC Run_Members @run, @docs, @stored OUTPUT;
    EXEC Run_Name @run, @docs, @stored;
    EXEC Run_PlaceDeferred @run, @corpus;
    EXEC Answers_Report @run;
    IF (@earlier IS NOT NULL)
    BEGIN
        EXEC Refit_Report @run, @earlier;
        EXEC Refit_NoteOmissions @run, @earlier;
    END
    UPDATE docword_state SET CurrentRun = @run;
    IF (@keep IS NOT NULL)
        EXEC Refit_Prune @name, @keep;
END

-- Makes a model of a scorer, and places the documents with it.
CREATE PROCEDURE Run_Model
    @corpus     text,
    @docs       object,
    @scorer     object,
    @members    object,
    @fill_empty bit,
    @model      object OUTPUT,
    @placed     object OUTPUT
AS
BEGIN
    SET @model = model_new(@docs, (SELECT Tokenizer FROM docword_corpus WHERE Corpus = @corpus), @scorer);
    IF (is_object(@members))
        SET @model = model_following(@model, @docs, @members);

    SET @placed = model_place(@model, @docs);
    IF (@fill_empty AND EXISTS (SELECT 1 FROM placed_sizes(@placed) WHERE Size = 0))
    BEGIN
        SET @model = model_filled(@model, @docs, @placed);
        SET @placed = model_place(@model, @docs);
    END
END

-- Adds the run's row, which takes the name from any run that has it.
CREATE PROCEDURE Run_Create
    @method  text,
    @corpus  text,
    @earlier int,  -- the run that it continues
    @run     int OUTPUT,
    @seed    int,
    @name    text,
    @keep    int
AS
BEGIN
    DECLARE @selection text = (SELECT Selection FROM docword_selection);
    DECLARE @within int = json_extract(@selection, '$.within');
    IF (@keep IS NOT NULL AND (@keep < 1 OR @name IS NULL))
        THROW '--keep (@keep) must be at least 1, and needs a --name (@name)';

    IF (coalesce(@earlier, @within) IS NULL)
        PRINT (SELECT printf('This run starts afresh, without the edits of run %d. To carry them over, ', Run)
                      || coalesce('cluster with --name ' || Name || '.',
                                  'name that run (name-run, NameRun), and cluster with that --name.')
               FROM ClusterRun WHERE Run = (SELECT CurrentRun FROM docword_state)
                 AND Kind = 'edit' AND Corpus = @corpus AND coalesce(Name <> @name, 1));

    UPDATE ClusterRun SET Name = NULL WHERE Name = @name;
    INSERT INTO ClusterRun (Name, GivenName, Corpus, Method, K, Seed, Options, Replaced,
                            Kind, Parent, Selection, LastCluster)
    VALUES (@name, @name, @corpus, @method, 0, @seed, @call_arguments, @replaced_steps,
            CASE WHEN @earlier THEN 'refit' WHEN @within THEN 'within' ELSE 'fit' END, coalesce(@earlier, @within),
            json_set(@selection, '$.last_doc', (SELECT max(Doc) FROM DocText)),
            coalesce((SELECT LastCluster FROM ClusterRun WHERE Run = @earlier), 0));
    SET @run = last_insert_rowid();
END

-- Gives a new cluster's number to each component that holds documents and has none, largest first.
CREATE PROCEDURE Run_Number
    @run    int,
    @placed object
AS
BEGIN
    INSERT INTO docword_component (Run, Component, Cluster)
    SELECT @run, Component,
           (SELECT LastCluster FROM ClusterRun WHERE Run = @run) + row_number() OVER (ORDER BY Size DESC, Component)
    FROM placed_sizes(@placed)
    WHERE Size > 0 AND Component NOT IN (SELECT Component FROM docword_component WHERE Run = @run);

    INSERT INTO docword_cluster (Run, Cluster, Size)
    SELECT @run, c.Cluster, sum(p.Size)
    FROM placed_sizes(@placed) p
    CROSS JOIN docword_component c ON c.Run = @run AND c.Component = p.Component
    GROUP BY c.Cluster;

    UPDATE ClusterRun
    SET AskedK = coalesce((SELECT AskedK FROM docword_selection), (SELECT count(*) FROM placed_sizes(@placed)))
    WHERE Run = @run;
END

-- Stores a run's model, a row for each selected document, and the tree of its clusters.
CREATE PROCEDURE Run_Store
    @run    int,
    @model  object,
    @docs   object,
    @placed object
AS
BEGIN
    DECLARE @numbering object = (SELECT component_clusters(Component, Cluster) FROM docword_component WHERE Run = @run);
    DECLARE @assigned object = model_assign(@model, @docs, @placed, @numbering);
    EXEC Run_StoreModel @run, @model;
    EXEC Run_StoreMembers @run, @docs, @assigned;

    IF ((SELECT count(*) FROM docword_selected) > matrix_documents(@docs))
        EXEC Answers_AddUnclustered @run, 'no words';
    EXEC Answers_MarkUnplaced @run;

    DELETE FROM docword_node WHERE Run = @run;
    INSERT INTO docword_node (Run, Node, Parent, Distance, Clusters)
    SELECT @run, Node, Parent, Distance, Clusters FROM merge_tree(@docs, @assigned, @numbering);

    UPDATE ClusterRun
    SET (K, LastCluster) = (SELECT count(*), max(LastCluster, max(Cluster)) FROM docword_cluster WHERE Run = @run)
    WHERE Run = @run;
END

-- Stores a run's model, unless another run has the same.
CREATE PROCEDURE Run_StoreModel
    @run   int,
    @model object
AS
BEGIN
    DECLARE @bytes blob = model_bytes(@model), @old int = (SELECT Model FROM ClusterRun WHERE Run = @run);
    DECLARE @checksum int = model_checksum(@bytes);
    IF (NOT EXISTS (SELECT 1 FROM docword_model WHERE Checksum = @checksum))
        INSERT INTO docword_model (Checksum, Embedder, Bytes) VALUES (@checksum, model_embedder(@model), @bytes);

    UPDATE ClusterRun SET Model = (SELECT max(Model) FROM docword_model WHERE Checksum = @checksum) WHERE Run = @run;
    IF (@old IS NOT NULL)
        DELETE FROM docword_model WHERE Model = @old AND NOT EXISTS (SELECT 1 FROM ClusterRun WHERE Model = @old);
END

CREATE PROCEDURE Run_StoreMembers
    @run      int,
    @docs     object,
    @assigned object
AS
BEGIN
    INSERT OR REPLACE INTO docword_member (Run, Doc, Cluster, Component, Score, SecondCluster, SecondScore)
    SELECT @run, Doc, Cluster, Component, Score, SecondCluster, SecondScore FROM assigned_rows(@docs, @assigned);
END

-- Describes a run's clusters. Those that come to it with a name keep that name.
CREATE PROCEDURE Run_Name
    @run    int,
    @docs   object,
    @stored object = NULL
AS
BEGIN
    UPDATE docword_cluster SET Renamed = iif(Name IS NULL, 0, 2) WHERE Run = @run AND (Renamed <> 1 OR Name IS NULL);
    EXEC Run_Describe @run, @docs, *;
END
