//! Re-estimates each context from its members. These are the default EM's equations, but a context
//! keeps only the words that its members have, so memory does not grow with words × contexts.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Entries, Pool, total};
use crate::kernels::em::{EmData, softmax};
use crate::kernels::members::{Members, used};
use crate::kernels::simd::{dot, ln_in_place, vectorised};
use crate::kernels::sparse::SparseRow;
use crate::kernels::weighting::Weighting;

/// Contexts that are smoothed toward the corpus, as ratios to it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Smoothed {
    weighting: Weighting,
    /// For each word, ln(1 + N[w, c] / (A b[w])) in the contexts that have it.
    log_lifts: Vec<Entries>,
    /// ln(A / (T[c] + A)).
    offsets: Vec<f32>,
}

/// Smoothed contexts, with what it takes to leave a member out of them.
pub struct Estimate {
    pub contexts: Smoothed,
    /// N[w, c] / (A b[w]), in the order of `log_lifts`.
    lifts: Vec<Vec<f32>>,
    /// 1 / (A b[w]).
    per_prior: Vec<f32>,
    /// T.
    sizes: Vec<f64>,
    /// A.
    prior: f64,
}

impl Smoothed {
    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    pub fn fits(&self, words: usize) -> bool {
        (self.log_lifts.len(), self.weighting.global.len()) == (words, words)
            && self.log_lifts.iter().all(|lifts| lifts.fits(self.len()))
    }

    /// How much likelier each context makes the document than the corpus does, in nats a word.
    fn gains(&self, weights: SparseRow<'_>, gains: &mut Vec<f32>) {
        gains.clone_from(&self.offsets);
        let gains = &mut gains[..];
        vectorised(
            #[inline(always)]
            || {
                for (word, weight) in weights.iter() {
                    self.log_lifts[word].add_to(weight, gains);
                }
            },
        );
    }

    /// Writes the gains, squeezed between −1 and 1.
    pub fn score(&self, counts: SparseRow<'_>, weights: &mut Vec<f32>, scores: &mut Vec<f32>) {
        weights.resize(counts.len(), 0.0);
        self.weighting.weigh(counts, weights);
        self.gains(SparseRow { values: weights, ..counts }, scores);
        scores.iter_mut().for_each(|score| *score /= 1.0 + score.abs());
    }
}

/// `smoothing` is A as a multiple of the mean cluster's size.
pub fn estimate(EmData { weights: profiles, .. }: &EmData, members: &Members, smoothing: f32) -> Estimate {
    let (sizes, n) = (members.sizes(), members.rows.len() as f64);
    let prior = f64::from(smoothing) * sizes.iter().sum::<f64>().max(1.0) / members.k as f64;
    let per_prior: Vec<_> = profiles.by_word().rows().map(|row| (n / (prior * total(row).max(1e-20))) as f32).collect();
    let words = profiles.by_word().rows().zip(&per_prior);
    let (log_lifts, lifts) = words
        .map_init(
            || Pool::new(members.k),
            |pool, (holders, per_prior)| {
                for (doc, weight) in holders.iter() {
                    pool.add(used(&members.rows[doc]).map(|(context, share)| (context, share * weight * per_prior)));
                }
                let Entries { indices, values: lifts } = pool.take_padded();
                let mut values: Vec<_> = lifts.iter().map(|lift| 1.0 + lift).collect();
                ln_in_place(&mut values);
                (Entries { indices, values }, lifts)
            },
        )
        .unzip();
    let offsets = sizes.iter().map(|size| -(size / prior).ln_1p() as f32).collect();
    let contexts = Smoothed { weighting: profiles.weighting.clone(), log_lifts, offsets };
    Estimate { contexts, lifts, per_prior, sizes, prior }
}

impl Estimate {
    /// A context's gain on a document, had the document not given it `share` of itself.
    fn gain_without(&self, weights: SparseRow<'_>, context: usize, share: f32, spare: &mut Vec<f32>) -> f32 {
        let lift_without = |(word, weight): (usize, f32)| {
            let at = self.contexts.log_lifts[word].position(context);
            1.0 + at.map_or(0.0, |at| self.lifts[word][at] - share * weight * self.per_prior[word]).max(0.0)
        };
        spare.clear();
        spare.extend(weights.iter().map(lift_without));
        ln_in_place(spare);
        dot(weights.values, spare) - ((self.sizes[context] - f64::from(share)).max(0.0) / self.prior).ln_1p() as f32
    }
}

/// New memberships, from the contexts that `members` gave.
pub fn reassign(
    EmData { weights: profiles, .. }: &EmData,
    estimate: &Estimate,
    members: &Members,
    sharpness: f32,
) -> Members {
    let documents = profiles.by_doc.rows().zip(&members.rows);
    let rows = documents.map_init(<(Vec<_>, Vec<_>)>::default, |(gains, spare), (weights, shares)| {
        estimate.contexts.gains(weights, gains);
        for (context, share) in used(shares) {
            gains[context] = estimate.gain_without(weights, context, share, spare);
        }
        softmax(gains, sharpness).0
    });
    Members { k: members.k, rows: rows.collect(), fit: 0.0 }
}
