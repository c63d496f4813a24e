//! Contextual document clustering (Dobrynin, Patterson and Rooney, 2004). A word's context is the
//! sum of the documents that hold it. `docs/cdc.md` has the equations.

pub mod divergence;
pub mod narrow;
pub mod refit;

use std::ops::RangeInclusive;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::documents::{Documents, Word};
use super::sparse::{Sparse, SparseRow};

/// A sparse vector that owns its entries, which are in rising order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entries {
    pub indices: Vec<u32>,
    pub values: Vec<f32>,
}

impl Entries {
    #[inline]
    pub fn row(&self) -> SparseRow<'_> {
        SparseRow { indices: &self.indices, values: &self.values }
    }

    #[inline]
    fn position(&self, index: usize) -> Option<usize> {
        let is_direct = self.indices.get(index) == Some(&(index as u32));
        if is_direct { Some(index) } else { self.indices.binary_search(&(index as u32)).ok() }
    }

    fn find(&self, index: usize) -> Option<f32> {
        self.position(index).map(|at| self.values[at])
    }

    /// `sums += factor · self`.
    #[inline(always)]
    fn add_to(&self, factor: f32, sums: &mut [f32]) {
        if self.values.len() == sums.len() {
            sums.iter_mut().zip(&self.values).for_each(|(sum, value)| *sum += factor * value);
        } else {
            self.row().iter().for_each(|(index, value)| sums[index] += factor * value);
        }
    }

    /// Whether it is a vector of this width, with no negative entry.
    fn fits(&self, width: usize) -> bool {
        self.indices.len() == self.values.len()
            && self.row().iter().all(|(index, value)| index < width && value >= 0.0 && value.is_finite())
    }
}

impl FromIterator<(u32, f32)> for Entries {
    fn from_iter<I: IntoIterator<Item = (u32, f32)>>(entries: I) -> Self {
        let (indices, values) = entries.into_iter().unzip();
        Self { indices, values }
    }
}

/// Adds up sparse vectors with positive entries, at a cost that does not depend on their width.
pub struct Pool {
    sums: Vec<f32>,
    touched: Vec<u32>,
    count: usize,
}

impl Pool {
    pub fn new(width: usize) -> Self {
        Self { sums: vec![0.0; width], touched: vec![0; width + 1], count: 0 }
    }

    #[inline]
    fn add(&mut self, entries: impl Iterator<Item = (usize, f32)>) {
        let (sums, touched, mut count) = (&mut self.sums[..], &mut self.touched[..], self.count);
        for (index, value) in entries {
            // Always writing is quicker than a branch that cannot be predicted.
            let sum = &mut sums[index];
            touched[count] = index as u32;
            count += usize::from(sum.to_bits() == 0);
            *sum += value.max(f32::MIN_POSITIVE);
        }
        self.count = count;
    }

    pub fn add_rows(&mut self, matrix: &Sparse, rows: impl Iterator<Item = usize>) -> &mut Self {
        rows.for_each(|row| self.add(matrix.row(row).iter()));
        self
    }

    /// Gives the sums in the order that they were first touched, and empties the pool.
    fn drain(&mut self) -> impl Iterator<Item = (u32, f32)> {
        let touched = &self.touched[..std::mem::take(&mut self.count)];
        touched.iter().map(|&index| (index, std::mem::take(&mut self.sums[index as usize])))
    }

    pub fn take(&mut self) -> Entries {
        self.touched[..self.count].sort_unstable();
        self.drain().collect()
    }

    /// The same, but a vector with many entries gets its zeros too, so that it adds with vector instructions.
    fn take_padded(&mut self) -> Entries {
        if 8 * self.count < self.sums.len() {
            return self.take();
        }
        self.count = 0;
        (0..).zip(self.sums.iter_mut().map(std::mem::take)).collect()
    }
}

/// The sum of a row's counts: a document's length, or a word's tf.
pub fn total(counts: SparseRow<'_>) -> f64 {
    counts.values.iter().copied().map(f64::from).sum()
}

/// The summed counts of each group of rows.
pub fn pooled(documents: &Documents, groups: &[Vec<usize>]) -> Vec<Entries> {
    let pool = || Pool::new(documents.words.len());
    groups
        .par_iter()
        .map_init(pool, |pool, rows| pool.add_rows(&documents.counts, rows.iter().copied()).take())
        .collect()
}

/// The matrix with only some of its rows and words. Whatever that leaves empty goes too.
pub fn restricted(
    documents: &Documents,
    keeps_row: impl Fn(usize) -> bool + Sync,
    keeps_word: impl Fn(usize) -> bool,
) -> Documents {
    let (mut words, mut columns) = (Vec::new(), vec![None; documents.words.len()]);
    for (column, word) in documents.words.iter().enumerate().filter(|&(column, _)| keeps_word(column)) {
        let df = documents.by_word().row(column).iter().filter(|&(row, _)| keeps_row(row)).count() as u32;
        if df > 0 {
            columns[column] = Some(words.len() as u32);
            words.push(Word { df, ..word.clone() });
        }
    }
    let kept = |row| documents.counts.row(row).iter().filter_map(|(word, count)| Some((columns[word]?, count)));
    let sized = (0..documents.len()).filter(|&row| keeps_row(row)).map(|row| (row, kept(row).count()));
    let (rows, lengths): (Vec<_>, Vec<_>) = sized.filter(|&(_, length)| length > 0).unzip();
    let counts = Sparse::from_rows(words.len(), &lengths, |at, entries| entries.extend(kept(rows[at])));
    Documents::new(rows.iter().map(|&row| documents.docs[row].clone()).collect(), words, counts)
}

/// The matrix of the words whose total counts are within `bounds`. With `keeps_all`, a document that
/// would be left with no word brings back its rarest.
pub fn dictionary(documents: &Documents, bounds: RangeInclusive<f64>, keeps_all: bool) -> Documents {
    let totals: Vec<_> = documents.by_word().rows().map(total).collect();
    let within: Vec<_> = totals.iter().map(|count| bounds.contains(count)).collect();
    let mut kept = within.clone();
    let rows = (0..documents.len()).map(|row| documents.counts.row(row));
    let emptied = rows.filter(|row| keeps_all && !row.iter().any(|(word, _)| within[word]));
    let rarest = |row: SparseRow<'_>| row.iter().map(|(word, _)| word).min_by(|&a, &b| totals[a].total_cmp(&totals[b]));
    emptied.filter_map(rarest).for_each(|word| kept[word] = true);
    restricted(documents, |_| true, |word| kept[word])
}
