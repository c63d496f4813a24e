-- CDC's working tables (section 3.2 of the paper) -----------------------------------------------

-- The documents. Length counts dictionary words; a long document adds nothing to any context.
CREATE TABLE CDC_DocSel (
    Doc    INTEGER PRIMARY KEY,
    Length REAL NOT NULL,
    IsLong INTEGER NOT NULL
);

-- The dictionary.
CREATE TABLE CDC_Word (
    Word    INTEGER PRIMARY KEY,
    Stem    TEXT NOT NULL,
    Tf      REAL NOT NULL,
    Df      INTEGER NOT NULL,
    Entropy REAL
);

-- DocWord, for the dictionary's words alone.
CREATE TABLE CDC_DocWord (
    Doc    INTEGER NOT NULL,
    Word   INTEGER NOT NULL,
    Weight REAL NOT NULL,
    PRIMARY KEY (Doc, Word)
) WITHOUT ROWID;

-- p(Word | Context), where Context is a word too.
CREATE TABLE CDC_Context (
    Context     INTEGER NOT NULL,
    Word        INTEGER NOT NULL,
    Probability REAL NOT NULL,
    PRIMARY KEY (Context, Word)
) WITHOUT ROWID;

-- The groups of words with FromDf <= Df < ToDf.
CREATE TABLE CDC_Band (
    Band   INTEGER PRIMARY KEY,
    FromDf REAL NOT NULL,
    ToDf   REAL NOT NULL,
    Size   INTEGER NOT NULL,
    Quota  INTEGER
);

-- The words with narrow contexts. Component counts from 0, in the order of their stems.
CREATE TABLE CDC_Narrow (
    Context   INTEGER PRIMARY KEY,
    Band      INTEGER NOT NULL,
    Component INTEGER NOT NULL UNIQUE
);

CREATE TABLE CDC_Distance (
    Doc        INTEGER NOT NULL,
    Context    INTEGER NOT NULL,
    Divergence REAL NOT NULL,
    PRIMARY KEY (Doc, Context)
) WITHOUT ROWID;

CREATE TABLE CDC_Cluster (
    Doc     INTEGER PRIMARY KEY,
    Context INTEGER NOT NULL
);

CREATE TRIGGER docword_forget_cdc INSTEAD OF INSERT ON docword_forget
BEGIN
    DELETE FROM CDC_DocSel WHERE Doc = new.Doc;
    DELETE FROM CDC_DocWord WHERE Doc = new.Doc;
    DELETE FROM CDC_Distance WHERE Doc = new.Doc;
    DELETE FROM CDC_Cluster WHERE Doc = new.Doc;
END;


-- The latest classification ---------------------------------------------------------------------

CREATE TABLE DocTopic (
    Doc   INTEGER NOT NULL,
    Topic TEXT NOT NULL,
    Rank  INTEGER NOT NULL,
    Score REAL NOT NULL,
    PRIMARY KEY (Doc, Rank)
) WITHOUT ROWID;

-- How well it did on labelled documents that were held out. Topic is NULL for the whole.
CREATE TABLE docword_topic_score (
    Topic   TEXT,
    Measure TEXT NOT NULL,
    Value   REAL,
    UNIQUE (Topic, Measure)
);

CREATE VIEW docword_topic_report AS
SELECT Topic,
       CAST(max(CASE Measure WHEN 'held_out' THEN Value END) AS INTEGER) AS HeldOut,
       max(CASE Measure WHEN 'accuracy' THEN Value END) AS Accuracy,
       max(CASE Measure WHEN 'precision' THEN Value END) AS Precision,
       max(CASE Measure WHEN 'recall' THEN Value END) AS Recall,
       max(CASE Measure WHEN 'f' THEN Value END) AS F
FROM docword_topic_score GROUP BY Topic;

-- An edited document loses its topics, and so does a deleted one, which is unplaced too.
CREATE TRIGGER docword_unplace_topics INSTEAD OF INSERT ON docword_unplace
BEGIN
    DELETE FROM DocTopic WHERE Doc = new.Doc;
END;
