//! Which clusters each document belongs to, and by how much.

use rayon::prelude::*;

use super::dense::Dense;
use super::sparse::Sparse;

/// A document keeps only its largest memberships, so that cost does not grow with k.
pub const SHARES: usize = 4;

/// A weight of zero marks an unused share.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Share {
    pub cluster: u32,
    pub weight: f32,
}

/// Largest first.
pub type Shares = [Share; SHARES];

#[inline]
pub fn used(shares: &Shares) -> impl Iterator<Item = (usize, f32)> {
    shares.iter().take_while(|share| share.weight > 0.0).map(|share| (share.cluster as usize, share.weight))
}

/// A row for each row of a `Documents`. Clusters count from 0.
pub struct Members {
    pub k: usize,
    pub rows: Vec<Shares>,
    /// How well the step that made these found them to fit; higher is better.
    pub fit: f64,
}

impl Members {
    /// Each document wholly in one cluster, or in none.
    pub fn hard(k: usize, clusters: impl IntoIterator<Item = Option<usize>>, fit: f64) -> Self {
        let shares = |cluster: Option<usize>| {
            let mut shares = Shares::default();
            shares[0] = cluster.map_or(Share::default(), |cluster| Share { cluster: cluster as u32, weight: 1.0 });
            shares
        };
        Self { k, rows: clusters.into_iter().map(shares).collect(), fit }
    }

    pub fn cluster(&self, row: usize) -> Option<usize> {
        used(&self.rows[row]).next().map(|(cluster, _)| cluster)
    }

    /// The rows whose largest share is in each cluster.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.k];
        for row in 0..self.rows.len() {
            if let Some(cluster) = self.cluster(row) {
                groups[cluster].push(row);
            }
        }
        groups
    }

    /// The sum of the shares in each cluster.
    pub fn sizes(&self) -> Vec<f64> {
        let mut sizes = vec![0.0; self.k];
        self.rows.iter().flat_map(used).for_each(|(cluster, weight)| sizes[cluster] += f64::from(weight));
        sizes
    }

    /// The same, but with the memberships of `fixed` for each document that has any there.
    pub fn holding(&self, fixed: &Self) -> Self {
        let rows =
            self.rows.iter().zip(&fixed.rows).map(|(&free, &held)| if held[0].weight > 0.0 { held } else { free });
        Self { k: self.k.max(fixed.k), rows: rows.collect(), fit: self.fit }
    }

    /// The share of documents whose main cluster differs in `other`.
    pub fn moved(&self, other: &Self) -> f64 {
        let pairs = self.rows.par_iter().with_min_len(1 << 14).zip(&other.rows);
        pairs.filter(|(a, b)| a[0].cluster != b[0].cluster).count() as f64 / self.rows.len().max(1) as f64
    }

    /// For each word and cluster, the sum of the word's weights times the documents' shares.
    pub fn word_sums(&self, by_word: &Sparse) -> Dense {
        Dense::from_rows(by_word.height(), self.k, |word, sums| {
            for (doc, weight) in by_word.row(word).iter() {
                // Unused shares add zero, which is quicker than a branch.
                self.rows[doc].iter().for_each(|share| sums[share.cluster as usize] += weight * share.weight);
            }
        })
    }
}
