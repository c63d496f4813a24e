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
