-- Stores each cluster's minimum spanning tree in docword_spanning_tree (CDC paper 2.5). The
-- distance between two documents is the Jensen-Shannon divergence of their word distributions.
CREATE PROCEDURE SpanningTree
    @run any = NULL
AS
BEGIN
    EXEC Run_Find @run OUTPUT;
    DECLARE @corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @run);
    EXEC Run_Select @corpus OUTPUT;
    DELETE FROM docword_selected
    WHERE Doc NOT IN (SELECT Doc FROM docword_member WHERE Run = @run AND Cluster IS NOT NULL);

    -- Every word counts, however rare or common.
    DECLARE @counts object, @words object;
    EXEC Run_Counts @corpus, @counts OUTPUT, @words OUTPUT;
    DECLARE @docs object = full_matrix(@counts, @words);
    DECLARE @members object = hard_members(@docs, (SELECT doc_clusters(Doc, Cluster)
                                                   FROM docword_member WHERE Run = @run));

    PROGRESS 'Growing spanning trees';
    DELETE FROM docword_spanning_tree WHERE Run = @run;
    INSERT INTO docword_spanning_tree (Run, Cluster, Doc, Neighbor, Divergence)
    SELECT @run, Cluster, Doc, Neighbor, Divergence FROM spanning_edges(@docs, @members);

    PRINT printf('Run %d: %d edges are in docword_spanning_tree.', @run, changes());
END
