//! Scores by a document's embedding, alone or beside its words.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::linear::Linear;
use super::{Model, Scorer, Scratch};
use crate::kernels::documents::{Document, Documents};
use crate::kernels::em::{EmData, Mixture};
use crate::kernels::embedded::Space;
use crate::kernels::kmeans::{Centres, mean_centres, nearest_centres};
use crate::kernels::simd::{dot, vectorised};
use crate::kernels::sparse::SparseRow;
use crate::kernels::vectors::Vectors;
use crate::kernels::weighting::Weighting;

/// Any text has an embedding, even `zzzz`. One with no known word must be this like some cluster.
const LEAST_LIKENESS: f32 = 0.2;

#[derive(Serialize, Deserialize)]
pub struct Embedded {
    pub space: Arc<Space>,
    centres: Vec<Vec<f32>>,
    words: Linear,
    /// EM adds the two scores. Otherwise the words serve only a text that has no embedding.
    pub is_mixture: bool,
}

impl Embedded {
    pub fn from_mixture(data: &EmData, mixture: &Mixture) -> Option<Self> {
        let (space, centres) = (data.points.as_ref()?.space.clone(), mixture.directions.as_ref()?.centres());
        let words = Linear { logarithmic: false, ..Linear::from_mixture(data, mixture) };
        Some(Self { space, centres, words, is_mixture: true })
    }

    pub fn from_centres(documents: &Documents, points: &Vectors, centres: &Centres) -> Result<Self> {
        let space = documents.space().context("the documents have no embeddings")?.clone();
        let tf_idf = Vectors::Sparse(Weighting::tf_idf(documents).apply(documents));
        let words = Linear::from_centres(&tf_idf, &mean_centres(&tf_idf, &nearest_centres(points, centres)))?;
        let by_cluster = centres.0.transposed();
        let centres = (0..by_cluster.height()).map(|cluster| by_cluster.row(cluster).to_vec()).collect();
        Ok(Self { space, centres, words, is_mixture: false })
    }

    pub fn components(&self) -> usize {
        self.centres.len()
    }

    /// Leaves a score for each component at the start of `scratch.scores`.
    pub fn score(&self, document: &Document, counts: SparseRow<'_>, scratch: &mut Scratch) {
        self.words.score(counts, scratch);
        if let Some(point) = &document.point {
            vectorised(
                #[inline(always)]
                || {
                    for (score, centre) in scratch.scores.iter_mut().zip(&self.centres) {
                        let likeness = dot(&point.values, centre);
                        *score = if self.is_mixture { *score + self.space.weight * likeness } else { likeness };
                    }
                },
            );
        }
        if self.is_mixture {
            scratch.scores.iter_mut().for_each(|score| *score /= 1.0 + score.abs());
        }
    }

    /// Whether there is anything to place a document by.
    pub fn recognises(&self, document: &Document, counts: SparseRow<'_>) -> bool {
        let is_near = |values: &[f32]| self.centres.iter().any(|centre| dot(values, centre) >= LEAST_LIKENESS);
        !counts.is_empty()
            || (document.length > 0 && document.point.as_ref().is_some_and(|point| is_near(&point.values)))
    }

    pub fn check(&self, words: usize) -> Result<()> {
        let fits = self.centres.iter().all(|centre| centre.len() == self.space.mean.len());
        ensure!(fits && self.centres.len() == self.words.components(), "its centres differ in size");
        self.words.check(words)
    }
}

impl Model {
    pub fn embedded(&self) -> Option<&Embedded> {
        match &*self.scorer {
            Scorer::Embedded(embedded) => Some(embedded),
            _ => None,
        }
    }
}
