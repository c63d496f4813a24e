//! The steps of the default EM: a multinomial mixture, tempered, smoothed toward the corpus, and
//! with each document left out of its own score. `docs/em.md` has the equations.

use rayon::prelude::*;

use super::dense::{BLOCK_ROWS, Dense};
use super::documents::{Documents, Word};
use super::embedded::{Directions, EmPoints};
use super::members::{Members, SHARES, Share, Shares, used};
use super::simd::{LANES, add, combine_rows, count_above, dot, exp_in_place, largest, ln_in_place, vectorised};
use super::sparse::Sparse;
use super::weighting::{Local, Scale, Weighted, Weighting, inverse_document_frequencies};

/// A share below this part of a document's largest is dropped.
const SMALLEST_SHARE: f32 = 0.1;

/// x and b: every document weighs 1, and `background` is the corpus's own distribution of words.
pub struct EmData {
    pub weights: Weighted,
    pub background: Vec<f32>,
    pub points: Option<EmPoints>,
}

/// g. Common words say more about a document's topic than their log-lift alone gives them credit
/// for, and in a small corpus two documents share a rare word mostly by chance.
fn word_factors(documents: &Documents) -> Vec<f32> {
    let doubt = (3500.0 / documents.len() as f32).min(5.0);
    let factor = |(idf, word): (f32, &Word)| idf.max(0.7).powf(-0.2) * word.df as f32 / (word.df as f32 + doubt);
    inverse_document_frequencies(documents).into_iter().zip(&documents.words).map(factor).collect()
}

/// I: how far each word's spread over the clusters is from the documents' own, as a Kullback–Leibler
/// divergence. A rare word is shrunk toward telling nothing.
fn word_information(documents: &Documents, weights: &Sparse, members: &Members) -> Vec<f32> {
    const DOUBT: f32 = 10.0;
    let (sums, sizes) = (members.word_sums(weights), members.sizes());
    let total: f64 = sizes.iter().sum();
    let priors: Vec<_> = sizes.iter().map(|size| ((size / total) as f32).max(1e-9)).collect();
    let words = documents.words.par_iter().with_min_len(BLOCK_ROWS).enumerate();
    let information = words.map_init(Default::default, |(spread, lifts): &mut (Vec<_>, Vec<_>), (row, word)| {
        let trust = word.df as f32 / (word.df as f32 + DOUBT);
        let scale = trust / sums.row(row).iter().sum::<f32>().max(1e-20);
        spread.clear();
        spread.extend(sums.row(row).iter().zip(&priors).map(|(sum, prior)| scale * sum + (1.0 - trust) * prior));
        lifts.clear();
        lifts.extend(spread.iter().zip(&priors).map(|(share, prior)| share / prior));
        ln_in_place(lifts);
        dot(spread, lifts).max(0.0)
    });
    information.collect()
}

impl EmData {
    pub fn new(documents: &Documents) -> Self {
        Self::with_factors(documents, word_factors(documents))
    }

    /// The same documents, with more weight on the words that tell the clusters of `members` apart.
    pub fn focused(&self, documents: &Documents, members: &Members) -> Self {
        let information = word_information(documents, &self.weights.by_doc, members);
        let factors = word_factors(documents).into_iter().zip(information);
        Self::with_factors(documents, factors.map(|(factor, told)| factor * (0.65 + told).powi(2)).collect())
    }

    fn with_factors(documents: &Documents, global: Vec<f32>) -> Self {
        Self::weighted(documents, Weighting { local: Local::Sublinear, global, scale: Scale::UnitSum })
    }

    pub fn weighted(documents: &Documents, weighting: Weighting) -> Self {
        let (weights, n) = (weighting.apply(documents), documents.len() as f32);
        let background = weights.by_doc.column_sums().iter().map(|sum| (sum / n).max(1e-20)).collect();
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
fn map_scores<T: Send + Clone + Default>(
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
