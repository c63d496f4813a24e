//! Which clusters each document belongs to, and by how much.

use rayon::prelude::*;

use super::dense::Dense;
use super::sampled_row;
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

    /// The entropy of the clusters' sizes: what it takes to say which cluster a document is in.
    pub fn entropy(&self) -> f64 {
        let shares = self.sizes().into_iter().map(|size| size / self.rows.len() as f64);
        shares.filter(|&p| p > 0.0).fold(0.0, |sum, p| sum - p * p.ln())
    }

    /// From a sample's rows to all `total` rows. Those outside the sample are in no cluster.
    pub fn spread(&self, total: usize) -> Self {
        let mut rows = vec![Shares::default(); total];
        self.rows.iter().enumerate().for_each(|(at, &shares)| rows[sampled_row(at, self.rows.len(), total)] = shares);
        Self { rows, ..*self }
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
    pub fn word_sums(&self, by_doc: &Sparse) -> Dense {
        // Both ways add in the same order. A cluster at a time is quicker, until turning its sums
        // round costs more than adding them up.
        if self.k * by_doc.width() <= 2 * by_doc.entries() {
            return self.sums_by_cluster(by_doc).transposed();
        }
        let by_word = by_doc.transposed();
        Dense::from_rows(by_word.height(), self.k, |word, sums| {
            for (doc, weight) in by_word.row(word).iter() {
                used(&self.rows[doc]).for_each(|(cluster, share)| sums[cluster] += weight * share);
            }
        })
    }

    fn sums_by_cluster(&self, by_doc: &Sparse) -> Dense {
        let mut holders = vec![Vec::new(); self.k];
        for (doc, shares) in (0_u32..).zip(&self.rows) {
            used(shares).for_each(|(cluster, share)| holders[cluster].push((doc, share)));
        }
        Dense::from_rows(self.k, by_doc.width(), |cluster, sums| {
            for &(doc, share) in &holders[cluster] {
                by_doc.row(doc as usize).iter().for_each(|(word, weight)| sums[word] += weight * share);
            }
        })
    }
}
