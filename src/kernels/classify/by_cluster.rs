//! The CDC paper's two classifiers (section 2.6), in which a document takes its cluster's topics.

use rayon::prelude::*;

use super::labels::Split;
use super::scores::Scores;
use crate::kernels::cdc::divergence::Distributions;
use crate::kernels::cdc::pooled;
use crate::kernels::documents::Documents;
use crate::kernels::members::Members;

fn spread(split: &Split, members: &Members, by_cluster: &[Vec<f32>]) -> Scores {
    Scores::new(split, |row, scores| {
        if let Some(cluster) = members.cluster(row) {
            scores.copy_from_slice(&by_cluster[cluster]);
        }
    })
}

/// CM1: 1 − JS / ln 2 between a cluster's words and those of each topic's examples.
pub fn nearest_topics(documents: &Documents, split: &Split, members: &Members) -> Scores {
    let topics = Distributions::new(&pooled(documents, &split.examples()), documents.words.len());
    let clusters = pooled(documents, &members.groups());
    let by_cluster = clusters.par_iter().map_init(Vec::new, |spare, cluster| {
        let mut scores = Vec::new();
        topics.score(cluster.row(), spare, &mut scores);
        scores
    });
    spread(split, members, &by_cluster.collect::<Vec<_>>())
}

/// CM2: the share of a cluster's taught documents that have each topic.
pub fn popular_topics(split: &Split, members: &Members) -> Scores {
    let (mut votes, mut voters) = (vec![vec![0.0; split.topic_count()]; members.k], vec![0.0_f32; members.k]);
    for (row, cluster) in split.taught.iter().filter_map(|&row| Some((row, members.cluster(row)?))) {
        split.labels.topics[row].iter().for_each(|&topic| votes[cluster][topic] += 1.0);
        voters[cluster] += 1.0;
    }
    for (votes, voters) in votes.iter_mut().zip(voters) {
        votes.iter_mut().for_each(|votes| *votes /= voters.max(1.0));
    }
    spread(split, members, &votes)
}
