//! The arithmetic. Nothing here knows of SQLite.
//!
//! No result depends on the number of threads: work is split by rows or into blocks of a fixed
//! size, and each sum is taken in the order of its rows.

pub mod cdc;
pub mod classic_em;
pub mod classify;
pub mod counts;
pub mod dense;
pub mod documents;
pub mod em;
pub mod embedded;
pub mod evaluate;
pub mod kmeans;
pub mod lsa;
pub mod map;
pub mod measures;
pub mod members;
pub mod order;
pub mod pam;
pub mod ranking;
pub mod simd;
pub mod sparse;
pub mod vectors;
pub mod weighting;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

/// `count` rows out of `total`, evenly spaced. Rows are in the order of a hash, so they are a
/// random sample, and the same one every time.
pub fn sampled_row(position: usize, count: usize, total: usize) -> usize {
    (position as u64 * total as u64 / count as u64) as usize
}

/// A named generator, so that a seed means the same on every platform and in every release.
pub fn random(seed: i64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed as u64)
}
