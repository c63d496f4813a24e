-- Format version 1. Any client on SQLite 3.34 reads all of this: nothing here calls a docword
-- function. There are no foreign keys, since hosts differ on whether they enforce them.

CREATE TABLE docword_format (Version INTEGER NOT NULL);
INSERT INTO docword_format VALUES (0);

-- Users' own procedures. One with a built-in's name is never stored, and never read from here.
CREATE TABLE docword_procedure (
    Name TEXT NOT NULL COLLATE NOCASE PRIMARY KEY,
    Text TEXT NOT NULL
) WITHOUT ROWID;


-- Documents and words ---------------------------------------------------------------------------

CREATE TABLE docword_corpus (
    Corpus       TEXT NOT NULL PRIMARY KEY,
    HasText      INTEGER NOT NULL DEFAULT 1,  -- 0 for a corpus of DocWord rows alone
    Source       TEXT,                        -- the file's name or the query that first filled it
    TextColumns  TEXT,                        -- JSON: the source's columns that are tokenised
    Layout       TEXT,                        -- JSON: the latest source's columns, and their roles
    Settings     TEXT NOT NULL DEFAULT '{}',  -- JSON: the language and the tokeniser's options
    Tokenizer    TEXT,                        -- JSON: the tokeniser that made the present vectors
    Stamp        INTEGER,                     -- a new random number whenever the vectors change
    LatestImport INTEGER                      -- as numbered in docword_imported
) WITHOUT ROWID;

CREATE TABLE DocText (
    Doc    INTEGER PRIMARY KEY AUTOINCREMENT,
    Corpus TEXT,
    Name   TEXT,
    Text   TEXT,
    Label  TEXT,
    Fields TEXT DEFAULT '{}',
    UNIQUE (Name, Corpus)
);

CREATE TABLE DocLabel (
    Doc   INTEGER NOT NULL,
    Label TEXT NOT NULL,
    PRIMARY KEY (Doc, Label)
) WITHOUT ROWID;

CREATE TABLE DocWord (
    Doc    INTEGER NOT NULL,
    Word   INTEGER NOT NULL,
    Weight REAL NOT NULL,
    PRIMARY KEY (Doc, Word)
) WITHOUT ROWID;

CREATE TABLE WordText (
    Word      INTEGER PRIMARY KEY,
    Corpus    TEXT,
    Stem      TEXT,
    Text      TEXT,
    Spellings TEXT  -- JSON: how often each spelling was imported
);

-- A row with no corpus applies to every corpus.
CREATE TABLE StopWord (
    Corpus TEXT,
    Text   TEXT NOT NULL,
    UNIQUE (Corpus, Text) ON CONFLICT IGNORE
);

-- The last import that held each document, and its place there. A new import need clear nothing.
CREATE TABLE docword_imported (
    Doc      INTEGER PRIMARY KEY,
    Import   INTEGER NOT NULL,
    Position INTEGER NOT NULL
);

-- The rows of each corpus's latest import, in their order.
CREATE VIEW docword_source_row AS
SELECT c.Corpus, i.Doc, i.Position FROM docword_imported i JOIN docword_corpus c ON c.LatestImport = i.Import;

-- What any client has done to DocText since the last procedure call. It has no key, so that the
-- conflict clause of the statement that fires a trigger has nothing to act on.
CREATE TABLE docword_change (
    Doc   INTEGER NOT NULL,
    Kind  INTEGER NOT NULL,  -- 0 added; 1 edited or deleted; 2 perhaps replaced, or left unnamed
    Stamp INTEGER DEFAULT (random())
);

CREATE TRIGGER docword_doc_added AFTER INSERT ON DocText
BEGIN
    INSERT INTO docword_change (Doc, Kind) VALUES (new.Doc, 0);
END;

-- INSERT OR REPLACE deletes the old row and fires no delete trigger.
CREATE TRIGGER docword_doc_contested BEFORE INSERT ON DocText
BEGIN
    INSERT INTO docword_change (Doc, Kind)
    SELECT Doc, 2 FROM DocText WHERE Name = new.Name AND Corpus = coalesce(new.Corpus, Corpus);
END;

-- With one corpus of text, nobody needs to name it.
CREATE TRIGGER docword_doc_homeless AFTER INSERT ON DocText
WHEN new.Corpus IS NULL AND new.Text IS NOT NULL
BEGIN
    UPDATE DocText
    SET Corpus = (SELECT CASE count(*) WHEN 1 THEN max(Corpus) ELSE 'default' END
                  FROM docword_corpus WHERE HasText)
    WHERE Doc = new.Doc;
END;

CREATE TRIGGER docword_doc_renamed BEFORE UPDATE OF Doc, Name, Corpus ON DocText
BEGIN
    SELECT RAISE(ABORT, 'a document keeps its Doc number') WHERE new.Doc <> old.Doc;
    INSERT INTO docword_change (Doc, Kind)
    SELECT Doc, 2 FROM DocText WHERE Doc = old.Doc OR (Name = new.Name AND Corpus = new.Corpus);
END;

CREATE TRIGGER docword_doc_edited AFTER UPDATE OF Text, Corpus ON DocText
WHEN new.Text IS NOT old.Text OR (old.Corpus IS NOT NULL AND new.Corpus IS NOT old.Corpus)
BEGIN
    INSERT INTO docword_change (Doc, Kind) VALUES (old.Doc, 1);
    INSERT INTO docword_unplace VALUES (old.Doc);
    DELETE FROM DocWord WHERE Doc = old.Doc AND coalesce(old.Text, new.Text) IS NOT NULL;
    DELETE FROM docword_imported WHERE Doc = old.Doc AND new.Corpus IS NOT old.Corpus;
END;

CREATE TRIGGER docword_doc_deleted AFTER DELETE ON DocText
BEGIN
    INSERT INTO docword_change (Doc, Kind) VALUES (old.Doc, 1);
    INSERT INTO docword_forget VALUES (old.Doc);
END;

-- Two routines that triggers and procedures share: insert a Doc into the view to call one.

-- The document's text has changed, so it has no cluster in any run.
CREATE VIEW docword_unplace (Doc) AS SELECT NULL WHERE 0;
CREATE TRIGGER docword_unplace_doc INSTEAD OF INSERT ON docword_unplace
BEGIN
    UPDATE docword_cluster SET Size = Size - 1
    WHERE (Run, Cluster) IN (SELECT Run, Cluster FROM docword_member
                             WHERE Run IN (SELECT Run FROM ClusterRun) AND Doc = new.Doc);
    UPDATE docword_member
    SET Cluster = NULL, Score = NULL, SecondCluster = NULL, SecondScore = NULL, Status = 'edited'
    WHERE Run IN (SELECT Run FROM ClusterRun) AND Doc = new.Doc;
    DELETE FROM docword_example WHERE Doc = new.Doc;
END;

-- The document is gone, so it leaves every run. Other tables add triggers of their own.
CREATE VIEW docword_forget (Doc) AS SELECT NULL WHERE 0;
CREATE TRIGGER docword_forget_doc INSTEAD OF INSERT ON docword_forget
BEGIN
    INSERT INTO docword_unplace VALUES (new.Doc);
    DELETE FROM docword_member WHERE Run IN (SELECT Run FROM ClusterRun) AND Doc = new.Doc;
    DELETE FROM docword_imported WHERE Doc = new.Doc;
    DELETE FROM DocLabel WHERE Doc = new.Doc;
    DELETE FROM DocWord WHERE Doc = new.Doc;
END;
