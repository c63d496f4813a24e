-- Brings every corpus's vectors up to date with what any client has written.
CREATE PROCEDURE Corpus_Refresh
AS
BEGIN
    EXEC Corpus_AdoptVectors;
    IF (EXISTS (SELECT 1 FROM docword_change))
        EXEC Corpus_AbsorbChanges;
    EXEC Corpus_CountWords;
END

-- Counts the words of the documents in docword_change, and empties it.
CREATE PROCEDURE Corpus_CountWords
AS
BEGIN
    DECLARE @corpus text = (SELECT min(Corpus) FROM docword_corpus WHERE HasText);
    WHILE (@corpus IS NOT NULL)
    BEGIN
        EXEC Vectorize_Corpus @corpus;
        SET @corpus = (SELECT min(Corpus) FROM docword_corpus WHERE HasText AND Corpus > @corpus);
    END

    IF (EXISTS (SELECT 1 FROM docword_change))
        DELETE FROM docword_change;
END

-- Makes a document of each Doc that stands in DocWord alone, in a corpus without text.
CREATE PROCEDURE Corpus_AdoptVectors
AS
BEGIN
    -- DocWord has no trigger. Where no corpus was inserted by hand, only numbers past the last can be new.
    DECLARE @is_by_hand bit = (SELECT coalesce(max(NOT HasText AND Source IS NULL), 1) FROM docword_corpus);
    DECLARE @after int = CASE WHEN NOT @is_by_hand
                              THEN (SELECT coalesce(max(Doc), 0) FROM DocText)
                              ELSE -9223372036854775807 END;

    INSERT INTO DocText (Doc)
    WITH RECURSIVE Numbers (Doc) AS (
        SELECT min(Doc) FROM DocWord WHERE Doc > @after
        UNION ALL
        SELECT (SELECT min(w.Doc) FROM DocWord w WHERE w.Doc > Numbers.Doc) FROM Numbers WHERE Doc IS NOT NULL
    )
    SELECT Doc FROM Numbers
    WHERE Doc IS NOT NULL
      AND Doc NOT IN (SELECT Doc FROM DocText)
      AND Doc NOT IN (SELECT Doc FROM docword_change WHERE Kind = 2);

    IF (EXISTS (SELECT 1 FROM docword_corpus WHERE Corpus = 'vectors' AND NOT HasText AND Source IS NULL))
        DELETE FROM DocText
        WHERE Corpus = 'vectors' AND Name = CAST(Doc AS TEXT) AND Text IS NULL AND Label IS NULL
          AND NOT EXISTS (SELECT 1 FROM DocWord w WHERE w.Doc = DocText.Doc);
END

-- Reads docword_change: drops what is stale, and completes the rows that were inserted by hand.
CREATE PROCEDURE Corpus_AbsorbChanges
AS
BEGIN
    -- INSERT OR REPLACE fires no delete trigger, so its victims are still in our tables.
    INSERT INTO docword_forget
    SELECT DISTINCT Doc FROM docword_change WHERE Kind = 2 AND Doc NOT IN (SELECT Doc FROM DocText);

    -- A row that took over another's number keeps neither its clusters nor, if it has text, its vector.
    DECLARE @last_vector int = (SELECT max(Doc) FROM DocWord);
    INSERT INTO docword_unplace
    SELECT DISTINCT Doc FROM docword_change WHERE Kind = 0 AND Doc <= @last_vector;
    DELETE FROM DocWord
    WHERE Doc IN (SELECT c.Doc FROM docword_change c CROSS JOIN DocText d ON d.Doc = c.Doc
                  WHERE c.Kind = 0 AND c.Doc <= @last_vector AND d.Text IS NOT NULL);

    UPDATE DocText
    SET Corpus = coalesce(Corpus, CASE
            WHEN Text IS NULL AND EXISTS (SELECT 1 FROM DocWord w WHERE w.Doc = DocText.Doc) THEN 'vectors'
            ELSE (SELECT CASE count(*) WHEN 1 THEN max(Corpus) ELSE 'default' END FROM docword_corpus WHERE HasText)
        END),
        Name = coalesce(Name, CASE
            WHEN EXISTS (SELECT 1 FROM DocText other WHERE other.Name = CAST(DocText.Doc AS TEXT)) THEN 'doc ' || Doc
            ELSE Doc
        END)
    WHERE Doc IN (SELECT c.Doc FROM docword_change c CROSS JOIN DocText d ON d.Doc = c.Doc
                  WHERE d.Corpus IS NULL OR d.Name IS NULL);

    INSERT INTO docword_corpus (Corpus, HasText)
    SELECT d.Corpus, max(d.Text IS NOT NULL) OR @last_vector IS NULL
    FROM docword_change c CROSS JOIN DocText d ON d.Doc = c.Doc
    WHERE d.Corpus NOT IN (SELECT Corpus FROM docword_corpus WHERE HasText)
    GROUP BY d.Corpus
    ON CONFLICT (Corpus) DO UPDATE SET HasText = excluded.HasText;

    UPDATE docword_corpus SET Stamp = random();
END
