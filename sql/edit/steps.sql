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

-- An edit retires every empty cluster, so it must not meet one whose documents only wait for Assign.
CREATE PROCEDURE Edit_CheckPlaced
    @run int
READ ONLY
AS
BEGIN
    DECLARE @empty int = (SELECT min(Cluster) FROM docword_cluster WHERE Run = @run AND Size = 0);
    IF (@empty IS NOT NULL AND EXISTS (SELECT 1 FROM docword_member WHERE Run = @run AND Status = 'edited'))
        THROW printf('cluster %d would be lost, as it is empty while edited documents wait for their clusters. '
                  || 'Place them first, with docword assign or EXEC Assign', @empty);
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
           WHERE Run = @run AND Cluster <> @cluster AND Name = @name COLLATE NOCASE);
    UPDATE docword_cluster SET Name = @name, Renamed = 1 WHERE Run = @run AND Cluster = @cluster;
END
