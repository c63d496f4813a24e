-- Lists what the refit added, and what it could not carry over.
CREATE PROCEDURE Refit_Report
    @run     int,
    @earlier int
AS
BEGIN
    -- The report must give the names that will stand, and cover all documents where the fit took a sample.
    DECLARE @corpus text, @method text;
    SET @corpus, @method = SELECT Corpus, Method FROM ClusterRun WHERE Run = @run;
    IF (@method = 'cdc')
        EXEC CDC_Name @run;
    DELETE FROM docword_selected;
    INSERT INTO docword_selected SELECT Doc FROM docword_member WHERE Run = @run;
    EXEC Refit_LookUp @earlier, @corpus;
    EXEC Refit_Compare @run, @earlier;

    DECLARE @old int, @stayed int;
    SET @old, @stayed = SELECT sum(Size), sum(Size * (New = Old)) FROM docword_flow;
    PRINT printf('Continuing run %d', @earlier)
          || iif(@old, printf(': %d of %d documents keep their cluster.', @stayed, @old),
                 ', with which it shares no document.');
    DECLARE @absent int = (SELECT sum(Size) FROM docword_cluster WHERE Run = @earlier)
                          - (SELECT count(*) FROM docword_earlier);
    IF (@absent > 0)
        PRINT printf('This run lacks %d of its documents.', @absent)
              || iif((SELECT json_extract(Selection, '$.latest_import') FROM docword_selection)
                         AND @corpus = (SELECT Corpus FROM ClusterRun WHERE Run = @earlier),
                     ' It has only those of the source: to refit all that were imported, cluster the database.', '');
    PRINT (SELECT group_concat(printf('Cluster %d (%s) %s.', Cluster, Name, Detail), char(10))
           FROM (SELECT * FROM docword_difference WHERE Run = @run ORDER BY Change = 'added', Cluster LIMIT 20));
    IF ((SELECT count(*) FROM docword_difference WHERE Run = @run) > 20)
        PRINT 'The view ClusterChange lists the rest.';
END

-- Fills docword_flow with how many documents went from each earlier cluster to each new one, and
-- docword_difference with what follows from that.
CREATE PROCEDURE Refit_Compare
    @run     int,
    @earlier int
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_flow (Component INTEGER, Old INTEGER, New INTEGER, Size INTEGER);
    DELETE FROM docword_flow;
    INSERT INTO docword_flow
    SELECT e.Component, was.Cluster, m.Cluster, count(*)
    FROM docword_earlier e
    CROSS JOIN docword_member m ON m.Run = @run AND m.Doc = e.Doc
    CROSS JOIN docword_member was ON was.Run = @earlier AND was.Doc = e.Was
    WHERE m.Cluster IS NOT NULL
    GROUP BY 1, 2, 3;

    INSERT INTO docword_difference (Run, Cluster, Change, Name, Detail)
    WITH Before AS (SELECT Cluster, Name, Size FROM docword_cluster WHERE Run = @earlier),
         After AS (SELECT Cluster, Name, Size FROM docword_cluster WHERE Run = @run),
         Part AS (SELECT Old, sum(Size) AS Size, sum(Size * (New = Old)) AS Stayed
                  FROM docword_flow GROUP BY Old, Component)
    SELECT @run, Cluster, 'added', Name, printf('is new, with %d documents', Size)
    FROM After WHERE Cluster NOT IN (SELECT Cluster FROM Before)
    UNION ALL
    SELECT @run, Cluster, 'retired', Name, 'could not be carried over: ' || coalesce(
               (SELECT 'the largest part of it went to cluster ' || New FROM docword_flow WHERE Old = Before.Cluster
                GROUP BY New ORDER BY sum(Size) DESC, New LIMIT 1),
               'none of its documents is in this run')
    FROM Before WHERE Cluster NOT IN (SELECT Cluster FROM After)
    UNION ALL
    SELECT @run, Cluster, 'shifted', Name, printf('kept only %d of its %d documents', sum(Stayed), sum(Part.Size))
    FROM After JOIN Part ON Part.Old = After.Cluster
    GROUP BY Cluster HAVING max(2 * Stayed < Part.Size)
    UNION ALL
    SELECT @run, p.Cluster, 'pins', (SELECT Name FROM Before WHERE Cluster = p.Cluster),
           printf('has pins on documents that are not in this run (%d), which wait for them', count(*))
    FROM docword_pin p WHERE p.Run = @run AND p.Doc NOT IN docword_selected GROUP BY p.Cluster;
END
