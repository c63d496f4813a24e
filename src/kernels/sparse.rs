//! A sparse matrix, stored by rows.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::dense::Dense;
use super::simd::combine_rows;

#[derive(Clone, Copy)]
pub struct SparseRow<'a> {
    /// In rising order.
    pub indices: &'a [u32],
    pub values: &'a [f32],
}

impl<'a> SparseRow<'a> {
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (usize, f32)> + 'a {
        self.indices.iter().zip(self.values).map(|(&index, &value)| (index as usize, value))
    }

    pub fn len(self) -> usize {
        self.indices.len()
    }

    pub fn is_empty(self) -> bool {
        self.indices.is_empty()
    }
}

/// Where the entries are. Matrices that differ only in their values share one.
struct Pattern {
    width: usize,
    starts: Vec<usize>,
    indices: Vec<u32>,
}

#[derive(Clone)]
pub struct Sparse {
    pattern: Arc<Pattern>,
    values: Vec<f32>,
    transposed: OnceLock<Box<Self>>,
}

/// Cuts `cells` into consecutive pieces that end at `starts[1..]`.
fn pieces<'a, T>(mut cells: &'a mut [T], starts: &[usize]) -> Vec<&'a mut [T]> {
    starts.windows(2).map(|pair| cells.split_off_mut(..pair[1] - pair[0]).unwrap_or_default()).collect()
}

fn running_totals(lengths: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut starts = vec![0];
    lengths.into_iter().for_each(|length| starts.push(starts[starts.len() - 1] + length));
    starts
}

impl Sparse {
    fn new(pattern: Arc<Pattern>, values: Vec<f32>) -> Self {
        Self { pattern, values, transposed: OnceLock::new() }
    }

    /// Builds rows of known lengths in parallel. `entries` pushes a row's entries, in any order.
    pub fn from_rows(width: usize, lengths: &[usize], entries: impl Fn(usize, &mut Vec<(u32, f32)>) + Sync) -> Self {
        let starts = running_totals(lengths.iter().copied());
        let (mut indices, mut values) = (vec![0; starts[lengths.len()]], vec![0.0; starts[lengths.len()]]);
        let rows = pieces(&mut indices, &starts).into_par_iter().zip(pieces(&mut values, &starts)).enumerate();
        rows.with_min_len(64).for_each_init(Vec::new, |pushed, (row, (indices, values))| {
            pushed.clear();
            entries(row, pushed);
            debug_assert_eq!(pushed.len(), indices.len());
            pushed.sort_unstable_by_key(|&(index, _)| index);
            for (at, &(index, value)) in pushed.iter().enumerate() {
                (indices[at], values[at]) = (index, value);
            }
        });
        Self::new(Arc::new(Pattern { width, starts, indices }), values)
    }

    pub fn height(&self) -> usize {
        self.pattern.starts.len() - 1
    }

    pub fn entries(&self) -> usize {
        self.values.len()
    }

    pub fn width(&self) -> usize {
        self.pattern.width
    }

    #[inline]
    pub fn row(&self, row: usize) -> SparseRow<'_> {
        let entries = self.pattern.starts[row]..self.pattern.starts[row + 1];
        SparseRow { indices: &self.pattern.indices[entries.clone()], values: &self.values[entries] }
    }

    pub fn rows(&self) -> impl IndexedParallelIterator<Item = SparseRow<'_>> {
        (0..self.height()).into_par_iter().with_min_len(64).map(|row| self.row(row))
    }

    /// The same pattern with new values. `fill` takes a row's number, its old entries and its new values.
    pub fn map_rows(&self, fill: impl Fn(usize, SparseRow<'_>, &mut [f32]) + Sync) -> Self {
        let mut values = vec![0.0; self.values.len()];
        let rows = pieces(&mut values, &self.pattern.starts).into_par_iter().with_min_len(64);
        rows.enumerate().for_each(|(row, values)| fill(row, self.row(row), values));
        Self::new(self.pattern.clone(), values)
    }

    /// The sum of each column.
    pub fn column_sums(&self) -> Vec<f32> {
        let mut sums = vec![0.0; self.width()];
        self.pattern.indices.iter().zip(&self.values).for_each(|(&column, value)| sums[column as usize] += value);
        sums
    }

    /// Made when it is first wanted, and then kept.
    pub fn transposed(&self) -> &Self {
        self.transposed.get_or_init(|| Box::new(self.transpose()))
    }

    fn transpose(&self) -> Self {
        let mut lengths = vec![0; self.width()];
        self.pattern.indices.iter().for_each(|&index| lengths[index as usize] += 1);
        let starts = running_totals(lengths);
        let (mut indices, mut values) = (vec![0; self.values.len()], vec![0.0; self.values.len()]);
        let mut next = starts.clone();
        for row in 0..self.height() {
            for (column, value) in self.row(row).iter() {
                (indices[next[column]], values[next[column]]) = (row as u32, value);
                next[column] += 1;
            }
        }
        Self::new(Arc::new(Pattern { width: self.height(), starts, indices }), values)
    }

    pub fn product(&self, other: &Dense) -> Dense {
        Dense::from_rows(self.height(), other.width(), |row, out| combine_rows(self.row(row), other, out))
    }
}
