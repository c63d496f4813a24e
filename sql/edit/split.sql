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
    EXEC Edit_CheckPlaced @run;
    EXEC Run_FindCluster @run, @cluster OUTPUT;

    DECLARE @model object, @parts object, @placed object;
    EXEC Run_Load @run, @model OUTPUT;
    EXEC Split_Fit @run, @cluster, @model, @seed, @k OUTPUT, @parts OUTPUT, @placed OUTPUT;
    EXEC Edit_Begin @run OUTPUT, printf('split cluster %d into %d', @cluster, @k);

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

    EXEC Split_Place @run, @cluster, @parts, @first;
    EXEC Edit_Finish @run, @model;
    RETURN @run;
END

-- Fits a model of @k parts to a cluster's documents, or to a sample of them.
CREATE PROCEDURE Split_Fit
    @run     int,
    @cluster int,
    @model   object,  -- the run's
    @seed    int,
    @k       numeric OUTPUT,
    @parts   object OUTPUT,
    @placed  object OUTPUT
AS
BEGIN
    DECLARE @corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @run), @docs object, @scorer object;
    EXEC Split_Select @run, @cluster;
    EXEC Run_SampleLike @run;
    EXEC Run_Matrix @corpus, @docs OUTPUT;
    EXEC Embed_ForModel @model, @docs OUTPUT;

    EXEC Run_CheckK @docs, @k OUTPUT;
    IF (@k < 2)
        THROW printf('cluster %d cannot be split into fewer than 2 parts, nor can copies of one text', @cluster);
    EXEC EM_Fit @docs, @k OUTPUT, @scorer = @scorer OUTPUT, @seed = @seed;
    EXEC Run_Model @corpus, @docs, @scorer, NULL, 1, @parts OUTPUT, @placed OUTPUT;
END

-- Moves each of a cluster's documents to its part, and its pin with it.
CREATE PROCEDURE Split_Place
    @run     int,
    @cluster int,
    @parts   object,
    @first   int  -- the component that the first part has become
AS
BEGIN
    DECLARE @corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @run), @docs object;
    EXEC Split_Select @run, @cluster;
    EXEC Run_ClearBatch;
    WHILE (1)
    BEGIN
        EXEC Run_NextBatch @parts, @corpus, @docs OUTPUT;
        IF (NOT is_object(@docs)) BREAK;
        UPDATE docword_member AS m SET Cluster = c.Cluster
        FROM placed_rows(@docs, model_place(@parts, @docs)) p
        CROSS JOIN docword_component c ON c.Run = @run AND c.Component = @first + p.Component
        WHERE m.Run = @run AND m.Doc = p.Doc;
    END

    UPDATE docword_pin AS p
    SET Cluster = coalesce((SELECT Cluster FROM docword_member m WHERE m.Run = @run AND m.Doc = p.Doc), Cluster)
    WHERE Run = @run AND Cluster = @cluster;
END

CREATE PROCEDURE Split_Select
    @run     int,
    @cluster int
AS
BEGIN
    EXEC Run_ClearSelection;
    INSERT INTO docword_selected SELECT Doc FROM docword_member WHERE Run = @run AND Cluster = @cluster;
END
