//! The steps of the default EM: a multinomial mixture, tempered, smoothed toward the corpus, and
//! with each document left out of its own score. `docs/em.md` has the equations.

use rayon::prelude::*;

use super::dense::{BLOCK_ROWS, Dense};
use super::documents::{Documents, Word};
use super::embedded::{Directions, EmPoints};
use super::members::{Members, SHARES, Share, Shares, used};
use super::simd::{LANES, combine_rows, dot, exp_in_place, largest, ln_in_place, vectorised};
use super::weighting::{Local, Scale, Weighted, Weighting, inverse_document_frequencies};

/// A share below this part of a document's largest is dropped.
const SMALLEST_SHARE: f32 = 0.02;

/// x and b: every document weighs 1, and `background` is the corpus's own distribution of words.
pub struct EmData {
    pub weights: Weighted,
    pub background: Vec<f32>,
    pub points: Option<EmPoints>,
}

impl EmData {
    pub fn new(documents: &Documents) -> Self {
        // Common words say more about a document's topic than their log-lift alone gives them credit
        // for, and in a small corpus two documents share a rare word mostly by chance.
        let n = documents.len() as f32;
        let doubt = (3500.0 / n).min(5.0);
        let factor = |(idf, word): (f32, &Word)| idf.max(0.7).powf(-0.2) * word.df as f32 / (word.df as f32 + doubt);
        let global = inverse_document_frequencies(documents).into_iter().zip(&documents.words).map(factor).collect();
        Self::weighted(documents, Weighting { local: Local::Sublinear, global, scale: Scale::UnitSum })
    }

    pub fn weighted(documents: &Documents, weighting: Weighting) -> Self {
        let (weights, n) = (weighting.apply(documents), documents.len() as f32);
        let background = weights.by_word.rows().map(|row| (row.values.iter().sum::<f32>() / n).max(1e-20)).collect();
        Self { weights, background, points: EmPoints::of(documents) }
    }
}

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
    let of_words = mixture_from_sums(members.word_sums(&data.weights.by_word), sizes, &data.background, smoothing);
    Mixture { directions: data.points.as_ref().map(|points| points.directions(members)), ..of_words }
}

/// The M-step from N, T and b, which may have been added up over many machines.
pub fn mixture_from_sums(word_sums: Dense, sizes: Vec<f32>, background: &[f32], smoothing: f32) -> Mixture {
    // With many clusters, heavy smoothing lets the large ones starve the small ones.
    let smoothing = smoothing * (20.0 / sizes.len() as f32).sqrt().min(1.0);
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

/// Maps each document's scores under the mixture that `members` gave, with its own part taken out.
fn map_scores<T: Send + Clone + Default>(
    data: &EmData,
    mixture: &Mixture,
    members: &Members,
    map: impl Fn(&mut [f32]) -> T + Sync,
) -> Vec<T> {
    let (offsets, table) = (mixture.offsets(), &mixture.log_lift);
    let mut mapped = vec![T::default(); data.weights.by_doc.height()];
    mapped.par_chunks_mut(BLOCK_ROWS / 4).enumerate().for_each(|(block, mapped)| {
        let (mut scores, mut own, mut weights, mut lifts) =
            (vec![0.0; table.stride()], Vec::new(), Vec::new(), Vec::new());
        let first = block * (BLOCK_ROWS / 4);
        let likenesses = (data.points.as_ref().zip(mixture.directions.as_ref()))
            .map(|(points, directions)| points.scores(directions, first, &members.rows[first..][..mapped.len()]));
        vectorised(
            #[inline(always)]
            || {
                for (doc, mapped) in (first..).zip(mapped) {
                    let row = data.weights.by_doc.row(doc);
                    combine_rows(row, table, &mut scores);
                    // Padded with zero weights to whole registers.
                    for buffer in [&mut own, &mut weights, &mut lifts] {
                        buffer.clear();
                        buffer.resize(row.len().next_multiple_of(LANES), 0.0);
                    }
                    for ((word, weight), (own, copy)) in row.iter().zip(own.iter_mut().zip(&mut weights)) {
                        (*own, *copy) = (weight * mixture.per_prior[word], weight);
                    }
                    // Only the clusters that hold some of the document need it taken out.
                    for (cluster, share) in used(&members.rows[doc]) {
                        let (column, stride) = (&table.cells()[cluster..], table.stride());
                        for (lift, &word) in lifts.iter_mut().zip(row.indices) {
                            *lift = column[word as usize * stride];
                        }
                        for (lifts, own) in lifts.as_chunks_mut::<LANES>().0.iter_mut().zip(own.as_chunks::<LANES>().0)
                        {
                            exp_in_place(lifts);
                            for lane in 0..LANES {
                                let without = lifts[lane] - share * own[lane];
                                lifts[lane] = if without > 1.0 { without } else { 1.0 };
                            }
                            ln_in_place(lifts);
                        }
                        // The second term is ln((T + A) / (T − r + A)), to first order.
                        scores[cluster] =
                            dot(&weights, &lifts) + share / (mixture.sizes[cluster] + mixture.prior - share / 2.0);
                    }
                    scores.iter_mut().zip(&offsets).for_each(|(score, offset)| *score += offset);
                    if let Some(likenesses) = &likenesses {
                        let own = &likenesses[(doc - first) * table.stride()..];
                        scores.iter_mut().zip(own).for_each(|(score, likeness)| *score += likeness);
                    }
                    *mapped = map(&mut scores[..offsets.len()]);
                }
            },
        );
    });
    mapped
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
    let contenders = scores.iter().filter(|&&score| score > floor).count();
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
