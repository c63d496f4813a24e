//! Finds documents by a query, or by their likeness to another (CDC paper 2.5).
//!
//! A corpus is read into memory by its first query, and kept for as long as its stamps stay.

mod cache;
mod embeddings;
mod hits;
mod index;
mod partition;
mod ranking;
mod scope;
mod snippet;
mod tree;

use anyhow::{Result, bail};
use rusqlite::Connection;

pub use cache::{Cache, Collection};
pub use hits::Hits;
pub use index::full_matrix;
pub use scope::Scope;
pub use snippet::Snippets;
pub use tree::spanning_tree;

impl Collection {
    pub fn search(&self, query: &str, mode: Option<&str>) -> Result<Hits> {
        let words = self.index.query_words(query);
        Ok(match mode.map(str::to_lowercase).as_deref() {
            None | Some("mixed" | "default") => ranking::mixed(&self.index, &words, self.partition.as_deref()),
            Some("keyword") => Hits::from_scores(&ranking::bm25(&self.index, &words)),
            Some("cluster") => ranking::by_cluster(&self.index, &words, self.required_partition()?),
            Some(other) => bail!("there is no search mode {other}. The modes are mixed, keyword and cluster"),
        })
    }

    pub fn similar(&self, connection: &Connection, run: Option<i64>, doc: i64, mode: Option<&str>) -> Result<Hits> {
        // A document with no usable word has no row, and is like no other.
        let row = self.index.row_of(doc);
        let by_words = || row.map_or_else(Hits::default, |row| ranking::nearest(&self.index, row));
        match mode.map(str::to_lowercase).as_deref() {
            None | Some("nearest" | "default") => {
                Ok(embeddings::nearest(connection, &self.index, run, doc)?.unwrap_or_else(by_words))
            }
            Some("words") => Ok(by_words()),
            Some("tree") => {
                let partition = self.required_partition()?;
                row.map_or(Ok(Hits::default()), |row| partition.tree_neighbors(connection, &self.index, row))
            }
            Some(other) => {
                bail!("there is no mode {other} of similar documents. The modes are nearest, words and tree")
            }
        }
    }
}
