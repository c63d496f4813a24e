-- Copies a run as its own child, which takes its name and becomes current. The edit then changes
-- the child, so dropping the child undoes it.
CREATE PROCEDURE Edit_Begin
    @run  int OUTPUT,
    @edit text
AS
BEGIN
    DECLARE @parent int = @run, @name text = (SELECT GivenName FROM ClusterRun WHERE Run = @run);
    PRINT (SELECT printf('The name %s passes from run %d to this edit of run %d.', @name, Run, @parent)
           FROM ClusterRun WHERE Name = @name AND Run <> @parent);
    UPDATE ClusterRun SET Name = NULL WHERE Name = @name;

    INSERT INTO ClusterRun (Name, GivenName, Corpus, Method, K, Seed, Options, Replaced, Parent, Model,
                            Kind, Edit, Selection, AskedK, LastCluster)
    SELECT @name, @name, Corpus, Method, K, Seed, Options, Replaced, @parent, Model, 'edit', @edit, Selection, AskedK,
           (SELECT max(LastCluster) FROM ClusterRun WHERE Run = @parent OR (Run > @parent AND GivenName = @name))
    FROM ClusterRun WHERE Run = @parent;
    SET @run = last_insert_rowid();

    EXEC Edit_Copy 'docword_component', @parent, @run;
    EXEC Edit_Copy 'docword_cluster', @parent, @run;
    EXEC Edit_Copy 'docword_member', @parent, @run;
    EXEC Edit_Copy 'docword_pin', @parent, @run;
    EXEC Edit_Copy 'docword_recent', @parent, @run;
    EXEC Edit_Copy 'docword_proposal', @parent, @run;
    UPDATE docword_state SET CurrentRun = @run, Stamp = random();
END

-- Copies one run's rows of a table to another run.
CREATE PROCEDURE Edit_Copy
    @table  text,
    @parent int,
    @run    int
AS
BEGIN
    DECLARE @columns text = (SELECT group_concat('"' || name || '"', ', ') FROM pragma_table_info(@table)
                             WHERE name <> 'Run');
    EXEC (printf('INSERT INTO %s (Run, %s) SELECT @run, %s FROM %s WHERE Run = @parent',
                 @table, @columns, @columns, @table));
END

-- Selects a run's documents, but for those that wait for Assign, and reads their vectors and its model.
CREATE PROCEDURE Edit_Read
    @run    int,
    @corpus text OUTPUT,
    @docs   object OUTPUT,
    @model  object OUTPUT
AS
BEGIN
    SET @corpus = SELECT Corpus FROM ClusterRun WHERE Run = @run;
    EXEC Run_ClearSelection;
    INSERT INTO docword_selected SELECT Doc FROM docword_member WHERE Run = @run AND Status IS NOT 'edited';
    EXEC Run_Matrix @corpus, @docs OUTPUT;
    EXEC Run_Load @run, @model OUTPUT;
END

-- Puts each pinned document in its cluster, and teaches the model to send texts like it there too.
CREATE PROCEDURE Edit_ApplyPins
    @run   int,
    @docs  object,
    @model object OUTPUT
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_misplaced (Doc INTEGER PRIMARY KEY, Cluster INTEGER);
    DELETE FROM docword_misplaced;
    INSERT INTO docword_misplaced
    SELECT p.Doc, p.Cluster FROM docword_pin p JOIN docword_member m USING (Run, Doc)
    WHERE Run = @run AND m.Cluster IS NOT p.Cluster AND m.Status IS NOT 'edited'
      AND p.Cluster IN (SELECT Cluster FROM docword_cluster WHERE Run = @run);

    UPDATE docword_member SET Cluster = x.Cluster, Component = NULL, Status = NULL
    FROM docword_misplaced x WHERE Run = @run AND docword_member.Doc = x.Doc;

    DECLARE @cluster int = (SELECT min(Cluster) FROM docword_misplaced), @component int, @sides object;
    WHILE (@cluster IS NOT NULL)
    BEGIN
        SET @component = SELECT c.Component FROM docword_component c WHERE c.Run = @run AND c.Cluster = @cluster
                         ORDER BY c.Component LIMIT 1;
        IF (@component IS NULL)
            INSERT INTO docword_component (Run, Component, Cluster) VALUES (@run, model_components(@model), @cluster);

        -- The moved documents are on one side, and those of all other clusters on the other.
        SET @sides = hard_members(@docs, (
            SELECT doc_clusters(Doc, Cluster = @cluster) FROM docword_member
            WHERE Run = @run AND (Cluster <> @cluster OR Doc IN (SELECT Doc FROM docword_misplaced))));
        SET @model = model_claiming(@model, @docs, @sides, @component);
        SET @cluster = SELECT min(Cluster) FROM docword_misplaced WHERE Cluster > @cluster;
    END
END

-- Anchors the model to the clusters in docword_member, and stores it with the scores that it gives.
CREATE PROCEDURE Edit_Settle
    @run   int,
    @model object,
    @known object  -- the selected documents, in the model's words
AS
BEGIN
    EXEC Run_Recount @run;
    DECLARE @emptied text = (SELECT group_concat(Cluster, ', ') FROM docword_cluster WHERE Run = @run AND Size = 0);
    PRINT 'No document is left in cluster ' || @emptied || ', so its number is retired.';
    DELETE FROM docword_cluster WHERE Run = @run AND Size = 0;
    DELETE FROM docword_component
    WHERE Run = @run AND Cluster NOT IN (SELECT Cluster FROM docword_cluster WHERE Run = @run);

    SET @model = model_keeping(@model, @known,
        (SELECT component_clusters(Component, Cluster) FROM docword_component WHERE Run = @run),
        hard_members(@known, (SELECT doc_clusters(Doc, Cluster) FROM docword_member WHERE Run = @run)),
        hard_members(@known, (SELECT doc_clusters(Doc, Cluster) FROM docword_pin WHERE Run = @run)));
    EXEC Run_Store @run, @model, @known, model_place(@model, @known);
    EXEC Run_HoldPins @run;
END

-- Overrules the model for the pinned documents that it cannot tell from a copy, or knows no word of.
CREATE PROCEDURE Run_HoldPins
    @run int
AS
BEGIN
    UPDATE docword_member AS m
    SET Cluster = p.Cluster, Component = NULL, Status = NULL,
        Score = iif(m.SecondCluster = p.Cluster, m.SecondScore, 0),
        SecondCluster = m.Cluster, SecondScore = m.Score
    FROM docword_pin p
    WHERE p.Run = @run AND m.Run = @run AND m.Doc = p.Doc AND m.Cluster IS NOT p.Cluster AND m.Status IS NOT 'edited'
      AND p.Cluster IN (SELECT Cluster FROM docword_cluster WHERE Run = @run);
    EXEC Run_Recount @run;
END

CREATE PROCEDURE Run_Recount
    @run int
AS
BEGIN
    UPDATE docword_cluster SET Size = 0 WHERE Run = @run;
    UPDATE docword_cluster SET Size = counted.Size
    FROM (SELECT Cluster, count(*) AS Size FROM docword_member WHERE Run = @run GROUP BY Cluster) counted
    WHERE Run = @run AND docword_cluster.Cluster = counted.Cluster;
END

-- What every edit of the clusters does last: settles the model, and describes the clusters again.
CREATE PROCEDURE Edit_Finish
    @run    int,
    @corpus text,
    @docs   object,
    @model  object
AS
BEGIN
    DECLARE @known object;
    EXEC Run_ClearBatch;
    INSERT INTO docword_batch SELECT Doc FROM docword_selected;
    EXEC Run_ReadBatch @model, @corpus, @known OUTPUT;
    EXEC Edit_Settle @run, @model, @known;
    EXEC Run_Name @run, @docs;
    EXEC Edit_Report @run;
END

CREATE PROCEDURE Edit_Report
    @run int
AS
BEGIN
    PRINT (SELECT printf('Run %d: %s. Undo returns to run %d.', Run, Edit, Parent) FROM ClusterRun WHERE Run = @run);
END

-- Stores the user's own name for a cluster.
CREATE PROCEDURE Edit_Name
    @run     int,
    @cluster int,
    @name    text
AS
BEGIN
    IF (coalesce(trim(@name), '') = '')
        THROW 'a cluster''s name cannot be empty';
    PRINT (SELECT printf('Cluster %d has that name too. Merge joins clusters.', Cluster) FROM docword_cluster
           WHERE Run = @run AND Cluster <> @cluster AND Name = @name);
    UPDATE docword_cluster SET Name = @name, Renamed = 1 WHERE Run = @run AND Cluster = @cluster;
END
