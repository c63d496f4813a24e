-- Pins documents to a cluster. No other document moves, but new texts like them follow them.
-- Returns the new run's number.
CREATE PROCEDURE Move
    @docs     any = NULL,   -- a document's id, or a JSON array of ids
    @cluster  any = NULL,   -- with none, the cluster named @name, or else a new one
    @name     text = NULL,
    @where    text = NULL,  -- a condition on the documents, in place of ids or as well
    @proposal int = NULL,   -- the documents of a topic that Assign proposed
    @run      any = NULL
AS
BEGIN
    EXEC Corpus_Refresh;
    EXEC Run_Find @run OUTPUT;
    EXEC Edit_CheckPlaced @run;
    IF (@cluster IS NULL)
        SET @cluster = SELECT min(Cluster) FROM docword_cluster WHERE Run = @run AND Name = @name COLLATE NOCASE;
    ELSE
        EXEC Run_FindCluster @run, @cluster OUTPUT;
    EXEC Move_Select @run, @docs, @where, @proposal;

    DECLARE @count int = (SELECT count(*) FROM docword_selected);
    EXEC Edit_Begin @run OUTPUT, 'move';
    SET @cluster = coalesce(@cluster, (SELECT LastCluster + 1 FROM ClusterRun WHERE Run = @run));
    UPDATE ClusterRun
    SET Edit = printf('moved %d %s to cluster %d', @count, iif(@count = 1, 'document', 'documents'), @cluster)
    WHERE Run = @run;

    INSERT OR IGNORE INTO docword_cluster (Run, Cluster, Size) VALUES (@run, @cluster, 0);
    IF (@name IS NOT NULL)
        EXEC Edit_Name @run, @cluster, @name;
    INSERT OR REPLACE INTO docword_pin (Run, Doc, Cluster) SELECT @run, Doc, @cluster FROM docword_selected;
    UPDATE docword_member SET Status = NULL WHERE Run = @run AND Doc IN docword_selected;
    DELETE FROM docword_recent WHERE Run = @run AND Doc IN docword_selected;
    DELETE FROM docword_proposal
    WHERE Run = @run
      AND Proposal NOT IN (SELECT Proposal FROM docword_recent WHERE Run = @run AND Proposal IS NOT NULL);

    DECLARE @model object;
    EXEC Run_Load @run, @model OUTPUT;
    EXEC Edit_Finish @run, @model;
    RETURN @run;
END

-- Puts the documents to move in docword_selected.
CREATE PROCEDURE Move_Select
    @run      int,
    @docs     any,
    @where    text,
    @proposal int
AS
BEGIN
    IF (coalesce(@docs, @where, @proposal) IS NULL)
        THROW 'say which documents to move: by their ids (@docs), a condition (@where) or a proposal (@proposal)';
    EXEC Run_ClearSelection;
    IF (@docs IS NULL)
        INSERT INTO docword_selected SELECT Doc FROM docword_member WHERE Run = @run;
    ELSE
        EXEC Move_FindDocs @run, @docs;

    IF (@proposal IS NOT NULL)
    BEGIN
        DELETE FROM docword_selected
        WHERE Doc NOT IN (SELECT Doc FROM docword_recent WHERE Run = @run AND Proposal = @proposal);
        IF (NOT EXISTS (SELECT 1 FROM docword_selected))
            THROW printf('run %d has no proposal %d with documents to move', @run, @proposal);
    END
    IF (@where IS NOT NULL)
        EXEC Run_Filter @where, @run;
END

-- Selects documents by their ids. In a corpus where no id is a number, a number is a Doc.
CREATE PROCEDURE Move_FindDocs
    @run  int,
    @docs any
AS
BEGIN
    DECLARE @corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @run);
    IF (NOT (json_valid(@docs) AND ltrim(@docs) LIKE '[%'))
        SET @docs = json_array(@docs);
    IF (json_array_length(@docs) = 0)
        THROW 'the list of documents to move is empty';

    CREATE TEMP TABLE IF NOT EXISTS docword_listed (Name TEXT, Doc INTEGER);
    DELETE FROM docword_listed;
    INSERT INTO docword_listed
    SELECT value, (SELECT Doc FROM DocText WHERE Name = CAST(value AS TEXT) AND Corpus = @corpus) FROM json_each(@docs);

    IF (EXISTS (SELECT 1 FROM docword_listed WHERE Doc IS NULL)
        AND NOT EXISTS (SELECT 1 FROM DocText WHERE Corpus = @corpus AND Name NOT GLOB '*[^0-9]*'))
        UPDATE docword_listed AS w SET Doc = (SELECT d.Doc FROM DocText d WHERE d.Doc = w.Name AND d.Corpus = @corpus)
        WHERE Doc IS NULL;

    DECLARE @missing text, @doc int;
    SET @missing, @doc = SELECT coalesce(Name, 'NULL'), Doc FROM docword_listed w
                         WHERE NOT EXISTS (SELECT 1 FROM docword_member m WHERE m.Run = @run AND m.Doc = w.Doc);
    IF (@doc IS NOT NULL)
        THROW printf('the document %s is not in run %d. Assign adds new documents to a run', @missing, @run);
    IF (@missing IS NOT NULL)
        THROW printf('the corpus %s has no document with the id %s', @corpus, @missing) || coalesce((
            SELECT printf('. The column %s has that value: try --where "%s = %Q" (@where)', f.key, f.key, @missing)
            FROM DocText d, json_each(d.Fields) f
            WHERE d.Corpus = @corpus AND instr(d.Fields, @missing) AND f.value = @missing), '');
    INSERT OR IGNORE INTO docword_selected SELECT Doc FROM docword_listed;
END
