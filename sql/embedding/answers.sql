-- The texts that do not count as answers in a corpus, for is_non_answer().
CREATE PROCEDURE Answers_List
    @corpus      text,
    @non_answers object OUTPUT
READ ONLY
AS
BEGIN
    SET @non_answers = SELECT non_answer_list(Text) FROM docword_non_answer WHERE coalesce(Corpus, @corpus) = @corpus;
END

-- Gives a run the selected documents that its model has not placed, each with the reason.
CREATE PROCEDURE Answers_AddUnclustered
    @run    int,
    @reason text  -- for a real answer
AS
BEGIN
    DECLARE @corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @run), @non_answers object;
    DECLARE @has_text bit = (SELECT HasText FROM docword_corpus WHERE Corpus = @corpus);
    EXEC Answers_List @corpus, @non_answers OUTPUT;

    INSERT INTO docword_member (Run, Doc, Status)
    SELECT @run, s.Doc, CASE WHEN @has_text AND is_blank(d.Text) THEN 'blank'
                             WHEN is_non_answer(@non_answers, d.Text) THEN 'non-answer'
                             ELSE @reason END
    FROM docword_selected s LEFT JOIN DocText d ON d.Doc = s.Doc
    WHERE NOT EXISTS (SELECT 1 FROM docword_member m WHERE m.Run = @run AND m.Doc = s.Doc);
END

-- Marks the selected documents that fit no cluster: those that score under a quarter of the run's
-- mean. Each keeps its nearest cluster.
CREATE PROCEDURE Answers_MarkUnplaced
    @run int
AS
BEGIN
    DECLARE @least float = (SELECT avg(Score) / 4 FROM docword_member WHERE Run = @run);
    UPDATE docword_member SET Status = 'unplaced'
    WHERE Run = @run AND Score < @least AND +Doc IN docword_selected
      AND +Doc NOT IN (SELECT Doc FROM docword_pin WHERE Run = @run);
END

-- Says how many of a run's documents are blank, no answer, without a word, or unplaced.
CREATE PROCEDURE Answers_Report
    @run int
AS
BEGIN
    DECLARE @blank int, @declined int, @wordless int, @unplaced int;
    SET @blank, @declined, @wordless, @unplaced =
        SELECT sum(Status = 'blank'), sum(Status = 'non-answer'), sum(Status LIKE 'no %words'), sum(Status = 'unplaced')
        FROM docword_member WHERE Run = @run AND Status IS NOT NULL;

    IF (@blank + @wordless > 0)
        PRINT printf('%d %s no usable word, and so no cluster', @blank + @wordless,
                     iif(@blank + @wordless = 1, 'document has', 'documents have'))
              || iif(@blank, printf(' (%d blank).', @blank), '.');
    IF (@declined > 0)
        PRINT printf('%d %s, such as "%s", with no cluster. The list is in docword_non_answer.', @declined,
                     iif(@declined = 1, 'document is a non-answer', 'documents are non-answers'),
                     (SELECT substr(trim(Text), 1, 30) FROM docword_member JOIN DocText USING (Doc)
                      WHERE Run = @run AND Status = 'non-answer' GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1));
    IF (@unplaced > 0)
        PRINT printf('%d %s no cluster well: kept in the nearest, with the Status ''unplaced''.', @unplaced,
                     iif(@unplaced = 1, 'document fits', 'documents fit'));
END
