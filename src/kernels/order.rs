//! The rules for ties and shuffles that the kernels share with the plain-SQL editions.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Values this close are tied, and the first of them wins, so the order in which sums were rounded
/// never decides.
pub const TIE: f64 = 1e-9;

/// The place of the first value that ties with the smallest.
pub fn first_smallest(values: impl Iterator<Item = f64> + Clone) -> Option<usize> {
    let smallest = values.clone().fold(f64::INFINITY, f64::min);
    values.into_iter().position(|value| value <= smallest + TIE)
}

/// A random number that depends on the seed and the position alone.
pub fn seeded_random(seed: i64, position: i64) -> i64 {
    xxh3_64_with_seed(&position.to_le_bytes(), seed as u64) as i64
}

/// The rows from 0 to `count`, in the order of their random numbers. Positions count from 1.
pub fn shuffled(count: usize, seed: i64) -> Vec<usize> {
    let mut rows: Vec<_> = (0..count).collect();
    rows.sort_by_cached_key(|&row| seeded_random(seed, row as i64 + 1));
    rows
}
