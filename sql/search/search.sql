-- Gives the documents that best answer a query in plain text (CDC paper 2.5).
CREATE PROCEDURE Search
    @query  text,
    @mode   text = NULL,  -- 'mixed' (the default), 'keyword' or 'cluster'
    @run    any = NULL,
    @corpus text = NULL,
    @limit  int = 10      -- 0 for all of them
READ ONLY
AS
BEGIN
    IF (NOT EXISTS (SELECT 1 FROM docword_search(@query, @mode, @run, @corpus)))
        PRINT 'No document' || iif(lower(@mode) = 'cluster', ' in a cluster', '')
              || ' holds a word of the query. Stop words, such as "the", are not searched for.';

    SELECT Doc, Name, Score, Cluster, Snippet
    FROM docword_search(@query, @mode, @run, @corpus)
    LIMIT iif(@limit > 0, @limit, -1);
END

-- Gives the documents most like one document (CDC paper 2.5).
CREATE PROCEDURE Similar
    @doc    any,          -- a Name as text, or a Doc number
    @mode   text = NULL,  -- 'nearest' (the default), 'words' or 'tree'
    @run    any = NULL,
    @corpus text = NULL,
    @limit  int = 10      -- 0 for all of them
READ ONLY
AS
BEGIN
    -- A command line has only text. Digits that are nobody's Name may still be a Doc.
    IF (typeof(@doc) = 'text' AND NOT EXISTS (SELECT 1 FROM DocText WHERE Name = @doc))
        IF (EXISTS (SELECT 1 FROM DocText WHERE Doc = @doc))
        BEGIN
            PRINT printf('No document is named %s, so this is for Doc %s, which is named %s.',
                         @doc, @doc, (SELECT Name FROM DocText WHERE Doc = @doc));
            SET @doc = CAST(@doc AS INTEGER);
        END

    IF (NOT EXISTS (SELECT 1 FROM docword_similar(@doc, @mode, @run, @corpus)))
        PRINT iif(lower(@mode) = 'tree', 'This document is alone in its cluster, or has none.',
                                         'No other document shares a word with this one.');

    SELECT Doc, Name, Score, Cluster, Snippet
    FROM docword_similar(@doc, @mode, @run, @corpus)
    LIMIT iif(@limit > 0, @limit, -1);
END
