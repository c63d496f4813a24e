-- Refuses a name that a fit of the selected documents may not take.
CREATE PROCEDURE Refit_CheckName
    @name text
AS
BEGIN
    EXEC Run_CheckName @name;
    DECLARE @within int = (SELECT json_extract(Selection, '$.within') FROM docword_selection);
    IF (@name = (SELECT GivenName FROM ClusterRun WHERE Run = @within))
        THROW printf('a run within %s cannot take its name, which would lose the other clusters: choose another',
                     @name);
END

-- Refuses a refit whose documents cannot stand in for the earlier run's, since it would take that run's
-- name and lose its clusters. It reads docword_earlier.
CREATE PROCEDURE Refit_Check
    @earlier int,
    @corpus  text
AS
BEGIN
    DECLARE @name text, @earlier_corpus text, @k int, @had int;
    SET @name, @earlier_corpus, @k, @had = SELECT Name, Corpus, K, json_extract(Selection, '$.fitted_on')
                                           FROM ClusterRun WHERE Run = @earlier;
    SET @had = coalesce(@had, (SELECT sum(Size) FROM docword_cluster WHERE Run = @earlier));
    DECLARE @has int = (SELECT count(*) FROM docword_selected);
    DECLARE @shared int = (SELECT count(*) FROM docword_earlier WHERE NOT IsNew);

    -- Half of its documents vouch for the others, and a tiny run is no yardstick for a larger one.
    IF (2 * @shared >= @had OR (@had < 30 AND @has > @had))
        RETURN;

    -- A cluster of n documents needs about √n to live on.
    DECLARE @alive int = (
        SELECT count(*) FROM (SELECT 1 FROM docword_earlier JOIN docword_component c USING (Component)
                              WHERE c.Run = @earlier GROUP BY c.Cluster HAVING count(*) + 1 > sqrt(1.0 * @had / @k)));
    DECLARE @likeness float, @fault text;
    IF (@corpus <> @earlier_corpus AND 2 * @shared < @has)
        EXEC Refit_Likeness @earlier, @likeness OUTPUT;

    IF (2 * @alive <= @k)
        SET @fault = printf('%d of its %d clusters would get few documents or none', @k - @alive, @k);
    ELSE IF (@likeness < 0.4)
        SET @fault = 'they have few words in common';
    ELSE
        RETURN;
    THROW printf('the run %s, of %d documents, cannot be continued with %s: %s. ',
                 @name, @had, iif(@has = 1, 'this one', 'these ' || @has), @fault)
          || printf('To add documents to it, import them with --corpus %Q (@corpus) and assign them. ', @earlier_corpus)
          || 'To cluster them apart, choose another --name (@name), or take this one with --fresh (@fresh = 1)';
END

-- How alike the selected documents and a run's are: the cosine of their stems' document frequencies,
-- in up to 2,000 of each. No document is paired with itself, or small sets would always seem unlike.
-- NULL if there is nothing to compare.
CREATE PROCEDURE Refit_Likeness
    @run      int,
    @likeness float OUTPUT
AS
BEGIN
    SET @likeness =
        WITH Side (Doc, IsNew) AS (
            SELECT Doc, 0 FROM docword_member WHERE Run = @run
            UNION ALL
            SELECT Doc, 1 FROM docword_selected
        ),
        Drawn AS (
            SELECT Doc, IsNew, row_number() OVER (PARTITION BY IsNew
                                                  ORDER BY hash_fraction(coalesce(Text, doc_vector(Doc)))) AS Turn
            FROM Side CROSS JOIN DocText USING (Doc)
        ),
        Frequency AS (
            SELECT total(NOT IsNew) AS Old, total(IsNew) AS New
            FROM Drawn CROSS JOIN DocWord USING (Doc) CROSS JOIN WordText USING (Word)
            WHERE Turn <= 2000 AND Stem IS NOT NULL GROUP BY Stem
        )
        SELECT total(Old * New) / sqrt(total(Old * (Old - 1)) * total(New * (New - 1))) FROM Frequency;
END

-- Notes in a run's Selection what a later refit must know: how many documents it was fitted on, and
-- on how many its k was chosen. The latter is NULL where the user gave k.
CREATE PROCEDURE Refit_Remember
    @run  int,
    @docs object
AS
BEGIN
    UPDATE ClusterRun
    SET Selection = json_insert(Selection, '$.fitted_on', matrix_documents(@docs), '$.k_chosen_on',
                                iif(json_extract(Options, '$.k') IS NULL, matrix_documents(@docs), NULL))
    WHERE Run = @run;
END

-- A refit inherits no method and no condition, so it tells the user of each that the earlier run had and it lacks.
CREATE PROCEDURE Refit_NoteOmissions
    @run     int,
    @earlier int
AS
BEGIN
    PRINT (WITH Omission (Option) AS (
               SELECT printf('--%s %Q', was.key, was.value)
               FROM ClusterRun old, json_each(old.Selection) was, ClusterRun new
               WHERE old.Run = @earlier AND new.Run = @run AND was.key IN ('within', 'clusters', 'search', 'where')
                 AND was.value IS NOT NULL AND json_extract(new.Selection, was.fullkey) IS NULL
               UNION ALL
               SELECT '--method ' || old.Method FROM ClusterRun old, ClusterRun new
               WHERE old.Run = @earlier AND new.Run = @run AND old.Method <> new.Method
           )
           SELECT 'Run ' || @earlier || ' had ' || group_concat(Option, ' ') || ', which a refit does not inherit.'
           FROM Omission);
END
