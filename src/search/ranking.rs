//! Scores every document of an index against a query's words, or against another document.

use foldhash::HashMap;

use super::hits::{Hit, Hits};
use super::index::Index;
use super::partition::Partition;
use crate::kernels::simd::largest;

/// A query's columns in the index, with their counts.
type Query = [(usize, f32)];

fn bm25_idf(index: &Index, word: usize) -> f32 {
    let (n, df) = (index.len() as f32, index.documents.words[word].df as f32);
    ((n - df + 0.5) / (df + 0.5)).ln_1p()
}

/// Okapi BM25, with its usual constants.
pub fn bm25(index: &Index, query: &Query) -> Vec<f32> {
    const K1: f32 = 1.2;
    const B: f32 = 0.75;
    let mut scores = vec![0.0; index.len()];
    let per_word = K1 * B / index.mean_length;
    for &(word, repeats) in query {
        let weight = repeats * bm25_idf(index, word) * (K1 + 1.0);
        for (row, count) in index.documents.by_word().row(word).iter() {
            scores[row] += weight * count / (count + K1 * (1.0 - B) + per_word * index.lengths[row]);
        }
    }
    scores
}

/// The paper's cluster-based search: every document of each cluster that holds a word of the
/// query. A cluster scores Σ idf(w) · p(w | cluster), and so does each of its documents.
pub fn by_cluster(index: &Index, query: &Query, partition: &Partition) -> Hits {
    let mut sums = vec![0.0; partition.clusters.len() + 1];
    for &(word, repeats) in query {
        let weight = f64::from(repeats * bm25_idf(index, word));
        for (row, count) in index.documents.by_word().row(word).iter() {
            sums[partition.places[row] as usize] += weight * f64::from(count);
        }
    }
    let scores: Vec<_> =
        partition.clusters.iter().zip(sums).map(|(cluster, sum)| (sum / cluster.length) as f32).collect();
    let keyword = bm25(index, query);
    let mut hits = Vec::with_capacity(index.len());
    for &Hit { row: place, score } in Hits::from_scores(&scores).best(usize::MAX) {
        // Within a cluster, those that hold the words come first, and then the typical ones.
        let rows = partition.clusters[place as usize].rows.iter().copied();
        let mut matches: Hits = rows.clone().map(|row| (row, keyword[row])).filter(|hit| hit.1 > 0.0).collect();
        hits.extend(matches.best(usize::MAX).iter().map(|hit| Hit { score, ..*hit }));
        hits.extend(rows.filter(|&row| keyword[row] == 0.0).map(|row| Hit { row: row as u32, score }));
    }
    Hits::in_order(hits)
}

/// The default: a document's own BM25 score, its likeness to the best matches, and its cluster's
/// mean score. Each runs from 0 to 1 before it is weighted.
pub fn mixed(index: &Index, query: &Query, partition: Option<&Partition>) -> Hits {
    const KEYWORD: f32 = 0.35;
    const LIKENESS: f32 = 0.55;
    const CLUSTER: f32 = 0.1;

    let mut matches = Hits::from_scores(&bm25(index, query));
    let Some(top) = matches.best(1).first().map(|hit| hit.score) else { return matches };
    let mut likenesses = cosines(index, feedback_words(index, &mut matches));
    let alike = Hits::from_scores(&likenesses);
    let per_likeness = LIKENESS / alike.unordered().iter().map(|hit| hit.score).fold(f32::MIN_POSITIVE, f32::max);
    let means = partition.map(|partition| (partition, cluster_means(partition, &matches, CLUSTER)));
    let related = |row: usize, likeness: f32| {
        let mean = means.as_ref().map_or(0.0, |(partition, means)| means[partition.places[row] as usize]);
        per_likeness * likeness + mean
    };

    let mut scores = Vec::with_capacity(matches.len() + alike.len());
    for hit in matches.unordered() {
        let row = hit.row as usize;
        scores.push((row, KEYWORD * hit.score / top + related(row, std::mem::take(&mut likenesses[row]))));
    }
    // A document that lacks the query's words needs more than a good cluster to be listed.
    let others = alike.unordered().iter().map(|hit| hit.row as usize).map(|row| (row, related(row, likenesses[row])));
    scores.extend(others.filter(|&(row, score)| score > CLUSTER && likenesses[row] > 0.0));
    scores.into_iter().collect()
}

/// Rocchio's feedback: the heaviest words in a weighted sum of the best matches.
fn feedback_words(index: &Index, matches: &mut Hits) -> Vec<(usize, f32)> {
    const DOCUMENTS: usize = 10;
    const WORDS: usize = 30;

    let (best, by_doc) = (matches.best(DOCUMENTS), &index.weighted().by_doc);
    let mut sums = HashMap::default();
    sums.reserve(best.iter().map(|hit| by_doc.row(hit.row as usize).len()).sum());
    for hit in best {
        // The cube lets a few clear matches outweigh many doubtful ones.
        let trust = (hit.score / best[0].score).powi(3);
        by_doc.row(hit.row as usize).iter().for_each(|(word, weight)| *sums.entry(word).or_default() += trust * weight);
    }
    let mut words: Hits = sums.into_iter().collect();
    words.best(WORDS).iter().map(|word| (word.row as usize, word.score)).collect()
}

/// The mean score in each cluster, scaled so that the best is `top`; then 0, for documents that have none.
fn cluster_means(partition: &Partition, matches: &Hits, top: f32) -> Vec<f32> {
    /// Each cluster is taken to have this many more documents, so that a tiny one cannot win by luck.
    const UNSEEN: f32 = 5.0;
    let mut sums = vec![0.0; partition.clusters.len() + 1];
    matches.unordered().iter().for_each(|hit| sums[partition.places[hit.row as usize] as usize] += hit.score);
    let means = partition.clusters.iter().zip(sums).map(|(cluster, sum)| sum / (cluster.rows.len() as f32 + UNSEEN));
    let means: Vec<_> = means.chain([0.0]).collect();
    let best = largest(&means).1.max(f32::MIN_POSITIVE);
    means.iter().map(|mean| top * (mean / best)).collect()
}

/// The other documents, by the cosine of their TF-IDF vectors with this one's.
pub fn nearest(index: &Index, row: usize) -> Hits {
    let mut scores = cosines(index, index.weighted().by_doc.row(row).iter());
    scores.iter_mut().for_each(|score| *score = score.min(1.0));
    scores[row] = 0.0;
    Hits::from_scores(&scores)
}

fn cosines(index: &Index, vector: impl IntoIterator<Item = (usize, f32)>) -> Vec<f32> {
    let (by_word, mut scores) = (index.weighted().by_word(), vec![0.0; index.len()]);
    for (word, factor) in vector {
        by_word.row(word).iter().for_each(|(row, weight)| scores[row] += factor * weight);
    }
    scores
}
