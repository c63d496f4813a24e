-- Finds the run that a fit under @name continues, if any, and fills the temporary table
-- docword_earlier with each selected document's place in it.
CREATE PROCEDURE Refit_Recall
    @corpus  text,
    @name    text,
    @fresh   bit,
    @earlier int OUTPUT
AS
BEGIN
    IF (@name IS NOT NULL)
        EXEC Refit_CheckName @name;
    SET @earlier = SELECT Run FROM ClusterRun WHERE Name = @name AND NOT @fresh;
    IF (@earlier IS NULL)
        RETURN;
    EXEC Refit_LookUp @earlier, @corpus;
    EXEC Refit_PlaceNew @earlier, @corpus;
    EXEC Refit_Check @earlier, @corpus;
END

-- Adds to docword_earlier the selected documents that a run lacks, each where the run's model places it.
CREATE PROCEDURE Refit_PlaceNew
    @earlier int,
    @corpus  text
AS
BEGIN
    DECLARE @model object, @numbering object, @docs object;
    EXEC Run_ClearBatch;
    INSERT INTO docword_batch SELECT Doc FROM docword_selected WHERE Doc NOT IN (SELECT Doc FROM docword_earlier);
    IF (changes() = 0)
        RETURN;
    EXEC Run_Load @earlier, @model OUTPUT, @numbering OUTPUT;
    EXEC Run_ReadBatch @model, @corpus, @docs OUTPUT;
    INSERT INTO docword_earlier
    SELECT Doc, Component, 1, NULL
    FROM assigned_rows(@docs, model_assign(@model, @docs, model_place(@model, @docs), @numbering));
    INSERT OR IGNORE INTO docword_earlier SELECT Doc, NULL, 1, NULL FROM docword_batch;
END

-- Fills docword_earlier with the selected documents that a run has. A document is known by its Doc, or
-- in another corpus by its Name, if one of the two texts holds the other.
CREATE PROCEDURE Refit_LookUp
    @earlier int,
    @corpus  text
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_earlier (
        Doc INTEGER PRIMARY KEY, Component INTEGER, IsNew INTEGER, Was INTEGER);  -- Was: its Doc in that run
    DELETE FROM docword_earlier;

    DECLARE @earlier_corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @earlier);
    IF (@earlier_corpus = @corpus)
        INSERT INTO docword_earlier
        SELECT s.Doc, m.Component, 0, m.Doc
        FROM docword_selected s CROSS JOIN docword_member m ON m.Run = @earlier AND m.Doc = s.Doc
        WHERE m.Cluster IS NOT NULL;
    ELSE
        INSERT INTO docword_earlier
        SELECT s.Doc, m.Component, 0, m.Doc
        FROM docword_selected s
        CROSS JOIN DocText d ON d.Doc = s.Doc
        CROSS JOIN DocText namesake ON namesake.Name = d.Name AND namesake.Corpus = @earlier_corpus
        CROSS JOIN docword_member m ON m.Run = @earlier AND m.Doc = namesake.Doc
        WHERE m.Cluster IS NOT NULL AND d.Text IS NOT ''
          AND coalesce(instr(d.Text, namesake.Text) OR instr(namesake.Text, d.Text), 1);
END

-- Gives each component the number of the earlier cluster that it continues, and the others new numbers.
-- Components are matched one to one, so the parts of a merged cluster are merged again.
CREATE PROCEDURE Refit_Number
    @run     int,
    @earlier int,
    @docs    object,
    @placed  object
AS
BEGIN
    EXEC Run_ClearOverlaps;
    INSERT INTO docword_overlap (Old, New, Shared)
    SELECT e.Component, p.Component, count(*)
    FROM placed_rows(@docs, @placed) p CROSS JOIN docword_earlier e ON e.Doc = p.Doc
    WHERE e.Component IS NOT NULL
    GROUP BY 1, 2;
    EXEC Run_Match 0.25;

    INSERT INTO docword_component (Run, Component, Cluster)
    SELECT @run, o.New, c.Cluster
    FROM docword_overlap o JOIN docword_component c ON c.Run = @earlier AND c.Component = o.Old;

    -- A component that lies almost wholly in a cluster that the user merged is a part of it too.
    INSERT OR IGNORE INTO docword_component (Run, Component, Cluster)
    SELECT @run, p.Component, c.Cluster
    FROM placed_rows(@docs, @placed) p
    CROSS JOIN docword_earlier e ON e.Doc = p.Doc
    CROSS JOIN docword_component c ON c.Run = @earlier AND c.Component = e.Component
    WHERE NOT e.IsNew AND NOT EXISTS (SELECT 1 FROM docword_guide)
      AND c.Cluster IN (SELECT Cluster FROM docword_component WHERE Run = @earlier GROUP BY Cluster HAVING count(*) > 1)
    GROUP BY 2, 3
    HAVING count(*) >= 0.8 * (SELECT s.Size FROM placed_sizes(@placed) s WHERE s.Component = p.Component);
    EXEC Run_Number @run, @placed;
END

CREATE PROCEDURE Run_ClearOverlaps
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_overlap (Old, New, Shared INTEGER, Dice REAL, UNIQUE (Old, New));
    DELETE FROM docword_overlap;
END

-- Leaves in docword_overlap a one-to-one match of old groups and new ones: greedily, by their Dice
-- coefficient, which must reach @least.
CREATE PROCEDURE Run_Match
    @least float
AS
BEGIN
    UPDATE docword_overlap SET Dice = d.Dice
    FROM (SELECT rowid AS Pair,
                 2.0 * Shared / (sum(Shared) OVER (PARTITION BY Old) + sum(Shared) OVER (PARTITION BY New)) AS Dice
          FROM docword_overlap) d
    WHERE docword_overlap.rowid = d.Pair;
    DELETE FROM docword_overlap WHERE Dice < @least;

    -- A pair that is the first choice of both its groups is a match, and rules out their other pairs.
    DECLARE @ruled_out int = 1;
    WHILE (@ruled_out > 0)
    BEGIN
        WITH Ranked AS (
            SELECT rowid AS Pair, Old, New,
                   row_number() OVER (PARTITION BY Old ORDER BY Dice DESC, Old, New) = 1
                   AND row_number() OVER (PARTITION BY New ORDER BY Dice DESC, Old, New) = 1 AS IsMatch
            FROM docword_overlap
        )
        DELETE FROM docword_overlap
        WHERE rowid IN (SELECT Pair FROM Ranked
                        WHERE NOT IsMatch AND (Old IN (SELECT Old FROM Ranked WHERE IsMatch)
                                               OR New IN (SELECT New FROM Ranked WHERE IsMatch)));
        SET @ruled_out = changes();
    END
END

-- Carries over the pins and the names. A cluster that only pins hold up is made again.
CREATE PROCEDURE Refit_CarryEdits
    @run     int,
    @earlier int
AS
BEGIN
    EXEC Refit_CarryPins @run, @earlier;
    INSERT OR IGNORE INTO docword_cluster (Run, Cluster, Size)
    SELECT DISTINCT @run, Cluster, 0 FROM docword_pin WHERE Run = @run AND Doc IN docword_selected;

    -- A cluster whose pinned documents were away for a while has its name in an older run.
    WITH RECURSIVE Ancestor (Run) AS (
        SELECT @earlier
        UNION ALL
        SELECT Parent FROM ClusterRun JOIN Ancestor USING (Run) WHERE Kind IN ('edit', 'refit') AND Parent IS NOT NULL
    ),
    Latest AS (
        SELECT Cluster, max(Run), Name, Renamed FROM docword_cluster WHERE Run IN Ancestor GROUP BY Cluster
    )
    UPDATE docword_cluster SET Name = Latest.Name, Renamed = Latest.Renamed
    FROM Latest WHERE Run = @run AND docword_cluster.Cluster = Latest.Cluster;
END

-- Copies the pins. One on a document of another corpus passes to its namesake, if one of the two texts holds
-- the other, or if nearly all namesakes' texts do. Otherwise the ids may be mere row numbers, and the pin waits.
CREATE PROCEDURE Refit_CarryPins
    @run     int,
    @earlier int
AS
BEGIN
    DECLARE @corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @run);
    INSERT INTO docword_pin (Run, Doc, Cluster) SELECT @run, Doc, Cluster FROM docword_pin WHERE Run = @earlier;
    IF (NOT EXISTS (SELECT 1 FROM docword_pin CROSS JOIN DocText USING (Doc) WHERE Run = @run AND Corpus <> @corpus))
        RETURN;

    WITH Pair AS (
        SELECT old.Corpus, old.Doc AS Was, new.Doc,
               coalesce(instr(new.Text, old.Text) OR instr(old.Text, new.Text), 1) AS Agrees
        FROM DocText new CROSS JOIN DocText old ON old.Name = new.Name AND old.Corpus <> @corpus
        WHERE new.Corpus = @corpus AND (new.Text IS '') = (old.Text IS '')
    ),
    Judged AS (SELECT Was, Doc, Agrees OR avg(Agrees) OVER (PARTITION BY Corpus) >= 0.9 AS IsSame FROM Pair)
    UPDATE OR IGNORE docword_pin SET Doc = j.Doc
    FROM Judged j WHERE Run = @run AND docword_pin.Doc = j.Was AND j.IsSame;
END

-- Drops all but the newest @keep runs that were given a name.
CREATE PROCEDURE Refit_Prune
    @name text,
    @keep int
AS
BEGIN
    DELETE FROM ClusterRun
    WHERE Run IN (SELECT Run FROM ClusterRun WHERE GivenName = @name ORDER BY Run DESC LIMIT -1 OFFSET @keep);
    DECLARE @dropped int = changes();
    IF (@dropped > 0)
        PRINT printf('Dropped %d older %s of %s.', @dropped, iif(@dropped = 1, 'run', 'runs'), @name);
END
