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
