//! Documents as points at unit length, sparse or dense, for the methods that compare by cosine.

use rayon::prelude::*;

use super::dense::{BLOCK_ROWS, Dense};
use super::members::{Members, used};
use super::sampled_row;
use super::simd::{combine_rows, vectorised};
use super::weighting::{Weighted, Weighting};

/// How to take a new document to its point.
#[derive(Clone)]
pub struct Projection {
    pub weighting: Weighting,
    /// A row for each word.
    pub basis: Dense,
}

pub enum Vectors {
    Sparse(Weighted),
    /// LSA dimensions, with their projection, or points that come from elsewhere.
    Dense(Dense, Option<Projection>),
}

impl Vectors {
    pub fn len(&self) -> usize {
        match self {
            Self::Sparse(weighted) => weighted.by_doc.height(),
            Self::Dense(points, _) => points.height(),
        }
    }

    pub fn dimensions(&self) -> usize {
        match self {
            Self::Sparse(weighted) => weighted.by_doc.width(),
            Self::Dense(points, _) => points.width(),
        }
    }

    /// Maps each point's dot products with the columns of `table`, in parallel.
    pub fn map_products<T: Send>(&self, table: &Dense, map: impl Fn(usize, &mut [f32]) -> T + Sync) -> Vec<T> {
        let (stride, width) = (table.stride(), table.width());
        let starts = (0..self.len()).into_par_iter().step_by(BLOCK_ROWS);
        let blocks = starts.map(|first| {
            let mut products = vec![0.0; BLOCK_ROWS.min(self.len() - first) * stride];
            match self {
                Self::Dense(points, _) => points.product_rows(first, table, &mut products),
                Self::Sparse(weighted) => (first..)
                    .zip(products.chunks_mut(stride))
                    .for_each(|(row, out)| combine_rows(weighted.by_doc.row(row), table, out)),
            }
            let mut mapped = Vec::with_capacity(BLOCK_ROWS);
            vectorised(
                #[inline(always)]
                || {
                    for (row, products) in (first..).zip(products.chunks_mut(stride)) {
                        mapped.push(map(row, &mut products[..width]));
                    }
                },
            );
            mapped
        });
        blocks.collect::<Vec<Vec<T>>>().into_iter().flatten().collect()
    }

    /// A row for each dimension and a column for each cluster: the sum of the cluster's points.
    pub fn cluster_sums(&self, members: &Members) -> Dense {
        let points = match self {
            Self::Sparse(weighted) => return members.word_sums(&weighted.by_doc),
            Self::Dense(points, _) => points,
        };
        let mut sums = Dense::zeros(members.k, points.width());
        for (row, shares) in members.rows.iter().enumerate() {
            for (cluster, weight) in used(shares) {
                sums.row_mut(cluster).iter_mut().zip(points.row(row)).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        sums.transposed()
    }

    /// A sample of dense points; `None` if it would be all of them.
    pub fn sample(&self, count: usize) -> Option<Self> {
        let Self::Dense(points, _) = self else { return None };
        let copy = |at, cells: &mut [f32]| {
            cells[..points.width()].copy_from_slice(points.row(sampled_row(at, count, self.len())))
        };
        (count < self.len()).then(|| Self::Dense(Dense::from_rows(count, points.width(), copy), None))
    }

    /// The chosen points, each as a column.
    pub fn as_columns(&self, rows: &[usize]) -> Dense {
        let mut table = Dense::zeros(self.dimensions(), rows.len());
        for (column, &row) in rows.iter().enumerate() {
            let mut set = |(dimension, value): (usize, f32)| table.row_mut(dimension)[column] = value;
            match self {
                Self::Sparse(weighted) => weighted.by_doc.row(row).iter().for_each(&mut set),
                Self::Dense(points, _) => points.row(row).iter().copied().enumerate().for_each(&mut set),
            }
        }
        table
    }
}
