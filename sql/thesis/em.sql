-- EM for a mixture of multinomials (thesis 4.5.2). From random clusters, it alternates the E-step
-- and the M-step until the log-probability l of equation 4.10 settles:
--
--     stop when |l − previous l| ≤ @threshold
--
-- After thesis.Prepare it only fills the working tables. Otherwise it also prepares and saves, and
-- returns the run's number.
CREATE PROCEDURE thesis.EM
    @k         numeric = NULL,
    @max_iter  int = 100,
    @threshold float = 0.001,
    @last_logl float OUTPUT,
    LIKE thesis.Prepare_IfNeeded,
    LIKE Run_Save
AS
BEGIN
    DECLARE @alone bit, @run int;
    EXEC thesis.Prepare_IfNeeded 'em', @k OUTPUT, @alone OUTPUT, *;

    EXEC EM_InitRandom @k;
    EXEC EM_MStep @last_logl OUTPUT;

    -- Our M-step leaves the documents scored. One that stands in for it may not.
    DECLARE @rounds int = 0, @previous_logl float, @is_scored bit = @replaced_steps IS NULL;
    WHILE (@rounds < @max_iter)
    BEGIN
        SET @previous_logl = @last_logl;
        EXEC EM_EStep *;
        EXEC EM_MStep @last_logl OUTPUT;
        IF (abs(@last_logl - @previous_logl) <= @threshold) BREAK;
        SET @rounds = @rounds + 1;
    END

    IF (@alone)
        EXEC thesis.Save 'em', @run OUTPUT, *;
    RETURN @run;
END

-- Shuffles the documents, and deals them out to k clusters in turn (thesis 4.5.2, step 1):
--
--     the document at place p of the shuffle, from 0, joins cluster (p mod k) + 1
CREATE PROCEDURE thesis.EM_InitRandom
    @k    int,
    @seed int = NULL  -- by default, that of thesis.Prepare
AS
BEGIN
    EXEC thesis.Require_EM 'Prepare';
    EXEC thesis.Require_K @k, (SELECT count(DISTINCT Doc) FROM EM_DocWord);
    SET @seed = coalesce(@seed, (SELECT Seed FROM docword_prepared), 0);

    DELETE FROM EM_DocSel;
    INSERT INTO EM_DocSel (Doc, Cluster)
    SELECT Doc, (row_number() OVER (ORDER BY seeded_random(@seed, coalesce(p.Position, -Doc))) - 1) % @k + 1
    FROM (SELECT DISTINCT Doc FROM EM_DocWord) LEFT JOIN docword_prepared_doc p USING (Doc);

    DELETE FROM EM_Cluster;
    INSERT INTO EM_Cluster (Cluster) SELECT DISTINCT Cluster FROM EM_DocSel;

    EXEC EM_SetWords;
END

-- The M-step: estimates the parameters from the clusters, with Laplace smoothing, and keeps their logarithms.
--
--     P(c)     = (1 + nDocs) / (K + |D|)                          equation 4.8
--     P(w | c) = (1 + nWordt) / (|V| + nWords)                    equation 4.7
--     l        = ln P(θ) + Σ_d ln Σ_c P(c) P(d | c)               equation 4.10
--
-- Under the prior of 4.5.1, ln P(θ) is the sum of the parameters' logarithms, plus a constant.
CREATE PROCEDURE thesis.EM_MStep
    @norm_param float OUTPUT  -- l; the appendix gives the norm of the parameters under this name
AS
BEGIN
    EXEC thesis.Require_EM 'EM_SetWords';
    DECLARE @K int = (SELECT count(*) FROM EM_Cluster),
            @D int = (SELECT count(Cluster) FROM EM_DocSel),
            @V int = (SELECT count(*) FROM EM_Word);

    UPDATE EM_Cluster AS c
    SET Pcj = ln((1.0 + n.nDocs) / (@K + @D))
    FROM EM_nDocsxCluster n WHERE n.Cluster = c.Cluster;

    EXEC EM_SetClusternWords;
    EXEC EM_SetWordClusterWordt;
    UPDATE EM_WordCluster AS p
    SET Pwtcj = ln((1.0 + nWordt) / (@V + (SELECT nWords FROM EM_Cluster c WHERE c.Cluster = p.Cluster)));

    EXEC EM_SetDocScores;
    SET @norm_param =
        WITH Document AS (SELECT log_sum_exp(LogP) AS LogP FROM EM_DocScore GROUP BY Doc)
        SELECT (SELECT sum(Zi) FROM EM_params) + sum(LogP) FROM Document;
END

-- The E-step: moves each document to its likeliest cluster.
--
--     cluster of d = arg max over c of P(c) Π_w P(w | c) ^ N_dw   equation 4.9
--
-- The denominator of 4.9 is the same for every cluster, so it is left out.
CREATE PROCEDURE thesis.EM_EStep
    @is_scored bit = 0  -- whether EM_DocScore follows the present parameters already
AS
BEGIN
    IF (NOT @is_scored)
        EXEC EM_SetDocScores;

    UPDATE EM_DocSel AS d
    SET Cluster = likeliest.Cluster
    FROM EM_EStepNewCluster likeliest WHERE likeliest.Doc = d.Doc;
END

-- Counts each word in each cluster, for the numerator of equation 4.7:
--
--     nWordt = Σ over documents d in c of N_dw
CREATE PROCEDURE thesis.EM_SetWordClusterWordt
AS
BEGIN
    EXEC thesis.Require_EM 'EM_SetWords';

    -- A word that has left a cluster has no row in the sums below.
    UPDATE EM_WordCluster SET nWordt = 0 WHERE nWordt IS NOT 0;

    UPDATE EM_WordCluster AS p
    SET nWordt = counted.Total
    FROM (SELECT d.Cluster, w.Word, sum(w.Weight) AS Total
          FROM EM_DocSel d JOIN EM_DocWord w ON w.Doc = d.Doc
          GROUP BY d.Cluster, w.Word) counted
    WHERE counted.Cluster = p.Cluster AND counted.Word = p.Word;
END

-- Lists the vocabulary, and gives each of its words a row in each cluster (thesis 4.5.1):
--
--     V = the words of the selected documents
CREATE PROCEDURE thesis.EM_SetWords
AS
BEGIN
    EXEC thesis.Require_EM 'EM_InitRandom';

    DELETE FROM EM_Word;
    INSERT INTO EM_Word (Word) SELECT DISTINCT Word FROM EM_DocWord WHERE Doc IN (SELECT Doc FROM EM_DocSel);

    DELETE FROM EM_DocScore;
    DELETE FROM EM_WordCluster;
    INSERT INTO EM_WordCluster (Word, Cluster) SELECT w.Word, c.Cluster FROM EM_Cluster c CROSS JOIN EM_Word w;
END

-- Counts all the words of each cluster, for the denominator of equation 4.7:
--
--     nWords = Σ over documents d in c of Σ_w N_dw
CREATE PROCEDURE thesis.EM_SetClusternWords
AS
BEGIN
    EXEC thesis.Require_EM 'EM_InitRandom';

    UPDATE EM_Cluster AS c
    SET nWords = (SELECT total(w.Weight)
                  FROM EM_DocSel d CROSS JOIN EM_DocWord w ON w.Doc = d.Doc
                  WHERE d.Cluster = c.Cluster);
END

-- Ours, not the appendix's: scores each document in each cluster, for equations 4.9 and 4.10.
--
--     LogP = ln P(c) + Σ_w N_dw ln P(w | c)
CREATE PROCEDURE thesis.EM_SetDocScores
AS
BEGIN
    EXEC thesis.Require_EM 'EM_MStep';
    EXEC thesis.Prepare_Vectors 'em';
    DELETE FROM EM_DocScore;

    DECLARE @c int = (SELECT min(Cluster) FROM EM_Cluster), @probabilities blob;
    WHILE (@c IS NOT NULL)
    BEGIN
        SET @probabilities = SELECT word_vector(Word, exp(Pwtcj)) FROM EM_WordCluster WHERE Cluster = @c;

        INSERT INTO EM_DocScore (Doc, Cluster, LogP)
        SELECT d.Doc, c.Cluster, c.Pcj + log_prob(d.Vector, @probabilities)
        FROM EM_Cluster c CROSS JOIN docword_thesis_vector d
        WHERE c.Cluster = @c;

        SET @c = (SELECT min(Cluster) FROM EM_Cluster WHERE Cluster > @c);
    END
END
