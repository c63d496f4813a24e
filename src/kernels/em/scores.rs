//! s[d, c]: each document's score in each cluster, with the document itself left out.

use rayon::prelude::*;

use super::{EmData, Mixture};
use crate::kernels::members::{Members, Shares, used};
use crate::kernels::simd::{add, combine_rows, dot, exp_in_place, ln_in_place, vectorised};
use crate::kernels::sparse::Sparse;

/// Documents are scored this many at a time.
const BLOCK: usize = 64;

/// Room for scoring a block.
#[derive(Default)]
struct Scratch {
    /// A padded row for each document.
    scores: Vec<f32>,
    /// For each word of each document, in each cluster that holds some of the document: its log-lift,
    /// and the document's own part of that lift.
    log_lifts: Vec<f32>,
    own_parts: Vec<f32>,
}

impl Scratch {
    /// Scores the documents from `first` on, which have these `shares`. Each step is a loop over the
    /// whole block, so that a short document does not wait for its own logarithms.
    #[inline(always)]
    fn score(&mut self, weights: &Sparse, mixture: &Mixture, first: usize, shares: &[Shares]) {
        let (table, stride) = (&mixture.log_lift, mixture.log_lift.stride());
        self.scores.resize(shares.len() * stride, 0.0);
        self.log_lifts.clear();
        self.own_parts.clear();
        for ((doc, shares), scores) in (first..).zip(shares).zip(self.scores.chunks_exact_mut(stride)) {
            let row = weights.row(doc);
            combine_rows(row, table, scores);
            // Only the clusters that hold some of the document need it taken out.
            for (cluster, share) in used(shares) {
                let column = &table.cells()[cluster..];
                self.log_lifts.extend(row.indices.iter().map(|&word| column[word as usize * stride]));
                self.own_parts.extend(row.iter().map(|(word, weight)| share * weight * mixture.per_prior[word]));
            }
        }

        exp_in_place(&mut self.log_lifts);
        for (lift, own) in self.log_lifts.iter_mut().zip(&self.own_parts) {
            *lift = if *lift - own > 1.0 { *lift - own } else { 1.0 };
        }
        ln_in_place(&mut self.log_lifts);

        let mut left_out = &self.log_lifts[..];
        for ((doc, shares), scores) in (first..).zip(shares).zip(self.scores.chunks_exact_mut(stride)) {
            let row = weights.row(doc);
            for (cluster, share) in used(shares) {
                let log_lifts;
                (log_lifts, left_out) = left_out.split_at(row.len());
                // The second term is ln((T + A) / (T − r + A)), to first order.
                scores[cluster] =
                    dot(row.values, log_lifts) + share / (mixture.sizes[cluster] + mixture.prior - share / 2.0);
            }
        }
    }
}

/// Maps each document's scores under the mixture that `members` gave, with its own part taken out.
/// The scores are padded with −∞ to whole registers.
pub fn map_scores<T: Send + Clone + Default>(
    data: &EmData,
    mixture: &Mixture,
    members: &Members,
    map: impl Fn(&mut [f32]) -> T + Sync,
) -> Vec<T> {
    let mut offsets = mixture.offsets();
    offsets.resize(mixture.log_lift.stride(), f32::NEG_INFINITY);
    let mut mapped = vec![T::default(); members.rows.len()];
    let blocks = mapped.par_chunks_mut(BLOCK).zip(members.rows.par_chunks(BLOCK)).enumerate();
    blocks.for_each_init(Scratch::default, |scratch, (block, (mapped, shares))| {
        let likenesses = (data.points.as_ref().zip(mixture.directions.as_ref()))
            .map(|(points, directions)| points.scores(directions, block * BLOCK, shares));
        vectorised(
            #[inline(always)]
            || {
                scratch.score(&data.weights.by_doc, mixture, block * BLOCK, shares);
                add(&mut scratch.scores, likenesses.as_deref().unwrap_or_default());
                scratch.scores.chunks_exact_mut(offsets.len()).for_each(|scores| add(scores, &offsets));
                for (mapped, scores) in mapped.iter_mut().zip(scratch.scores.chunks_exact_mut(offsets.len())) {
                    *mapped = map(scores);
                }
            },
        );
    });
    mapped
}
