-- A search's best documents.
CREATE PROCEDURE Explore_Search
    @query  text,
    @mode   text = NULL,
    @run    int = NULL,
    @corpus text = NULL,
    @limit  int = 50
READ ONLY
AS
BEGIN
    SELECT Doc, Name, Score, Cluster, Snippet AS Text FROM docword_search(@query, @mode, @run, @corpus) LIMIT @limit;
END

-- Cluster search as a tree (CDC paper 2.5): the best clusters in order, each with its best documents.
CREATE PROCEDURE Explore_SearchTree
    @query     text,
    @run       int = NULL,
    @corpus    text = NULL,
    @clusters  int = 10,
    @documents int = 5
READ ONLY
AS
BEGIN
    WITH Hit AS (
        SELECT Doc, Cluster, Score FROM docword_search(@query, 'cluster', @run, @corpus)
    ),
    Ranked AS (
        SELECT *, row_number() OVER (PARTITION BY Cluster ORDER BY Score DESC) AS Rank
        FROM Hit WHERE Cluster IN (SELECT DISTINCT Cluster FROM Hit LIMIT @clusters)
    )
    SELECT Doc, Name, Cluster, Snippet AS Text FROM docword_search(@query, 'cluster', @run, @corpus)
    WHERE Doc IN (SELECT Doc FROM Ranked WHERE Rank <= @documents);
END

-- The spellings of a query's words, to mark in its results.
CREATE PROCEDURE Explore_Spellings
    @query  text,
    @corpus text = NULL
READ ONLY
AS
BEGIN
    SELECT Text, Spellings FROM WordText
    WHERE Stem IN (SELECT Stem FROM docword_tokens(@query, @corpus)) AND Corpus = coalesce(@corpus, Corpus);
END

-- The documents most like one.
CREATE PROCEDURE Explore_Similar
    @doc   int,
    @run   int = NULL,
    @limit int = 8
READ ONLY
AS
BEGIN
    SELECT s.Doc, s.Name, s.Score, s.Cluster, substr(CAST(d.Text AS TEXT), 1, 400) AS Text
    FROM (SELECT * FROM docword_similar(@doc, NULL, @run) LIMIT @limit) s CROSS JOIN DocText d ON d.Doc = s.Doc;
END
