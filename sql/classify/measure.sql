-- Scores the topics of the held-out documents against their labels (section 4.2 of the CDC paper).
--     accuracy  = the share of documents whose first topic is one of their labels
--     precision = right claims / claims;  recall = right claims / labelled documents;  F = 2PR / (P + R)
-- The macro figures are means over the topics that were claimed or labelled; 0 / 0 counts as 0.
CREATE PROCEDURE Classify_Measure
    @docs        object,
    @labels      object,
    @held_out    object,
    @claims_more bit  -- whether a later topic with a score of 0.5 or more is claimed, as the first always is
AS
BEGIN
    DELETE FROM docword_topic_score;
    IF (NOT is_object(@held_out))
    BEGIN
        PRINT 'Accuracy is not known, since no topic has a second labelled document to test on.';
        RETURN;
    END

    CREATE TEMP TABLE IF NOT EXISTS docword_claim (Doc INTEGER, Topic TEXT, Rank INTEGER, IsRight INTEGER);
    DELETE FROM docword_claim;
    INSERT INTO docword_claim (Doc, Topic, Rank, IsRight)
    SELECT r.Doc, r.Topic, r.Rank, t.Doc IS NOT NULL
    FROM ranked_topics(@docs, @labels, @held_out, iif(@claims_more, 1000, 1)) r
    LEFT JOIN docword_taught t ON t.Doc = r.Doc AND t.Topic = r.Topic
    WHERE r.Rank = 1 OR r.Score >= 0.5;

    INSERT INTO docword_topic_score (Topic, Measure, Value)
    WITH Tally AS (
        SELECT Topic, total(Claimed) AS Claims, total(IsRight) AS Hits, total(Labelled) AS Labelled
        FROM (SELECT Topic, 1 AS Claimed, IsRight, 0 AS Labelled FROM docword_claim
              UNION ALL
              SELECT Topic, 0, 0, 1 FROM scored_documents(@docs, @held_out) CROSS JOIN docword_taught USING (Doc))
        GROUP BY Topic
    )
    SELECT Topic, 'precision', Hits / max(Claims, 1) FROM Tally
    UNION ALL
    SELECT Topic, 'recall', Hits / max(Labelled, 1) FROM Tally
    UNION ALL
    SELECT Topic, 'f', 2 * Hits / (Claims + Labelled) FROM Tally
    UNION ALL
    SELECT Topic, 'held_out', Labelled FROM Tally;

    DECLARE @tested int = (SELECT count(*) FROM scored_documents(@docs, @held_out));
    INSERT INTO docword_topic_score (Topic, Measure, Value)
    SELECT NULL, Measure, avg(Value) FROM docword_topic_score WHERE Measure <> 'held_out' GROUP BY Measure
    UNION ALL
    SELECT NULL, 'accuracy', total(IsRight) / @tested FROM docword_claim WHERE Rank = 1
    UNION ALL
    SELECT NULL, 'held_out', @tested;

    PRINT (SELECT printf('On %d held-out documents: accuracy %.3f; macro precision %.3f, recall %.3f and F %.3f.',
                         HeldOut, Accuracy, Precision, Recall, F)
           FROM docword_topic_report WHERE Topic IS NULL);
END

-- Gives the latest classification's topics for each document, or how well it did on each topic.
CREATE PROCEDURE Classify_Show
    @report bit = 0,
    @ranks  int = 1
READ ONLY
AS
BEGIN
    IF (@report)
        SELECT * FROM docword_topic_report ORDER BY Topic;
    ELSE
        SELECT Doc, Name, Topic, Rank, Score, Text FROM DocTopic JOIN DocText USING (Doc)
        WHERE Rank <= @ranks ORDER BY Doc, Rank;
END
