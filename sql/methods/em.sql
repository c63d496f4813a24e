-- EM for a mixture of multinomials (thesis 4.5), with four changes that make it accurate: it starts
-- from LSA, weighs every document alike, smooths toward the corpus, and leaves each document out
-- of its own score. docs/em.md has the equations. Returns the run's number.
CREATE PROCEDURE EM
    @k         numeric = NULL,
    @max_iter  int = NULL,
    @threshold float = NULL,
    @last_logl float OUTPUT,
    @seed      int = 0,
    @corpus    text = NULL,
    @where     text = NULL,
    @name      text = NULL,
    @classic   bit = 0,  -- the thesis's algorithm exactly
    LIKE EM_Fit,
    LIKE Run_Begin,
    LIKE Run_Save
AS
BEGIN
    DECLARE @docs object, @members object, @scorer object, @run int;
    EXEC Run_Begin @k OUTPUT, @corpus OUTPUT, @docs OUTPUT, *;
    EXEC EM_Fit @docs, @k OUTPUT, @members OUTPUT, @scorer OUTPUT, *;
    SET @last_logl = members_fit(@members);
    EXEC Run_Save 'em', @corpus, @docs, @scorer, NULL, @fill_empty = 1, @run = @run OUTPUT, *;
    RETURN @run;
END
