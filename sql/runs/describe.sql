-- Finds each cluster's keywords and typical documents, and names it.
CREATE PROCEDURE Run_Describe
    @run  int,
    @docs object
AS
BEGIN
    PROGRESS 'Naming the clusters';
    DECLARE @members object = hard_members(@docs, (SELECT doc_clusters(Doc, Cluster) FROM docword_member WHERE Run = @run));
    DECLARE @descriptions object = describe_clusters(@docs, @members);
    DECLARE @corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @run);

    DELETE FROM docword_keyword WHERE Run = @run;
    DELETE FROM docword_example WHERE Run = @run;

    INSERT INTO docword_keyword (Run, Cluster, Rank, Word, Text, Weight)
    SELECT @run, k.Cluster, k.Rank, k.Word, coalesce(w.Text, w.Stem, k.Word), k.Weight
    FROM described_keywords(@docs, @descriptions) k
    LEFT JOIN WordText w ON w.Word = k.Word AND coalesce(w.Corpus, @corpus) = @corpus;

    INSERT INTO docword_example (Run, Cluster, Rank, Doc)
    SELECT @run, Cluster, Rank, Doc FROM described_examples(@docs, @descriptions);

    UPDATE docword_cluster AS c
    SET Keywords = (SELECT group_concat(Text, ', ') FROM docword_keyword k WHERE k.Run = c.Run AND k.Cluster = c.Cluster),
        Name = iif(Renamed, Name, (SELECT group_concat(Text, ', ') FROM docword_keyword k
                                   WHERE k.Run = c.Run AND k.Cluster = c.Cluster AND k.Rank <= 3))
    WHERE Run = @run;
END
