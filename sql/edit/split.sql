-- Divides a cluster by running EM on its documents. The largest part keeps its number, and no
-- other cluster changes. Returns the new run's number.
CREATE PROCEDURE Split
    @cluster any,
    @k       numeric = 2,
    @run     any = NULL,
    @seed    int = 0
AS
BEGIN
    EXEC Corpus_Refresh;
    EXEC Run_Find @run OUTPUT;
    EXEC Run_FindCluster @run, @cluster OUTPUT;

    DECLARE @corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @run);
    DECLARE @within object, @scorer object, @parts object, @placed object, @model object;
    EXEC Run_ClearSelection;
    INSERT INTO docword_selected SELECT Doc FROM docword_member WHERE Run = @run AND Cluster = @cluster;
    EXEC Run_Matrix @corpus, @within OUTPUT;
    EXEC Run_Load @run, @model OUTPUT;
    EXEC Embed_ForModel @model, @within OUTPUT;
    EXEC Run_CheckK @within, @k OUTPUT;
    IF (@k < 2)
        THROW printf('cluster %d cannot be split into fewer than 2 parts, nor can copies of one text', @cluster);
    EXEC EM_Fit @within, @k OUTPUT, @scorer = @scorer OUTPUT, @seed = @seed;
    EXEC Run_Model @corpus, @within, @scorer, NULL, 1, @parts OUTPUT, @placed OUTPUT;

    DECLARE @docs object;
    EXEC Edit_Begin @run OUTPUT, printf('split cluster %d into %d', @cluster, @k);
    EXEC Edit_Read @run, @corpus OUTPUT, @docs OUTPUT, @model OUTPUT;

    -- The parts' components take the place of the cluster's own.
    DECLARE @first int = model_components(@model);
    DECLARE @last int = (SELECT LastCluster FROM ClusterRun WHERE Run = @run);
    DECLARE @old text = (SELECT json_group_array(Component) FROM docword_component
                         WHERE Run = @run AND Cluster = @cluster);
    SET @model = model_divided(@model, @old, @parts);
    DELETE FROM docword_component WHERE Run = @run AND Cluster = @cluster;
    INSERT INTO docword_component (Run, Component, Cluster)
    SELECT @run, @first + Component, iif(Place = 1, @cluster, @last + Place - 1)
    FROM (SELECT Component, row_number() OVER (ORDER BY Size DESC, Component) AS Place FROM placed_sizes(@placed));

    INSERT OR IGNORE INTO docword_cluster (Run, Cluster, Size)
    SELECT @run, Cluster, 0 FROM docword_component WHERE Run = @run;
    UPDATE docword_cluster SET Name = NULL WHERE Run = @run AND Cluster = @cluster AND Renamed <> 1;
    UPDATE docword_member AS m SET Cluster = c.Cluster
    FROM placed_rows(@within, @placed) p
    CROSS JOIN docword_component c ON c.Run = @run AND c.Component = @first + p.Component
    WHERE m.Run = @run AND m.Doc = p.Doc;
    UPDATE docword_pin AS p
    SET Cluster = coalesce((SELECT Cluster FROM docword_member m WHERE m.Run = @run AND m.Doc = p.Doc), Cluster)
    WHERE Run = @run AND Cluster = @cluster;

    EXEC Edit_Finish @run, @corpus, @docs, @model;
    RETURN @run;
END
