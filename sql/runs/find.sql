-- Turns a run's name or number into its number. NULL means the current run.
CREATE PROCEDURE Run_Find
    @run any OUTPUT
READ ONLY
AS
BEGIN
    DECLARE @found int = iif(@run IS NULL,
        (SELECT Run FROM ClusterRun WHERE Run = (SELECT CurrentRun FROM docword_state)),
        coalesce((SELECT Run FROM ClusterRun WHERE Name = @run AND typeof(@run) = 'text'),
                 (SELECT Run FROM ClusterRun WHERE Run = @run)));

    IF (@found IS NULL AND (@run IS NULL OR NOT EXISTS (SELECT 1 FROM ClusterRun)))
        THROW 'there is no run yet: cluster first, with docword cluster or EXEC EM';
    IF (@found IS NULL)
        THROW 'there is no run ' || @run || '. The latest are '
              || (SELECT group_concat(coalesce(Name, Run), ', ') FROM (SELECT * FROM ClusterRun ORDER BY Run DESC LIMIT 20));
    SET @run = @found;
END

-- Gives a run's clusters, or the documents of one cluster from typical to stray.
CREATE PROCEDURE Show
    @run     any = NULL,
    @cluster int = NULL,
    @limit   int = -1
READ ONLY
AS
BEGIN
    EXEC Run_Find @run OUTPUT;

    IF (@cluster IS NULL)
        SELECT Cluster, Name, Size, Keywords, Example FROM RunClusterSummary
        WHERE Run = @run ORDER BY Cluster LIMIT @limit;
    ELSE IF (@cluster IN (SELECT Cluster FROM docword_cluster WHERE Run = @run))
        SELECT Doc, Name, Score, Text FROM RunDocCluster
        WHERE Run = @run AND Cluster = @cluster ORDER BY Score DESC, Name LIMIT @limit;
    ELSE
        THROW printf('run %d has no cluster %d', @run, @cluster);
END
