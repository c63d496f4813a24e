-- Gives a cluster a name, which later edits and refits keep. Returns the new run's number.
CREATE PROCEDURE Rename
    @cluster any,
    @name    text,
    @run     any = NULL
AS
BEGIN
    EXEC Corpus_Refresh;
    EXEC Run_Find @run OUTPUT;
    EXEC Run_FindCluster @run, @cluster OUTPUT;

    DECLARE @parent int = @run;
    EXEC Edit_Begin @run OUTPUT, printf('renamed cluster %d to %s', @cluster, @name);
    EXEC Edit_Copy 'docword_keyword', @parent, @run;
    EXEC Edit_Copy 'docword_example', @parent, @run;
    EXEC Edit_Copy 'docword_node', @parent, @run;
    EXEC Edit_Copy 'docword_score', @parent, @run;
    EXEC Edit_Copy 'docword_silhouette', @parent, @run;
    EXEC Edit_Copy 'docword_spanning_tree', @parent, @run;
    EXEC Edit_Name @run, @cluster, @name;
    EXEC Edit_Report @run;
    RETURN @run;
END
