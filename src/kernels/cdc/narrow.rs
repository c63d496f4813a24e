//! How narrow each word's context is. A context is measured and dropped, so memory holds one a thread.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::{Entries, Pool, pooled, total};
use crate::kernels::dense::Dense;
use crate::kernels::documents::Documents;
use crate::kernels::members::Members;
use crate::kernels::simd::{combine_rows, dot};
use crate::kernels::sparse::SparseRow;

/// The documents that contexts are built from: all but the long ones (the paper's A2).
pub struct Sources<'a> {
    documents: &'a Documents,
    is_short: Vec<bool>,
}

impl<'a> Sources<'a> {
    pub fn new(documents: &'a Documents, max_length: Option<f64>) -> Self {
        let is_short = documents.counts.rows().map(|row| max_length.is_none_or(|most| total(row) <= most)).collect();
        // Transposed here, or every thread would do it at once.
        documents.by_word();
        Self { documents, is_short }
    }

    fn holding(&self, word: usize) -> impl Iterator<Item = usize> {
        self.documents.by_word().row(word).iter().map(|(row, _)| row).filter(|&row| self.is_short[row])
    }

    /// H(y) for each word; `None` for one that only long documents hold.
    pub fn entropies(&self) -> Vec<Option<f64>> {
        // Nearly every count is a small whole number, and a logarithm costs more than the sums did.
        let x_ln_x = |x: f64| if x > 0.0 { x * x.ln() } else { 0.0 };
        let small: [f64; 1024] = std::array::from_fn(|count| x_ln_x(count as f64));
        let counts = &self.documents.counts;
        let entropy = |pool: &mut Pool, word: usize| {
            pool.add_rows(counts, self.holding(word));
            let (size, sum) = pool.drain().fold((0.0_f64, 0.0), |(size, sum), (_, count)| {
                let known = small.get(count as u32 as usize).filter(|_| count == count as u32 as f32);
                (size + f64::from(count), sum + known.copied().unwrap_or_else(|| x_ln_x(count.into())))
            });
            (size > 0.0).then(|| (size.ln() - sum / size).max(0.0))
        };
        (0..counts.width()).into_par_iter().with_min_len(16).map_init(|| Pool::new(counts.width()), entropy).collect()
    }

    /// The summed counts of each of these words' contexts.
    pub fn contexts(&self, words: &[usize]) -> Vec<Entries> {
        pooled(self.documents, &words.iter().map(|&word| self.holding(word).collect()).collect::<Vec<_>>())
    }

    /// For each word, the mean cosine between its documents' points and their sum.
    pub fn tightness(&self, points: &Dense) -> Tightness {
        let words = (0..self.documents.words.len()).into_par_iter().with_min_len(64);
        let measured = words.map_init(<(Vec<_>, Vec<_>, Vec<_>)>::default, |(rows, shares, mean), word| {
            rows.clear();
            rows.extend(self.holding(word).map(|row| row as u32));
            *shares = vec![1.0 / rows.len() as f32; rows.len()];
            mean.resize(points.stride(), 0.0);
            combine_rows(SparseRow { indices: rows, values: shares }, points, mean);
            dot(&mean[..points.width()], &mean[..points.width()]).sqrt()
        });
        Tightness(measured.collect())
    }

    /// Chooses up to `k` words, one at a time, and puts each document with the tightest that it
    /// holds. Each choice is the word that adds most to the documents' tightness, so the words do not
    /// repeat one another, and they are as common as `k` clusters call for.
    pub fn cover(&self, Tightness(tightness): &Tightness, k: usize) -> Members {
        let mut homes: Vec<(f32, Option<usize>)> = vec![(0.0, None); self.documents.len()];
        // The bits of floats that are not negative sort as the floats do.
        let rank = |word: usize, homes: &[(f32, Option<usize>)]| {
            let gain = self.holding(word).fold(0.0, |gain, row| gain + (tightness[word] - homes[row].0).max(0.0));
            (f32::to_bits(gain), Reverse(word))
        };
        let mut queue: BinaryHeap<_> = (0..tightness.len()).map(|word| rank(word, &homes)).collect();
        let mut chosen = 0;
        // Gains only fall, so a word that still leads once it is measured again is the best.
        while let Some((_, Reverse(word))) = queue.pop().filter(|&(gain, _)| gain > 0 && chosen < k) {
            let now = rank(word, &homes);
            if now.0 == 0 || queue.peek().is_some_and(|&next| next > now) {
                queue.push(now);
                continue;
            }
            for row in self.holding(word) {
                if tightness[word] > homes[row].0 {
                    homes[row] = (tightness[word], Some(chosen));
                }
            }
            chosen += 1;
        }
        Members::hard(k, homes.iter().map(|&(_, home)| home), 0.0)
    }
}

/// From 0 to 1, for each word.
pub struct Tightness(pub Vec<f32>);
