//! The measures that need no labels: silhouettes (thesis 4.6.3) and topic coherence.

use rayon::prelude::*;

use super::members::Members;
use super::order::first_smallest;
use super::sparse::Sparse;
use super::weighting::Weights;

/// A cluster's coherence is that of this many words.
const TOPIC_WORDS: usize = 10;

/// The sum of each cluster's unit vectors. A document's mean cosine with a cluster is its product
/// with that sum over the cluster's size, so no pair of documents need ever be compared.
pub struct ClusterSums {
    sizes: Vec<usize>,
    /// For each word, the clusters that hold it and its sum in each.
    by_word: Vec<Vec<(usize, f64)>>,
}

pub struct Silhouette {
    pub width: f64,
    /// The nearest other cluster.
    pub neighbour: usize,
}

impl ClusterSums {
    pub fn new(weights: &Weights, members: &Members) -> Self {
        let words = (0..weights.documents.by_word().height()).into_par_iter().with_min_len(64);
        let scratch = || vec![0.0; members.k];
        let by_word = words.map_init(scratch, |sums, word| {
            let mut holders = Vec::new();
            for (row, weight) in weights.column(word).filter(|&(_, weight)| weight > 0.0) {
                let Some(cluster) = members.cluster(row) else { continue };
                holders.extend((sums[cluster] == 0.0).then_some(cluster));
                sums[cluster] += weight;
            }
            holders.into_iter().map(|cluster| (cluster, std::mem::take(&mut sums[cluster]))).collect()
        });
        Self { sizes: members.groups().iter().map(Vec::len).collect(), by_word: by_word.collect() }
    }

    /// `None` for a document with no cluster, or where there is no other cluster.
    pub fn silhouettes(&self, weights: &Weights, members: &Members) -> Vec<Option<Silhouette>> {
        let filled: Vec<_> = (0..self.sizes.len()).filter(|&cluster| self.sizes[cluster] > 0).collect();
        let silhouette = |products: &mut Vec<f64>, row| {
            let own = members.cluster(row)?;
            products.fill(0.0);
            for (word, weight) in weights.row(row) {
                self.by_word[word].iter().for_each(|&(cluster, sum)| products[cluster] += weight * sum);
                products[own] -= weight * weight;
            }
            let mean_diss = |cluster: usize, size: usize| 1.0 - products[cluster] / size as f64;
            let mut others = filled.iter().copied().filter(|&cluster| cluster != own);
            let place = first_smallest(others.clone().map(|cluster| mean_diss(cluster, self.sizes[cluster])))?;
            let neighbour = others.nth(place)?;
            let (a, b) = (mean_diss(own, self.sizes[own] - 1).max(0.0), mean_diss(neighbour, self.sizes[neighbour]));
            // Between copies, a and b are both rounding errors.
            let width = if self.sizes[own] == 1 || a.max(b) < 1e-12 { 0.0 } else { (b.max(0.0) - a) / a.max(b) };
            Some(Silhouette { width, neighbour })
        };
        let rows = (0..members.rows.len()).into_par_iter().with_min_len(64);
        rows.map_init(|| vec![0.0; self.sizes.len()], silhouette).collect()
    }

    /// For each cluster, the mean NPMI of the pairs of its heaviest words (Bouma, 2009). `None` for
    /// a cluster with fewer than two words.
    pub fn coherences(&self, weights: &Weights) -> Vec<Option<f64>> {
        let mut topics = vec![Vec::new(); self.sizes.len()];
        for (word, sums) in self.by_word.iter().enumerate() {
            sums.iter().for_each(|&(cluster, sum)| topics[cluster].push((word, sum)));
        }
        let by_word = weights.documents.by_word();
        let coherence = |mut topic: Vec<(usize, f64)>| {
            topic.sort_by(|a, b| b.1.total_cmp(&a.1));
            topic.truncate(TOPIC_WORDS);
            let pairs = (0..topic.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
            let scores: Vec<_> = pairs.map(|(a, b)| npmi(by_word, topic[a].0, topic[b].0)).collect();
            (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
        };
        topics.into_par_iter().map(coherence).collect()
    }
}

/// From −1, for words that no document holds together, to 1, for words that are never apart.
fn npmi(by_word: &Sparse, a: usize, b: usize) -> f64 {
    let (a, b) = (by_word.row(a).indices, by_word.row(b).indices);
    let (rarer, commoner) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let together = rarer.iter().filter(|row| commoner.binary_search(row).is_ok()).count();
    let log_share = |count: usize| (count as f64 / by_word.width() as f64).ln();
    match together {
        0 => -1.0,
        _ if together == by_word.width() => 1.0,
        _ => (log_share(a.len()) + log_share(b.len())) / log_share(together) - 1.0,
    }
}
