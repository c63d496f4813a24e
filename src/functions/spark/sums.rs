//! What the M-step needs from some documents. Blocks' sums add up to those of the whole corpus.
//!
//! They are held in fixed point, so the total is exact, whatever the order of adding.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::kernels::dense::Dense;
use crate::kernels::em::{EmData, Mixture, mixture_from_sums};
use crate::kernels::members::Members;

/// One document's weight. It leaves room for a million million documents.
const UNIT: f64 = (1 << 24) as f64;

/// As for a model's table: 8 GB of floats.
const MAX_CELLS: usize = 1 << 31;

#[derive(Serialize, Deserialize)]
pub struct Sums {
    documents: u64,
    /// How many of them changed their main cluster in the latest round.
    moved: u64,
    /// T[c].
    sizes: Vec<u64>,
    /// n · b[w].
    background: Vec<u64>,
    /// The cells of N[w, c] that are not zero, by w · k + c, in rising order.
    cells: Vec<(usize, u64)>,
}

fn fixed(number: f64) -> u64 {
    (number * UNIT).round() as u64
}

fn floating(number: u64) -> f32 {
    (number as f64 / UNIT) as f32
}

impl Sums {
    pub fn new(data: &EmData, members: &Members, share_moved: f64) -> Self {
        let n = members.rows.len() as f64;
        let table = members.word_sums(&data.weights.by_doc);
        let cells = (0..table.height()).flat_map(|word| table.row(word)).enumerate();
        Self {
            documents: n as u64,
            moved: (share_moved * n).round() as u64,
            sizes: members.sizes().into_iter().map(fixed).collect(),
            background: data.background.iter().map(|&b| fixed(n * f64::from(b))).collect(),
            cells: cells.filter(|&(_, &sum)| sum > 0.0).map(|(at, &sum)| (at, fixed(sum.into()))).collect(),
        }
    }

    fn shape(&self) -> (usize, usize) {
        (self.background.len(), self.sizes.len())
    }

    pub fn add(mut self, other: Self) -> Result<Self> {
        ensure!(self.shape() == other.shape(), "the sums are of different models");
        let add = |sum: &mut u64, more: u64| *sum = sum.saturating_add(more);
        add(&mut self.documents, other.documents);
        add(&mut self.moved, other.moved);
        self.sizes.iter_mut().zip(other.sizes).for_each(|(sum, more)| add(sum, more));
        self.background.iter_mut().zip(other.background).for_each(|(sum, more)| add(sum, more));
        // The stable sort merges two sorted runs in one pass.
        self.cells.extend(other.cells);
        self.cells.sort_by_key(|&(at, _)| at);
        self.cells.dedup_by(|next, kept| (next.0 == kept.0).then(|| add(&mut kept.1, next.1)).is_some());
        Ok(self)
    }

    /// The share of the documents that moved.
    pub fn moved(&self) -> f64 {
        self.moved as f64 / self.documents.max(1) as f64
    }

    pub fn m_step(&self, smoothing: f32) -> Result<Mixture> {
        let (words, k) = self.shape();
        ensure!(smoothing > 0.0, "smoothing must be positive");
        ensure!(words.saturating_mul(k) <= MAX_CELLS, "{words} words by {k} clusters is too large a table");
        let mut table = Dense::zeros(words, k);
        for &(at, sum) in &self.cells {
            ensure!(at < words * k, "a cell is out of range");
            table.row_mut(at / k)[at % k] = floating(sum);
        }
        let n = self.documents as f32;
        let background: Vec<_> = self.background.iter().map(|&sum| floating(sum.max(1)) / n).collect();
        let sizes = self.sizes.iter().copied().map(floating).collect();
        Ok(mixture_from_sums(table, sizes, &background, smoothing))
    }
}
