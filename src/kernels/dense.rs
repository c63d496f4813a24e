//! A dense matrix, stored by rows.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, ShapeBuilder};
use rayon::prelude::*;

use super::simd::{LANES, normalise};

/// Rows are multiplied in blocks of this many.
pub const BLOCK_ROWS: usize = 256;

/// Fewer cells than this are not worth handing to another thread.
const TASK_CELLS: usize = 1024;

/// Each row is padded to whole vector registers. The padding means nothing.
#[derive(Clone)]
pub struct Dense {
    width: usize,
    cells: Vec<f32>,
}

fn stride_for(width: usize) -> usize {
    width.max(1).next_multiple_of(LANES)
}

fn view(cells: &[f32], width: usize) -> ArrayView2<'_, f32> {
    let shape = (cells.len() / stride_for(width), width).strides((stride_for(width), 1));
    ArrayView2::from_shape(shape, cells).expect("the cells are whole rows")
}

impl Dense {
    pub fn zeros(height: usize, width: usize) -> Self {
        Self { width, cells: vec![0.0; height * stride_for(width)] }
    }

    /// Fills each row in parallel. `fill` takes the row's number and its cells, with padding.
    pub fn from_rows(height: usize, width: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let mut matrix = Self::zeros(height, width);
        matrix.update_rows(fill);
        matrix
    }

    pub fn update_rows(&mut self, update: impl Fn(usize, &mut [f32]) + Sync) {
        let stride = self.stride();
        let rows = self.cells.par_chunks_mut(stride).with_min_len(TASK_CELLS.div_ceil(stride));
        rows.enumerate().for_each(|(row, cells)| update(row, cells));
    }

    pub fn height(&self) -> usize {
        self.cells.len() / self.stride()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn stride(&self) -> usize {
        stride_for(self.width)
    }

    #[inline]
    pub fn cells(&self) -> &[f32] {
        &self.cells
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.cells[row * self.stride()..][..self.width]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let start = row * self.stride();
        &mut self.cells[start..][..self.width]
    }

    pub fn transposed(&self) -> Self {
        let mut turned = Self::zeros(self.width, self.height());
        let stride = turned.stride();
        // A band of columns at a time, which stays in the cache while it fills.
        let bands = turned.cells.par_chunks_mut(64 * stride).with_min_len(TASK_CELLS.div_ceil(4 * stride));
        bands.enumerate().for_each(|(band, cells)| {
            for row in 0..self.height() {
                let values = &self.row(row)[64 * band..];
                cells.chunks_exact_mut(stride).zip(values).for_each(|(turned, &value)| turned[row] = value);
            }
        });
        turned
    }

    pub fn first_columns(&self, count: usize) -> Self {
        let width = count.min(self.width);
        Self::from_rows(self.height(), width, |row, cells| cells[..width].copy_from_slice(&self.row(row)[..width]))
    }

    pub fn with_unit_rows(mut self) -> Self {
        let width = self.width;
        self.update_rows(|_, cells| normalise(&mut cells[..width]));
        self
    }

    /// Writes rows `first..` of `self × other` into `out`, whose rows have `other`'s padded width.
    pub fn product_rows(&self, first: usize, other: &Self, out: &mut [f32]) {
        let (height, stride) = (out.len() / other.stride(), other.stride());
        let rows = view(&self.cells[first * self.stride()..][..height * self.stride()], self.width);
        let out = ArrayViewMut2::from_shape((height, other.width).strides((stride, 1)), out);
        general_mat_mul(1.0, &rows, &view(&other.cells, other.width), 0.0, &mut out.expect("the cells are whole rows"));
    }

    pub fn product(&self, other: &Self) -> Self {
        let mut product = Self::zeros(self.height(), other.width);
        let blocks = product.cells.par_chunks_mut(BLOCK_ROWS * other.stride()).enumerate();
        blocks.for_each(|(block, out)| self.product_rows(block * BLOCK_ROWS, other, out));
        product
    }

    /// `selfᵀ × self`.
    pub fn gram(&self) -> Array2<f64> {
        let block_rows = self.height().div_ceil(16).max(BLOCK_ROWS);
        let blocks = self.cells.par_chunks(block_rows * self.stride()).map(|cells| view(cells, self.width));
        let parts: Vec<_> = blocks.map(|block| block.t().dot(&block)).collect();
        parts.iter().fold(Array2::zeros((self.width, self.width)), |sum, part| sum + part.mapv(f64::from))
    }
}
