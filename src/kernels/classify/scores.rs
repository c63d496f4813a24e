//! Documents' scores for every topic: blending them, judging them and ranking them.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::labels::{Labels, Split};
use crate::kernels::members::{Members, used};
use crate::kernels::ranking::largest_first;
use crate::kernels::simd::{dot, exp_in_place, largest, vectorised};

#[derive(Clone)]
pub struct Scores {
    /// Rows of the documents' matrix.
    pub rows: Vec<usize>,
    topics: usize,
    cells: Vec<f32>,
}

impl Scores {
    /// `fill` takes each asked row and its scores, which start at zero.
    pub fn new(split: &Split, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let topics = split.topic_count().max(1);
        let mut cells = vec![0.0; split.asked.len() * topics];
        cells.par_chunks_mut(topics).zip(&split.asked).with_min_len(64).for_each(|(scores, &row)| fill(row, scores));
        Self { rows: split.asked.clone(), topics, cells }
    }

    pub fn from_members(split: &Split, members: &Members) -> Self {
        Self::new(split, |row, scores| used(&members.rows[row]).for_each(|(topic, share)| scores[topic] = share))
    }

    pub fn followed_by(&self, other: &Self) -> Result<Self> {
        ensure!(self.topics == other.topics, "the scores are of other topics");
        let (rows, cells) = ([&self.rows[..], &other.rows].concat(), [&self.cells[..], &other.cells].concat());
        Ok(Self { rows, topics: self.topics, cells })
    }

    /// `self + weight · other`.
    pub fn blended(&self, other: &Self, weight: f32) -> Result<Self> {
        ensure!(self.rows == other.rows && self.topics == other.topics, "the scores are of other documents");
        let cells = self.cells.iter().zip(&other.cells).map(|(own, other)| own + weight * other).collect();
        Ok(Self { rows: self.rows.clone(), topics: self.topics, cells })
    }

    /// A softmax over the topics; or, where a document may have several, a logistic curve for each.
    pub fn probabilities(&self, several: bool, sharpness: f32) -> Self {
        let mut result = self.clone();
        result.cells.par_chunks_mut(self.topics).with_min_len(64).for_each(|scores| {
            vectorised(
                #[inline(always)]
                || if several { logistic(scores, sharpness) } else { softmax(scores, sharpness) },
            )
        });
        result
    }

    /// How badly these probabilities predict the labels: the mean squared error (Brier's score).
    /// As in Platt's scaling, a label counts as a little less than certain, so that a few right
    /// answers do not call for certainty.
    pub fn loss(&self, labels: &Labels) -> f64 {
        let certainty = 1.0 - 1.0 / (self.rows.len() + 2) as f32;
        let errors = self.cells.chunks(self.topics).zip(&self.rows).map(|(probabilities, &row)| {
            // Σ (p − truth)², where the truth is 0 but for the row's own topics.
            let own = labels.topics[row].iter().map(|&topic| certainty * (certainty - 2.0 * probabilities[topic]));
            f64::from(dot(probabilities, probabilities) + own.sum::<f32>())
        });
        errors.sum::<f64>() / self.rows.len().max(1) as f64
    }

    /// The best topics of the row at `at`, among those that score above zero. A tie goes to the first.
    pub fn best(&self, at: usize, count: usize) -> Vec<(usize, f32)> {
        let scores = self.cells[at * self.topics..][..self.topics].iter().copied().enumerate();
        largest_first(scores.filter(|&(_, score)| score > 0.0).collect(), count)
    }
}

/// Past this, an exponential would not fit in a float.
const MAX_EXPONENT: f32 = 79.0;

#[inline(always)]
fn softmax(scores: &mut [f32], sharpness: f32) {
    let best = largest(scores).1;
    scores.iter_mut().for_each(|score| *score = (sharpness * (*score - best)).clamp(-MAX_EXPONENT, MAX_EXPONENT));
    exp_in_place(scores);
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

#[inline(always)]
fn logistic(scores: &mut [f32], sharpness: f32) {
    scores.iter_mut().for_each(|score| *score = (-sharpness * *score).clamp(-MAX_EXPONENT, MAX_EXPONENT));
    exp_in_place(scores);
    scores.iter_mut().for_each(|score| *score = 1.0 / (1.0 + *score));
}
