//! A linear support vector machine for each topic against the rest, with a squared hinge loss, by
//! dual coordinate descent (Hsieh and others, 2008). Eight topics share each walk over a document.

use std::array::from_fn;

use multiversion::multiversion;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::labels::Split;
use super::scores::Scores;
use crate::kernels::random;
use crate::kernels::simd::{LANES, dot};
use crate::kernels::sparse::{Sparse, SparseRow};
use crate::kernels::vectors::Vectors;

/// A number for each of a block's topics.
type Lanes = [f32; LANES];

/// A row for each document. The first column is constant, and its weight is the bias.
pub struct Features(pub Sparse);

impl Features {
    /// Sets vectors of any kind side by side, each times its weight.
    pub fn new(documents: usize, parts: &[(&Vectors, f32)]) -> Self {
        let length = |vectors: &Vectors, row| match vectors {
            Vectors::Sparse(weighted) => weighted.by_doc.row(row).len(),
            Vectors::Dense(points, _) => points.width(),
        };
        let lengths: Vec<_> =
            (0..documents).map(|row| 1 + parts.iter().map(|part| length(part.0, row)).sum::<usize>()).collect();
        let width = 1 + parts.iter().map(|part| part.0.dimensions()).sum::<usize>();
        Self(Sparse::from_rows(width, &lengths, |row, entries| {
            entries.push((0, 1.0));
            let mut first = 1;
            for &(vectors, weight) in parts {
                let moved = |(column, value): (usize, f32)| ((first + column) as u32, weight * value);
                match vectors {
                    Vectors::Sparse(weighted) => entries.extend(weighted.by_doc.row(row).iter().map(moved)),
                    Vectors::Dense(points, _) => entries.extend(points.row(row).iter().copied().enumerate().map(moved)),
                }
                first += vectors.dimensions();
            }
        }))
    }
}

#[derive(Clone)]
struct Block {
    /// w, for each feature.
    weights: Vec<Lanes>,
    /// α, for each taught document.
    duals: Vec<Lanes>,
}

pub struct Svm {
    blocks: Vec<Block>,
    passes: i64,
    /// The root mean square of the last pass's projected gradients, for each document: 0 at the optimum.
    pub violation: f64,
}

impl Svm {
    pub fn new(Features(features): &Features, split: &Split) -> Self {
        let zeros = |count| vec![[0.0; LANES]; count];
        let block = Block { weights: zeros(features.width()), duals: zeros(split.taught.len()) };
        Self { blocks: vec![block; split.topic_count().div_ceil(LANES)], passes: 0, violation: f64::MAX }
    }

    /// Visits the taught documents in a random order, and gives each its best α while the others stay.
    pub fn pass(&self, Features(features): &Features, split: &Split, cost: f32) -> Self {
        let mut order: Vec<_> = (0..split.taught.len()).collect();
        order.shuffle(&mut random(self.passes));
        let improved = self.blocks.par_iter().enumerate().map(|(number, block)| {
            let (mut block, mut squares) = (block.clone(), 0.0);
            for &at in &order {
                let row = split.taught[at];
                let signs = from_fn(|lane| match number * LANES + lane {
                    topic if topic >= split.topic_count() => 0.0,
                    topic if split.labels.topics[row].contains(&topic) => 1.0,
                    _ => -1.0,
                });
                squares += f64::from(step(features.row(row), signs, cost, &mut block.duals[at], &mut block.weights));
            }
            (block, squares)
        });
        let (blocks, squares): (Vec<_>, Vec<f64>) = improved.unzip();
        let violation = (squares.iter().sum::<f64>() / order.len().max(1) as f64).sqrt();
        Self { blocks, passes: self.passes + 1, violation }
    }

    /// w · x for each asked document: above zero where a topic claims it.
    pub fn margins(&self, Features(features): &Features, split: &Split) -> Scores {
        Scores::new(split, |row, scores| {
            for (scores, block) in scores.chunks_mut(LANES).zip(&self.blocks) {
                scores.copy_from_slice(&products(features.row(row), &block.weights)[..scores.len()]);
            }
        })
    }
}

#[inline(always)]
fn products(x: SparseRow<'_>, weights: &[Lanes]) -> Lanes {
    x.iter().fold([0.0; LANES], |sums, (feature, value)| from_fn(|lane| sums[lane] + value * weights[feature][lane]))
}

/// One Newton step on a document's α. Gives the sum of the squared projected gradients before it.
/// A lane whose sign is zero is padding.
#[multiversion(targets("x86_64+avx2+fma", "aarch64+neon"))]
fn step(x: SparseRow<'_>, signs: Lanes, cost: f32, duals: &mut Lanes, weights: &mut [Lanes]) -> f32 {
    let (margins, ridge) = (products(x, weights), 0.5 / cost);
    let gradients: Lanes = from_fn(|lane| {
        let gradient = signs[lane] * (margins[lane] - signs[lane]) + ridge * duals[lane];
        if duals[lane] > 0.0 { gradient } else { gradient.min(0.0) }
    });
    if gradients == [0.0; LANES] {
        return 0.0;
    }
    let curvature = dot(x.values, x.values) + ridge;
    let changes: Lanes = from_fn(|lane| (-gradients[lane] / curvature).max(-duals[lane]));
    *duals = from_fn(|lane| duals[lane] + changes[lane]);
    let pulls: Lanes = from_fn(|lane| changes[lane] * signs[lane]);
    for (feature, value) in x.iter() {
        let cells = &mut weights[feature];
        *cells = from_fn(|lane| cells[lane] + value * pulls[lane]);
    }
    gradients.iter().map(|gradient| gradient * gradient).sum()
}
