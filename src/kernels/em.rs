//! The steps of the default EM: a multinomial mixture, tempered, smoothed toward the corpus, and
//! with each document left out of its own score. `docs/em.md` has the equations.

mod scores;
mod weights;

use rayon::prelude::*;

use super::dense::{BLOCK_ROWS, Dense};
use super::embedded::Directions;
use super::members::{Members, SHARES, Share, Shares};
use super::simd::{LANES, count_above, largest, ln_in_place, vectorised};
use scores::map_scores;
pub use weights::EmData;

/// A share below this part of a document's largest is dropped.
const SMALLEST_SHARE: f32 = 0.1;

/// The parameters, as ratios to the background: p(w | c) / b[w] = lift[w, c] · A / (T[c] + A).
pub struct Mixture {
    /// ln lift, where lift = 1 + N[w, c] / (A b[w]).
    pub log_lift: Dense,
    /// 1 / (A b[w]).
    per_prior: Vec<f32>,
    /// T.
    sizes: Vec<f32>,
    /// A.
    prior: f32,
    /// For documents with embeddings.
    pub directions: Option<Directions>,
}

impl Mixture {
    /// ln(A / (T[c] + A)) for each cluster.
    pub fn offsets(&self) -> Vec<f32> {
        self.sizes.iter().map(|size| -(size / self.prior).ln_1p()).collect()
    }
}

/// `smoothing` is A as a multiple of the mean cluster's size.
pub fn m_step(data: &EmData, members: &Members, smoothing: f32) -> Mixture {
    let sizes = members.sizes().iter().map(|&size| size as f32).collect();
    let of_words = mixture_from_sums(members.word_sums(&data.weights.by_doc), sizes, &data.background, smoothing);
    Mixture { directions: data.points.as_ref().map(|points| points.directions(members)), ..of_words }
}

/// The M-step from N, T and b, which may have been added up over many machines.
pub fn mixture_from_sums(word_sums: Dense, sizes: Vec<f32>, background: &[f32], smoothing: f32) -> Mixture {
    // With many clusters, heavy smoothing lets the large ones starve the small ones.
    let smoothing = smoothing * (20.0 / sizes.len() as f32).min(1.0);
    let prior = smoothing * sizes.iter().sum::<f32>().max(1.0) / sizes.len() as f32;
    let per_prior: Vec<_> = background.iter().map(|b| 1.0 / (prior * b)).collect();
    let mut log_lift = word_sums;
    log_lift.update_rows(|word, cells| {
        vectorised(
            #[inline(always)]
            || {
                for lanes in cells.as_chunks_mut::<LANES>().0 {
                    *lanes = lanes.map(|sum| 1.0 + sum * per_prior[word]);
                    ln_in_place(lanes);
                }
            },
        );
    });
    Mixture { log_lift, per_prior, sizes, prior, directions: None }
}

fn members_from(k: usize, scored: Vec<(Shares, f32)>) -> Members {
    let fit = scored.iter().map(|&(_, gain)| f64::from(gain)).sum::<f64>() / scored.len().max(1) as f64;
    Members { k, rows: scored.into_iter().map(|(shares, _)| shares).collect(), fit }
}

/// New memberships. The fit is the mean log-likelihood that the best cluster gains over the background.
pub fn e_step(data: &EmData, mixture: &Mixture, members: &Members, sharpness: f32) -> Members {
    members_from(
        members.k,
        map_scores(
            data,
            mixture,
            members,
            #[inline(always)]
            |scores| softmax(scores, sharpness),
        ),
    )
}

/// An E-step that also dissolves up to `count` clusters: those whose documents lose least by going
/// to their next best. A cluster that takes in another's documents is kept.
pub fn prune(data: &EmData, mixture: &Mixture, members: &Members, sharpness: f32, count: usize) -> Members {
    let ranked = map_scores(
        data,
        mixture,
        members,
        #[inline(always)]
        |scores| -> [(usize, f32); SHARES] {
            std::array::from_fn(|_| {
                let best = largest(scores);
                scores[best.0] = f32::NEG_INFINITY;
                best
            })
        },
    );
    let k = members.k;
    let (mut losses, mut heirs) = (vec![0.0; k], Dense::zeros(k, k));
    for [best, second, ..] in &ranked {
        losses[best.0] += best.1 - second.1;
        heirs.row_mut(best.0)[second.0] += 1.0;
    }
    let mut cheapest: Vec<_> = (0..k).collect();
    cheapest.sort_by(|&a, &b| losses[a].total_cmp(&losses[b]));
    let (mut dissolved, mut spared) = (vec![false; k], vec![false; k]);
    let mut left = count.min(k - 1);
    for cluster in cheapest.into_iter().take(2 * count) {
        let (heir, inherited) = largest(heirs.row(cluster));
        if left > 0 && !spared[cluster] && (inherited == 0.0 || !dissolved[heir]) {
            (dissolved[cluster], spared[heir], left) = (true, true, left - 1);
        }
    }
    let renumbered: Vec<_> =
        dissolved.iter().scan(0, |kept, &gone| Some(std::mem::replace(kept, *kept + u32::from(!gone)))).collect();
    let scored = ranked.par_iter().with_min_len(BLOCK_ROWS).map(|ranked| {
        let mut scores = ranked.map(|(cluster, score)| if dissolved[cluster] { f32::NEG_INFINITY } else { score });
        if scores.iter().all(|score| score.is_infinite()) {
            return (Shares::default(), 0.0);
        }
        let (shares, best) = softmax(&mut scores, sharpness);
        (
            shares.map(|share| {
                if share.weight > 0.0 {
                    Share { cluster: renumbered[ranked[share.cluster as usize].0], ..share }
                } else {
                    share
                }
            }),
            best,
        )
    });
    members_from(dissolved.iter().filter(|&&gone| !gone).count(), scored.collect())
}

/// The largest shares of softmax(sharpness · scores), and the best score.
#[inline(always)]
pub fn softmax(scores: &mut [f32], sharpness: f32) -> (Shares, f32) {
    let (first, best) = largest(scores);
    let floor = best + SMALLEST_SHARE.ln() / sharpness;
    let mut shares = Shares::default();
    shares[0] = Share { cluster: first as u32, weight: 1.0 };
    let contenders = count_above(scores, floor);
    if contenders > 1 {
        let mut total = 1.0;
        scores[first] = f32::NEG_INFINITY;
        for share in shares.iter_mut().take(contenders).skip(1) {
            let (cluster, score) = largest(scores);
            *share = Share { cluster: cluster as u32, weight: (sharpness * (score - best)).exp() };
            total += share.weight;
            scores[cluster] = f32::NEG_INFINITY;
        }
        shares.iter_mut().for_each(|share| share.weight /= total);
    }
    (shares, best)
}
