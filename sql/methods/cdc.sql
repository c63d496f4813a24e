-- Contextual document clustering: many tight clusters, each named by a word. The default starts
-- from contexts that do not repeat one another, and re-estimates each from its members.
-- docs/cdc.md has the equations. Returns the run's number.
CREATE PROCEDURE CDC
    @k       numeric = NULL,  -- the number of contexts
    @seed    int = 0,
    @corpus  text = NULL,
    @where   text = NULL,
    @name    text = NULL,
    @classic bit = 0,         -- the paper's algorithm exactly
    LIKE CDC_Begin,
    LIKE CDC_FitClassic,
    LIKE CDC_Fit,
    LIKE Run_Steer,
    LIKE Run_Save
AS
BEGIN
    DECLARE @docs object, @members object, @fixed object, @scorer object, @run int;
    EXEC Steer_Check *;
    EXEC CDC_Begin @classic, @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, @max_length OUTPUT, *;

    -- Filling an empty cluster takes a pass over the documents, and only among a few is one missed.
    DECLARE @fill_empty bit = @k IS NOT NULL AND NOT @classic AND matrix_distinct(@docs) <= 1000;

    IF (@classic)
        EXEC CDC_FitClassic @docs, @k, @scorer OUTPUT, *;
    ELSE
    BEGIN
        EXEC Run_Steer @docs, @corpus, @name, @k OUTPUT, @members OUTPUT, @fixed OUTPUT, *;
        EXEC CDC_Fit @docs, @k, @members, @fixed, @scorer OUTPUT, *;
    END
    EXEC Run_Save 'cdc', @corpus, @docs, @scorer, NULL, @fill_empty, @run OUTPUT, *;
    EXEC CDC_Name @run;
    IF (@classic)
        EXEC CDC_StoreClusters @run;
    RETURN @run;
END

-- Selects the documents and the dictionary (section 2.4), and empties the working tables.
CREATE PROCEDURE CDC_Begin
    @classic    bit,
    @k          numeric OUTPUT,
    @corpus     text OUTPUT,
    @docs       object OUTPUT,
    @max_length float = NULL OUTPUT,  -- longer documents add nothing to a context; below 1, the share to keep
    @min_tf     float = NULL,         -- a word must occur at least this many times
    @max_tf     float = NULL,         -- and at most this many
    LIKE Run_Begin
AS
BEGIN
    EXEC Run_Begin @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, *;
    EXEC CDC_Clear;

    -- The paper's algorithm needs the paper's dictionary (its experiment A1, on 60,000 documents): rare words
    -- give contexts that win nothing, and common ones draw everything to a few. Only the user's bounds
    -- may leave a document with no word.
    IF (@classic AND matrix_documents(@docs) >= 2000 AND coalesce(@min_tf, @max_tf, @min_df, @max_df) IS NULL)
        SET @docs = cdc_dictionary(@docs, 6, max(999, matrix_documents(@docs) / 60), 1);
    ELSE IF (coalesce(@min_tf, @max_tf) IS NOT NULL)
    BEGIN
        SET @docs = cdc_dictionary(@docs, @min_tf, @max_tf, 0);
        IF (matrix_documents(@docs) = 0)
            THROW 'no word is left within the bounds' || coalesce(' @min_tf = ' || @min_tf, '')
                  || coalesce(' @max_tf = ' || @max_tf, '');
        IF (@k IS NOT NULL)
            EXEC Run_CheckK @docs, @k OUTPUT;
    END
    EXEC CDC_FindMaxLength @docs, @max_length OUTPUT;
END

-- Turns a share of the documents into the length that so many do not pass (the paper's A2).
CREATE PROCEDURE CDC_FindMaxLength
    @docs       object,
    @max_length float OUTPUT
AS
BEGIN
    IF (@max_length > 0 AND @max_length < 1)
        SET @max_length = SELECT Length FROM cdc_documents(@docs) ORDER BY Length
                          LIMIT 1 OFFSET CAST(ceil(@max_length * matrix_documents(@docs) - 1e-9) AS INTEGER) - 1;
    ELSE IF (@max_length IS NOT NULL AND NOT EXISTS (SELECT 1 FROM cdc_documents(@docs) WHERE Length <= @max_length))
        THROW 'every document is longer than @max_length = ' || @max_length;
END

-- Empties the working tables.
CREATE PROCEDURE CDC_Clear
AS
BEGIN
    DELETE FROM CDC_DocSel;
    DELETE FROM CDC_Word;
    DELETE FROM CDC_DocWord;
    DELETE FROM CDC_Context;
    DELETE FROM CDC_Band;
    DELETE FROM CDC_Narrow;
    DELETE FROM CDC_Distance;
    DELETE FROM CDC_Cluster;
END

-- The number of contexts for a corpus of n distinct documents: 2√n, and no more than n / 4.
CREATE PROCEDURE CDC_ChooseK
    @docs object,
    @k    numeric OUTPUT
AS
BEGIN
    DECLARE @n int = matrix_distinct(@docs);
    SET @k = CAST(min(@n, max(2, min(round(2 * sqrt(@n)), @n / 4))) AS INTEGER);
END

-- The paper's narrow contexts. Rust measures every context and keeps only the chosen ones; the
-- choice itself is the plain-SQL edition's.
CREATE PROCEDURE CDC_FitClassic
    @docs       object,
    @k          numeric,
    @scorer     object OUTPUT,
    @max_length float = NULL,
    @alpha      float = 2  -- how many times wider each band of frequencies is than the last
AS
BEGIN
    IF (@k IS NULL)
        EXEC CDC_ChooseK @docs, @k OUTPUT;

    PROGRESS 'Measuring contexts';
    INSERT INTO CDC_DocSel (Doc, Length, IsLong)
    SELECT Doc, Length, coalesce(Length > @max_length, 0) FROM cdc_documents(@docs);

    INSERT INTO CDC_Word (Word, Stem, Tf, Df, Entropy)
    SELECT Word, Stem, Tf, Df, Entropy FROM cdc_entropies(@docs, @max_length);

    EXEC thesis.CDC_MakeBands @alpha;
    EXEC thesis.CDC_MakeQuotas @k;
    EXEC thesis.CDC_SelectNarrow;
    SET @scorer = cdc_classic_scorer(@docs, @max_length, (SELECT json_group_array(Context) FROM CDC_Narrow));
END

-- The default: seeds each cluster with the documents of a tight context, then alternates between
-- estimating the contexts from their members and moving each document to its likeliest context.
CREATE PROCEDURE CDC_Fit
    @docs       object,
    @k          numeric,
    @members    object,         -- first memberships, or NULL
    @fixed      object,         -- documents that are held in their clusters, or NULL
    @scorer     object OUTPUT,
    @max_length float = NULL,
    @seed       int = 0,
    @max_iter   int = 4,
    @threshold  float = 0.01,   -- stop when no more than this share of the documents moves
    @smoothing  float = 3,      -- the corpus's weight in a context, as a multiple of the mean cluster's size
    @sharpness  float = 30      -- what the scores are multiplied by before the softmax
AS
BEGIN
    IF (min(@smoothing, @sharpness) < 1e-6 OR max(@smoothing, @sharpness) > 1e6)
        THROW '@smoothing and @sharpness must be from 0.000001 to 1000000';
    IF (@k IS NULL)
        EXEC CDC_ChooseK @docs, @k OUTPUT;

    IF (NOT is_object(@members))
        EXEC CDC_Start @docs, @k, @members OUTPUT, *;

    DECLARE @i int = 0, @previous object, @weights object = em_weights(@docs);
    DECLARE @contexts object = cdc_estimate(@weights, @members, @smoothing);
    WHILE (@i < @max_iter)
    BEGIN
        PROGRESS 'Clustering', @i, @max_iter;
        SET @previous = @members;
        SET @members = members_holding(cdc_reassign(@weights, @contexts, @members, @sharpness), @fixed);
        SET @contexts = cdc_estimate(@weights, @members, @smoothing);
        IF (members_moved(@members, @previous) <= @threshold) BREAK;
        SET @i = @i + 1;
    END
    SET @scorer = cdc_scorer(@contexts);
END

-- First clusters: the documents of the words whose contexts are tightest. Tightness is measured on LSA
-- dimensions, where documents are close for sharing a subject, not for sharing one word.
CREATE PROCEDURE CDC_Start
    @docs       object,
    @k          int,
    @members    object OUTPUT,
    @max_length float = NULL,
    @seed       int = 0
AS
BEGIN
    PROGRESS 'Measuring contexts';
    DECLARE @points object = lsa(tf_idf(@docs), min(2 * @k, max(48, @k / 6), 200), 2, @seed);
    SET @members = cdc_cover(@docs, @max_length, cdc_tightness(@docs, @max_length, @points), @k);
    EXEC KMeans_Iterate @points, 5, 0.01, @members OUTPUT;
END

-- Copies a classic run's clusters to the paper's table.
CREATE PROCEDURE CDC_StoreClusters
    @run int
AS
BEGIN
    INSERT INTO CDC_Cluster (Doc, Context)
    WITH Named AS (
        SELECT Cluster, min(Context) AS Context FROM docword_component JOIN CDC_Narrow USING (Component)
        WHERE Run = @run GROUP BY Cluster
    )
    SELECT m.Doc, n.Context
    FROM docword_member m
    CROSS JOIN Named n USING (Cluster)
    WHERE m.Run = @run;
END

-- Names each cluster by one word. Only the paper's editions leave their contexts in CDC_Narrow.
CREATE PROCEDURE CDC_Name
    @run int
AS
BEGIN
    IF (EXISTS (SELECT 1 FROM CDC_Narrow))
        EXEC CDC_NameByContext @run;
    ELSE
        EXEC CDC_NameByKeyword @run;
END

-- Names each cluster by the word whose context it is.
CREATE PROCEDURE CDC_NameByContext
    @run int
AS
BEGIN
    UPDATE docword_cluster
    SET Name = coalesce(w.Text, w.Stem, n.Context)
    FROM docword_component c
    JOIN CDC_Narrow n ON n.Component = c.Component
    LEFT JOIN WordText w ON w.Word = n.Context
    WHERE c.Run = @run AND docword_cluster.Run = @run AND docword_cluster.Cluster = c.Cluster AND NOT Renamed;
END

-- A re-estimated context has outgrown its first word, so each cluster is named by its best keyword
-- that no other has taken. Where several want a word, it goes to the one in which it weighs most.
CREATE PROCEDURE CDC_NameByKeyword
    @run int
AS
BEGIN
    UPDATE docword_cluster SET Name = NULL WHERE Run = @run AND NOT Renamed;

    DECLARE @rank int = 1, @last int = (SELECT max(Rank) FROM docword_keyword WHERE Run = @run);
    WHILE (@rank <= @last)
    BEGIN
        WITH Claim AS (
            SELECT Cluster, k.Text, row_number() OVER (PARTITION BY k.Text ORDER BY k.Weight DESC, Cluster) AS Place
            FROM docword_cluster c JOIN docword_keyword k USING (Run, Cluster)
            WHERE Run = @run AND c.Name IS NULL AND k.Rank = @rank AND NOT instr(k.Text, ' ')
              AND k.Text NOT IN (SELECT Name FROM docword_cluster WHERE Run = @run AND Name IS NOT NULL)
        )
        UPDATE docword_cluster SET Name = Claim.Text
        FROM Claim
        WHERE Run = @run AND docword_cluster.Cluster = Claim.Cluster AND Place = 1;
        SET @rank = @rank + 1;
    END

    UPDATE docword_cluster AS c
    SET Name = (SELECT Text FROM docword_keyword k WHERE k.Run = c.Run AND k.Cluster = c.Cluster ORDER BY Rank LIMIT 1)
    WHERE Run = @run AND Name IS NULL;
END
