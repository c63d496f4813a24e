-- Learns from the documents that have a label, and gives the rest ranked topics in DocTopic. It
-- tests itself on labelled documents that it holds out, and keeps the figures in
-- docword_topic_score. The current run stays as it is. Returns how many documents got a topic.
CREATE PROCEDURE Classify
    @corpus text = NULL,
    @method text = 'svm',  -- or the CDC paper's 'cm1' or 'cm2'
    @where  text = NULL,
    @top    int = 5,       -- the most topics that a document gets
    @folds  int = 5,       -- one labelled document in this many is held out at a time
    @seed   int = 0,
    LIKE Classify_Svm,
    LIKE Classify_Cluster,
    LIKE Classify_Select,
    LIKE Classify_Divide,
    LIKE Classify_Read
AS
BEGIN
    SET @method = lower(@method);
    IF (@method NOT IN ('svm', 'cm1', 'cm2'))
        THROW 'there is no classifier named ' || @method || '. The classifiers are svm, cm1 and cm2';
    IF (@top < 1)
        THROW '@top (--top) must be at least 1';
    IF (@folds NOT BETWEEN 2 AND 100)
        THROW '@folds (--folds) must be from 2 to 100';

    DECLARE @parts int, @turn int = 0, @docs object, @labels object, @held_out object, @scores object;
    EXEC Classify_Select @corpus OUTPUT, *;
    EXEC Classify_Divide @parts OUTPUT, *;

    DELETE FROM DocTopic;
    WHILE (@turn < @parts)
    BEGIN
        SET @docs, @held_out, @scores = NULL, NULL, NULL;
        EXEC Classify_Read @corpus, @turn, @docs OUTPUT, @labels OUTPUT, *;
        IF (@method = 'svm')
            EXEC Classify_Svm @docs, @labels, @held_out OUTPUT, @scores OUTPUT, *;
        ELSE
            EXEC Classify_ByCluster @docs, @labels, @held_out OUTPUT, @scores OUTPUT, *;

        INSERT INTO DocTopic (Doc, Topic, Rank, Score)
        SELECT Doc, Topic, Rank, Score FROM ranked_topics(@docs, @labels, @scores, @top);
        SET @turn = @turn + 1;
    END

    DECLARE @classified int = (SELECT count(*) FROM DocTopic WHERE Rank = 1);
    DECLARE @taught int = (SELECT count(DISTINCT Doc) FROM docword_taught);
    DECLARE @left int = (SELECT count(*) FROM docword_asked) - @classified;
    PRINT printf('Learnt %d topics from %d labelled documents, and classified %d',
                 labels_topics(@labels), @taught, @classified)
          || iif(@left + @classified = 0, ': every document has a label.', '.');
    IF (@left > 0)
        PRINT @left || iif(@left = 1, ' document has', ' documents have') || ' no topic, for want of a usable word'
              || iif(@method = 'cm2', ' or of a labelled document in the same cluster.', '.');

    -- CM1's scores are likenesses, which say nothing of how many topics a document has.
    DECLARE @claims_more bit = labels_several(@labels) AND @method <> 'cm1';
    EXEC Classify_Measure @docs, @labels, @held_out, @claims_more;
    RETURN @classified;
END

-- Selects the documents, and puts their labels in the temporary table docword_taught.
CREATE PROCEDURE Classify_Select
    @corpus text OUTPUT,
    LIKE Run_Select
AS
BEGIN
    EXEC Run_Select @corpus OUTPUT, *;

    CREATE TEMP TABLE IF NOT EXISTS docword_taught (Doc INTEGER, Topic TEXT, PRIMARY KEY (Doc, Topic)) WITHOUT ROWID;
    DELETE FROM docword_taught;
    INSERT OR IGNORE INTO docword_taught (Doc, Topic)
    SELECT Doc, Label FROM docword_selected CROSS JOIN DocText USING (Doc) WHERE Label <> ''
    UNION ALL
    SELECT Doc, Label FROM docword_selected CROSS JOIN DocLabel USING (Doc) WHERE Label <> '';

    DECLARE @topics int = (SELECT count(DISTINCT Topic) FROM docword_taught);
    IF (@topics = 0)
        THROW 'no document has a label to learn from: import a column of labels with --label, or set DocText.Label';
    IF (@topics > 1000)
        THROW printf('there are %d different labels, and the limit is 1000. Is the label column the right one?',
                     @topics);
END

-- Puts the documents with no label in docword_asked. Past the memory budget it deals them into parts,
-- by a hash of their content, and each part is classified on its own beside all the labelled documents.
CREATE PROCEDURE Classify_Divide
    @parts  int OUTPUT,
    @memory float = 1024  -- megabytes
AS
BEGIN
    IF (@memory <= 0)
        THROW '@memory must be above 0, not ' || @memory;
    CREATE TEMP TABLE IF NOT EXISTS docword_asked (Doc INTEGER PRIMARY KEY, Part INTEGER DEFAULT 0);
    DELETE FROM docword_asked;
    INSERT INTO docword_asked (Doc) SELECT Doc FROM docword_selected WHERE Doc NOT IN (SELECT Doc FROM docword_taught);

    -- About what is held for each document, and for each of its DocWord rows. Counting a whole table is
    -- far quicker than a join, and mostly settles it.
    DECLARE @n int = (SELECT count(*) FROM docword_selected), @asked int = (SELECT count(*) FROM docword_asked);
    DECLARE @per_doc int = 1500 + 12 * (SELECT count(DISTINCT Topic) FROM docword_taught), @per_row int = 60;
    DECLARE @rows int = (SELECT count(*) FROM DocWord);
    IF (@n * @per_doc + @rows * @per_row > @memory * 1e6)
        SET @rows = SELECT count(*) FROM docword_selected CROSS JOIN DocWord USING (Doc);

    -- Each part trains anew, so none is smaller than the labelled documents.
    DECLARE @taught int = @n - @asked, @room float = @memory * 1e6 / (@per_doc + @per_row * @rows / @n);
    SET @parts = max(1, CAST(ceil(@asked / max(@room - @taught, 1.0 * @taught, 5000.0)) AS INTEGER));
    IF (@parts = 1)
        RETURN;

    PRINT printf('Classifying in %d parts, to stay near %g MB (@memory).', @parts, @memory);
    UPDATE docword_asked AS a
    SET Part = (SELECT CAST(@parts * hash_fraction(coalesce(d.Text, doc_vector(d.Doc))) AS INTEGER) % @parts
                FROM DocText d WHERE d.Doc = a.Doc);
END

-- Reads the words and the labels of the labelled documents, and of one part of the others.
CREATE PROCEDURE Classify_Read
    @corpus text,
    @part   int,
    @docs   object OUTPUT,
    @labels object OUTPUT,
    @folds  int = 5,
    @seed   int = 0,
    LIKE Embed_Matrix,
    LIKE Run_Matrix
AS
BEGIN
    DELETE FROM docword_selected;
    INSERT INTO docword_selected
    SELECT Doc FROM docword_taught UNION SELECT Doc FROM docword_asked WHERE Part = @part;

    -- A word that most documents hold cannot make a cluster, but it may well mark the commonest topic.
    SET @max_df = coalesce(@max_df, (SELECT count(*) FROM docword_selected));
    EXEC Run_Matrix @corpus, @docs OUTPUT, *;
    EXEC Embed_AsAskedOrRun @corpus, @docs OUTPUT, *;

    SET @labels = doc_labels(@docs, (SELECT label_list(Doc, Topic) FROM docword_taught), @folds, @seed);
    IF (labels_topics(@labels) < 2)
        THROW printf('at least 2 different labels are needed, and the documents with a usable word have %d',
                     labels_topics(@labels));
END

-- Gives the next fold to test on, or NULL when none is left. Testing also ends once 2,000 documents
-- have been held out, since accuracy is then known to about a hundredth.
CREATE PROCEDURE Classify_NextFold
    @labels object,
    @folds  int,
    @fold   int OUTPUT,  -- NULL at first
    @tested int OUTPUT,
    @split  object OUTPUT
AS
BEGIN
    SET @fold, @tested = coalesce(@fold + 1, 0), coalesce(@tested, 0);
    SET @split = labels_split(@labels, @fold);
    IF (@fold >= @folds OR @tested >= 2000 OR split_asked(@split) = 0)
        SET @split = NULL;
    ELSE
    BEGIN
        PROGRESS 'Testing on held-out documents', @fold, @folds;
        SET @tested = @tested + split_asked(@split);
    END
END
