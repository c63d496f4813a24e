//! The matrix of 1 − cosine, over all the documents or a sample of them.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::kernels::dense::Dense;
use crate::kernels::documents::Documents;
use crate::kernels::order::shuffled;
use crate::kernels::weighting::Weights;

/// Some of a matrix's documents.
#[derive(Clone)]
pub struct Sample {
    /// In rising order.
    pub rows: Vec<usize>,
    /// Whether each repeats the one before it.
    copies: Vec<bool>,
}

impl Sample {
    pub fn check(&self, documents: usize) -> Result<()> {
        ensure!(self.rows.last() < Some(&documents), "the sample is of other documents");
        Ok(())
    }

    /// `size` random documents, among them those in `kept` and at least k that differ.
    pub fn draw(documents: &Documents, size: usize, k: usize, seed: i64, kept: &[usize]) -> Self {
        let order = shuffled(documents.len(), seed);
        let distinct = order.iter().filter(|&&row| !documents.is_copy(row)).take(k.saturating_sub(kept.len()));
        let mut taken = vec![false; documents.len()];
        let untaken = |&row: &usize| !std::mem::replace(&mut taken[row], true);
        let mut rows: Vec<_> = kept.iter().chain(distinct).chain(&order).copied().filter(untaken).take(size).collect();
        rows.sort_unstable();
        let fingerprint = |at: usize| documents.docs[rows[at]].fingerprint;
        let copies = (0..rows.len()).map(|at| at > 0 && fingerprint(at) == fingerprint(at - 1)).collect();
        Self { rows, copies }
    }
}

pub struct Dissimilarities {
    pub sample: Sample,
    cells: Vec<f64>,
}

/// Rows are filled in blocks of this many, so that a block's products stay in the cache.
const BLOCK_ROWS: usize = 48;

impl Dissimilarities {
    /// `cosines` takes the number of a block's first row, and fills the block.
    fn from_cosines(sample: &Sample, cosines: impl Fn(usize, &mut [f64]) + Sync) -> Self {
        let n = sample.rows.len();
        let mut cells = vec![0.0; n * n];
        cells.par_chunks_mut(BLOCK_ROWS * n.max(1)).enumerate().for_each(|(block, cells)| {
            cosines(block * BLOCK_ROWS, cells);
            cells.iter_mut().for_each(|cell| *cell = if *cell < 1.0 { 1.0 - *cell } else { 0.0 });
            (block * BLOCK_ROWS..).zip(cells.chunks_mut(n)).for_each(|(object, row)| row[object] = 0.0);
        });
        Self { sample: sample.clone(), cells }
    }

    /// A sparse product of weights at unit length: only documents that share a word ever meet.
    pub fn of_words(weights: &Weights, sample: &Sample) -> Self {
        let mut holders = vec![Vec::new(); weights.documents.words.len()];
        for (object, &row) in sample.rows.iter().enumerate() {
            weights.row(row).for_each(|(word, weight)| holders[word].push((object, weight)));
        }
        Self::from_cosines(sample, |first, block| {
            for (&row, cosines) in sample.rows[first..].iter().zip(block.chunks_mut(sample.rows.len())) {
                for (word, weight) in weights.row(row) {
                    holders[word].iter().for_each(|&(other, other_weight)| cosines[other] += weight * other_weight);
                }
            }
        })
    }

    /// A dense product of points at unit length.
    pub fn of_points(points: &Dense, sample: &Sample) -> Self {
        let (n, width) = (sample.rows.len(), points.width());
        let chosen =
            Dense::from_rows(n, width, |at, cells| cells[..width].copy_from_slice(points.row(sample.rows[at])));
        let columns = chosen.transposed();
        Self::from_cosines(sample, |first, block| {
            let mut products = vec![0.0; block.len() / n * columns.stride()];
            chosen.product_rows(first, &columns, &mut products);
            for (cosines, products) in block.chunks_mut(n).zip(products.chunks(columns.stride())) {
                cosines.iter_mut().zip(products).for_each(|(cosine, &product)| *cosine = product.into());
            }
        })
    }

    pub fn len(&self) -> usize {
        self.sample.rows.len()
    }

    #[inline]
    pub fn row(&self, object: usize) -> &[f64] {
        &self.cells[object * self.len()..][..self.len()]
    }

    pub fn is_copy(&self, object: usize) -> bool {
        self.sample.copies[object]
    }
}
