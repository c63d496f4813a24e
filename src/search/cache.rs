//! What one connection remembers between queries: an index of each corpus, and its latest run.

use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashMap;
use rusqlite::Connection;

use super::index::Index;
use super::partition::Partition;
use super::scope::{Scope, Version};
use crate::model::run::NO_RUN_YET;
use crate::schema;
use crate::text::Tokenizer;

/// A corpus with one run's clusters, as the database has them now.
#[derive(Clone)]
pub struct Collection {
    pub(super) index: Arc<Index>,
    pub(super) partition: Option<Arc<Partition>>,
}

struct Entry {
    version: Option<Version>,
    /// The run and the stamp that the partition was read at.
    clusters: Option<(i64, Option<i64>)>,
    collection: Collection,
}

#[derive(Default)]
pub struct Cache(HashMap<String, Entry>);

impl Cache {
    /// `tokenizer` gives that of a corpus of text or, for `None`, the usual one.
    pub fn open(
        &mut self,
        connection: &Connection,
        scope: &Scope,
        tokenizer: fn(&Connection, Option<&str>) -> Result<Tokenizer>,
    ) -> Result<Collection> {
        let state = scope.state(connection)?;
        let fresh = self.0.remove(&scope.corpus).filter(|old| old.version.is_some() && old.version == state.version);
        let mut entry = match fresh {
            Some(entry) => entry,
            None => {
                schema::require(connection)?;
                let tokenizer = tokenizer(connection, (state.has_text == Some(true)).then_some(&scope.corpus))?;
                let index = Arc::new(Index::read(connection, &scope.corpus, state.has_text != Some(false), tokenizer)?);
                Entry { version: state.version, clusters: None, collection: Collection { index, partition: None } }
            }
        };
        let clusters = scope.run.map(|run| (run, state.clusters));
        if entry.clusters != clusters {
            let read = |run| Partition::read(connection, &entry.collection.index, run).map(Arc::new);
            (entry.collection.partition, entry.clusters) = (scope.run.map(read).transpose()?, clusters);
        }
        let collection = entry.collection.clone();
        self.0.insert(scope.corpus.clone(), entry);
        Ok(collection)
    }
}

impl Collection {
    pub fn doc(&self, row: usize) -> i64 {
        self.index.documents.docs[row].doc
    }

    pub fn cluster(&self, row: usize) -> Option<i64> {
        Some(self.partition.as_ref()?.cluster_of(row)?.number)
    }

    pub(super) fn required_partition(&self) -> Result<&Partition> {
        self.partition.as_deref().with_context(|| format!("this mode needs clusters, and {NO_RUN_YET}"))
    }
}
