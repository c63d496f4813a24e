//! The tree in which a run's clusters merge: average linkage on the cosines of their centres.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::clusters::{Assignments, Numbering};
use crate::kernels::documents::Documents;
use crate::kernels::ranking::largest_first;
use crate::kernels::weighting::Weighting;

/// The distances take memory in the square of the number of clusters.
const MAX_CLUSTERS: usize = 2000;
/// A centre is the heaviest words of a sample, so that its cost does not grow with its cluster.
const CENTRE_DOCUMENTS: usize = 200;
const CENTRE_WORDS: usize = 300;

pub struct Node {
    /// A cluster's number, or −n for the nth merge.
    pub node: i64,
    pub parent: Option<i64>,
    pub distance: f32,
    pub clusters: Vec<u32>,
}

/// The mean of some rows at unit length, as words in rising order and their weights.
pub fn centre(documents: &Documents, weighting: &Weighting, rows: &[usize]) -> Vec<(u32, f32)> {
    let (mut sums, mut weights) = (HashMap::<usize, f32>::default(), Vec::new());
    for &row in rows.iter().step_by(rows.len().div_ceil(CENTRE_DOCUMENTS).max(1)) {
        let counts = documents.counts.row(row);
        weights.resize(counts.len(), 0.0);
        weighting.weigh(counts, &mut weights);
        counts
            .indices
            .iter()
            .zip(&weights)
            .for_each(|(&word, weight)| *sums.entry(word as usize).or_default() += weight);
    }
    let mut centre = largest_first(Vec::from_iter(sums), CENTRE_WORDS);
    centre.sort_unstable_by_key(|&(word, _)| word);
    let length = centre.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt().max(1e-20);
    centre.into_iter().map(|(word, weight)| (word as u32, weight / length)).collect()
}

/// The leaves, then the merges in their order. Past `MAX_CLUSTERS` there is no tree.
pub fn merge_tree(documents: &Documents, assigned: &Assignments, numbering: &Numbering) -> Vec<Node> {
    let mut groups: BTreeMap<_, _> = numbering.clusters().map(|cluster| (cluster, Vec::new())).collect();
    for (row, (best, _)) in assigned.0.iter().enumerate() {
        groups.entry(best.cluster).or_default().push(row);
    }
    if !(1..=MAX_CLUSTERS).contains(&groups.len()) {
        return Vec::new();
    }
    let (clusters, groups): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
    let weighting = Weighting::tf_idf(documents);
    let centres: Vec<_> = groups.par_iter().map(|rows| centre(documents, &weighting, rows)).collect();

    let distances_onward = |first: usize| {
        let mut dense = vec![0.0; documents.words.len()];
        centres[first].iter().for_each(|&(word, weight)| dense[word as usize] = weight);
        centres[first + 1..].iter().map(move |other| {
            (1.0 - other.iter().map(|&(word, weight)| weight * dense[word as usize]).sum::<f32>()).max(0.0)
        })
    };
    let mut distances: Vec<_> = (0..centres.len()).into_par_iter().flat_map_iter(distances_onward).collect();

    let leaf = |&cluster: &u32| Node { node: cluster.into(), parent: None, distance: 0.0, clusters: vec![cluster] };
    let mut nodes: Vec<_> = clusters.iter().map(leaf).collect();
    for (count, step) in (1..).zip(kodama::linkage(&mut distances, clusters.len(), kodama::Method::Average).steps()) {
        let mut clusters = Vec::new();
        for child in [step.cluster1, step.cluster2] {
            nodes[child].parent = Some(-count);
            clusters.extend(&nodes[child].clusters);
        }
        nodes.push(Node { node: -count, parent: None, distance: step.dissimilarity, clusters });
    }
    nodes
}
