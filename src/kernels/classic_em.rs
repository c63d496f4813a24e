//! The steps of the thesis's EM (4.5), in 64-bit floats. `sql/thesis/em.sql` is the same in SQL.

use rayon::prelude::*;

use super::measures::LogSumExp;
use super::members::Members;
use super::order::{first_smallest, shuffled};
use super::weighting::Weights;

/// Shuffles the documents, and deals them out in turn.
pub fn deal(count: usize, k: usize, seed: i64) -> Members {
    let mut clusters = vec![None; count];
    shuffled(count, seed).into_iter().enumerate().for_each(|(turn, row)| clusters[row] = Some(turn % k));
    Members::hard(k, clusters, 0.0)
}

pub struct Cluster {
    pub documents: usize,
    /// ln P(c), by equation 4.8.
    pub log_prior: f64,
    /// The sum of its documents' weights.
    pub words: f64,
}

pub fn clusters(weights: &Weights, members: &Members) -> Vec<Cluster> {
    let groups = members.groups();
    let total = (groups.len() + groups.iter().map(Vec::len).sum::<usize>()) as f64;
    let cluster = |rows: &Vec<usize>| Cluster {
        documents: rows.len(),
        log_prior: ((1 + rows.len()) as f64 / total).ln(),
        words: rows.iter().map(|&row| weights.row(row).map(|(_, weight)| weight).sum::<f64>()).sum(),
    };
    groups.par_iter().map(cluster).collect()
}

/// The words that some document holds: all of them, unless the documents were truncated.
pub fn vocabulary(weights: &Weights) -> Vec<usize> {
    let totals = weights.documents.counts.column_sums();
    (0..totals.len()).filter(|&word| totals[word] > 0.0).collect()
}

/// The parameters θ.
pub struct NaiveBayes {
    pub clusters: Vec<Cluster>,
    pub vocabulary: Vec<usize>,
    /// For each word, its weight in each cluster.
    counts: Vec<f64>,
    /// For each word, ln P(w | c) in each cluster.
    log_probabilities: Vec<f64>,
}

impl NaiveBayes {
    pub fn counts(&self, word: usize) -> &[f64] {
        &self.counts[word * self.clusters.len()..][..self.clusters.len()]
    }

    pub fn log_probabilities(&self, word: usize) -> &[f64] {
        &self.log_probabilities[word * self.clusters.len()..][..self.clusters.len()]
    }

    /// ln P(θ) under the Dirichlet prior with α = 2, less its constant.
    fn log_prior(&self) -> f64 {
        let words = self.vocabulary.iter().map(|&word| self.log_probabilities(word).iter().sum::<f64>());
        words.chain(self.clusters.iter().map(|cluster| cluster.log_prior)).sum()
    }
}

/// Equations 4.7 and 4.8.
pub fn m_step(weights: &Weights, members: &Members) -> NaiveBayes {
    let (clusters, vocabulary) = (clusters(weights, members), vocabulary(weights));
    let k = clusters.len();
    let log_totals: Vec<_> = clusters.iter().map(|cluster| (vocabulary.len() as f64 + cluster.words).ln()).collect();
    let mut counts = vec![0.0; weights.documents.words.len() * k];
    let mut log_probabilities = counts.clone();
    let words = counts.par_chunks_mut(k).zip(log_probabilities.par_chunks_mut(k)).with_min_len(64);
    words.enumerate().for_each(|(word, (counts, logs))| {
        for (row, weight) in weights.column(word) {
            if let Some(cluster) = members.cluster(row) {
                counts[cluster] += weight;
            }
        }
        (0..k).for_each(|cluster| logs[cluster] = counts[cluster].ln_1p() - log_totals[cluster]);
    });
    NaiveBayes { clusters, vocabulary, counts, log_probabilities }
}

/// Each document's likeliest cluster, by equation 4.9. The fit is equation 4.10 for `model`.
pub fn e_step(weights: &Weights, model: &NaiveBayes) -> Members {
    let rows = (0..weights.documents.len()).into_par_iter().with_min_len(64);
    let scored = rows.map_init(Vec::new, |scores, row| {
        scores.clear();
        scores.extend(model.clusters.iter().map(|cluster| cluster.log_prior));
        for (word, weight) in weights.row(row) {
            scores.iter_mut().zip(model.log_probabilities(word)).for_each(|(score, log)| *score += weight * log);
        }
        let mut likelihood = LogSumExp::default();
        scores.iter().for_each(|&score| likelihood.add(score));
        (first_smallest(scores.iter().map(|score| -score)), likelihood.value().unwrap_or_default())
    });
    let (clusters, likelihoods): (Vec<_>, Vec<_>) = scored.unzip();
    Members::hard(model.clusters.len(), clusters, model.log_prior() + likelihoods.iter().sum::<f64>())
}
