-- Makes a run of the clusters in PAM_DocSel or EM_DocSel, and returns its number. The working
-- tables stay as they are, so you can go on, and save again.
CREATE PROCEDURE thesis.Save
    @method text = NULL,  -- 'pam' or 'em'; needed only if steps of both were called
    @run    int OUTPUT,
    LIKE Run_Save
AS
BEGIN
    DECLARE @corpus text, @weighting text, @truncate int, @latest text;
    SET @corpus, @seed, @weighting, @truncate, @latest =
        SELECT Corpus, Seed, Weighting, Truncate, Method FROM docword_prepared;
    IF (@corpus IS NULL)
        THROW 'nothing is prepared: run thesis.Prepare first';

    DECLARE @has_pam bit = EXISTS (SELECT 1 FROM PAM_Medoids), @has_em bit = EXISTS (SELECT 1 FROM EM_DocSel);
    IF (NOT (@has_pam OR @has_em))
        THROW 'there are no clusters to save: run PAM_BUILD or EM_InitRandom first';
    SET @method = lower(coalesce(@method, iif(@has_pam AND @has_em, @latest, iif(@has_pam, 'pam', 'em'))));
    IF (coalesce(@method, '') NOT IN ('pam', 'em'))
        THROW 'say which clusters to save, with @method = ''pam'' or ''em''';

    DECLARE @docs object, @used object;
    EXEC thesis.Prepare_Reload @docs OUTPUT;
    EXEC Vectors_Truncate @docs, @used OUTPUT, @truncate;

    IF (@method = 'pam')
    BEGIN
        EXEC thesis.Require_PAM 'PAM_SetFirstMedoid';
        EXEC PAM_Save @corpus, @docs, unit_vectors(@used, coalesce(@weighting, 'tfidf')), @run OUTPUT, *;
    END
    ELSE
    BEGIN
        EXEC thesis.Require_EM 'EM_InitRandom';
        DECLARE @members object = hard_members(@docs, (SELECT doc_clusters(Doc, Cluster - 1) FROM EM_DocSel));
        DECLARE @scorer object = classic_scorer(word_weights(@used, coalesce(@weighting, 'tf')), @members);
        EXEC Run_Save 'em', @corpus, @docs, @scorer, @members, @fill_empty = 0, @run = @run OUTPUT, *;
    END

    UPDATE docword_prepared SET Saved = 1;
    RETURN @run;
END
