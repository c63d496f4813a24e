-- Finds the new topics among recent documents, the strongest first, and fills the temporary tables
-- docword_novelty and docword_age. It needs a row in docword_age for each document to weigh.
CREATE PROCEDURE Topics_Find
    @docs object
AS
BEGIN
    IF ((SELECT sum(IsRecent) < 3 OR min(IsRecent) FROM docword_age) IS NOT 0 OR matrix_documents(@docs) = 0)
        RETURN;
    PROGRESS 'Looking for new topics';
    DECLARE @vectors object = tf_idf(@docs), @topic object, @number int, @turn int = 0;

    -- The search tries many groups, so the best that chance gives grows with the corpus.
    DECLARE @least float = 2 * ln(matrix_documents(@docs));
    WHILE (@turn < 20)
    BEGIN
        SET @topic = new_topic(@docs, @vectors,
                               hard_members(@docs, (SELECT doc_clusters(Doc, IsRecent) FROM docword_age
                                                    WHERE Topic IS NULL)));
        IF (topic_evidence(@topic) <= @least) BREAK;

        -- What is left of a topic may stand out again, by the same words.
        SET @number = SELECT min(Topic) FROM docword_novelty n, json_each(n.Words) w
                      WHERE w.value IN (SELECT Word FROM topic_words(@docs, @topic) WHERE Rank <= 2);
        IF (@number IS NULL)
        BEGIN
            INSERT INTO docword_novelty (Evidence, Words)
            SELECT topic_evidence(@topic), json_group_array(Word) FROM topic_words(@docs, @topic) WHERE Rank <= 8;
            SET @number = last_insert_rowid();
        END

        UPDATE docword_age SET Topic = @number, Score = t.Score
        FROM topic_rows(@docs, @topic) t WHERE docword_age.Doc = t.Doc AND Topic IS NULL;
        SET @turn = @turn + 1;
    END
END

CREATE PROCEDURE Topics_Clear
AS
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS docword_age (
        Doc INTEGER PRIMARY KEY, IsRecent INTEGER, Component INTEGER, Topic INTEGER, Score REAL);
    CREATE TEMP TABLE IF NOT EXISTS docword_novelty (Topic INTEGER PRIMARY KEY, Evidence REAL, Words TEXT);
    DELETE FROM docword_age;
    DELETE FROM docword_novelty;
END

-- Leaves out the documents that the user has dealt with: those that are pinned, and those of a
-- cluster that was made by hand.
CREATE PROCEDURE Topics_SkipHandled
    @run int
AS
BEGIN
    DELETE FROM docword_age WHERE Doc IN (SELECT Doc FROM docword_pin WHERE Run = @run);
    DELETE FROM docword_age
    WHERE Component IN (SELECT Component FROM docword_age
                        WHERE Component IN (SELECT Component FROM docword_component
                                            JOIN docword_pin USING (Run, Cluster)
                                            WHERE Run = @run)
                        GROUP BY Component HAVING min(IsRecent));
END

-- Stores the new topics among the documents that Assign has added since a run's fit.
CREATE PROCEDURE Assign_Propose
    @run    int,
    @corpus text
AS
BEGIN
    EXEC Topics_Clear;
    INSERT INTO docword_age (Doc, IsRecent, Component)
    SELECT m.Doc, r.Doc IS NOT NULL, m.Component
    FROM docword_member m LEFT JOIN docword_recent r USING (Run, Doc)
    WHERE m.Run = @run AND m.Status IS NOT 'edited';
    EXEC Topics_SkipHandled @run;

    -- A sample of the old documents accounts for a topic as well as all of them do.
    EXEC Run_ClearSelection;
    INSERT INTO docword_selected SELECT Doc FROM docword_age WHERE NOT IsRecent;
    EXEC Run_SampleLike @run;
    DELETE FROM docword_age WHERE Doc IN docword_deferred;
    DELETE FROM docword_deferred;
    INSERT INTO docword_selected SELECT Doc FROM docword_age WHERE IsRecent;

    DECLARE @counts object, @words object;
    EXEC Run_Counts @corpus, @counts OUTPUT, @words OUTPUT;
    EXEC Topics_Find doc_matrix(@counts, @words, NULL, NULL);

    DELETE FROM docword_proposal WHERE Run = @run;
    INSERT INTO docword_proposal (Run, Proposal, Evidence, Keywords)
    SELECT @run, Topic, Evidence,
           (SELECT group_concat(coalesce(w.Text, w.Stem, j.value), ', ')
            FROM json_each(n.Words) j LEFT JOIN WordText w ON w.Word = j.value)
    FROM docword_novelty n;
    UPDATE docword_recent AS r SET (Proposal, Score) = (SELECT Topic, Score FROM docword_age a WHERE a.Doc = r.Doc)
    WHERE Run = @run;

    DECLARE @count int = (SELECT count(*) FROM docword_novelty);
    PRINT CASE @count WHEN 0 THEN 'No new topic stands out.'
          ELSE printf('%d new %s out. To make a cluster of one: '
                      || 'docword move DB --proposal 1 --name NAME, or EXEC Move @proposal = 1.',
                      @count, iif(@count = 1, 'topic stands', 'topics stand')) END;
END
