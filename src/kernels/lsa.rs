//! Latent semantic analysis, by the randomised SVD of Halko, Martinsson and Tropp (2011).

use nalgebra::DMatrix;
use rand::RngExt;

use super::dense::Dense;
use super::random;
use super::vectors::{Projection, Vectors};
use super::weighting::Weighted;

/// The documents on their first `dimensions` singular vectors, or as many as there are.
pub fn lsa(documents: &Weighted, dimensions: usize, power_iterations: usize, seed: i64) -> Vectors {
    let (Weighted { by_doc, weighting }, by_word) = (documents, documents.by_word());
    let dimensions = dimensions.clamp(1, by_doc.height().min(by_doc.width()).max(1));
    let mut basis = by_word.product(&noise(by_doc.height(), dimensions, seed));
    for _ in 0..power_iterations {
        basis = orthonormal(&by_word.product(&by_doc.product(&basis)));
    }
    let points = by_doc.product(&basis);
    let rotation = principal_axes(&points, dimensions, |_| 1.0);
    let projection = Projection { weighting: weighting.clone(), basis: basis.product(&rotation) };
    Vectors::Dense(points.product(&rotation).with_unit_rows(), Some(projection))
}

/// Dense points on their `count` leading axes, at unit length.
pub fn principal_components(points: &Dense, count: usize, seed: i64) -> Dense {
    const POWER_ITERATIONS: usize = 3;
    if count >= points.width().min(points.height()) {
        return points.clone();
    }
    let mut basis = noise(points.width(), count, seed);
    let by_dimension = points.transposed();
    for _ in 0..POWER_ITERATIONS {
        basis = orthonormal(&by_dimension.product(&points.product(&basis)));
    }
    let reduced = points.product(&basis);
    reduced.product(&principal_axes(&reduced, count.max(1), |_| 1.0)).with_unit_rows()
}

/// The spare columns of a padded row cost nothing, and sharpen the last vectors.
fn noise(height: usize, width: usize, seed: i64) -> Dense {
    let mut noise = Dense::zeros(height, width.max(1).next_multiple_of(super::simd::LANES));
    let mut generator = random(seed);
    (0..height).for_each(|row| noise.row_mut(row).fill_with(|| generator.random::<f32>() - 0.5));
    noise
}

/// The same analysis in fewer dimensions.
pub fn first_dimensions(points: &Dense, projection: Option<&Projection>, count: usize) -> Vectors {
    let fewer =
        |whole: &Projection| Projection { weighting: whole.weighting.clone(), basis: whole.basis.first_columns(count) };
    Vectors::Dense(points.first_columns(count).with_unit_rows(), projection.map(fewer))
}

fn orthonormal(matrix: &Dense) -> Dense {
    matrix.product(&principal_axes(matrix, matrix.width(), |variance| variance.powf(-0.5)))
}

/// The `count` leading eigenvectors of `matrixᵀ × matrix` as columns, each times `scale(eigenvalue)`.
/// One whose eigenvalue is lost in rounding is left at zero.
fn principal_axes(matrix: &Dense, count: usize, scale: impl Fn(f64) -> f64) -> Dense {
    let (gram, width) = (matrix.gram(), matrix.width());
    let eigen = DMatrix::from_fn(width, width, |row, column| gram[[row, column]]).symmetric_eigen();
    let mut order: Vec<_> = (0..width).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let floor = eigen.eigenvalues[order[0]] * 1e-7;
    let mut axes = Dense::zeros(width, count);
    for (column, &axis) in order.iter().take(count).enumerate().filter(|&(_, &axis)| eigen.eigenvalues[axis] > floor) {
        let factor = scale(eigen.eigenvalues[axis]);
        (0..width).for_each(|row| axes.row_mut(row)[column] = (eigen.eigenvectors[(row, axis)] * factor) as f32);
    }
    axes
}
