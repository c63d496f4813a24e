//! Scores that are linear in a document's weights: mixtures of multinomials, centres and medoids.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Scratch;
use crate::kernels::classic_em::NaiveBayes;
use crate::kernels::dense::Dense;
use crate::kernels::em::{EmData, Mixture};
use crate::kernels::kmeans::Centres;
use crate::kernels::simd::combine_rows;
use crate::kernels::sparse::SparseRow;
use crate::kernels::vectors::Vectors;
use crate::kernels::weighting::{Scale, Scheme, Weighting, Weights};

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
    /// For naive Bayes, ln P(c). It is added to each sum, which is then divided by the total weight.
    pub log_priors: Option<Vec<f32>>,
}

impl Linear {
    pub fn from_mixture(data: &EmData, mixture: &Mixture) -> Self {
        let mut table = mixture.log_lift.clone();
        table.update_rows(|_, cells| {
            cells.iter_mut().for_each(|cell| *cell = if *cell < SMALLEST_LOG_LIFT { 0.0 } else { *cell })
        });
        Self {
            weighting: data.weights.weighting.clone(),
            table,
            offsets: mixture.offsets(),
            logarithmic: true,
            log_priors: None,
        }
    }

    /// Scores by equation 4.9 of the thesis, for each word of the document and against the uniform
    /// distribution. That changes no document's best, and keeps the table sparse.
    pub fn from_naive_bayes(weights: &Weights, model: &NaiveBayes) -> Self {
        let scale = if weights.scheme == Scheme::TfIdfMax { Scale::ByLargest } else { Scale::None };
        let weighting = Weighting { scale, ..weights.scheme.weighting(&weights.documents) };
        let table = Dense::from_rows(weighting.global.len(), model.clusters.len(), |word, cells| {
            cells.iter_mut().zip(model.counts(word)).for_each(|(cell, count)| *cell = count.ln_1p() as f32);
        });
        // No new document may join a cluster that the run does not have.
        let offset = |documents, words: f64| match documents {
            0 => -1e30,
            _ => -(words / model.vocabulary.len() as f64).ln_1p() as f32,
        };
        let offsets = model.clusters.iter().map(|cluster| offset(cluster.documents, cluster.words)).collect();
        let log_priors = Some(model.clusters.iter().map(|cluster| cluster.log_prior as f32).collect());
        Self { weighting, table, offsets, logarithmic: true, log_priors }
    }

    /// Scores by cosine. A projection is folded into the centres, which changes no document's nearest.
    pub fn from_centres(vectors: &Vectors, centres: &Centres) -> Result<Self> {
        let (weighting, table) = match vectors {
            Vectors::Sparse(weighted) => (&weighted.weighting, centres.0.clone()),
            Vectors::Dense(_, Some(projection)) => (&projection.weighting, projection.basis.product(&centres.0)),
            Vectors::Dense(_, None) => bail!("these points do not come from words"),
        };
        Ok(Self {
            weighting: weighting.clone(),
            offsets: vec![0.0; table.width()],
            table,
            logarithmic: false,
            log_priors: None,
        })
    }

    pub fn components(&self) -> usize {
        self.offsets.len()
    }

    /// Leaves a score for each component at the start of `scratch.scores`.
    #[inline(always)]
    pub fn score(&self, counts: SparseRow<'_>, scratch: &mut Scratch) {
        let Scratch { weights, scores } = scratch;
        weights.resize(counts.len(), 0.0);
        scores.resize(self.table.stride(), 0.0);
        self.weighting.weigh(counts, weights);
        combine_rows(SparseRow { indices: counts.indices, values: weights }, &self.table, scores);
        if let Some(log_priors) = &self.log_priors {
            let total = weights.iter().sum::<f32>().max(1e-3);
            scores.iter_mut().zip(log_priors).for_each(|(score, log_prior)| *score = (*score + log_prior) / total);
        }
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
