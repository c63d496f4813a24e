//! Scores against contexts, which hold only the words that they have.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::Scratch;
use crate::kernels::cdc::divergence::Distributions;
use crate::kernels::cdc::refit::Smoothed;
use crate::kernels::sparse::SparseRow;

/// Blobs store the variant by position, so add new ones at the end.
#[derive(Serialize, Deserialize)]
pub enum Contexts {
    /// The paper's: by Jensen–Shannon divergence.
    Classic(Distributions),
    /// By likelihood, once the contexts are re-estimated from their members.
    Smoothed(Smoothed),
}

impl Contexts {
    pub fn components(&self) -> usize {
        match self {
            Self::Classic(contexts) => contexts.len(),
            Self::Smoothed(contexts) => contexts.len(),
        }
    }

    /// Leaves a score for each component in `scratch.scores`.
    pub fn score(&self, counts: SparseRow<'_>, scratch: &mut Scratch) {
        match self {
            Self::Classic(contexts) => contexts.score(counts, &mut scratch.weights, &mut scratch.scores),
            Self::Smoothed(contexts) => contexts.score(counts, &mut scratch.weights, &mut scratch.scores),
        }
    }

    pub fn check(&self, words: usize) -> Result<()> {
        let fits = match self {
            Self::Classic(contexts) => contexts.fits(words),
            Self::Smoothed(contexts) => contexts.fits(words),
        };
        ensure!(fits && self.components() > 0, "its contexts do not fit its vocabulary");
        Ok(())
    }
}
