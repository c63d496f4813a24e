//! A map of the documents. Each cluster is an island with an area in proportion to its size. Alike
//! islands lie near each other, as do alike documents on an island, and no two islands touch.

mod tsne;

use nalgebra::{Matrix2, Vector2};
use rayon::prelude::*;

use super::dense::Dense;
use tsne::tsne;

/// The unit of length gives each document about the area of a unit circle.
pub type Point = Vector2<f32>;

/// The map's width over its height.
const ASPECT: f32 = 1.25;

pub struct Island {
    /// Its documents' rows.
    rows: Vec<usize>,
    centre: Point,
    radius: f32,
}

/// An island for each group of rows that is not empty.
pub fn islands(vectors: &Dense, mut groups: Vec<Vec<usize>>) -> Vec<Island> {
    groups.retain(|rows| !rows.is_empty());
    groups.sort();
    let means = Dense::from_rows(groups.len(), vectors.width(), |group, sums| {
        for &row in &groups[group] {
            sums.iter_mut().zip(vectors.row(row)).for_each(|(sum, value)| *sum += value);
        }
    });
    let neighbours = (groups.len() / 3).clamp(2, 8);
    let centres = whitened(tsne(&means.with_unit_rows(), neighbours, 500));

    // Twice as far apart as they will end, so that they keep their neighbours as they close up.
    let spread = (vectors.height() as f32).sqrt() * 1.5;
    let island = |(rows, centre): (Vec<usize>, Point)| Island {
        radius: (rows.len() as f32).sqrt(),
        centre: Point::new(centre.x * ASPECT, centre.y) * spread,
        rows,
    };
    let mut islands: Vec<_> = groups.into_iter().zip(centres).map(island).collect();
    close_up(&mut islands);
    islands
}

/// Draws the islands toward the middle until only a strait is left between neighbours.
fn close_up(islands: &mut [Island]) {
    const ROUNDS: usize = 300;
    let strait = 2.8 + 0.1 * islands.iter().map(|island| island.radius).sum::<f32>() / islands.len() as f32;
    for round in 0..ROUNDS {
        // The last rounds only push apart.
        let pull = (0.04 - 0.05 * round as f32 / ROUNDS as f32).max(0.0);
        for island in islands.iter_mut() {
            island.centre.component_mul_assign(&Point::new(1.0 - pull / ASPECT.powi(2), 1.0 - pull));
        }
        for first in 1..islands.len() {
            let (earlier, later) = islands.split_at_mut(first);
            earlier.iter_mut().for_each(|other| push_apart(&mut later[0], other, strait));
        }
    }
}

fn push_apart(a: &mut Island, b: &mut Island, strait: f32) {
    let (between, wanted) = (a.centre - b.centre, a.radius + b.radius + strait);
    if between.norm_squared() < wanted * wanted {
        let push = between.try_normalize(1e-6).unwrap_or(Point::x()) * (wanted - between.norm());
        let share = b.radius / (a.radius + b.radius);
        a.centre += push * share;
        b.centre -= push * (1.0 - share);
    }
}

/// The place of each row that is on an island.
pub fn places(vectors: &Dense, islands: &[Island]) -> Vec<(usize, Point)> {
    let place = |island: &Island| {
        let own = Dense::from_rows(island.rows.len(), vectors.width(), |at, cells| {
            cells[..vectors.width()].copy_from_slice(vectors.row(island.rows[at]));
        });
        let points = in_unit_disc(whitened(tsne(&own, 12, 120))).into_iter();
        island.rows.iter().copied().zip(points.map(|point| island.centre + point * island.radius)).collect::<Vec<_>>()
    };
    islands.par_iter().flat_map_iter(place).collect()
}

/// Centres the points, lays their longest axis across, and gives both axes a variance of 1.
fn whitened(points: Vec<Point>) -> Vec<Point> {
    let count = points.len().max(1) as f32;
    let mean = points.iter().sum::<Point>() / count;
    let covariance: Matrix2<f32> = points.iter().map(|point| (point - mean) * (point - mean).transpose() / count).sum();
    let angle = 0.5 * (2.0 * covariance.m12).atan2(covariance.m11 - covariance.m22);
    let axes = [Point::new(angle.cos(), angle.sin()), Point::new(-angle.sin(), angle.cos())];
    // The floor keeps points that lie on a line from being blown apart by rounding.
    let floor = covariance.trace() * 1e-4 + 1e-12;
    let [across, down] = axes.map(|axis| axis / (axis.dot(&(covariance * axis)).max(0.0) + floor).sqrt());
    points.iter().map(|point| Point::new(across.dot(&(point - mean)), down.dot(&(point - mean)))).collect()
}

/// Moves whitened points along their radii, halfway to an even spread, which leaves a ragged coast.
fn in_unit_disc(mut points: Vec<Point>) -> Vec<Point> {
    const FARTHEST: f32 = 2.3;
    let mut order: Vec<_> = (0..points.len()).collect();
    order.sort_by(|&a, &b| points[a].norm().total_cmp(&points[b].norm()));
    for (rank, &at) in order.iter().enumerate() {
        let even = ((rank as f32 + 0.5) / order.len() as f32).sqrt();
        let radius = (even + (points[at].norm() / FARTHEST).min(1.0)) / 2.0;
        points[at] = points[at].try_normalize(1e-6).unwrap_or_default() * radius;
    }
    points
}
