//! One run's clusters, in terms of an index's rows.

use std::f64::consts::LN_2;
use std::sync::OnceLock;

use anyhow::Result;
use rusqlite::Connection;

use super::hits::Hits;
use super::index::Index;
use super::tree::{Edge, spanning_tree};

pub struct Cluster {
    pub number: i64,
    /// From typical to stray.
    pub rows: Vec<usize>,
    /// The sum of its documents' counts.
    pub length: f64,
    tree: OnceLock<Vec<Edge>>,
}

pub struct Partition {
    run: i64,
    /// In the order of their numbers.
    pub clusters: Vec<Cluster>,
    /// Each row's place in `clusters`; one past the last for a row that has no cluster.
    pub places: Vec<u32>,
}

impl Partition {
    pub fn read(connection: &Connection, index: &Index, run: i64) -> Result<Self> {
        let sql = "SELECT Doc, Cluster, coalesce(Score, 0) FROM docword_member WHERE Run = ?1 AND Cluster IS NOT NULL";
        let (mut statement, mut members) = (connection.prepare(sql)?, Vec::new());
        for member in statement.query_map([run], |row| <(i64, i64, f64)>::try_from(row))? {
            let (doc, cluster, score) = member?;
            members.extend(index.row_of(doc).map(|row| (cluster, score, row)));
        }
        members.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2)));
        let clusters = members.chunk_by(|a, b| a.0 == b.0).map(|members| Cluster {
            number: members[0].0,
            rows: members.iter().map(|&(.., row)| row).collect(),
            length: members.iter().map(|&(.., row)| f64::from(index.lengths[row])).sum(),
            tree: OnceLock::new(),
        });
        let clusters: Vec<_> = clusters.collect();
        let mut places = vec![clusters.len() as u32; index.len()];
        for (place, cluster) in (0..).zip(&clusters) {
            cluster.rows.iter().for_each(|&row| places[row] = place);
        }
        Ok(Self { run, clusters, places })
    }

    pub fn cluster_of(&self, row: usize) -> Option<&Cluster> {
        self.clusters.get(self.places[row] as usize)
    }

    /// The row's neighbours in its cluster's spanning tree: the stored one, or else one grown now.
    pub fn tree_neighbors(&self, connection: &Connection, index: &Index, row: usize) -> Result<Hits> {
        let Some(cluster) = self.cluster_of(row) else { return Ok(Hits::default()) };
        let edges = match cluster.tree.get() {
            Some(edges) => edges,
            None => {
                let stored = self.stored_tree(connection, index, cluster)?;
                cluster.tree.get_or_init(|| stored.unwrap_or_else(|| spanning_tree(&index.documents, &cluster.rows)))
            }
        };
        let touching = edges.iter().filter(|edge| edge.row == row || edge.neighbor == row);
        let other_end = |edge: &Edge| if edge.row == row { edge.neighbor } else { edge.row };
        Ok(touching.map(|edge| (other_end(edge), (1.0 - edge.divergence / LN_2).max(0.0) as f32)).collect())
    }

    /// `None` unless it spans the cluster as that is now.
    fn stored_tree(&self, connection: &Connection, index: &Index, cluster: &Cluster) -> Result<Option<Vec<Edge>>> {
        let sql = "SELECT Doc, Neighbor, Divergence FROM docword_spanning_tree WHERE Run = ?1 AND Cluster = ?2";
        let member = |doc| index.row_of(doc).filter(|&row| self.places[row] == self.places[cluster.rows[0]]);
        let mut statement = connection.prepare(sql)?;
        let edges = statement.query_map([self.run, cluster.number], |stored| {
            let (doc, neighbor, divergence) = stored.try_into()?;
            Ok(member(doc).zip(member(neighbor)).map(|(row, neighbor)| Edge { row, neighbor, divergence }))
        })?;
        let edges: Option<Vec<_>> = edges.collect::<Result<_, _>>()?;
        Ok(edges.filter(|edges| edges.len() + 1 == cluster.rows.len()))
    }
}
