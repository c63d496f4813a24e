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
    Created   TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE docword_state (CurrentRun INTEGER);
INSERT INTO docword_state VALUES (NULL);

-- Runs that edit one another share a model.
CREATE TABLE docword_model (
    Model    INTEGER PRIMARY KEY AUTOINCREMENT,
    Checksum INTEGER NOT NULL,  -- of Bytes: the key under which readers cache it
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
    Renamed  INTEGER NOT NULL DEFAULT 0,  -- 1 where the name is to be kept, not worked out again
    PRIMARY KEY (Run, Cluster)
) WITHOUT ROWID;

CREATE TABLE docword_member (
    Run           INTEGER NOT NULL,
    Doc           INTEGER NOT NULL,
    Cluster       INTEGER,
    Score         REAL,
    SecondCluster INTEGER,
    SecondScore   REAL,
    Status        TEXT,  -- why a document has no cluster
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


-- Results of every run --------------------------------------------------------------------------

CREATE VIEW RunDocCluster AS
SELECT r.Run, r.Name AS RunName, d.Doc, d.Corpus, d.Name, m.Cluster, c.Name AS ClusterName, m.Score,
       d.Label, d.Text, d.Fields, m.SecondCluster, m.SecondScore, m.Status
FROM ClusterRun r
JOIN docword_member m ON m.Run = r.Run
JOIN DocText d ON d.Doc = m.Doc
LEFT JOIN docword_cluster c ON c.Run = m.Run AND c.Cluster = m.Cluster;

CREATE VIEW RunClusterSummary AS
SELECT r.Run, r.Name AS RunName, c.Cluster, c.Name, c.Size, c.Keywords,
       coalesce(d.Text, d.Name) AS Example, d.Doc AS ExampleDoc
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


-- Results of the current run --------------------------------------------------------------------

CREATE VIEW DocCluster AS
SELECT Doc, Corpus, Name, Cluster, ClusterName, Score, Label, Text, Fields,
       SecondCluster, SecondScore, Status
FROM RunDocCluster WHERE Run = (SELECT CurrentRun FROM docword_state);

CREATE VIEW ClusterSummary AS
SELECT Cluster, Name, Size, Keywords, Example, ExampleDoc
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
