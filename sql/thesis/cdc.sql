-- Contextual document clustering as the paper has it (sections 2.2 and 3.2), in plain SQL. Each step
-- leaves its result in a CDC_* table. docs/cdc-lesson.md works an example. Returns the run's number.
CREATE PROCEDURE thesis.CDC
    @k          numeric = NULL,  -- N, the number of narrow contexts
    @seed       int = 0,
    @corpus     text = NULL,
    @where      text = NULL,
    @name       text = NULL,
    @alpha      float = 2,       -- how many times wider each band of frequencies is than the last
    @max_length float = NULL,    -- longer documents add nothing to a context; below 1, the share to keep
    LIKE CDC_Begin,
    LIKE Run_Save
AS
BEGIN
    DECLARE @docs object, @run int;
    EXEC CDC_Begin 1, @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, @max_length OUTPUT, *;
    IF (@k IS NULL)
        EXEC CDC_ChooseK @docs, @k OUTPUT;

    EXEC thesis.CDC_MakeDictionary @docs, @max_length;
    EXEC thesis.CDC_CheckSize @k;
    EXEC thesis.CDC_MakeContexts;
    EXEC thesis.CDC_MakeEntropy;
    EXEC thesis.CDC_MakeBands @alpha;
    EXEC thesis.CDC_MakeQuotas @k;
    EXEC thesis.CDC_SelectNarrow;
    EXEC thesis.CDC_MakeDistances;
    EXEC thesis.CDC_Assign;

    DECLARE @members object = hard_members(@docs, (SELECT doc_clusters(Doc, Component)
                                                   FROM CDC_Cluster JOIN CDC_Narrow USING (Context)));
    DECLARE @scorer object = cdc_classic_scorer(@docs, @max_length, (SELECT json_group_array(Context) FROM CDC_Narrow));
    EXEC Run_Save 'cdc', @corpus, @docs, @scorer, @members, @fill_empty = 0, @run = @run OUTPUT, *;
    EXEC CDC_NameByContext @run;
    RETURN @run;
END

-- The dictionary (section 2.4): the words whose tf(y) and df(y) are within the bounds.
-- From here on, a document is its counts tf(x, y) of those words alone.
CREATE PROCEDURE thesis.CDC_MakeDictionary
    @docs       object,
    @max_length float
AS
BEGIN
    INSERT INTO CDC_Word (Word, Stem, Tf, Df)
    SELECT Word, Stem, Tf, Df FROM cdc_words(@docs);

    INSERT INTO CDC_DocSel (Doc, Length, IsLong)
    SELECT Doc, Length, coalesce(Length > @max_length, 0) FROM cdc_documents(@docs);

    INSERT INTO CDC_DocWord (Doc, Word, Weight)
    SELECT Doc, Word, Weight
    FROM CDC_DocSel CROSS JOIN DocWord USING (Doc) CROSS JOIN CDC_Word USING (Word)
    WHERE Weight > 0;
END

-- The contexts take a sum for each pair of words in a document, and the distances a row for each
-- document and context. Refuses a corpus on which that would take plain SQL many minutes.
CREATE PROCEDURE thesis.CDC_CheckSize
    @k int
AS
BEGIN
    DECLARE @distances int = @k * (SELECT count(*) FROM CDC_DocSel), @pairs int;
    SET @pairs = SELECT sum(Words * Words)
                 FROM (SELECT count(*) AS Words FROM CDC_DocWord JOIN CDC_DocSel USING (Doc)
                       WHERE NOT IsLong GROUP BY Doc);

    IF (@pairs > 50000000 OR @distances > 2000000)
        THROW printf('thesis.CDC takes up to 50,000,000 pairs of words and 2,000,000 distances, and this needs %,d '
                  || 'and %,d. --classic (EXEC CDC @classic = 1) gives the same clusters', @pairs, @distances);
END

-- The context of a word y is the distribution of words in the documents that hold y:
--     p(w | y) = Σ_x tf(x, w) / Σ_x Σ_v tf(x, v), over the documents x that hold y
CREATE PROCEDURE thesis.CDC_MakeContexts
AS
BEGIN
    INSERT INTO CDC_Context (Context, Word, Probability)
    WITH Together AS (
        SELECT y.Word AS Context, w.Word, sum(w.Weight) AS Weight
        FROM CDC_DocSel x
        JOIN CDC_DocWord y ON y.Doc = x.Doc
        JOIN CDC_DocWord w ON w.Doc = x.Doc
        WHERE NOT x.IsLong
        GROUP BY y.Word, w.Word
    )
    SELECT Context, Word, Weight / sum(Weight) OVER (PARTITION BY Context)
    FROM Together;
END

-- A context is narrow when its entropy is low:
--     H(y) = − Σ_w p(w | y) ln p(w | y)
CREATE PROCEDURE thesis.CDC_MakeEntropy
AS
BEGIN
    UPDATE CDC_Word AS y
    SET Entropy = (SELECT sum(-Probability * ln(Probability)) FROM CDC_Context WHERE Context = y.Word);
END

-- Entropy grows with ln df(y), so a word competes only with words about as common as itself:
--     Y_i = { y : df_i ≤ df(y) < df_(i+1) }, where df_(i+1) = α · df_i
CREATE PROCEDURE thesis.CDC_MakeBands
    @alpha float
AS
BEGIN
    IF (@alpha NOT BETWEEN 1.01 AND 1e9)
        THROW '@alpha must be from 1.01 to 1000000000, not ' || @alpha;

    INSERT INTO CDC_Band (Band, FromDf, ToDf, Size)
    WITH RECURSIVE Frequency AS (
        SELECT Df, count(*) AS Words FROM CDC_Word WHERE Entropy IS NOT NULL GROUP BY Df
    ),
    Bound (Band, FromDf, ToDf) AS (
        SELECT 1, min(Df), min(Df) * @alpha FROM Frequency
        UNION ALL
        SELECT Band + 1, ToDf, ToDf * @alpha FROM Bound WHERE ToDf <= (SELECT max(Df) FROM Frequency)
    )
    SELECT Band, FromDf, ToDf, sum(Words)
    FROM Frequency JOIN Bound ON FromDf <= Df AND Df < ToDf
    GROUP BY Band;
END

-- Each band gives contexts in proportion to its number of words C_i:
--     TC_i = N · C_i / Σ_j C_j
-- Quotas are rounded down, and those with the largest remainders up, so that they add up to N.
CREATE PROCEDURE thesis.CDC_MakeQuotas
    @k int
AS
BEGIN
    DECLARE @words int = (SELECT sum(Size) FROM CDC_Band);
    DECLARE @n int = min(@k, @words);
    UPDATE CDC_Band SET Quota = @n * Size / @words;

    DECLARE @spare int = @n - (SELECT sum(Quota) FROM CDC_Band);
    UPDATE CDC_Band SET Quota = Quota + 1
    WHERE Band IN (SELECT Band FROM CDC_Band ORDER BY @n * Size % @words DESC, Band LIMIT @spare);
END

-- The narrow contexts:
--     Z = the TC_i words with the least H(y) in each band Y_i
-- Entropies that agree to nine places are tied, and the first stem wins.
CREATE PROCEDURE thesis.CDC_SelectNarrow
AS
BEGIN
    INSERT INTO CDC_Narrow (Context, Band, Component)
    WITH Ranked AS (
        SELECT Word, Stem, Band, Quota,
               row_number() OVER (PARTITION BY Band ORDER BY round(Entropy, 9), Stem, Word) AS Place
        FROM CDC_Word JOIN CDC_Band ON FromDf <= Df AND Df < ToDf
        WHERE Entropy IS NOT NULL
    )
    SELECT Word, Band, row_number() OVER (ORDER BY Stem, Word) - 1
    FROM Ranked
    WHERE Place <= Quota;
END

-- The Jensen–Shannon divergence between each document p and each narrow context q:
--     JS(p, q) = H((p + q) / 2) − H(p) / 2 − H(q) / 2
CREATE PROCEDURE thesis.CDC_MakeDistances
AS
BEGIN
    INSERT INTO CDC_Distance (Doc, Context, Divergence)
    WITH Document AS (
        SELECT Doc, word_vector(Word, Weight) AS P FROM CDC_DocWord GROUP BY Doc
    ),
    Narrow AS (
        SELECT Context, word_vector(Word, Probability) AS Q
        FROM CDC_Narrow JOIN CDC_Context USING (Context)
        GROUP BY Context
    )
    SELECT Doc, Context, js_divergence(P, Q)
    FROM Document CROSS JOIN Narrow;
END

-- Each document joins its nearest context:
--     y(x) = arg min over z in Z of JS(p(· | x), p(· | z))
-- Divergences within 1e-9 of the least are tied, and the first stem wins.
CREATE PROCEDURE thesis.CDC_Assign
AS
BEGIN
    INSERT INTO CDC_Cluster (Doc, Context)
    WITH Nearest AS (
        SELECT Doc, min(Divergence) AS Least FROM CDC_Distance GROUP BY Doc
    ),
    Winner AS (
        SELECT Doc, min(Component) AS Component
        FROM Nearest JOIN CDC_Distance USING (Doc) JOIN CDC_Narrow USING (Context)
        WHERE Divergence <= Least + 1e-9
        GROUP BY Doc
    )
    SELECT Doc, Context FROM Winner JOIN CDC_Narrow USING (Component);
END
