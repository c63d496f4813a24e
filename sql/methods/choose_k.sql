-- Chooses the number of clusters for a method that was given none.
--
-- It fits many clusters to a sample, and dissolves them a few at a time. At each k it measures the
-- clusters' *yield*: the log-likelihood that a document gains from knowing its cluster, over what it
-- takes to name that cluster. Yield climbs while real topics are being told apart, and then levels
-- off. Dividing it by a small power of k makes the start of that plateau a peak. The power is
-- larger for a tiny corpus, where chance alone makes small groups look tight.
CREATE PROCEDURE Run_ChooseK
    @docs object,
    @seed int,
    @k    numeric OUTPUT
AS
BEGIN
    SET @docs = matrix_sample(@docs, max(500, min(4000, 200000 * matrix_documents(@docs) / matrix_entries(@docs))));
    DECLARE @most int = min(48, CAST(1.5 * sqrt(matrix_documents(@docs)) + 1 AS INTEGER), matrix_distinct(@docs));
    IF (@most <= 2)
    BEGIN
        SET @k = @most;
        PRINT printf('Using k = %d, as there are so few distinct documents.', @k);
        RETURN;
    END

    CREATE TEMP TABLE IF NOT EXISTS docword_k_merit (K INTEGER PRIMARY KEY, Merit REAL);
    DELETE FROM docword_k_merit;

    DECLARE @weights object = em_weights(@docs), @members object, @mixture object, @gain float;
    DECLARE @smoothing float = 2, @sharpness float = 45;
    DECLARE @thrift float = 0.1 + 5.0 / max(20, matrix_documents(@docs));
    DECLARE @small bit = matrix_entries(@docs) < 50000;
    DECLARE @points object = lsa(tf_idf(@docs), @most, 2, @seed);
    EXEC Embed_Start @docs, @most, @seed, @points OUTPUT;
    EXEC KMeans_Best @points, @most, @seed, iif(@small, 5, 1), @members OUTPUT;
    EXEC EM_Iterate @weights, @members OUTPUT, @max_iter = 2, *;

    WHILE (members_k(@members) > 1)
    BEGIN
        SET @k = members_k(@members);
        PROGRESS 'Choosing k', @most - @k, @most;

        -- Smooth by the effective number of clusters, so that a nearly empty one earns nothing. Undo
        -- the M-step's lighter smoothing past 20 clusters, which would flatter them.
        SET @smoothing = 2 * @k / exp(members_entropy(@members)) * max(1, @k / 20.0);
        EXEC EM_Iterate @weights, @members OUTPUT, @max_iter = iif(@small, 3, 1), *;

        -- With embeddings the fit is mostly a cosine, and it is the square that grows as a likelihood does.
        SET @gain = members_fit(@members) * iif(is_embedded(@docs), abs(members_fit(@members)), 1);

        -- One dominant topic against all the rest has a high yield and says little, so two must win clearly.
        INSERT INTO docword_k_merit (K, Merit)
        VALUES (@k, @gain / (members_entropy(@members) + ln(@k))
                    / power(@k, @thrift) * iif(@k = 2, 0.85, 1));

        SET @mixture = em_m_step(@weights, @members, @smoothing);
        SET @members = em_prune(@weights, @mixture, @members, @sharpness, max(1, @k / 6));
    END

    -- More clusters than this are too many to read.
    DECLARE @readable float = max(8, 0.8 * sqrt(matrix_documents(@docs)));
    SET @k = SELECT K FROM docword_k_merit WHERE K <= @readable ORDER BY Merit DESC, K LIMIT 1;
    DECLARE @coarser int = (SELECT K FROM docword_k_merit WHERE K * 1.5 <= @k ORDER BY Merit DESC, K LIMIT 1);
    DECLARE @finer int = (SELECT K FROM docword_k_merit WHERE K >= @k * 1.8 ORDER BY Merit DESC, K LIMIT 1);
    PRINT printf('Chose k = %d: more clusters explain little more of the words.', @k)
          || coalesce(' For a coarser view, try k = ' || @coarser || '.', '')
          || coalesce(' For a finer one, try k = ' || @finer || '.', '');
END
