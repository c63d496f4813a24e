//! The functions of `sql/methods/cdc.sql`.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use foldhash::HashSet;

use super::em::data_and_members;
use crate::kernels::cdc::divergence::Distributions;
use crate::kernels::cdc::narrow::{Sources, Tightness};
use crate::kernels::cdc::refit::{Estimate, estimate, reassign};
use crate::kernels::cdc::{dictionary, total};
use crate::kernels::documents::Documents;
use crate::kernels::vectors::Vectors;
use crate::model::Scorer;
use crate::model::contexts::Contexts;
use crate::sqlite::{Registry, Rows};

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.kernel("cdc_dictionary", 4, |args| {
        let documents = args.object::<Documents>(0)?;
        let bounds = args.get::<Option<f64>>(1)?.unwrap_or(0.0)..=args.get::<Option<f64>>(2)?.unwrap_or(f64::MAX);
        Ok(dictionary(&documents, bounds, args.get::<i64>(3)? != 0))
    })?;
    registry.rows("cdc_documents", "docs", "Doc, Length", |args| {
        let documents = args.object::<Documents>(0)?;
        let row = |row: usize| [documents.docs[row].doc.into(), total(documents.counts.row(row)).into()];
        Ok(documents.rows_by_doc().into_iter().map(row).collect())
    })?;
    registry.rows("cdc_words", "docs", "Word, Stem, Tf, Df", |args| Ok(word_rows(args.object(0)?, Vec::new())))?;

    registry.rows("cdc_entropies", "docs, max_length", "Word, Stem, Tf, Df, Entropy", |args| {
        let documents = args.object::<Documents>(0)?;
        let entropies = Sources::new(&documents, args.get(1)?).entropies();
        Ok(word_rows(documents, entropies))
    })?;
    // The contexts of a JSON array of words, as components in the order of their stems.
    registry.kernel("cdc_classic_scorer", 3, |args| {
        let documents = args.object::<Documents>(0)?;
        let chosen: HashSet<i64> = serde_json::from_str(&args.get::<String>(2)?)?;
        let columns = (0..documents.words.len()).filter(|&column| chosen.contains(&documents.words[column].word));
        let contexts = Sources::new(&documents, args.get(1)?).contexts(&columns.collect::<Vec<_>>());
        Ok(Scorer::Contexts(Contexts::Classic(Distributions::new(&contexts, documents.words.len()))))
    })?;

    registry.kernel("cdc_tightness", 3, |args| match (args.object::<Documents>(0)?, &*args.object(2)?) {
        (documents, Vectors::Dense(points, _)) if points.height() == documents.len() => {
            Ok(Sources::new(&documents, args.get(1)?).tightness(points))
        }
        _ => bail!("the vectors must be dense, and of the same documents"),
    })?;
    registry.kernel("cdc_cover", 4, |args| {
        let (documents, tightness, k) = (args.object::<Documents>(0)?, args.object::<Tightness>(2)?, args.size(3)?);
        ensure!(tightness.0.len() == documents.words.len(), "the tightness is of other words");
        ensure!((1..=documents.len()).contains(&k), "k must be from 1 to {}", documents.len());
        Ok(Sources::new(&documents, args.get(1)?).cover(&tightness, k))
    })?;
    registry.kernel("cdc_estimate", 3, |args| {
        let (data, members) = data_and_members(args, 1)?;
        Ok(estimate(&data, &members, args.real(2)? as f32))
    })?;
    registry.kernel("cdc_reassign", 4, |args| {
        let (data, members) = data_and_members(args, 2)?;
        Ok(reassign(&data, &*args.object(1)?, &members, args.real(3)? as f32))
    })?;
    registry.kernel("cdc_scorer", 1, |args| {
        Ok(Scorer::Contexts(Contexts::Smoothed(args.object::<Estimate>(0)?.contexts.clone())))
    })
}

/// In the order of `Word`, which is the quickest to store.
fn word_rows(documents: Arc<Documents>, entropies: Vec<Option<f64>>) -> Rows {
    let mut order: Vec<_> = (0..documents.words.len()).collect();
    order.sort_unstable_by_key(|&at| documents.words[at].word);
    Rows::new(order.len(), move |row, column| {
        let (at, word) = (order[row], &documents.words[order[row]]);
        match column {
            0 => word.word.into(),
            1 => word.stem.as_str().into(),
            2 => total(documents.by_word().row(at)).into(),
            3 => word.df.into(),
            _ => entropies[at].into(),
        }
    })
}
