-- Joins clusters into one, and retires the other numbers. Returns the new run's number.
CREATE PROCEDURE Merge
    @clusters text = NULL,  -- numbers or names, in a JSON array or between commas
    @into     any = NULL,   -- the cluster that keeps its number and name; with none, the lowest number
    @cluster  any = NULL,   -- one more
    @name     text = NULL,
    @run      any = NULL
AS
BEGIN
    EXEC Corpus_Refresh;
    EXEC Run_Find @run OUTPUT;
    EXEC Edit_CheckPlaced @run;
    IF (@clusters IS NOT NULL)
        EXEC Run_FindClusters @run, @clusters OUTPUT;
    IF (@cluster IS NOT NULL)
        EXEC Run_FindCluster @run, @cluster OUTPUT;
    IF (@into IS NOT NULL)
        EXEC Run_FindCluster @run, @into OUTPUT;

    CREATE TEMP TABLE IF NOT EXISTS docword_merged (Cluster INTEGER PRIMARY KEY);
    DELETE FROM docword_merged;
    INSERT INTO docword_merged
    SELECT * FROM (SELECT value FROM json_each(@clusters) UNION SELECT @cluster UNION SELECT @into)
    WHERE value IS NOT NULL;
    IF (changes() < 2)
        THROW 'a merge needs at least two different clusters';

    -- A name of the user's outlives the merge. Any other stays only on the cluster that was merged into.
    DECLARE @keeps_name bit = @into IS NOT NULL;
    SET @into = coalesce(@into, (SELECT min(Cluster) FROM docword_merged));
    SET @name = coalesce(@name, (SELECT Name FROM docword_cluster
                                 WHERE Run = @run AND Cluster IN docword_merged AND Renamed = 1 AND NOT @keeps_name
                                 ORDER BY Cluster));
    DELETE FROM docword_merged WHERE Cluster = @into;

    EXEC Edit_Begin @run OUTPUT,
        printf('merged %s into cluster %d', (SELECT group_concat(Cluster, ', ') FROM docword_merged), @into);
    UPDATE docword_component SET Cluster = @into WHERE Run = @run AND Cluster IN docword_merged;
    UPDATE docword_member SET Cluster = @into WHERE Run = @run AND Cluster IN docword_merged;
    UPDATE docword_pin SET Cluster = @into WHERE Run = @run AND Cluster IN docword_merged;
    DELETE FROM docword_cluster WHERE Run = @run AND Cluster IN docword_merged;

    IF (@name IS NOT NULL)
        EXEC Edit_Name @run, @into, @name;
    ELSE IF (NOT @keeps_name)
        UPDATE docword_cluster SET Name = NULL WHERE Run = @run AND Cluster = @into;

    DECLARE @model object;
    EXEC Run_Load @run, @model OUTPUT;
    EXEC Edit_Finish @run, @model;
    RETURN @run;
END
