-- EM for a mixture of multinomials (thesis 4.5), with five changes that make it accurate: it starts
-- from LSA, weighs every document alike, smooths toward the corpus, leaves each document out of its
-- own score, and learns which words matter. docs/em.md has the equations. Returns the run's number.
CREATE PROCEDURE EM
    @k         numeric = NULL,
    @max_iter  int = NULL,
    @threshold float = NULL,
    @last_logl float OUTPUT,
    @seed      int = 0,
    @corpus    text = NULL,
    @where     text = NULL,
    @name      text = NULL,
    @classic   bit = 0,      -- the thesis's algorithm exactly
    @weighting text = NULL,  -- for the classic edition
    LIKE EM_Fit,
    LIKE Vectors_Truncate,
    LIKE EM_Keep,
    LIKE Embed_Begin,
    LIKE Run_Save
AS
BEGIN
    DECLARE @docs object, @used object, @weights object, @members object, @scorer object, @exact object, @run int;
    EXEC Steer_Check *;
    EXEC Embed_Begin @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, @mixes = 1, *;
    EXEC Vectors_Truncate @docs, @used OUTPUT, *;
    EXEC EM_Weigh @used, @classic, @weighting, @weights OUTPUT;

    IF (@classic)
    BEGIN
        IF (@k IS NULL)
            EXEC Run_ChooseK @docs, @seed, @k OUTPUT;
        EXEC EM_Classic @weights, @k, @members OUTPUT, @last_logl OUTPUT, *;
        SET @scorer = classic_scorer(@weights, @members);
    END
    ELSE
    BEGIN
        EXEC EM_Fit @used, @k OUTPUT, @members OUTPUT, @scorer OUTPUT, *;
        SET @last_logl = members_fit(@members);
    END

    -- The model reads whole documents, so it may not place truncated ones as the fit did.
    IF (@classic OR @truncate IS NOT NULL)
        SET @exact = @members;
    DECLARE @stored object;
    EXEC Run_Save 'em', @corpus, @docs, @scorer, @exact, @fill_empty = (NOT @classic),
                  @run = @run OUTPUT, @stored = @stored OUTPUT, *;

    IF (NOT @classic)
        SET @members = @stored;
    EXEC EM_Keep @docs, @weights, @members, *;
    RETURN @run;
END
