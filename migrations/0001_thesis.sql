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
