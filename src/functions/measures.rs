//! Vectors as SQL values, and the measures on them.
//!
//! A vector is a JSON object from `Word` to weight, or a blob: `DWV1`, then a little-endian 64-bit
//! word and float for each entry, in the order of the words.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use rusqlite::types::ValueRef;

use crate::kernels::measures::{LogSumExp, WordVector, cosine, entropy, js_divergence, log_prob};
use crate::sqlite::{Aggregate, Args, Registry, Value};

const MAGIC: &[u8] = b"DWV1";

pub fn register(registry: Registry<'_>) -> Result<()> {
    let pure = registry.pure();
    pure.aggregate::<Entries>("word_vector", 2)?;
    pure.aggregate::<LogSumExp>("log_sum_exp", 1)?;
    pure.scalar("cosine", 2, |args| Ok(pair(args)?.map(|(a, b)| cosine(&a, &b))))?;
    pure.scalar("js_divergence", 2, |args| pair(args)?.map_or(Ok(None), |(a, b)| js_divergence(&a, &b)))?;
    pure.scalar("log_prob", 2, |args| match args.raw(1).as_blob().ok().and_then(packed) {
        // A distribution is far longer than a document, so it is searched where it lies.
        Some(entries) => {
            let find = |word| entries.binary_search_by_key(&word, |entry| unpacked(entry).0).ok();
            vector(args, 0)?.map(|counts| log_prob(&counts, |word| Some(unpacked(&entries[find(word)?]).1))).transpose()
        }
        None => pair(args)?.map(|(counts, others)| log_prob(&counts, |word| others.weight(word))).transpose(),
    })?;
    pure.scalar("entropy", 1, |args| vector(args, 0)?.map_or(Ok(None), |a| entropy(&a)))?;
    pure.scalar("vector_json", 1, |args| {
        let json = |a: WordVector| serde_json::to_string(&BTreeMap::from_iter(a.entries().iter().copied()));
        Ok(vector(args, 0)?.map(json).transpose()?)
    })?;
    registry.scalar("doc_vector", 1, |args| {
        let entries: Vec<_> = args.with_connection(|connection| {
            let mut statement = connection.prepare("SELECT Word, Weight FROM DocWord WHERE Doc = ?1")?;
            let rows = statement.query_map([args.value(0)], |row| Ok((row.get(0)?, row.get(1)?)))?;
            Ok(rows.collect::<Result<_, _>>()?)
        })?;
        Entries(entries).finish()
    })
}

/// The entries of a blob that is a vector.
fn packed(bytes: &[u8]) -> Option<&[[u8; 16]]> {
    let (entries, rest) = bytes.strip_prefix(MAGIC)?.as_chunks();
    rest.is_empty().then_some(entries)
}

fn unpacked(entry: &[u8; 16]) -> (i64, f64) {
    let bits = u128::from_le_bytes(*entry);
    (bits as i64, f64::from_bits((bits >> 64) as u64))
}

fn pair(args: Args<'_>) -> Result<Option<(WordVector, WordVector)>> {
    Ok(vector(args, 0)?.zip(vector(args, 1)?))
}

fn vector(args: Args<'_>, index: usize) -> Result<Option<WordVector>> {
    let unfit = || {
        format!(
            r#"argument {} must be a vector: from word_vector or doc_vector, or JSON such as {{"7": 2.5}}"#,
            index + 1
        )
    };
    let entries = match args.raw(index) {
        ValueRef::Null => return Ok(None),
        ValueRef::Text(json) => {
            serde_json::from_slice::<BTreeMap<i64, f64>>(json).with_context(unfit)?.into_iter().collect()
        }
        ValueRef::Blob(bytes) => packed(bytes).with_context(unfit)?.iter().map(unpacked).collect(),
        _ => bail!(unfit()),
    };
    WordVector::new(entries).map(Some)
}

#[derive(Default)]
struct Entries(Vec<(i64, f64)>);

impl Aggregate for Entries {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        self.0.extend(args.get::<Option<i64>>(0)?.zip(args.get::<Option<f64>>(1)?));
        Ok(())
    }

    fn finish(self) -> Result<Value> {
        if self.0.is_empty() {
            return Ok(Value::Null);
        }
        let mut bytes = MAGIC.to_vec();
        for (word, weight) in WordVector::new(self.0)?.entries() {
            bytes.extend(word.to_le_bytes().into_iter().chain(weight.to_le_bytes()));
        }
        Ok(bytes.into())
    }
}

impl Aggregate for LogSumExp {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        if let Some(x) = args.get(0)? {
            self.add(x);
        }
        Ok(())
    }

    fn finish(self) -> Result<Value> {
        Ok(self.value().into())
    }
}
