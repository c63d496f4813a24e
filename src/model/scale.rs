//! Puts every scorer's results between 0, for nothing in common, and 1.

use serde::{Deserialize, Serialize};

use super::contexts::Contexts;
use super::{Scorer, Scratch};
use crate::kernels::documents::Documents;
use crate::kernels::simd::largest;

/// Enough documents for a steady median.
const SAMPLE: usize = 500;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Scale {
    /// The scorer gives a similarity, which needs no scale.
    Similarity,
    /// The scorer gives log-likelihoods, whose size depends on k and on the smoothing. The median
    /// document's worst component scores `floor`, and its best scores `span` more.
    Likelihood { floor: f32, span: f32 },
}

impl Scale {
    pub fn of(scorer: &Scorer, documents: &Documents) -> Self {
        let is_likelihood = match scorer {
            Scorer::Linear(linear) => linear.logarithmic,
            Scorer::Contexts(contexts) => matches!(contexts, Contexts::Smoothed(_)),
            Scorer::Embedded(embedded) => embedded.is_mixture,
        };
        if !is_likelihood || documents.len() == 0 || scorer.check(documents.words.len()).is_err() {
            return Self::Similarity;
        }
        let mut scratch = Scratch::default();
        let extremes = (0..documents.len()).step_by(documents.len().div_ceil(SAMPLE)).map(|row| {
            let scores = scorer.score(&documents.docs[row], documents.counts.row(row), &mut scratch);
            (scores.iter().copied().fold(f32::INFINITY, f32::min), largest(scores).1)
        });
        let (worst, best): (Vec<_>, Vec<_>) = extremes.unzip();
        let (worst, best) = (median(worst), median(best));
        // With one component, the two are the same.
        let span = if best - worst > 1e-6 { best - worst } else { 1.0 };
        Self::Likelihood { floor: best - span, span }
    }

    /// Scales `scores` and multiplies them by `factor`. Their order stays.
    #[inline(always)]
    pub fn apply(self, scores: &mut [f32], factor: f32) {
        match self {
            Self::Similarity => scores.iter_mut().for_each(|score| *score *= factor),
            Self::Likelihood { floor, span } => scores.iter_mut().for_each(|score| {
                // The odds are 1 for the median document, and fade to 0 below the floor.
                let gain = (*score - floor) / span;
                let odds = (gain + (gain * gain + 0.01).sqrt()) / 2.0;
                *score = factor * odds / (1.0 + odds);
            }),
        }
    }
}

fn median(mut values: Vec<f32>) -> f32 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f32::total_cmp).1
}
