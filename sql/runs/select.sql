-- Puts the documents that a run is to cluster in the temporary table docword_selected.
CREATE PROCEDURE Run_Select
    @corpus        text = NULL OUTPUT,
    @where         text = NULL,  -- a condition on DocText's columns and on those in Fields
    @latest_import bit = 0       -- only the documents that the latest import held
AS
BEGIN
    EXEC Corpus_Refresh;
    EXEC Corpus_Find @corpus OUTPUT;

    CREATE TEMP TABLE IF NOT EXISTS docword_selected (Doc INTEGER PRIMARY KEY);
    DELETE FROM docword_selected;

    IF (@latest_import)
        INSERT INTO docword_selected SELECT Doc FROM docword_source_row WHERE Corpus = @corpus;
    ELSE
        INSERT INTO docword_selected SELECT Doc FROM DocText WHERE Corpus = @corpus ORDER BY Doc;

    IF (@where IS NOT NULL)
        EXEC Run_Filter @where;
END

-- Keeps the selected documents that meet a condition, in which each member of Fields is a column.
CREATE PROCEDURE Run_Filter
    @where text
AS
BEGIN
    -- A file's cells are text. A column that holds only numbers must still compare as numbers.
    DECLARE @fields text;
    SET @fields =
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
                   '$."' || key || '"', key), '')
        FROM Field;

    EXEC ('DELETE FROM docword_selected WHERE NOT EXISTS (SELECT 1 FROM (SELECT *' || coalesce(@fields, '')
          || ' FROM DocText) AS Document WHERE Document.Doc = docword_selected.Doc AND (' || @where || char(10) || '))');

    IF (NOT EXISTS (SELECT 1 FROM docword_selected))
        THROW 'no document meets the condition ' || @where;
END
