//! What the SVM sees of each document.

use rayon::prelude::*;

use crate::kernels::vectors::Vectors;

/// A feature's column, and its value.
pub type Entry = (u32, f32);

/// A row for each document. Its entries are in an order that depends on the document alone.
pub struct Features {
    pub width: usize,
    pub rows: Vec<Vec<Entry>>,
}

impl Features {
    pub fn of(vectors: &Vectors) -> Self {
        let entries = |row| match vectors {
            Vectors::Sparse(weighted) => {
                weighted.by_doc.row(row).iter().map(|(word, weight)| (word as u32, weight)).collect()
            }
            Vectors::Dense(points, _) => (0..).zip(points.row(row).iter().copied()).collect(),
        };
        Self { width: vectors.dimensions(), rows: (0..vectors.len()).into_par_iter().map(entries).collect() }
    }

    /// The parts side by side, each times its weight, after a constant whose weight is the bias.
    pub fn joined(documents: usize, parts: &[(&Self, f32)]) -> Self {
        let entries = |row: usize| {
            let mut entries = Vec::with_capacity(1 + parts.iter().map(|(part, _)| part.rows[row].len()).sum::<usize>());
            entries.push((0, 1.0));
            let mut first = 1;
            for &(part, weight) in parts {
                entries.extend(part.rows[row].iter().map(|&(column, value)| (first + column, weight * value)));
                first += part.width as u32;
            }
            entries
        };
        let width = 1 + parts.iter().map(|(part, _)| part.width).sum::<usize>();
        Self { width, rows: (0..documents).into_par_iter().map(entries).collect() }
    }
}
