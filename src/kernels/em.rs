//! The steps of the default EM: a multinomial mixture, tempered, smoothed toward the corpus, and
//! with each document left out of its own score. `docs/em.md` has the equations.

use rayon::prelude::*;

use super::dense::Dense;
use super::documents::Documents;
use super::members::{Members, Share, Shares, used};
use super::simd::{combine_rows, dot, largest, ln_in_place};
use super::weighting::{Local, Scale, Weighted, Weighting};

/// Shares below this part of a document's largest are dropped.
const SMALLEST_SHARE: f32 = 0.01;

/// x and b: every document weighs 1, and `background` is the corpus's own distribution of words.
pub struct EmData {
    pub weights: Weighted,
    background: Vec<f32>,
}

impl EmData {
    pub fn new(documents: &Documents) -> Self {
        let weighting =
            Weighting { local: Local::Sublinear, global: vec![1.0; documents.words.len()], scale: Scale::UnitSum };
        let weights = weighting.apply(documents);
        let n = documents.len() as f32;
        let background = weights.by_word.rows().map(|row| (row.values.iter().sum::<f32>() / n).max(1e-20)).collect();
        Self { weights, background }
    }
}

/// The parameters, as ratios to the background: p(w | c) / b[w] = lift[w, c] · A / (T[c] + A).
pub struct Mixture {
    /// 1 + N[w, c] / (A b[w]).
    lift: Dense,
    pub log_lift: Dense,
    /// 1 / (A b[w]).
    per_prior: Vec<f32>,
    /// T.
    sizes: Vec<f32>,
    /// A.
    prior: f32,
}

impl Mixture {
    /// ln(A / (T[c] + A)) for each cluster.
    pub fn offsets(&self) -> Vec<f32> {
        self.sizes.iter().map(|size| -(size / self.prior).ln_1p()).collect()
    }
}

/// `smoothing` is A as a multiple of the mean cluster's size.
pub fn m_step(data: &EmData, members: &Members, smoothing: f32) -> Mixture {
    let prior = smoothing * members.rows.len() as f32 / members.k as f32;
    let per_prior: Vec<_> = data.background.iter().map(|b| 1.0 / (prior * b)).collect();
    let mut lift = members.word_sums(&data.weights.by_word);
    lift.update_rows(|word, cells| cells.iter_mut().for_each(|cell| *cell = 1.0 + *cell * per_prior[word]));
    let log_lift = Dense::from_rows(lift.height(), members.k, |word, cells| {
        cells.copy_from_slice(&lift.cells()[word * cells.len()..][..cells.len()]);
        ln_in_place(cells);
    });
    Mixture { lift, log_lift, per_prior, sizes: members.sizes().iter().map(|&size| size as f32).collect(), prior }
}

/// New memberships, from the mixture that `members` gave. The fit is the mean log-likelihood that
/// the best cluster gains over the background.
pub fn e_step(data: &EmData, mixture: &Mixture, members: &Members, sharpness: f32) -> Members {
    let offsets = mixture.offsets();
    let scratch = || (vec![0.0; mixture.lift.stride()], Vec::new());
    let scored = data.weights.by_doc.rows().zip(&members.rows).map_init(scratch, |(scores, lifts), (row, shares)| {
        combine_rows(row, &mixture.log_lift, scores);
        let scores = &mut scores[..members.k];
        scores.iter_mut().zip(&offsets).for_each(|(score, offset)| *score += offset);
        // Only the clusters that hold some of the document need it taken out.
        for (cluster, share) in used(shares) {
            let without = |(word, weight): (usize, f32)| {
                mixture.lift.row(word)[cluster] - share * weight * mixture.per_prior[word]
            };
            lifts.clear();
            lifts.extend(row.iter().map(|entry| without(entry).max(1.0)));
            ln_in_place(lifts);
            scores[cluster] =
                dot(row.values, lifts) - ((mixture.sizes[cluster] - share).max(0.0) / mixture.prior).ln_1p();
        }
        softmax(scores, sharpness)
    });
    let (rows, gains): (Vec<_>, Vec<_>) = scored.unzip();
    let fit = gains.iter().map(|&gain| f64::from(gain)).sum::<f64>() / rows.len().max(1) as f64;
    Members { k: members.k, rows, fit }
}

/// The largest shares of softmax(sharpness · scores), and the best score. It spoils `scores`.
pub fn softmax(scores: &mut [f32], sharpness: f32) -> (Shares, f32) {
    let (mut shares, best) = (Shares::default(), largest(scores));
    let (mut next, mut total) = (best, 0.0);
    for share in &mut shares {
        let weight = (sharpness * (next.1 - best.1)).exp();
        if weight < SMALLEST_SHARE {
            break;
        }
        *share = Share { cluster: next.0 as u32, weight };
        total += weight;
        scores[next.0] = f32::NEG_INFINITY;
        next = largest(scores);
    }
    shares.iter_mut().for_each(|share| share.weight /= total);
    (shares, best.1)
}
