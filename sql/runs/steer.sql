-- Gives a fit its first memberships, and the documents to hold in place, where the user has
-- steered it or it continues an earlier run. It leaves each NULL otherwise.
CREATE PROCEDURE Run_Steer
    @docs       object,
    @corpus     text,
    @name       text,
    @k          numeric OUTPUT,
    @start      object OUTPUT,
    @fixed      object OUTPUT,
    @seed       int = 0,
    @fresh      bit = 0,
    @topics     text = NULL,  -- seed words, as {"Billing": ["invoice", "refund"]} or 'Billing: invoice refund'
    @use_labels bit = 0       -- each label is a topic, and its documents are pinned to it
AS
BEGIN
    SET @start, @fixed = NULL, NULL;
    IF (coalesce(@name, @topics) IS NULL AND NOT @use_labels)
        RETURN;

    CREATE TEMP TABLE IF NOT EXISTS docword_start (Doc INTEGER PRIMARY KEY, Part INTEGER, IsHeld INTEGER DEFAULT 0);
    DELETE FROM docword_start;

    DECLARE @earlier int;
    EXEC Refit_Recall @corpus, @name, @fresh, @earlier OUTPUT;
    IF (@earlier IS NOT NULL)
        EXEC Steer_Continue @earlier, @docs, @k;
    IF (@topics IS NOT NULL OR @use_labels)
        EXEC Steer_Guide @earlier, @docs, @corpus, @k, @seed, @topics, @use_labels;
    IF (NOT EXISTS (SELECT 1 FROM docword_start))
        RETURN;

    -- Parts count from 0, with no gaps.
    DELETE FROM docword_start WHERE Doc NOT IN (SELECT Doc FROM matrix_docs(@docs));
    UPDATE docword_start SET Part = p.Number
    FROM (SELECT Part, row_number() OVER (ORDER BY Part) - 1 AS Number FROM docword_start GROUP BY Part) p
    WHERE docword_start.Part = p.Part;

    UPDATE docword_selection SET AskedK = @k;
    SET @k = SELECT max(Part) + 1 FROM docword_start;
    SET @start = hard_members(@docs, (SELECT doc_clusters(Doc, Part) FROM docword_start));
    IF (EXISTS (SELECT 1 FROM docword_start WHERE IsHeld))
        SET @fixed = hard_members(@docs, (SELECT doc_clusters(Doc, Part) FROM docword_start WHERE IsHeld));
END

-- The classic editions start as their papers do, so nothing can steer them.
CREATE PROCEDURE Steer_Check
    @classic    bit,
    @topics     text = NULL,
    @use_labels bit = 0
AS
BEGIN
    IF (@classic AND (@topics IS NOT NULL OR @use_labels))
        THROW 'the classic editions cannot be steered: leave out @classic, or @topics and @use_labels';
END

-- Starts each document where the earlier run has it, unless another k is asked for. With no k,
-- each new topic among the documents that have come since starts a cluster of its own.
CREATE PROCEDURE Steer_Continue
    @earlier int,
    @docs    object,
    @k       numeric
AS
BEGIN
    IF (NOT EXISTS (SELECT 1 FROM ClusterRun WHERE Run = @earlier AND coalesce(@k, K) IN (K, AskedK)))
        RETURN;

    -- A k that was chosen on a few documents says nothing of twice as many.
    DECLARE @chosen_on int = (SELECT json_extract(Selection, '$.k_chosen_on') FROM ClusterRun
                              WHERE Run = @earlier AND @k IS NULL);
    IF (@chosen_on < 100 AND matrix_documents(@docs) >= 2 * @chosen_on)
    BEGIN
        PRINT printf('The k of run %d was chosen on only %d documents, so it is chosen again.', @earlier, @chosen_on);
        RETURN;
    END
    UPDATE docword_selection SET Selection = json_set(Selection, '$.k_chosen_on', @chosen_on);

    INSERT INTO docword_start (Doc, Part, IsHeld)
    SELECT e.Doc, e.Component, p.Doc IS NOT NULL
    FROM docword_earlier e LEFT JOIN docword_pin p ON p.Run = @earlier AND p.Doc = e.Was
    WHERE e.Component IS NOT NULL;

    -- A few documents moved by hand are no topic, and a fit would fill their cluster with strays.
    DELETE FROM docword_start
    WHERE Part IN (SELECT Part FROM docword_start GROUP BY Part HAVING count(*) < 10 AND 2 * sum(IsHeld) > count(*))
      AND EXISTS (SELECT 1 FROM docword_start WHERE NOT IsHeld);

    -- Where a whole part has gone, only a new start can still meet the k that was asked for.
    IF (@k IS NOT NULL AND EXISTS (
            SELECT Cluster FROM docword_cluster WHERE Run = @earlier
            EXCEPT SELECT Cluster FROM docword_component WHERE Run = @earlier
                AND Component IN (SELECT Part FROM docword_start)
            EXCEPT SELECT Cluster FROM docword_pin WHERE Run = @earlier))
    BEGIN
        DELETE FROM docword_start;
        RETURN;
    END

    -- Left free, documents on a border would change sides every night. So unless much is new, the
    -- old ones are held during the fit, and move only if the finished model says so.
    IF ((SELECT avg(IsNew) FROM docword_earlier) < 1.0 / 3)
        UPDATE docword_start SET IsHeld = 1 WHERE Doc IN (SELECT Doc FROM docword_earlier WHERE NOT IsNew);
    IF (@k IS NULL)
        EXEC Steer_NewTopics @earlier, @docs;
END

CREATE PROCEDURE Steer_NewTopics
    @earlier int,
    @docs    object
AS
BEGIN
    EXEC Topics_Clear;
    INSERT INTO docword_age (Doc, IsRecent, Component)
    SELECT Doc, IsNew OR Was IN (SELECT Doc FROM docword_recent WHERE Run = @earlier), Component FROM docword_earlier;
    EXEC Topics_SkipHandled @earlier;
    EXEC Topics_Find @docs;

    INSERT OR REPLACE INTO docword_start (Doc, Part, IsHeld)
    SELECT Doc, (SELECT max(Component) FROM docword_component WHERE Run = @earlier) + Topic, IsRecent
    FROM docword_age WHERE Topic IS NOT NULL;
END

-- Starts a cluster with the documents that each topic's seed words or label pick out, and holds them there.
CREATE PROCEDURE Steer_Guide
    @earlier    int,
    @docs       object,
    @corpus     text,
    @k          numeric,
    @seed       int,
    @topics     text,
    @use_labels bit
AS
BEGIN
    DELETE FROM docword_guide;
    IF (@use_labels)
    BEGIN
        INSERT INTO docword_guide (Doc, Topic, IsLabel)
        SELECT Doc, Label, 1 FROM docword_selected CROSS JOIN DocText USING (Doc) WHERE Label <> '';
        IF (changes() = 0)
            THROW 'no document has a label to steer with: import a label column (--label), or set DocText.Label';
    END
    IF (@topics IS NOT NULL)
        EXEC Steer_SeedWords @corpus, @topics;

    DECLARE @count int = (SELECT count(DISTINCT Topic) FROM docword_guide);
    DECLARE @is_warm bit = EXISTS (SELECT 1 FROM docword_start), @members object;
    IF (@k < @count)
        THROW printf('k = %d is fewer than the %d topics that are to steer it', @k, @count);
    IF (NOT @is_warm)
    BEGIN
        IF (@k IS NULL AND NOT @use_labels)
            EXEC Run_ChooseK @docs, @seed, @k OUTPUT;
        SET @k = min(max(coalesce(@k, 0), @count), matrix_distinct(@docs));
        EXEC KMeans_Start @docs, @k, @seed, @members OUTPUT;
        INSERT INTO docword_start (Doc, Part) SELECT Doc, Cluster FROM member_rows(@docs, @members);
    END

    -- A topic takes the part that it overlaps most; in a refit, only one that the user has named.
    EXEC Run_ClearOverlaps;
    INSERT INTO docword_overlap (Old, New, Shared)
    SELECT g.Topic, s.Part, count(*) FROM docword_guide g JOIN docword_start s USING (Doc)
    WHERE NOT @is_warm OR s.Part IN (SELECT Component FROM docword_component JOIN docword_cluster USING (Run, Cluster)
                                     WHERE Run = @earlier AND Renamed = 1
                                         AND (Name = g.Topic OR Name NOT IN (SELECT Topic FROM docword_guide)))
    GROUP BY 1, 2;
    EXEC Run_Match 0;
    IF (@is_warm)
        DELETE FROM docword_overlap WHERE 2 * Shared <= (SELECT count(*) FROM docword_guide WHERE Topic = Old);
    ELSE
        -- The other topics take the smallest parts that are left.
        INSERT INTO docword_overlap (Old, New, Shared)
        SELECT Topic, Part, 0
        FROM (SELECT Topic, row_number() OVER (ORDER BY Topic) AS Turn FROM docword_guide
              WHERE Topic NOT IN (SELECT Old FROM docword_overlap) GROUP BY Topic)
        JOIN (SELECT Part, row_number() OVER (ORDER BY count(*), Part) AS Turn FROM docword_start
              WHERE Part NOT IN (SELECT New FROM docword_overlap) GROUP BY Part) USING (Turn);

    UPDATE docword_guide SET Part = coalesce((SELECT New FROM docword_overlap WHERE Old = t.Topic), t.Spare)
    FROM (SELECT Topic, (SELECT max(Part) FROM docword_start) + row_number() OVER (ORDER BY Topic) AS Spare
          FROM docword_guide GROUP BY Topic) t
    WHERE docword_guide.Topic = t.Topic;

    -- A part that holds less than half of a topic's documents is about something else.
    IF (NOT @is_warm)
        DELETE FROM docword_start
        WHERE Part IN (SELECT New FROM docword_overlap
                       WHERE 2 * Shared <= (SELECT count(*) FROM docword_guide WHERE Topic = Old));
    INSERT OR REPLACE INTO docword_start (Doc, Part, IsHeld) SELECT Doc, Part, 1 FROM docword_guide;
END

-- Guides each document that has seed words to the topic of which it has the most.
CREATE PROCEDURE Steer_SeedWords
    @corpus text,
    @topics text
AS
BEGIN
    IF (NOT (json_valid(@topics) AND substr(ltrim(@topics), 1, 1) IN ('[', '{')))
        SET @topics = json_array(@topics);
    DECLARE @tokenizer text = (SELECT Tokenizer FROM docword_corpus WHERE Corpus = @corpus);
    IF (@tokenizer IS NULL)
        THROW 'seed words need a corpus with text';

    CREATE TEMP TABLE IF NOT EXISTS docword_seed (Topic TEXT, Word INTEGER, UNIQUE (Word, Topic));
    DELETE FROM docword_seed;
    DECLARE @reader object = text_reader(@tokenizer);
    INSERT OR IGNORE INTO docword_seed
    WITH Topic (Topic, Words) AS (
        SELECT CASE WHEN typeof(key) = 'text' THEN key
                    WHEN type = 'array' THEN (SELECT group_concat(w.value, ' ') FROM json_each(t.value) w)
                    WHEN instr(value, ':') > 1 THEN trim(substr(value, 1, instr(value, ':') - 1))
                    ELSE value END,
               CASE WHEN type = 'array' THEN (SELECT group_concat(w.value, ' ') FROM json_each(t.value) w)
                    WHEN typeof(key) = 'text' THEN value
                    ELSE substr(value, instr(value, ':') + 1) END
        FROM json_each(@topics) t
    )
    SELECT t.Topic, (SELECT Word FROM WordText w WHERE w.Corpus = @corpus AND w.Stem = s.Stem)
    FROM Topic t LEFT JOIN read_stems(@reader, t.Words) s;

    INSERT OR IGNORE INTO docword_guide (Doc, Topic, IsLabel)
    WITH Hit AS (
        SELECT w.Doc, s.Topic, sum(w.Weight) AS Count
        FROM docword_selected d CROSS JOIN DocWord w ON w.Doc = d.Doc CROSS JOIN docword_seed s ON s.Word = w.Word
        GROUP BY 1, 2
    )
    SELECT Doc, max(Topic), 0
    FROM (SELECT *, rank() OVER (PARTITION BY Doc ORDER BY Count DESC) AS Place FROM Hit)
    WHERE Place = 1 GROUP BY Doc HAVING count(*) = 1;

    DECLARE @unmet text = (SELECT min(Topic) FROM docword_seed WHERE Topic NOT IN (SELECT Topic FROM docword_guide));
    IF (@unmet IS NOT NULL OR NOT EXISTS (SELECT 1 FROM docword_seed))
        THROW printf('no document has more seed words of the topic %Q than of another', coalesce(@unmet, ''));
END

-- Names each steered cluster after its topic, and pins the labelled documents.
CREATE PROCEDURE Steer_Finish
    @run int
AS
BEGIN
    UPDATE docword_guide
    SET Part = (SELECT c.Cluster FROM docword_start s JOIN docword_component c ON c.Run = @run AND c.Component = s.Part
                WHERE s.Doc = docword_guide.Doc);

    UPDATE docword_cluster SET Name = g.Topic, Renamed = 1
    FROM (SELECT Part, min(Topic) AS Topic FROM docword_guide GROUP BY Part) g
    WHERE Run = @run AND Cluster = g.Part AND Renamed <> 1;

    INSERT OR IGNORE INTO docword_pin (Run, Doc, Cluster)
    SELECT @run, Doc, Part FROM docword_guide WHERE IsLabel AND Part IS NOT NULL;

    -- A label that has changed looks just like a document that was moved, and the move must win.
    PRINT (SELECT printf('Earlier pins keep labelled documents in the cluster of another label (%d, such as %s). '
                      || 'Move changes a pin.', count(*), min(d.Name))
           FROM docword_guide g
           CROSS JOIN docword_pin p ON p.Run = @run AND p.Doc = g.Doc
           CROSS JOIN docword_cluster c ON c.Run = @run AND c.Cluster = p.Cluster
           CROSS JOIN DocText d ON d.Doc = g.Doc
           WHERE g.IsLabel AND c.Name <> g.Topic AND c.Name IN (SELECT Topic FROM docword_guide)
             AND g.Topic IN (SELECT Name FROM docword_cluster WHERE Run = @run AND Cluster IN (
                                 SELECT Cluster FROM docword_pin WHERE Run = @run))
           GROUP BY g.IsLabel);

    -- Those that a sample left out go with the others of their label.
    INSERT OR IGNORE INTO docword_pin (Run, Doc, Cluster)
    WITH Labelled AS (SELECT Topic, min(Part) AS Cluster FROM docword_guide WHERE IsLabel GROUP BY Topic)
    SELECT @run, d.Doc, l.Cluster
    FROM docword_deferred s CROSS JOIN DocText d ON d.Doc = s.Doc JOIN Labelled l ON l.Topic = d.Label
    WHERE l.Cluster IS NOT NULL;
END
