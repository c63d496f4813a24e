-- Gives each cluster a name, keywords and examples. docs/names.md says how they are chosen.
CREATE PROCEDURE Run_Describe
    @run    int,
    @docs   object,
    @stored object = NULL  -- the run's clusters, if the caller has them from Run_Members
AS
BEGIN
    PROGRESS 'Naming the clusters';
    DECLARE @corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @run);

    -- The vectors give each cluster's telling words, and a sample of its documents to read.
    IF (NOT is_object(@stored))
        EXEC Run_Members @run, @docs, @stored OUTPUT;
    DECLARE @profiles object = profile_clusters(@docs, @stored);

    DECLARE @texts object, @spellings object;
    SET @texts = SELECT sampled_texts(s.Original, d.Doc, d.Name, d.Text)
                 FROM profiled_sample(@profiles) s CROSS JOIN DocText d ON d.Doc = s.Doc;
    SET @spellings = SELECT word_list(w.Word, coalesce(w.Text, w.Stem))
                     FROM profiled_words(@profiles) p CROSS JOIN WordText w ON w.Word = p.Word
                     WHERE coalesce(w.Corpus, @corpus) = @corpus;

    DECLARE @descriptions object = describe_clusters(
        @profiles, @texts, @spellings,
        (SELECT Tokenizer FROM docword_corpus WHERE Corpus = @corpus),
        (SELECT json_group_array(Name) FROM docword_cluster WHERE Run = @run AND Renamed AND Name IS NOT NULL));

    DELETE FROM docword_keyword WHERE Run = @run;
    INSERT INTO docword_keyword (Run, Cluster, Rank, Word, Text, Weight)
    SELECT @run, Cluster + 1, Rank, Word, Text, Weight FROM described_keywords(@descriptions);

    DELETE FROM docword_example WHERE Run = @run;
    INSERT INTO docword_example (Run, Cluster, Rank, Doc)
    SELECT @run, Cluster + 1, Rank, Doc FROM described_examples(@descriptions);

    UPDATE docword_cluster SET Keywords = NULL WHERE Run = @run;
    UPDATE docword_cluster AS c
    SET Keywords = d.Keywords, Name = iif(c.Renamed, c.Name, d.Name)
    FROM described_names(@descriptions) d
    WHERE c.Run = @run AND c.Cluster = d.Cluster + 1;
END

-- The stored clusters of a matrix's documents, counted from 0 as the kernels count them.
CREATE PROCEDURE Run_Members
    @run     int,
    @docs    object,
    @members object OUTPUT
AS
BEGIN
    SET @members = SELECT hard_members(@docs, doc_clusters(Doc, Cluster - 1)) FROM docword_member WHERE Run = @run;
END
