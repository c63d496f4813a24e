//! Exact t-SNE (van der Maaten and Hinton, 2008) for up to a thousand points or so. A neighbour's
//! weight follows its rank, which needs no search for a bandwidth.

use multiversion::multiversion;
use rand::RngExt;

use super::Point;
use crate::kernels::dense::Dense;
use crate::kernels::random;
use crate::kernels::simd::{LANES, dot};

/// Points in the plane for rows of unit length.
pub fn tsne(vectors: &Dense, neighbours: usize, rounds: usize) -> Vec<Point> {
    let count = vectors.height();
    let mut points = start(vectors);
    if count < 3 {
        return points;
    }
    let links = links(vectors, neighbours.min(count - 1));
    let mut velocities = vec![Point::zeros(); count];
    // The padding is too far away to repel anything.
    let (mut xs, mut ys) = (vec![1e9; count.next_multiple_of(LANES)], vec![1e9; count.next_multiple_of(LANES)]);
    for round in 0..rounds {
        let exaggeration = if round < rounds / 3 { 3.0 } else { 1.0 };
        points.iter().enumerate().for_each(|(at, point)| (xs[at], ys[at]) = (point.x, point.y));
        let repulsions: Vec<_> = points.iter().map(|point| repulsion(point.x, point.y, &xs, &ys)).collect();
        let total: f32 = repulsions.iter().map(|&(_, nearness)| nearness - 1.0).sum();

        let mut forces: Vec<_> = repulsions.iter().map(|&(push, _)| push * count as f32 / total.max(1e-6)).collect();
        for &(a, b, weight) in &links {
            let between = points[b] - points[a];
            let pull = between * (exaggeration * weight / (1.0 + between.norm_squared()));
            forces[a] += pull;
            forces[b] -= pull;
        }
        for ((point, velocity), force) in points.iter_mut().zip(&mut velocities).zip(forces) {
            *velocity = (*velocity * 0.8 + force * (0.6 / exaggeration)).cap_magnitude(1.0);
            *point += *velocity;
        }
    }
    points
}

/// The second and third LSA dimensions, as the first says only how ordinary a text is. Noise parts copies.
fn start(vectors: &Dense) -> Vec<Point> {
    let mut generator = random(0);
    let mut coordinate = |row: &[f32], at: usize| row.get(at).unwrap_or(&0.0) + 0.05 * generator.random::<f32>();
    let rows = (0..vectors.height()).map(|row| vectors.row(row));
    rows.map(|row| Point::new(coordinate(row, 1), coordinate(row, 2))).collect()
}

/// Links each row to its nearest, with weights that sum to a half.
fn links(vectors: &Dense, neighbours: usize) -> Vec<(usize, usize, f32)> {
    let count = vectors.height();
    let total: f32 = (1..=neighbours).map(|rank| 2.0 / rank as f32).sum();
    let mut links = Vec::with_capacity(count * neighbours);
    for row in 0..count {
        // Ties go to the rows that follow, so that copies do not all cling to the first of them.
        let likeness = |step: usize| (dot(vectors.row(row), vectors.row((row + step) % count)), step);
        let mut others: Vec<_> = (1..count).map(likeness).collect();
        let nearer = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        others.select_nth_unstable_by(neighbours - 1, nearer);
        others.truncate(neighbours);
        others.sort_by(nearer);
        links.extend(
            (1..).zip(others).map(|(rank, (_, step))| (row, (row + step) % count, 1.0 / (rank as f32 * total))),
        );
    }
    links
}

/// With q = 1 / (1 + d²) for each point at distance d: Σ q² times the way from it, and Σ q.
#[multiversion(targets("x86_64+avx2+fma", "aarch64+neon"))]
fn repulsion(x: f32, y: f32, xs: &[f32], ys: &[f32]) -> (Point, f32) {
    let (mut across, mut down, mut nearness) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
    for (xs, ys) in xs.as_chunks::<LANES>().0.iter().zip(ys.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            let (dx, dy) = (x - xs[lane], y - ys[lane]);
            let q = 1.0 / (1.0 + dx * dx + dy * dy);
            across[lane] += q * (q * dx);
            down[lane] += q * (q * dy);
            nearness[lane] += q;
        }
    }
    (Point::new(across.iter().sum(), down.iter().sum()), nearness.iter().sum())
}
