//! From `DocWord` rows to a matrix, and between memberships and rows.

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;
use rusqlite::types::ValueRef::{Integer, Real};
use xxhash_rust::xxh3::xxh3_64;

use crate::kernels::counts::{Counted, Counts, WordList};
use crate::kernels::documents::{Bounds, Documents};
use crate::kernels::members::Members;
use crate::sqlite::{Aggregate, Args, Registry, Rows, Value};

pub fn register(registry: Registry<'_>) -> Result<()> {
    // An object reads as NULL in SQL, so `IS NULL` cannot tell.
    registry.scalar("is_object", 1, |args| Ok(matches!(args.value(0), Value::Object(_))))?;

    registry.scalar("hash_fraction", 1, |args| {
        Ok(xxh3_64(args.raw(0).as_bytes().unwrap_or_default()) as f64 / u64::MAX as f64)
    })?;

    registry.aggregate::<Counts>("doc_counts", 3)?;
    registry.aggregate::<DocList>("doc_list", 1)?;
    registry.scalar("counted_counts", 2, |args| {
        let counts = args.object::<Counted>(0)?.counts_of(&args.object::<DocList>(1)?.0)?;
        Ok(counts.map_or(Value::Null, Value::shared))
    })?;
    registry.scalar("counted_stems", 1, |args| Ok(Value::shared(args.object::<Counted>(0)?.words.clone())))?;
    registry.aggregate::<WordList>("word_list", 2)?;
    registry.kernel("doc_matrix", 4, |args| {
        let bounds = Bounds { min_df: args.get(2)?, max_df: args.get(3)? };
        Documents::select(&*args.object(0)?, &*args.object(1)?, bounds)
    })?;
    registry.scalar("matrix_documents", 1, |args| Ok(args.object::<Documents>(0)?.len()))?;
    registry.scalar("matrix_distinct", 1, |args| Ok(args.object::<Documents>(0)?.distinct()))?;
    registry.scalar("matrix_entries", 1, |args| Ok(args.object::<Documents>(0)?.counts.entries()))?;
    registry.scalar("matrix_sample", 2, |args| {
        let (documents, count) = (args.object::<Documents>(0)?, args.size(1)?.max(1));
        Ok(if count < documents.len() { Value::object(documents.sample(count)) } else { args.value(0) })
    })?;
    registry.scalar("matrix_words", 1, |args| Ok(args.object::<Documents>(0)?.words.len()))?;

    registry.aggregate::<DocClusters>("doc_clusters", 2)?;
    registry.kernel("hard_members", 2, |args| {
        let (documents, given) = (args.object::<Documents>(0)?, args.object::<DocClusters>(1)?);
        let k = given.0.values().max().map_or(0, |&last| last as usize + 1);
        let clusters = documents.docs.iter().map(|document| given.0.get(&document.doc).map(|&at| at as usize));
        Ok(Members::hard(k, clusters, 0.0))
    })?;
    registry.rows("member_rows", "docs, members", "Doc, Cluster", |args| {
        let (documents, members) = (args.object::<Documents>(0)?, args.object::<Members>(1)?);
        ensure!(documents.len() == members.rows.len(), "the memberships are of other documents");
        let rows = documents.rows_by_doc();
        Ok(Rows::new(rows.len(), move |at, column| match column {
            0 => documents.docs[rows[at]].doc.into(),
            _ => members.cluster(rows[at]).into(),
        }))
    })?;
    registry.scalar("members_holding", 2, |args| match args.optional_object(1)? {
        Some(fixed) => Ok(Value::object(args.object::<Members>(0)?.holding(&fixed))),
        None => Ok(args.value(0)),
    })?;
    registry.scalar("members_k", 1, |args| Ok(args.object::<Members>(0)?.k))?;
    registry.scalar("members_entropy", 1, |args| Ok(args.object::<Members>(0)?.entropy()))?;
    registry.kernel("members_spread", 2, |args| {
        let (members, total) = (args.object::<Members>(0)?, args.object::<Documents>(1)?.len());
        ensure!(members.rows.len() <= total, "the memberships are of more documents than the matrix");
        Ok(members.spread(total))
    })?;
    registry.scalar("members_fit", 1, |args| Ok(args.object::<Members>(0)?.fit))?;
    registry.scalar("members_moved", 2, |args| Ok(args.object::<Members>(0)?.moved(&*args.object(1)?)))
}

impl Aggregate for Counts {
    #[inline]
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        match (args.raw(0), args.raw(1), args.raw(2)) {
            (Integer(doc), Integer(word), Real(weight)) => self.push(doc, word, weight),
            (Integer(doc), Integer(word), Integer(weight)) => self.push(doc, word, weight as f64),
            _ => bail!("a DocWord row of document {} is not two whole numbers and a weight", args.value(0)),
        }
    }

    fn finish(self) -> Result<Value> {
        Ok(Value::object(self))
    }
}

impl Aggregate for WordList {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        if let Some(stem) = args.text(1) {
            self.push(args.get(0)?, &stem);
        }
        Ok(())
    }

    fn finish(self) -> Result<Value> {
        Ok(Value::object(self))
    }
}

#[derive(Default)]
struct DocList(Vec<i64>);

impl Aggregate for DocList {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        self.0.push(args.get(0)?);
        Ok(())
    }

    fn finish(mut self) -> Result<Value> {
        self.0.sort_unstable();
        Ok(Value::object(self))
    }
}

/// `doc_clusters(Doc, Cluster)`. The numbers are kept as they are given.
#[derive(Default)]
struct DocClusters(HashMap<i64, u32>);

impl Aggregate for DocClusters {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        /// Tables are as wide as the largest number.
        const MAX_CLUSTER: u32 = 1_000_000;
        if let Some(cluster) = args.get::<Option<u32>>(1)? {
            ensure!(cluster <= MAX_CLUSTER, "a cluster's number cannot pass {MAX_CLUSTER}");
            self.0.insert(args.get(0)?, cluster);
        }
        Ok(())
    }

    fn finish(self) -> Result<Value> {
        Ok(Value::object(self))
    }
}
