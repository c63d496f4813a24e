//! The steps of spherical k-means (Dhillon and Modha, 2001).

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;

use super::dense::Dense;
use super::members::Members;
use super::random;
use super::simd::{LANES, largest};
use super::vectors::Vectors;

/// A column of unit length for each cluster.
pub struct Centres(pub Dense);

/// Greedy k-means++ (Arthur and Vassilvitskii, 2007): each seed is the best of a few candidates,
/// drawn in proportion to their distance from the seeds so far.
pub fn seed_centres(vectors: &Vectors, k: usize, seed: i64) -> Centres {
    let mut generator = random(seed);
    let mut distances = vec![2.0_f32; vectors.len()];
    let mut seeds = Vec::new();
    while seeds.len() < k {
        // No distance is left once every distinct point is a seed.
        let Ok(by_distance) = WeightedIndex::new(&distances) else { break };
        let candidates: Vec<_> = by_distance.sample_iter(&mut generator).take(LANES).collect();
        let shortened = vectors.map_products(&vectors.as_columns(&candidates), |row, cosines| -> [f32; LANES] {
            std::array::from_fn(|candidate| (1.0 - cosines[candidate]).clamp(0.0, distances[row]))
        });
        let mut gains = [0.0; LANES];
        shortened.iter().for_each(|row| gains.iter_mut().zip(row).for_each(|(gain, distance)| *gain -= distance));
        // The first seed is the first draw: the best one would always be near the mean.
        let best = if seeds.is_empty() { 0 } else { largest(&gains).0 };
        distances.iter_mut().zip(&shortened).for_each(|(distance, row)| *distance = row[best]);
        distances[candidates[best]] = 0.0;
        seeds.push(candidates[best]);
    }
    seeds.resize(k, 0);
    Centres(vectors.as_columns(&seeds))
}

/// Each point joins the centre with the largest cosine. The fit is the mean of those cosines.
pub fn nearest_centres(vectors: &Vectors, centres: &Centres) -> Members {
    let nearest = vectors.map_products(
        &centres.0,
        #[inline(always)]
        |_, cosines| largest(cosines),
    );
    let fit = nearest.iter().map(|&(_, cosine)| f64::from(cosine)).sum::<f64>() / nearest.len().max(1) as f64;
    Members::hard(centres.0.width(), nearest.iter().map(|&(cluster, _)| Some(cluster)), fit)
}

/// Each cluster's sum, at unit length.
pub fn mean_centres(vectors: &Vectors, members: &Members) -> Centres {
    let mut sums = vectors.cluster_sums(members);
    let mut squares = vec![0.0; members.k];
    for row in 0..sums.height() {
        squares.iter_mut().zip(sums.row(row)).for_each(|(square, sum)| *square += sum * sum);
    }
    let factors: Vec<_> =
        squares.iter().map(|&square: &f32| if square > 0.0 { square.sqrt().recip() } else { 0.0 }).collect();
    for row in 0..sums.height() {
        sums.row_mut(row).iter_mut().zip(&factors).for_each(|(sum, factor)| *sum *= factor);
    }
    Centres(sums)
}
