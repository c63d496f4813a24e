-- The thesis's EM (4.5.2) on the kernels: a random start, Laplace smoothing and hard assignment,
-- until equation 4.10 settles. It gives the same clusters as thesis.EM.
CREATE PROCEDURE EM_Classic
    @weights   object,
    @k         int,
    @members   object OUTPUT,
    @logl      float OUTPUT,
    @seed      int = 0,
    @max_iter  int = 100,
    @threshold float = 0.001
AS
BEGIN
    -- An E-step's scores also give equation 4.10 for the parameters that it used.
    SET @members = classic_deal(@weights, @k, @seed);
    DECLARE @next object = classic_e_step(@weights, classic_m_step(@weights, @members));
    SET @logl = members_fit(@next);

    DECLARE @rounds int = 0, @previous_logl float;
    WHILE (@rounds < @max_iter)
    BEGIN
        PROGRESS 'Clustering', @rounds, @max_iter;
        SET @members, @previous_logl = @next, @logl;
        SET @next = classic_e_step(@weights, classic_m_step(@weights, @members));
        SET @logl = members_fit(@next);
        IF (abs(@logl - @previous_logl) <= @threshold) BREAK;
        SET @rounds = @rounds + 1;
    END
END

-- The weights that the classic edition and the working tables count: by default, term frequencies.
CREATE PROCEDURE EM_Weigh
    @docs      object,
    @classic   bit,
    @weighting text,
    @weights   object OUTPUT
AS
BEGIN
    IF (@weighting IS NOT NULL AND NOT @classic)
        THROW 'the default EM has its own weights: @weighting (--weighting) is for the classic EM, PAM and k-means';
    EXEC Vectors_CheckWeighting @weighting;
    SET @weights = word_weights(@docs, coalesce(@weighting, 'tf'));
END

-- Leaves the final clusters in the working tables, with their estimates by equations 4.7 and 4.8.
CREATE PROCEDURE EM_Keep
    @docs        object,
    @weights     object,
    @members     object,
    @keep_tables bit = 0  -- fill EM_WordCluster even past 10,000 rows
AS
BEGIN
    EXEC EM_Clear;
    INSERT INTO EM_DocSel (Doc, Cluster) SELECT Doc, Cluster + 1 FROM member_rows(@docs, @members);
    INSERT INTO EM_Cluster (Cluster, Pcj, nWords) SELECT Cluster, Pcj, nWords FROM classic_clusters(@weights, @members);
    INSERT INTO EM_Word (Word) SELECT Word FROM classic_words(@weights);

    IF (@keep_tables OR matrix_words(@docs) * (SELECT count(*) FROM EM_Cluster) <= 10000)
        INSERT INTO EM_WordCluster (Word, Cluster, nWordt, Pwtcj)
        SELECT Word, Cluster, nWordt, Pwtcj FROM classic_word_clusters(@weights, @members);
END

-- Empties EM's working tables, which ends what thesis.Prepare began.
CREATE PROCEDURE EM_Clear
AS
BEGIN
    DELETE FROM docword_prepared;
    DELETE FROM docword_prepared_doc;
    DELETE FROM EM_DocWord;
    DELETE FROM EM_DocSel;
    DELETE FROM EM_Cluster;
    DELETE FROM EM_Word;
    DELETE FROM EM_WordCluster;
    DELETE FROM EM_DocScore;
END
