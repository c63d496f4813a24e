-- Creates docword's tables, ready for your own DocText or DocWord rows.
--
-- The runner applies migrations/ before any procedure that writes, so nothing is left to do here
-- but notice the rows that other clients have written.
CREATE PROCEDURE Init
AS
BEGIN
    EXEC Corpus_Refresh;
END

-- Checks the name of a corpus, or finds the only one.
CREATE PROCEDURE Corpus_Find
    @corpus text OUTPUT
READ ONLY
AS
BEGIN
    DECLARE @count int, @names text;
    SET @count, @names = SELECT count(*), group_concat(Corpus, ', ') FROM docword_corpus;

    IF (@count = 0)
        THROW 'there are no documents: import some, or insert DocText or DocWord rows';
    IF (@corpus IS NULL AND @count > 1)
        THROW 'this database has several corpora: ' || @names || '. Choose one with --corpus (@corpus in SQL)'
              || coalesce((SELECT '. The current run is of ' || Corpus
                           FROM docword_state JOIN ClusterRun ON Run = CurrentRun), '');
    IF (@corpus NOT IN (SELECT Corpus FROM docword_corpus))
        THROW 'there is no corpus named ' || @corpus || '. The corpora are ' || @names;

    SET @corpus = coalesce(@corpus, @names);
END
