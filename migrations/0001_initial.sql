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
    Spellings TEXT  -- how often each spelling was imported: JSON, or one number for a lone spelling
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


-- Runs ------------------------------------------------------------------------------------------

CREATE TABLE ClusterRun (
    Run       INTEGER PRIMARY KEY AUTOINCREMENT,
    Name      TEXT UNIQUE,    -- held by the newest run that was given it
    Corpus    TEXT NOT NULL,
    Method    TEXT NOT NULL,
    K         INTEGER NOT NULL,
    Seed      INTEGER,
    Options   TEXT,           -- JSON: the arguments of the call
    Replaced  TEXT,           -- the built-in steps that the user's own stood in for
    GivenName TEXT,           -- stays when a newer run takes the name
    Parent    INTEGER,        -- the run that this one edits, continues or looks within
    Model     INTEGER,
    Created   TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    Kind      TEXT NOT NULL DEFAULT 'fit',  -- or, with a Parent, 'edit', 'refit' or 'within'
    Edit      TEXT,           -- what an edit did, in words
    Selection TEXT,           -- JSON: how its documents were chosen, so that Assign chooses alike
    AskedK    INTEGER,        -- the k of the latest fit: a refit with the same k keeps the edits made since
    LastCluster INTEGER NOT NULL DEFAULT 0  -- the highest number used so far, retired or not
);

-- Stamp changes with any run or cluster's name, so that a reader can tell that its cache is stale.
CREATE TABLE docword_state (CurrentRun INTEGER, Stamp INTEGER);
INSERT INTO docword_state VALUES (NULL, NULL);

-- Runs share a model until an edit changes it.
CREATE TABLE docword_model (
    Model    INTEGER PRIMARY KEY AUTOINCREMENT,
    Checksum INTEGER NOT NULL,  -- of Bytes: the key under which readers cache it
    Embedder TEXT,              -- as in docword_embedding, if the model uses embeddings
    Bytes    BLOB NOT NULL
);

-- A model scores components, which count from 0. Each belongs to one cluster.
CREATE TABLE docword_component (
    Run       INTEGER NOT NULL,
    Component INTEGER NOT NULL,
    Cluster   INTEGER NOT NULL,
    PRIMARY KEY (Run, Component)
) WITHOUT ROWID;

CREATE TABLE docword_cluster (
    Run      INTEGER NOT NULL,
    Cluster  INTEGER NOT NULL,
    Size     INTEGER NOT NULL,
    Name     TEXT,
    Keywords TEXT,
    Renamed  INTEGER NOT NULL DEFAULT 0,  -- the name stays: 1 if the user gave it, 2 if an earlier run did
    PRIMARY KEY (Run, Cluster)
) WITHOUT ROWID;

CREATE TABLE docword_member (
    Run           INTEGER NOT NULL,
    Doc           INTEGER NOT NULL,
    Cluster       INTEGER,
    Score         REAL,
    SecondCluster INTEGER,
    SecondScore   REAL,
    Status        TEXT,     -- why a document has no cluster, or 'unplaced' if it fits its own badly
    Component     INTEGER,  -- which part of a merged cluster it is in
    PRIMARY KEY (Run, Doc)
) WITHOUT ROWID;

CREATE TABLE docword_example (
    Run     INTEGER NOT NULL,
    Cluster INTEGER NOT NULL,
    Rank    INTEGER NOT NULL,
    Doc     INTEGER NOT NULL,
    PRIMARY KEY (Run, Cluster, Rank),
    UNIQUE (Doc, Run)
) WITHOUT ROWID;

CREATE TABLE docword_keyword (
    Run     INTEGER NOT NULL,
    Cluster INTEGER NOT NULL,
    Rank    INTEGER NOT NULL,
    Word    INTEGER NOT NULL,
    Text    TEXT NOT NULL,
    Weight  REAL NOT NULL,
    PRIMARY KEY (Run, Cluster, Rank)
) WITHOUT ROWID;

CREATE TABLE docword_score (
    Run     INTEGER NOT NULL,
    Cluster INTEGER,
    Measure TEXT NOT NULL,
    Value   REAL,
    UNIQUE (Run, Cluster, Measure)
);

-- Documents that the user has put in a cluster. A pin outlasts its document's absence from a refit.
CREATE TABLE docword_pin (
    Run     INTEGER NOT NULL,
    Doc     INTEGER NOT NULL,
    Cluster INTEGER NOT NULL,
    PRIMARY KEY (Run, Doc)
) WITHOUT ROWID;

-- How the clusters merge, the most alike first. A leaf is a cluster's number; the nth merge is -n.
CREATE TABLE docword_node (
    Run      INTEGER NOT NULL,
    Node     INTEGER NOT NULL,
    Parent   INTEGER,
    Distance REAL NOT NULL,
    Clusters TEXT NOT NULL,
    PRIMARY KEY (Run, Node)
) WITHOUT ROWID;

-- What a refit added, and what it could not carry over.
CREATE TABLE docword_difference (
    Run     INTEGER NOT NULL,
    Cluster INTEGER NOT NULL,
    Change  TEXT NOT NULL,
    Name    TEXT,
    Detail  TEXT NOT NULL,
    PRIMARY KEY (Run, Cluster, Change)
) WITHOUT ROWID;

-- New topics that Assign has seen.
CREATE TABLE docword_proposal (
    Run      INTEGER NOT NULL,
    Proposal INTEGER NOT NULL,
    Keywords TEXT,
    Evidence REAL NOT NULL,
    PRIMARY KEY (Run, Proposal)
) WITHOUT ROWID;

-- The documents that Assign has added since the fit, each with the new topic that it is in, if any.
CREATE TABLE docword_recent (
    Run      INTEGER NOT NULL,
    Doc      INTEGER NOT NULL,
    Proposal INTEGER,
    Score    REAL,
    PRIMARY KEY (Run, Doc)
) WITHOUT ROWID;

CREATE TRIGGER docword_forget_pins INSTEAD OF INSERT ON docword_forget
BEGIN
    DELETE FROM docword_pin WHERE Run IN (SELECT Run FROM ClusterRun) AND Doc = new.Doc;
    DELETE FROM docword_recent WHERE Run IN (SELECT Run FROM ClusterRun) AND Doc = new.Doc;
END;

-- A dropped run hands its name, its children and its retired numbers back to those before it.
CREATE TRIGGER docword_run_dropped AFTER DELETE ON ClusterRun
BEGIN
    DELETE FROM docword_component WHERE Run = old.Run;
    DELETE FROM docword_cluster WHERE Run = old.Run;
    DELETE FROM docword_member WHERE Run = old.Run;
    DELETE FROM docword_example WHERE Run = old.Run;
    DELETE FROM docword_keyword WHERE Run = old.Run;
    DELETE FROM docword_score WHERE Run = old.Run;
    DELETE FROM docword_pin WHERE Run = old.Run;
    DELETE FROM docword_node WHERE Run = old.Run;
    DELETE FROM docword_difference WHERE Run = old.Run;
    DELETE FROM docword_proposal WHERE Run = old.Run;
    DELETE FROM docword_recent WHERE Run = old.Run;
    DELETE FROM docword_model WHERE Model = old.Model AND NOT EXISTS (SELECT 1 FROM ClusterRun WHERE Model = old.Model);

    UPDATE ClusterRun SET Name = old.Name
    WHERE Run = (SELECT max(Run) FROM ClusterRun WHERE GivenName = old.Name);
    UPDATE ClusterRun SET LastCluster = max(LastCluster, old.LastCluster)
    WHERE Run = old.Parent AND old.Kind <> 'within';
    UPDATE ClusterRun SET Parent = iif('within' IN (Kind, old.Kind), NULL, old.Parent)
    WHERE Parent = old.Run;
    UPDATE docword_state
    SET Stamp = random(),
        CurrentRun = iif(CurrentRun = old.Run, coalesce(old.Parent, (SELECT max(Run) FROM ClusterRun)), CurrentRun);
END;

CREATE TRIGGER docword_run_changed AFTER UPDATE ON ClusterRun
BEGIN
    UPDATE docword_state SET Stamp = random();
END;

CREATE TRIGGER docword_cluster_named AFTER UPDATE OF Name ON docword_cluster
BEGIN
    UPDATE docword_state SET Stamp = random();
END;


-- Results of every run --------------------------------------------------------------------------

-- The order of the joins is fixed. Left to itself, SQLite takes a run for about ten rows, and then
-- reads the user's table once for each document when the two are joined by Name.
CREATE VIEW RunDocCluster AS
SELECT r.Run, r.Name AS RunName, d.Doc, d.Corpus, d.Name, m.Cluster, c.Name AS ClusterName, m.Score,
       d.Label, d.Text, d.Fields, m.SecondCluster, m.SecondScore, m.Status,
       EXISTS (SELECT 1 FROM docword_pin p WHERE p.Run = m.Run AND p.Doc = m.Doc) AS Pinned
FROM ClusterRun r
CROSS JOIN DocText d
CROSS JOIN docword_member m ON m.Run = r.Run AND m.Doc = d.Doc
LEFT JOIN docword_cluster c ON c.Run = m.Run AND c.Cluster = m.Cluster;

CREATE VIEW RunClusterSummary AS
SELECT r.Run, r.Name AS RunName, c.Cluster, c.Name, c.Size, c.Keywords,
       coalesce(d.Text, d.Name) AS Example, d.Doc AS ExampleDoc,
       (SELECT count(*) FROM docword_member m
        WHERE m.Run = c.Run AND m.Cluster = c.Cluster AND m.Status = 'unplaced') AS Unplaced
FROM ClusterRun r
JOIN docword_cluster c ON c.Run = r.Run
LEFT JOIN DocText d ON d.Doc = (SELECT e.Doc FROM docword_example e
                                WHERE e.Run = c.Run AND e.Cluster = c.Cluster
                                ORDER BY e.Rank LIMIT 1);

CREATE VIEW RunClusterExample AS
SELECT r.Run, r.Name AS RunName, e.Cluster, e.Rank, d.Doc, d.Name, d.Text
FROM ClusterRun r
JOIN docword_example e ON e.Run = r.Run
JOIN DocText d ON d.Doc = e.Doc;

CREATE VIEW RunClusterWord AS
SELECT r.Run, r.Name AS RunName, w.Cluster, w.Rank, w.Word, w.Text, w.Weight
FROM ClusterRun r
JOIN docword_keyword w ON w.Run = r.Run;

CREATE VIEW RunClusterScore AS
SELECT r.Run, r.Name AS RunName, s.Cluster, s.Measure, s.Value
FROM ClusterRun r
JOIN docword_score s ON s.Run = r.Run;

CREATE VIEW RunClusterTree AS
SELECT r.Run, r.Name AS RunName, n.Node, n.Parent, n.Distance, n.Clusters, c.Cluster, c.Name,
       coalesce(c.Size, (SELECT sum(leaf.Size) FROM docword_cluster leaf
                         WHERE leaf.Run = n.Run
                             AND instr(',' || n.Clusters || ',', ',' || leaf.Cluster || ','))) AS Size
FROM ClusterRun r
JOIN docword_node n ON n.Run = r.Run
LEFT JOIN docword_cluster c ON c.Run = n.Run AND c.Cluster = n.Node;

CREATE VIEW RunClusterChange AS
SELECT r.Run, r.Name AS RunName, d.Cluster, d.Name, d.Change, d.Detail
FROM ClusterRun r
JOIN docword_difference d ON d.Run = r.Run;

CREATE VIEW RunDocProposal AS
SELECT r.Run, r.Name AS RunName, n.Proposal, d.Doc, d.Name, n.Score, d.Text
FROM ClusterRun r
JOIN docword_recent n ON n.Run = r.Run AND n.Proposal IS NOT NULL
JOIN DocText d ON d.Doc = n.Doc;

CREATE VIEW RunClusterProposal AS
SELECT r.Run, r.Name AS RunName, p.Proposal,
       (SELECT count(*) FROM docword_recent n WHERE n.Run = p.Run AND n.Proposal = p.Proposal) AS Size,
       p.Keywords, p.Evidence,
       (SELECT coalesce(d.Text, d.Name) FROM RunDocProposal d WHERE d.Run = p.Run AND d.Proposal = p.Proposal
        ORDER BY d.Score DESC LIMIT 1) AS Example
FROM ClusterRun r
JOIN docword_proposal p ON p.Run = r.Run;


-- Results of the current run --------------------------------------------------------------------

CREATE VIEW DocCluster AS
SELECT Doc, Corpus, Name, Cluster, ClusterName, Score, Label, Text, Fields,
       SecondCluster, SecondScore, Status, Pinned
FROM RunDocCluster WHERE Run = (SELECT CurrentRun FROM docword_state);

CREATE VIEW ClusterSummary AS
SELECT Cluster, Name, Size, Keywords, Example, ExampleDoc, Unplaced
FROM RunClusterSummary WHERE Run = (SELECT CurrentRun FROM docword_state);

CREATE VIEW ClusterExample AS
SELECT Cluster, Rank, Doc, Name, Text
FROM RunClusterExample WHERE Run = (SELECT CurrentRun FROM docword_state);

CREATE VIEW ClusterWord AS
SELECT Cluster, Rank, Word, Text, Weight
FROM RunClusterWord WHERE Run = (SELECT CurrentRun FROM docword_state);

CREATE VIEW ClusterScore AS
SELECT Cluster, Measure, Value
FROM RunClusterScore WHERE Run = (SELECT CurrentRun FROM docword_state);

CREATE VIEW ClusterTree AS
SELECT Node, Parent, Distance, Clusters, Cluster, Name, Size
FROM RunClusterTree WHERE Run = (SELECT CurrentRun FROM docword_state);

CREATE VIEW ClusterChange AS
SELECT Cluster, Name, Change, Detail
FROM RunClusterChange WHERE Run = (SELECT CurrentRun FROM docword_state);

CREATE VIEW DocProposal AS
SELECT Proposal, Doc, Name, Score, Text
FROM RunDocProposal WHERE Run = (SELECT CurrentRun FROM docword_state);

CREATE VIEW ClusterProposal AS
SELECT Proposal, Size, Keywords, Evidence, Example
FROM RunClusterProposal WHERE Run = (SELECT CurrentRun FROM docword_state);


-- Search ----------------------------------------------------------------------------------------

-- Each cluster's minimum spanning tree (CDC paper 2.5). A row is an edge, from a document to its
-- neighbour on the way to the root, so a cluster of n documents has n - 1 rows.
CREATE TABLE docword_spanning_tree (
    Run        INTEGER NOT NULL,
    Cluster    INTEGER NOT NULL,
    Doc        INTEGER NOT NULL,
    Neighbor   INTEGER NOT NULL,
    Divergence REAL NOT NULL,
    PRIMARY KEY (Run, Cluster, Doc)
) WITHOUT ROWID;

-- Readers cache a run's members under docword_state.Stamp. Whatever adds or takes a member sets its
-- cluster's Size, so docword_member, with its many rows, needs no trigger.
CREATE TRIGGER docword_cluster_added AFTER INSERT ON docword_cluster
BEGIN
    UPDATE docword_state SET Stamp = random();
END;

CREATE TRIGGER docword_cluster_resized AFTER UPDATE OF Size, Cluster ON docword_cluster
BEGIN
    UPDATE docword_state SET Stamp = random();
    DELETE FROM docword_spanning_tree WHERE Run = old.Run AND Cluster = old.Cluster;
END;

CREATE TRIGGER docword_cluster_removed AFTER DELETE ON docword_cluster
BEGIN
    UPDATE docword_state SET Stamp = random();
    DELETE FROM docword_spanning_tree WHERE Run = old.Run AND Cluster = old.Cluster;
END;

CREATE TRIGGER docword_run_drops_trees AFTER DELETE ON ClusterRun
BEGIN
    DELETE FROM docword_spanning_tree WHERE Run = old.Run;
END;


-- The thesis's working tables (Appendix A) ------------------------------------------------------

-- What thesis.Prepare was last asked for: one row, or none.
CREATE TABLE docword_prepared (
    Corpus    TEXT NOT NULL,
    Seed      INTEGER NOT NULL,
    Selection TEXT,                       -- JSON: how the documents were chosen
    MinDf     REAL,
    MaxDf     REAL,
    Weighting TEXT,
    Truncate  INTEGER,
    Method    TEXT,                       -- the one that last ran whole
    Saved     INTEGER NOT NULL DEFAULT 0
);

-- Position orders documents by their content, and is NULL for one with no usable word.
CREATE TABLE docword_prepared_doc (Doc INTEGER PRIMARY KEY, Position INTEGER);

CREATE TABLE PAM_DocWord (
    Doc    INTEGER NOT NULL,
    Word   INTEGER NOT NULL,
    Weight REAL NOT NULL,
    PRIMARY KEY (Doc, Word)
) WITHOUT ROWID;

CREATE TABLE PAM_DocSel (
    Doc      INTEGER PRIMARY KEY,
    Medoid   INTEGER,
    Diss     REAL,    -- D, the dissimilarity to the nearest medoid
    Diss2    REAL,    -- E, the dissimilarity to the second nearest
    Position INTEGER  -- the order in which ties are broken
);

CREATE TABLE PAM_Medoids (Medoid INTEGER PRIMARY KEY);

CREATE TABLE PAM_DissMat (
    Doc1 INTEGER NOT NULL,
    Doc2 INTEGER NOT NULL,
    Diss REAL NOT NULL,
    PRIMARY KEY (Doc1, Doc2)
) WITHOUT ROWID;

-- What each document would save as one more medoid. Before the first, D is 1, as for a stranger.
CREATE VIEW PAM_BuildGain (i, Gain) AS
SELECT d.Doc1, sum(max(coalesce(j.Diss, 1) - d.Diss, 0))
FROM PAM_DissMat d CROSS JOIN PAM_DocSel j ON j.Doc = d.Doc2
WHERE d.Doc1 NOT IN PAM_Medoids AND d.Doc1 IN (SELECT Doc FROM PAM_DocSel)
GROUP BY d.Doc1;

-- What document j adds to the cost of swapping medoid i for document h.
CREATE VIEW PAM_Swap_All (i, h, j, Cijh) AS
SELECT i.Medoid, h.Doc, j.Doc,
       min(d.Diss, CASE j.Medoid WHEN i.Medoid THEN coalesce(j.Diss2, d.Diss) ELSE j.Diss END) - j.Diss
FROM PAM_Medoids i
CROSS JOIN PAM_DocSel h ON h.Doc NOT IN PAM_Medoids
CROSS JOIN PAM_DissMat d ON d.Doc1 = h.Doc
CROSS JOIN PAM_DocSel j ON j.Doc = d.Doc2;

CREATE VIEW PAM_FirstMedoidDiss (Doc, MinDiss) AS
SELECT d.Doc2, min(d.Diss)
FROM PAM_Medoids m CROSS JOIN PAM_DissMat d ON d.Doc1 = m.Medoid
GROUP BY d.Doc2;

CREATE VIEW PAM_SecondMedoidDiss (Doc, MinDiss2) AS
SELECT j.Doc, min(d.Diss)
FROM PAM_DocSel j
CROSS JOIN PAM_Medoids m ON m.Medoid <> j.Medoid
CROSS JOIN PAM_DissMat d ON d.Doc1 = m.Medoid AND d.Doc2 = j.Doc
GROUP BY j.Doc;

CREATE TABLE EM_DocWord (
    Doc    INTEGER NOT NULL,
    Word   INTEGER NOT NULL,
    Weight REAL NOT NULL,
    PRIMARY KEY (Doc, Word)
) WITHOUT ROWID;

CREATE TABLE EM_DocSel (Doc INTEGER PRIMARY KEY, Cluster INTEGER);

CREATE TABLE EM_Cluster (
    Cluster INTEGER PRIMARY KEY,
    Pcj     REAL,  -- ln P(c)
    nWords  REAL   -- the weight of all words in the cluster
);

CREATE TABLE EM_Word (Word INTEGER PRIMARY KEY);

CREATE TABLE EM_WordCluster (
    Word    INTEGER NOT NULL,
    Cluster INTEGER NOT NULL,
    nWordt  REAL,  -- the weight of the word in the cluster
    Pwtcj   REAL,  -- ln P(w | c)
    PRIMARY KEY (Cluster, Word)
) WITHOUT ROWID;

CREATE TABLE EM_DocScore (
    Doc     INTEGER NOT NULL,
    Cluster INTEGER NOT NULL,
    LogP    REAL,  -- ln P(c) + ln P(d | c)
    PRIMARY KEY (Doc, Cluster)
) WITHOUT ROWID;

CREATE VIEW EM_nDocsxCluster (Cluster, nDocs) AS
SELECT c.Cluster, (SELECT count(*) FROM EM_DocSel d WHERE d.Cluster = c.Cluster) FROM EM_Cluster c;

CREATE VIEW EM_WordtCluster (Word, Cluster, nWordt, nWords) AS
SELECT w.Word, w.Cluster, w.nWordt, c.nWords FROM EM_WordCluster w JOIN EM_Cluster c ON c.Cluster = w.Cluster;

-- The logarithm of every parameter.
CREATE VIEW EM_params (Zi) AS
SELECT Pcj FROM EM_Cluster UNION ALL SELECT Pwtcj FROM EM_WordCluster;

-- Each document's likeliest cluster. Scores within 1e-9 are tied, and the first cluster wins.
CREATE VIEW EM_EStepNewCluster (Doc, Cluster) AS
SELECT Doc, min(Cluster)
FROM (SELECT Doc, Cluster, LogP, max(LogP) OVER (PARTITION BY Doc) AS Best FROM EM_DocScore)
WHERE LogP >= Best - 1e-9
GROUP BY Doc;

CREATE TRIGGER docword_forget_working_rows INSTEAD OF INSERT ON docword_forget
BEGIN
    DELETE FROM docword_prepared_doc WHERE Doc = new.Doc;
    DELETE FROM PAM_DissMat WHERE Doc2 = new.Doc AND Doc1 IN (SELECT Doc2 FROM PAM_DissMat WHERE Doc1 = new.Doc);
    DELETE FROM PAM_DissMat WHERE Doc1 = new.Doc;
    DELETE FROM PAM_DocWord WHERE Doc = new.Doc;
    DELETE FROM PAM_DocSel WHERE Doc = new.Doc;
    DELETE FROM PAM_Medoids WHERE Medoid = new.Doc;
    DELETE FROM EM_DocWord WHERE Doc = new.Doc;
    DELETE FROM EM_DocSel WHERE Doc = new.Doc;
    DELETE FROM EM_DocScore WHERE Doc = new.Doc;
END;


-- Judging ---------------------------------------------------------------------------------------

CREATE TABLE docword_silhouette (
    Run        INTEGER NOT NULL,
    Doc        INTEGER NOT NULL,
    Cluster    INTEGER NOT NULL,
    Silhouette REAL,
    Neighbour  INTEGER,  -- the nearest other cluster
    PRIMARY KEY (Run, Doc)
) WITHOUT ROWID;

CREATE TRIGGER docword_forget_silhouettes INSTEAD OF INSERT ON docword_unplace
BEGIN
    DELETE FROM docword_silhouette WHERE Run IN (SELECT Run FROM ClusterRun) AND Doc = new.Doc;
END;

CREATE TRIGGER docword_drop_silhouettes AFTER DELETE ON ClusterRun
BEGIN
    DELETE FROM docword_silhouette WHERE Run = old.Run;
END;

-- Whatever makes a run's measures stale does the same to its documents' silhouettes.
CREATE TRIGGER docword_stale_silhouettes AFTER DELETE ON docword_score WHEN old.Measure = 'documents'
BEGIN
    DELETE FROM docword_silhouette WHERE Run = old.Run;
END;

CREATE VIEW RunDocSilhouette AS
SELECT r.Run, r.Name AS RunName, d.Doc, d.Name, s.Cluster, s.Silhouette, s.Neighbour
FROM ClusterRun r
JOIN docword_silhouette s ON s.Run = r.Run
JOIN DocText d ON d.Doc = s.Doc;

CREATE VIEW DocSilhouette AS
SELECT Doc, Name, Cluster, Silhouette, Neighbour
FROM RunDocSilhouette WHERE Run = (SELECT CurrentRun FROM docword_state);

CREATE TABLE ClusterSweep (
    Sweep                INTEGER NOT NULL,
    Corpus               TEXT NOT NULL,
    Method               TEXT NOT NULL,
    K                    INTEGER NOT NULL,
    Clusters             INTEGER,  -- how many of the K hold documents
    Silhouette           REAL,
    Coherence            REAL,
    Purity               REAL,
    Entropy              REAL,
    NMI                  REAL,
    ARI                  REAL,
    SilhouetteUnweighted REAL,
    PurityUnweighted     REAL,
    EntropyUnweighted    REAL,
    Options              TEXT,     -- JSON: the arguments of the call
    PRIMARY KEY (Sweep, K)
) WITHOUT ROWID;


-- Embeddings and non-answers --------------------------------------------------------------------

CREATE TABLE docword_embedding (
    Doc      INTEGER NOT NULL,
    Embedder TEXT NOT NULL,     -- a model's NAME#CHECKSUM, or column:NAME
    Digest   INTEGER NOT NULL,  -- a hash of the text, by which copies share the work
    Vector   BLOB NOT NULL,     -- little-endian float32, at unit length
    UNIQUE (Doc, Embedder)
);
CREATE INDEX docword_embedding_by_text ON docword_embedding (Digest);

CREATE TRIGGER docword_unplace_embedding INSTEAD OF INSERT ON docword_unplace
BEGIN
    DELETE FROM docword_embedding WHERE Doc = new.Doc;
END;

-- Whole texts that get no cluster. Letter case, spaces and punctuation do not count. A row with no
-- corpus applies to every corpus.
CREATE TABLE docword_non_answer (
    Corpus TEXT,
    Text   TEXT NOT NULL,
    UNIQUE (Corpus, Text) ON CONFLICT IGNORE
);
INSERT INTO docword_non_answer (Text) VALUES
    ('N/A'), ('not applicable'), ('does not apply'), ('none'), ('nil'), ('null'), ('no'), ('nope'), ('not really'),
    ('nothing'), ('nothing else'), ('nothing really'), ('nothing to add'), ('nothing to say'), ('nothing yet'),
    ('nothing so far'), ('nothing comes to mind'), ('none so far'), ('none yet'), ('not yet'), ('not at this time'),
    ('no comment'), ('no comments'), ('no answer'), ('no response'), ('no opinion'), ('no idea'), ('no clue'),
    ('no thanks'), ('not sure'), ('not sure yet'), ('I''m not sure'), ('I am not sure'), ('unsure'),
    ('not certain'), ('no idea yet'), ('no thoughts'), ('none, thank you'), ('no, thank you'), ('idk'), ('dunno'),
    ('don''t know'), ('don''t know yet'), ('I don''t know'), ('do not know'), ('I do not know'), ('can''t say'),
    ('prefer not to say'), ('see above'), ('same as above'), ('-'), ('--'), ('.'), ('?'), ('??'), ('...'),
    ('keine Ahnung'), ('weiß nicht'), ('keine Angabe'), ('nichts'), ('je ne sais pas'), ('rien'),
    ('no sé'), ('no lo sé'), ('nada'), ('ninguno'), ('sin comentarios'), ('não sei'), ('не знаю');

-- docword_predict caches the list.
CREATE TRIGGER docword_non_answer_added AFTER INSERT ON docword_non_answer
BEGIN
    UPDATE docword_state SET Stamp = random();
END;

CREATE TRIGGER docword_non_answer_changed AFTER UPDATE ON docword_non_answer
BEGIN
    UPDATE docword_state SET Stamp = random();
END;

CREATE TRIGGER docword_non_answer_deleted AFTER DELETE ON docword_non_answer
BEGIN
    UPDATE docword_state SET Stamp = random();
END;

CREATE INDEX docword_member_unplaced ON docword_member (Run, Cluster) WHERE Status = 'unplaced';


-- The tokeniser -------------------------------------------------------------------------------

-- The tokeniser's tables, beside StopWord. A row with no corpus applies to every corpus.

-- Words that count as one, such as "credit card".
CREATE TABLE docword_phrase (
    Corpus TEXT,
    Text   TEXT NOT NULL,
    UNIQUE (Corpus, Text) ON CONFLICT IGNORE
);

-- Text counts as Means.
CREATE TABLE docword_synonym (
    Corpus TEXT,
    Text   TEXT NOT NULL,
    Means  TEXT NOT NULL,
    UNIQUE (Corpus, Text) ON CONFLICT REPLACE
);

-- A dictionary of terms. Where a corpus has any, nothing else is counted.
CREATE TABLE docword_term (
    Corpus TEXT,
    Text   TEXT NOT NULL,
    UNIQUE (Corpus, Text) ON CONFLICT IGNORE
);

CREATE TABLE docword_language (
    Corpus    TEXT NOT NULL PRIMARY KEY,
    Language  TEXT NOT NULL,  -- whose stop words the corpus has been given
    Countdown INTEGER         -- how many more new texts call for detecting it again; NULL if the user chose it
) WITHOUT ROWID;
