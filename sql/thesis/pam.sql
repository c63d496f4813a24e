-- PAM, Partitioning Around Medoids (thesis 4.4). BUILD chooses k medoids. SWAP then exchanges a
-- medoid for another document for as long as that lowers the total dissimilarity:
--
--     total = Σ_j D_j,  where D_j is the dissimilarity of document j to its nearest medoid
--
-- After thesis.Prepare it only fills the working tables. Otherwise it also prepares and saves, and
-- returns the run's number.
CREATE PROCEDURE thesis.PAM
    @k              numeric = NULL,
    @max_iter       int = 100,
    @last_swap_cost float OUTPUT,
    LIKE thesis.Prepare_IfNeeded,
    LIKE Run_Save
AS
BEGIN
    DECLARE @alone bit, @run int;
    EXEC thesis.Prepare_IfNeeded 'pam', @k OUTPUT, @alone OUTPUT, *;
    IF (NOT EXISTS (SELECT 1 FROM PAM_DissMat))
        EXEC PAM_MakeDissMatrix;

    EXEC PAM_BUILD @k;

    DECLARE @swaps int = 0, @oldMedoid int, @newMedoid int;
    WHILE (@swaps < @max_iter)
    BEGIN
        EXEC PAM_SetSecondMedoid;
        EXEC PAM_EvaluateSwap @oldMedoid OUTPUT, @newMedoid OUTPUT, @last_swap_cost OUTPUT;
        IF (coalesce(@last_swap_cost, 0) >= -1e-9) BREAK;

        EXEC PAM_SWAP @oldMedoid, @newMedoid;
        SET @swaps = @swaps + 1;
    END

    IF (@alone)
        EXEC thesis.Save 'pam', @run OUTPUT, *;
    RETURN @run;
END

-- Fills PAM_DissMat with the dissimilarity of every pair of selected documents (thesis 4.2.2):
--
--     d(i, j) = 1 − cosine(i, j),  and d(i, i) = 0
CREATE PROCEDURE thesis.PAM_MakeDissMatrix
AS
BEGIN
    EXEC thesis.Require_PAM 'Prepare';
    IF ((SELECT count(*) FROM PAM_DocSel) > 5000)
        THROW 'PAM in plain SQL stores every pair, so it takes at most 5000 documents: choose fewer with @where '
              || '(--where), or use the classic edition, @classic = 1 (--classic)';

    EXEC thesis.Prepare_Vectors 'pam';
    DELETE FROM PAM_DissMat;
    INSERT INTO PAM_DissMat (Doc1, Doc2, Diss)
    SELECT i.Doc, j.Doc, iif(i.Doc = j.Doc, 0, 1 - cosine(i.Vector, j.Vector))
    FROM docword_thesis_vector i CROSS JOIN docword_thesis_vector j;
END

-- The BUILD phase (thesis 4.4). Adds k medoids one by one, each time the document i with the most gain:
--
--     gain(i) = Σ_j max(D_j − d(j, i), 0)
--
-- The view PAM_BuildGain holds that sum. D_j starts at 1, so the first medoid is the document with
-- the least total dissimilarity. Gains within 1e-9 are tied, and the first Position wins.
CREATE PROCEDURE thesis.PAM_BUILD
    @k int
AS
BEGIN
    EXEC thesis.Require_PAM 'PAM_MakeDissMatrix';
    EXEC thesis.Require_K @k, (SELECT count(*) FROM PAM_DocSel);
    DELETE FROM PAM_Medoids;
    UPDATE PAM_DocSel SET Medoid = NULL, Diss = NULL, Diss2 = NULL;

    WHILE ((SELECT count(*) FROM PAM_Medoids) < @k)
    BEGIN
        INSERT INTO PAM_Medoids (Medoid)
        WITH Candidate AS (
            SELECT s.Doc, s.Position, g.Gain, max(g.Gain) OVER () AS Most
            FROM PAM_BuildGain g JOIN PAM_DocSel s ON s.Doc = g.i
        )
        SELECT Doc FROM Candidate WHERE Gain >= Most - 1e-9 ORDER BY Position LIMIT 1;

        EXEC PAM_SetFirstMedoid;
    END
END

-- Finds the medoid i and the document h whose swap costs least (thesis 4.4, the SWAP phase):
--
--     T_ih  = Σ_j C_jih
--     C_jih = min(d(j, h), E_j) − D_j   if i is the medoid of j
--     C_jih = min(d(j, h), D_j) − D_j   otherwise
--
-- The view PAM_Swap_All holds every C_jih. Costs within 1e-9 are tied: the first h wins, then the first i.
CREATE PROCEDURE thesis.PAM_EvaluateSwap
    @i   int OUTPUT,
    @h   int OUTPUT,
    @Tih float OUTPUT
AS
BEGIN
    EXEC thesis.Require_PAM 'PAM_SetSecondMedoid';

    SET @i, @h, @Tih =
        WITH Swap AS (
            SELECT i, h, sum(Cijh) AS Tih, min(sum(Cijh)) OVER () AS Least FROM PAM_Swap_All GROUP BY i, h
        )
        SELECT i, h, Tih
        FROM Swap
        JOIN PAM_DocSel leaving ON leaving.Doc = i
        JOIN PAM_DocSel entering ON entering.Doc = h
        WHERE Tih <= Least + 1e-9
        ORDER BY entering.Position, leaving.Position
        LIMIT 1;
END

-- Carries out a swap (thesis 4.4), and gives every document its nearest medoid again:
--
--     medoids = medoids − {i} + {h}
CREATE PROCEDURE thesis.PAM_SWAP
    @oldMedoid int,
    @newMedoid int
AS
BEGIN
    EXEC thesis.Require_PAM 'PAM_BUILD';
    IF (NOT EXISTS (SELECT 1 FROM PAM_Medoids WHERE Medoid = @oldMedoid))
        THROW '@oldMedoid must be in PAM_Medoids, and ' || quote(@oldMedoid) || ' is not';
    IF (NOT EXISTS (SELECT 1 FROM PAM_DocSel WHERE Doc = @newMedoid AND Doc NOT IN PAM_Medoids))
        THROW '@newMedoid must be a document of PAM_DocSel that is no medoid, and ' || quote(@newMedoid) || ' is not';

    UPDATE PAM_Medoids SET Medoid = @newMedoid WHERE Medoid = @oldMedoid;
    EXEC PAM_SetFirstMedoid;
END

-- Gives each document j its nearest medoid, and its dissimilarity to it (thesis 4.4):
--
--     D_j = min over medoids m of d(j, m)
--
-- A medoid belongs to itself. Other ties, within 1e-9, go to the first Position.
CREATE PROCEDURE thesis.PAM_SetFirstMedoid
AS
BEGIN
    EXEC thesis.Require_PAM 'PAM_BUILD';

    UPDATE PAM_DocSel AS j
    SET Diss = nearest.MinDiss, Diss2 = NULL
    FROM PAM_FirstMedoidDiss nearest WHERE nearest.Doc = j.Doc;

    UPDATE PAM_DocSel AS j
    SET Medoid = (SELECT m.Medoid
                  FROM PAM_Medoids m
                  CROSS JOIN PAM_DissMat d ON d.Doc1 = m.Medoid AND d.Doc2 = j.Doc
                  CROSS JOIN PAM_DocSel own ON own.Doc = m.Medoid
                  WHERE d.Diss <= j.Diss + 1e-9
                  ORDER BY d.Doc1 <> d.Doc2, own.Position
                  LIMIT 1);
END

-- Gives each document j its dissimilarity to its second nearest medoid (thesis 4.4):
--
--     E_j = min over medoids m, other than that of j, of d(j, m)
CREATE PROCEDURE thesis.PAM_SetSecondMedoid
AS
BEGIN
    EXEC thesis.Require_PAM 'PAM_SetFirstMedoid';

    UPDATE PAM_DocSel AS j
    SET Diss2 = second.MinDiss2
    FROM PAM_SecondMedoidDiss second WHERE second.Doc = j.Doc;
END
