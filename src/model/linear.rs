//! Scores that are linear in a document's weights: mixtures of multinomials, centres and medoids.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Scratch;
use crate::kernels::dense::Dense;
use crate::kernels::em::{EmData, Mixture};
use crate::kernels::kmeans::Centres;
use crate::kernels::simd::combine_rows;
use crate::kernels::sparse::SparseRow;
use crate::kernels::vectors::Vectors;
use crate::kernels::weighting::Weighting;

/// A smaller log-lift moves no score by more than itself, and leaving it out keeps a model sparse.
const SMALLEST_LOG_LIFT: f32 = 0.01;

#[derive(Serialize, Deserialize)]
pub struct Linear {
    pub weighting: Weighting,
    /// A row for each word, and a column for each component.
    #[serde(with = "super::blob::sparse_form")]
    pub table: Dense,
    pub offsets: Vec<f32>,
    /// Whether the sums are log-likelihood ratios, which are then squeezed between −1 and 1.
    pub logarithmic: bool,
}

impl Linear {
    pub fn from_mixture(data: &EmData, mixture: &Mixture) -> Self {
        let mut table = mixture.log_lift.clone();
        table.update_rows(|_, cells| {
            cells.iter_mut().for_each(|cell| *cell = if *cell < SMALLEST_LOG_LIFT { 0.0 } else { *cell })
        });
        Self { weighting: data.weights.weighting.clone(), table, offsets: mixture.offsets(), logarithmic: true }
    }

    /// Scores by cosine. A projection is folded into the centres, which changes no document's nearest.
    pub fn from_centres(vectors: &Vectors, centres: &Centres) -> Result<Self> {
        let (weighting, table) = match vectors {
            Vectors::Sparse(weighted) => (&weighted.weighting, centres.0.clone()),
            Vectors::Dense(_, Some(projection)) => (&projection.weighting, projection.basis.product(&centres.0)),
            Vectors::Dense(_, None) => bail!("these points do not come from words"),
        };
        Ok(Self { weighting: weighting.clone(), offsets: vec![0.0; table.width()], table, logarithmic: false })
    }

    pub fn components(&self) -> usize {
        self.offsets.len()
    }

    /// Leaves a score for each component at the start of `scratch.scores`.
    pub fn score(&self, counts: SparseRow<'_>, scratch: &mut Scratch) {
        let Scratch { weights, scores } = scratch;
        weights.resize(counts.len(), 0.0);
        scores.resize(self.table.stride(), 0.0);
        self.weighting.weigh(counts, weights);
        combine_rows(SparseRow { indices: counts.indices, values: weights }, &self.table, scores);
        scores.iter_mut().zip(&self.offsets).for_each(|(score, offset)| *score += offset);
        if self.logarithmic {
            scores.iter_mut().for_each(|score| *score /= 1.0 + score.abs());
        }
    }

    pub fn check(&self, words: usize) -> Result<()> {
        let shape = (self.table.height(), self.weighting.global.len(), self.table.width());
        ensure!(shape == (words, words, self.offsets.len()), "its tables differ in size");
        Ok(())
    }
}
