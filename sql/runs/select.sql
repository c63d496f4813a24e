-- Puts the documents that a run is to cluster in the temporary table docword_selected, and how
-- they were chosen in docword_selection. Choosing among an earlier run's clusters is the gather
-- step of scatter/gather (thesis 4.1.3), and choosing a search's results is thesis 4.1.4.
CREATE PROCEDURE Run_Select
    @corpus        text = NULL OUTPUT,
    @where         text = NULL,  -- a condition on DocText's columns, those in Fields, Cluster and ClusterName
    @latest_import bit = 0,      -- only the documents that the latest import held
    @within        any = NULL,   -- only the documents of this run
    @clusters      text = NULL,  -- only those of these clusters, in @within or else the current run
    @search        text = NULL,  -- only those that this search finds
    @name          text = NULL   -- the run's name: with no @corpus, it keeps the corpus that it had
AS
BEGIN
    EXEC Corpus_Refresh;
    IF (coalesce(@within, @clusters) IS NOT NULL)
        EXEC Run_Find @within OUTPUT;

    DECLARE @parent_corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @within);
    IF (@corpus <> @parent_corpus)
        THROW printf('run %d is of the corpus %s, not of %s', @within, @parent_corpus, @corpus);
    SET @corpus = coalesce(@corpus, @parent_corpus, (SELECT Corpus FROM ClusterRun WHERE Name = @name));
    EXEC Corpus_Find @corpus OUTPUT;
    EXEC Run_ClearSelection;

    IF (@latest_import)
        INSERT INTO docword_selected SELECT Doc FROM docword_source_row WHERE Corpus = @corpus;
    ELSE
        INSERT INTO docword_selected SELECT Doc FROM DocText WHERE Corpus = @corpus ORDER BY Doc;

    IF (@clusters IS NOT NULL)
        EXEC Run_FindClusters @within, @clusters OUTPUT;
    IF (coalesce(@within, @search, @where) IS NOT NULL)
    BEGIN
        EXEC Run_Narrow @corpus, @within OUTPUT, @clusters, @search, @where;
        IF (NOT EXISTS (SELECT 1 FROM docword_selected))
            THROW 'no document meets the condition ' || substr(
                coalesce(' and ' || @where, '') || coalesce(' and that it matches the search ' || quote(@search), '')
                || coalesce(' and that it is in run ' || @within, '') || coalesce(', clusters ' || @clusters, ''), 6);
    END

    INSERT INTO docword_selection (Selection)
    VALUES (json_object('within', @within, 'clusters', json(@clusters), 'search', @search, 'where', @where,
                        'latest_import', @latest_import));
END

CREATE PROCEDURE Run_ClearSelection
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_selected (Doc INTEGER PRIMARY KEY);
    CREATE TEMP TABLE IF NOT EXISTS docword_selection (Selection TEXT, AskedK INTEGER);
    CREATE TEMP TABLE IF NOT EXISTS docword_guide (Doc INTEGER PRIMARY KEY, Topic TEXT, IsLabel INTEGER, Part INTEGER);
    DELETE FROM docword_selected;
    DELETE FROM docword_selection;
    DELETE FROM docword_guide;
END

-- Keeps the selected documents that are in a run's clusters, match a search and meet a condition.
CREATE PROCEDURE Run_Narrow
    @corpus   text,
    @within   int = NULL OUTPUT,  -- becomes the current run, if the condition is on its clusters
    @clusters text = NULL,
    @search   text = NULL,
    @where    text = NULL
AS
BEGIN
    IF (@within IS NOT NULL)
        DELETE FROM docword_selected
        WHERE NOT EXISTS (SELECT 1 FROM docword_member m
                          WHERE m.Run = @within AND m.Doc = docword_selected.Doc
                            AND (@clusters IS NULL OR m.Cluster IN (SELECT value FROM json_each(@clusters))));
    IF (@search IS NOT NULL)
        DELETE FROM docword_selected
        WHERE Doc NOT IN (SELECT Doc FROM docword_search(@search, NULL, @within, @corpus));
    IF (@where IS NOT NULL AND EXISTS (SELECT 1 FROM docword_selected))
        EXEC Run_Meet @where, @within OUTPUT;
END

-- Keeps the selected documents that meet a condition, and fails if none does.
CREATE PROCEDURE Run_Filter
    @where text,
    @run   int = NULL
AS
BEGIN
    EXEC Run_Meet @where, @run;
    IF (NOT EXISTS (SELECT 1 FROM docword_selected))
        THROW 'no document meets the condition ' || @where;
END

-- Keeps the selected documents that meet a condition. Each member of Fields is a column in it, and
-- so are Cluster, ClusterName and Score in @run, unless a member has that name.
CREATE PROCEDURE Run_Meet
    @where text,
    @run   int = NULL OUTPUT
AS
BEGIN
    -- A file's cells are text. A column that holds only numbers must still compare as numbers.
    DECLARE @fields text, @keys text;
    SET @fields, @keys =
        WITH Field AS (
            SELECT f.key, min(coalesce(f.value, '') = '' OR f.value = CAST(f.value AS NUMERIC)) AS IsNumeric
            FROM docword_selected s CROSS JOIN DocText d ON d.Doc = s.Doc, json_each(d.Fields) f
            WHERE instr(lower(@where), lower(f.key)) AND NOT instr(f.key, '"')
              AND lower(f.key) NOT IN ('', 'doc', 'corpus', 'name', 'text', 'label', 'fields')
            GROUP BY f.key
        )
        SELECT group_concat(printf(
                   iif(IsNumeric, ', CAST(nullif(json_extract(Fields, %Q), '''') AS NUMERIC) AS "%w"',
                                  ', CAST(json_extract(Fields, %Q) AS TEXT) AS "%w"'),
                   '$."' || key || '"', key), ''),
               json_group_array(lower(key))
        FROM Field;

    DECLARE @results text = (
        SELECT group_concat(printf(', (SELECT r.%s FROM RunDocCluster r WHERE r.Run = @run AND r.Doc = d.Doc) AS %s',
                                   value, value), '')
        FROM json_each('["cluster", "clustername", "score"]')
        WHERE condition_mentions(@where, value) AND value NOT IN (SELECT value FROM json_each(@keys)));
    -- A subquery in the condition may have these names for columns of its own.
    IF (@results IS NOT NULL AND NOT condition_mentions(@where, 'select'))
        EXEC Run_Find @run OUTPUT;
    DECLARE @given int = @run;
    SET @run = coalesce(@run, (SELECT CurrentRun FROM docword_state));

    EXEC ('DELETE FROM docword_selected WHERE NOT EXISTS (SELECT 1 FROM (SELECT *'
          || coalesce(@fields, '') || coalesce(@results, '')
          || ' FROM DocText d) AS Document WHERE Document.Doc = docword_selected.Doc AND ('
          || @where || char(10) || '))');
    SET @run = @given;
END
