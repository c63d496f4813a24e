-- Turns a run's name or number into its number. NULL means the current run.
CREATE PROCEDURE Run_Find
    @run any OUTPUT
READ ONLY
AS
BEGIN
    SET @run = run_number(@run);
END

-- Refuses a name by which a run could not be found.
CREATE PROCEDURE Run_CheckName
    @name text
READ ONLY
AS
BEGIN
    IF (coalesce(trim(@name), '') = '')
        THROW 'a run''s name cannot be empty';
    IF (trim(@name) NOT GLOB '*[^0-9]*')
        THROW printf('a run''s name cannot be all digits, like a run''s number: try run-%s', trim(@name));
END

-- Turns a cluster's number or name into its number.
CREATE PROCEDURE Run_FindCluster
    @run     int,
    @cluster any OUTPUT
READ ONLY
AS
BEGIN
    DECLARE @found int = (SELECT Cluster FROM docword_cluster WHERE Run = @run AND Cluster = @cluster), @namesakes int;
    IF (@found IS NULL AND typeof(@cluster) = 'text')
        SET @found, @namesakes = SELECT min(Cluster), count(*) FROM docword_cluster
                                 WHERE Run = @run AND Name = @cluster COLLATE NOCASE;
    IF (@namesakes > 1)
        THROW printf('%d clusters are named %s: give its number', @namesakes, @cluster);
    IF (@found IS NULL)
        THROW printf('run %d has no cluster %s. Its clusters are %s', @run, coalesce(@cluster, 'NULL'),
                     (SELECT group_concat(Cluster, ', ')
                      FROM (SELECT Cluster FROM docword_cluster WHERE Run = @run LIMIT 100)));
    SET @cluster = @found;
END

-- Turns clusters' numbers or names, in a JSON array or between commas, into a JSON array of numbers.
CREATE PROCEDURE Run_FindClusters
    @run      int,
    @clusters text OUTPUT
READ ONLY
AS
BEGIN
    IF (NOT (json_valid(@clusters) AND ltrim(@clusters) LIKE '[%'))
        SET @clusters = json_array(@clusters);

    -- Commas part a list, unless they are in a cluster's name.
    SET @clusters =
        SELECT json_group_array(iif(part.type = 'text' AND part.value <> given.value, trim(part.value), part.value))
        FROM json_each(@clusters) given,
             json_each(iif(given.type = 'text'
                           AND given.value NOT IN (SELECT Name FROM docword_cluster WHERE Run = @run),
                           replace(json_array(given.value), ',', '","'), json_array(given.value))) part;

    DECLARE @at int = 0, @count int = json_array_length(@clusters), @cluster any;
    IF (@count = 0)
        THROW 'the list of clusters is empty';
    WHILE (@at < @count)
    BEGIN
        SET @cluster = json_extract(@clusters, printf('$[%d]', @at));
        EXEC Run_FindCluster @run, @cluster OUTPUT;
        SET @clusters, @at = json_set(@clusters, printf('$[%d]', @at), @cluster), @at + 1;
    END
    SET @clusters = SELECT json_group_array(value)
                    FROM (SELECT DISTINCT value FROM json_each(@clusters) ORDER BY value);
END

-- Gives a run's clusters, or the documents of one cluster from typical to stray.
CREATE PROCEDURE Show
    @run     any = NULL,
    @cluster any = NULL,
    @limit   int = -1
READ ONLY
AS
BEGIN
    EXEC Run_Find @run OUTPUT;
    IF (@cluster IS NULL)
    BEGIN
        SELECT Cluster, Name, Size, Keywords, Example FROM RunClusterSummary
        WHERE Run = @run ORDER BY Cluster LIMIT @limit;
        RETURN;
    END

    EXEC Run_FindCluster @run, @cluster OUTPUT;
    SELECT Doc, Name, Score, SecondCluster, Text FROM RunDocCluster
    WHERE Run = @run AND Cluster = @cluster ORDER BY Score DESC, Name LIMIT @limit;
END

-- Gives the tree in which a run's clusters merge, from its root down.
CREATE PROCEDURE Tree
    @run   any = NULL,
    @limit int = -1
READ ONLY
AS
BEGIN
    EXEC Run_Find @run OUTPUT;

    WITH RECURSIVE Node AS (
        SELECT *, row_number() OVER (PARTITION BY Parent ORDER BY Size DESC, Node) AS Birth
        FROM RunClusterTree WHERE Run = @run
    ),
    Walk (Node, Path, Line, Indent) AS (
        SELECT Node, '', '', '' FROM Node WHERE Parent IS NULL
        UNION ALL
        SELECT n.Node, w.Path || n.Birth,
               w.Indent || iif(n.Birth = 1, '├─', '└─'), w.Indent || iif(n.Birth = 1, '│·', '··')
        FROM Walk w JOIN Node n ON n.Parent = w.Node
    )
    SELECT w.Line || iif(n.Cluster IS NULL, '┐', ' ' || coalesce(n.Name, '')) AS Tree, n.Cluster, n.Size,
           iif(n.Cluster IS NULL, n.Distance, NULL) AS Distance, n.Clusters
    FROM Walk w JOIN Node n USING (Node)
    ORDER BY w.Path LIMIT @limit;
END

-- Lists the runs.
CREATE PROCEDURE Runs
READ ONLY
AS
BEGIN
    SELECT r.Run, r.Name, r.Run IS (SELECT CurrentRun FROM docword_state) AS Current, r.Corpus, r.Method, r.K,
           (SELECT sum(Size) FROM docword_cluster c WHERE c.Run = r.Run) AS Documents,
           r.Kind, r.Parent, r.Edit, r.Created
    FROM ClusterRun r ORDER BY r.Run;
END
