//! The Jensen–Shannon divergence between a document and every context, over shared words only
//! (section 2.3 of the paper).

use std::f32::consts::LN_2;
use std::sync::OnceLock;

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use super::{Entries, total};
use crate::kernels::measures::js_overlap;
use crate::kernels::order::first_smallest;
use crate::kernels::simd::{largest, ln_in_place};
use crate::kernels::sparse::SparseRow;

/// Far more than the error of a score in 32 bits. Scores this close to the best are worked out in 64.
const DOUBT: f32 = 1e-4;

/// Distributions of words, as counts.
#[derive(Serialize, Deserialize)]
pub struct Distributions {
    /// For each word, its count in the contexts that have it.
    by_word: Vec<Entries>,
    totals: Vec<f64>,
    #[serde(skip)]
    columns: OnceLock<Vec<Column>>,
}

/// A word's probability q in each context that has it, or in all of them if many do.
struct Column {
    q: Vec<f32>,
    q_ln_q: Vec<f32>,
}

impl Distributions {
    pub fn new(contexts: &[Entries], words: usize) -> Self {
        let mut by_word = vec![Entries::default(); words];
        for (context, counts) in (0..).zip(contexts) {
            for (word, count) in counts.row().iter() {
                by_word[word].indices.push(context);
                by_word[word].values.push(count);
            }
        }
        Self { by_word, totals: contexts.iter().map(|counts| total(counts.row())).collect(), columns: OnceLock::new() }
    }

    pub fn len(&self) -> usize {
        self.totals.len()
    }

    pub fn fits(&self, words: usize) -> bool {
        self.by_word.len() == words && self.by_word.iter().all(|counts| counts.fits(self.len()))
    }

    fn column(&self, counts: &Entries) -> Column {
        let probability = |(context, count): (usize, f32)| (f64::from(count) / self.totals[context]) as f32;
        let mut q: Vec<_> = counts.row().iter().map(probability).collect();
        // Whole rows are added with vector instructions, which pays even when half is zeros.
        if 2 * q.len() >= self.len() {
            q = vec![0.0; self.len()];
            counts.row().iter().for_each(|entry| q[entry.0] = probability(entry));
        }
        let mut q_ln_q = q.clone();
        ln_in_place(&mut q_ln_q);
        q_ln_q.iter_mut().zip(&q).for_each(|(product, q)| *product *= q);
        Column { q, q_ln_q }
    }

    /// Writes 1 − JS / ln 2 for each context: 1 for the same distribution, and 0 for no shared word.
    /// The nearest context has strictly the highest.
    pub fn score(&self, counts: SparseRow<'_>, spare: &mut Vec<f32>, scores: &mut Vec<f32>) {
        let columns = self.columns.get_or_init(|| self.by_word.iter().map(|counts| self.column(counts)).collect());
        let length = total(counts);
        spare.resize(self.len(), 0.0);
        *scores = vec![0.0; self.len()];
        for (word, count) in counts.iter() {
            let p = ((f64::from(count) / length) as f32).max(f32::MIN_POSITIVE);
            add_overlaps(p, &columns[word], &self.by_word[word].indices, spare, scores);
        }
        scores.iter_mut().for_each(|score| *score = (*score / (2.0 * LN_2)).max(0.0));
        self.settle(counts, length, scores);
    }

    /// Decides among the contexts that 32 bits cannot tell apart, and lifts the winner clear of them.
    fn settle(&self, counts: SparseRow<'_>, length: f64, scores: &mut [f32]) {
        let best = largest(scores).1;
        let close: Vec<_> = (0..scores.len()).filter(|&context| scores[context] >= best - DOUBT).collect();
        if close.len() < 2 || best == 0.0 {
            return;
        }
        let overlap = |&context: &usize| -> f64 {
            let shared = counts.iter().filter_map(|(word, count)| Some((count, self.by_word[word].find(context)?)));
            shared.map(|(p, q)| js_overlap(f64::from(p) / length, f64::from(q) / self.totals[context])).sum()
        };
        let overlaps: Vec<_> = close.iter().map(overlap).collect();
        if let Some(at) = first_smallest(overlaps.iter().map(|overlap| -overlap)) {
            scores[close[at]] = best * (1.0 + 1e-6);
        }
    }
}

/// Adds (p + q) ln(p + q) − p ln p − q ln q to the score of each context that has the word.
#[multiversion(targets("x86_64+avx2+fma", "aarch64+neon"))]
fn add_overlaps(p: f32, column: &Column, contexts: &[u32], spare: &mut [f32], scores: &mut [f32]) {
    let (overlaps, p_ln_p) = (&mut spare[..column.q.len().min(scores.len())], p * p.ln());
    overlaps.iter_mut().zip(&column.q).for_each(|(sum, q)| *sum = p + q);
    ln_in_place(overlaps);
    for ((overlap, &q), q_ln_q) in overlaps.iter_mut().zip(&column.q).zip(&column.q_ln_q) {
        *overlap = if q > 0.0 { (p + q) * *overlap - p_ln_p - q_ln_q } else { 0.0 };
    }
    if overlaps.len() == scores.len() {
        scores.iter_mut().zip(&*overlaps).for_each(|(score, overlap)| *score += overlap);
    } else {
        contexts.iter().zip(&*overlaps).for_each(|(&context, overlap)| scores[context as usize] += overlap);
    }
}
