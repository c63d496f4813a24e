//! The functions of `sql/methods/vectors.sql` and `sql/thesis/`, and below them those of PAM and
//! the classic EM.

mod classic_em;
mod pam;

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::kernels::documents::Documents;
use crate::kernels::members::Members;
use crate::kernels::order::seeded_random;
use crate::kernels::vectors::Vectors;
use crate::kernels::weighting::{Scheme, Weights, truncated};
use crate::sqlite::{Args, Registry, Rows};

pub fn register(registry: Registry<'_>) -> Result<()> {
    classic_em::register(registry)?;
    pam::register(registry)?;

    registry.pure().scalar("seeded_random", 2, |args| Ok(seeded_random(args.get(0)?, args.get(1)?)))?;
    registry.kernel("word_weights", 2, |args| Ok(Weights::new(args.object(0)?, scheme(args)?)))?;
    registry.kernel("unit_weights", 2, |args| Ok(Weights::new(args.object(0)?, scheme(args)?).at_unit_length()))?;
    registry.kernel("unit_vectors", 2, |args| {
        let documents = args.object::<Documents>(0)?;
        Ok(Vectors::Sparse(scheme(args)?.weighting(&documents).apply(&documents)))
    })?;
    registry.kernel("matrix_truncated", 2, |args| Ok(truncated(&*args.object(0)?, args.size(1)?.max(1))))?;

    registry.rows("matrix_positions", "docs", "Doc, Position", |args| {
        let documents = args.object::<Documents>(0)?;
        Ok(documents.rows_by_doc().into_iter().map(|row| [documents.docs[row].doc.into(), (row + 1).into()]).collect())
    })?;
    registry.rows("matrix_terms", "docs", "Doc, Word, TF, DF", |args| {
        let documents = args.object::<Documents>(0)?;
        let entries_of = |row| documents.counts.row(row).iter().map(move |(word, count)| (row, word, count));
        let entries: Vec<_> = documents.rows_by_doc().into_iter().flat_map(entries_of).collect();
        Ok(Rows::new(entries.len(), move |at, column| {
            let (row, word, count) = entries[at];
            match column {
                0 => documents.docs[row].doc.into(),
                1 => documents.words[word].word.into(),
                2 => count.into(),
                _ => documents.words[word].df.into(),
            }
        }))
    })
}

fn scheme(args: Args<'_>) -> Result<Scheme> {
    args.get::<String>(1)?.parse()
}

/// The first two arguments, which must be of the same documents.
pub(super) fn weights_and_members(args: Args<'_>) -> Result<(Arc<Weights>, Arc<Members>)> {
    let (weights, members) = (args.object::<Weights>(0)?, args.object::<Members>(1)?);
    ensure!(weights.documents.len() == members.rows.len(), "the memberships are of other documents");
    ensure!(members.k > 0, "no document has a cluster");
    Ok((weights, members))
}

/// The number of clusters, which `count` objects must be able to fill.
fn cluster_count(args: Args<'_>, index: usize, count: usize) -> Result<usize> {
    let k = args.size(index)?;
    ensure!((1..=count).contains(&k), "k must be from 1 to {count}");
    Ok(k)
}
