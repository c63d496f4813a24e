-- Fills a new database with a few documents of the one attached as `source`, under the same numbers
-- and tokeniser. From a larger corpus it takes short, typical documents of @k clusters.
CREATE PROCEDURE Lesson_Copy
    @run       int = NULL,
    @documents int = 12,
    @k         int = 3
AS
BEGIN
    DECLARE @corpus text = coalesce((SELECT Corpus FROM source.ClusterRun WHERE Run = @run),
                                    (SELECT min(Corpus) FROM source.docword_corpus), 'vectors');

    INSERT INTO docword_corpus SELECT * FROM source.docword_corpus WHERE Corpus = @corpus;
    INSERT INTO docword_language SELECT * FROM source.docword_language WHERE Corpus = @corpus;
    INSERT INTO StopWord SELECT * FROM source.StopWord;
    INSERT INTO docword_phrase SELECT * FROM source.docword_phrase;
    INSERT INTO docword_synonym SELECT * FROM source.docword_synonym;
    INSERT INTO docword_term SELECT * FROM source.docword_term;
    DELETE FROM docword_non_answer;
    INSERT INTO docword_non_answer SELECT * FROM source.docword_non_answer;
    INSERT INTO docword_procedure SELECT * FROM source.docword_procedure;

    INSERT INTO DocText (Doc, Corpus, Name, Text, Label)
    WITH Typical AS (
        SELECT Doc, Cluster, dense_rank() OVER (ORDER BY Cluster) AS ClusterRank,
               row_number() OVER (PARTITION BY Cluster ORDER BY Score DESC) AS Rank
        FROM source.docword_member WHERE Run = @run AND Cluster IS NOT NULL
    ),
    Short AS (
        SELECT Doc, row_number() OVER (PARTITION BY Cluster ORDER BY length(Text)) AS Turn
        FROM Typical JOIN source.DocText USING (Doc) WHERE ClusterRank <= @k AND Rank <= 100
    ),
    Chosen AS (
        SELECT Doc, Turn FROM Short
        UNION ALL
        SELECT * FROM (SELECT Doc, 1000 FROM source.DocText WHERE Corpus = @corpus LIMIT @documents)
    )
    SELECT Doc, Corpus, Name, Text, Label FROM Chosen JOIN source.DocText USING (Doc)
    GROUP BY Doc ORDER BY min(Turn), Doc LIMIT @documents;
    DELETE FROM docword_change;

    -- Vectors that were inserted by hand are documents too, before any procedure has seen them.
    IF (NOT EXISTS (SELECT 1 FROM DocText))
        INSERT INTO DocText (Doc) SELECT DISTINCT Doc FROM source.DocWord LIMIT @documents;

    INSERT INTO DocWord SELECT * FROM source.DocWord WHERE Doc IN (SELECT Doc FROM main.DocText);
    INSERT INTO WordText SELECT * FROM source.WordText WHERE Word IN (SELECT Word FROM main.DocWord);
    EXEC Init;
END

-- Nine documents on three subjects, few enough to check by hand. The last joins two subjects, so
-- PAM takes it as a medoid at first, and then swaps it away.
CREATE PROCEDURE Lesson_Example
AS
BEGIN
    INSERT INTO DocText (Text)
    VALUES ('Bake the bread in the oven'), ('Flour and butter for the bread'), ('Bake with flour and butter'),
           ('The rocket is in orbit'), ('A rocket to the moon'), ('The moon is in orbit'),
           ('Rain and wind in the storm'), ('A storm with rain'),
           ('Wind, rain and storm keep the rocket from the moon');
    EXEC Init;
END

-- What the lesson's page needs to put names to numbers, and to show the views that statements use.
CREATE PROCEDURE Lesson_Corpus
READ ONLY
AS
BEGIN
    SELECT Doc, coalesce(substr(Text, 1, 200), Name) AS Text FROM DocText ORDER BY Doc;
    SELECT Word, coalesce(Text, Stem) AS Text FROM WordText;
    SELECT name AS Name, sql AS Text FROM sqlite_master
    WHERE type = 'view' AND (name GLOB 'PAM_*' OR name GLOB 'EM_*' OR name GLOB 'CDC_*');
END
