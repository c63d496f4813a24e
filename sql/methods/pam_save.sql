-- Leaves the final medoids in the working tables.
CREATE PROCEDURE PAM_Keep
    @docs        object,
    @matrix      object,
    @partition   object,
    @keep_tables bit = 0  -- fill PAM_DissMat even past 100 documents
AS
BEGIN
    EXEC PAM_Clear;
    INSERT INTO PAM_DocSel (Doc, Medoid, Diss, Diss2, Position)
    SELECT Doc, Medoid, Diss, Diss2, Position FROM partition_rows(@docs, @partition);
    INSERT INTO PAM_Medoids (Medoid) SELECT DISTINCT Medoid FROM PAM_DocSel;

    IF (@keep_tables OR matrix_documents(@docs) <= 100)
        INSERT INTO PAM_DissMat (Doc1, Doc2, Diss) SELECT Doc1, Doc2, Diss FROM dissimilarity_rows(@docs, @matrix);
END

-- Empties PAM's working tables, which ends what thesis.Prepare began.
CREATE PROCEDURE PAM_Clear
AS
BEGIN
    DELETE FROM docword_prepared;
    DELETE FROM docword_prepared_doc;
    DELETE FROM PAM_DocWord;
    DELETE FROM PAM_DocSel;
    DELETE FROM PAM_Medoids;
    DELETE FROM PAM_DissMat;
END

-- Makes a run of PAM_DocSel and PAM_Medoids, for both editions.
CREATE PROCEDURE PAM_Save
    @corpus  text,
    @docs    object,
    @vectors object,
    @run     int OUTPUT,
    LIKE Run_Save
AS
BEGIN
    CREATE TEMP VIEW IF NOT EXISTS docword_medoid_component AS
    SELECT m.Medoid, row_number() OVER (ORDER BY s.Position) - 1 AS Component
    FROM PAM_Medoids m JOIN PAM_DocSel s ON s.Doc = m.Medoid;

    DECLARE @medoids object, @members object;
    SET @medoids = SELECT hard_members(@docs, doc_clusters(Medoid, Component)) FROM docword_medoid_component;
    SET @members = SELECT hard_members(@docs, doc_clusters(Doc, Component))
                   FROM PAM_DocSel JOIN docword_medoid_component USING (Medoid);
    DECLARE @scorer object = centre_scorer(@docs, @vectors, medoid_centres(@vectors, @medoids));

    EXEC Run_Save 'pam', @corpus, @docs, @scorer, @members, @fill_empty = 0, @run = @run OUTPUT, *;
    EXEC PAM_ShowMedoids @run;
END

-- Puts each medoid first among its cluster's examples.
CREATE PROCEDURE PAM_ShowMedoids
    @run int
AS
BEGIN
    DELETE FROM docword_example
    WHERE Run = @run
      AND (Doc IN PAM_Medoids
           OR (SELECT Text FROM DocText d WHERE d.Doc = docword_example.Doc)
              IN (SELECT Text FROM DocText WHERE Doc IN PAM_Medoids));

    -- Ranks stay below 1 until all are renumbered, since no two may be equal.
    UPDATE docword_example SET Rank = -Rank WHERE Run = @run;
    INSERT INTO docword_example (Run, Cluster, Rank, Doc)
    SELECT @run, Cluster, 0, min(Doc) FROM docword_member
    WHERE Run = @run AND Doc IN PAM_Medoids AND Cluster IS NOT NULL
    GROUP BY Cluster;

    UPDATE docword_example AS e
    SET Rank = ranked.Rank
    FROM (SELECT Doc, row_number() OVER (PARTITION BY Cluster ORDER BY Rank DESC) AS Rank
          FROM docword_example WHERE Run = @run) ranked
    WHERE e.Run = @run AND e.Doc = ranked.Doc;
END
