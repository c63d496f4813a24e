//! What the vectors say of each cluster: its telling words, its typical documents, and which of
//! its texts to read.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use crate::kernels::documents::Documents;
use crate::kernels::members::Members;
use crate::kernels::ranking::largest_first;
use crate::kernels::weighting::Weighting;
use crate::text::PAIR_MARK;

/// Enough to leave ten keywords once numbers and boilerplate have gone.
const WORDS: usize = 40;
/// Examples are chosen among this many typical documents, found among `MAX_COMPARED`.
const TYPICAL: usize = 15;
const MAX_COMPARED: usize = 400;
/// About how many tokens are read in one run, in one cluster, and in one text.
const RUN_TOKENS: usize = 80_000;
const CLUSTER_TOKENS: std::ops::RangeInclusive<usize> = 500..=5000;
const TEXT_TOKENS: usize = 100;
const MAX_TEXTS: usize = 120;

pub struct TellingWord {
    pub column: usize,
    /// The share of the cluster's documents that hold it.
    pub share: f32,
    pub weight: f32,
}

/// A document and its copies in one cluster.
pub struct Copies {
    pub rows: Vec<usize>,
}

#[derive(Default)]
pub struct Profile {
    pub size: usize,
    /// Best first.
    pub words: Vec<TellingWord>,
    /// A random sample.
    pub sample: Vec<Copies>,
    /// Best first, with how typical each is.
    pub typical: Vec<(Copies, f32)>,
}

pub struct Profiles {
    pub documents: Arc<Documents>,
    pub clusters: Vec<Profile>,
}

impl Profiles {
    /// The `Word`s whose spellings are wanted.
    pub fn words(&self) -> BTreeSet<i64> {
        self.clusters.iter().flat_map(|it| &it.words).map(|word| self.documents.words[word.column].word).collect()
    }

    /// The `Doc`s whose texts are wanted, each with the first row of its copies.
    pub fn sample(&self) -> BTreeSet<(i64, usize)> {
        let wanted = self.clusters.iter().flat_map(|it| it.sample.iter().chain(it.typical.iter().map(|it| &it.0)));
        wanted
            .flat_map(|copies| copies.rows.iter().map(|&row| (self.documents.docs[row].doc, copies.rows[0])))
            .collect()
    }
}

pub fn profile(shared: Arc<Documents>, members: &Members) -> Profiles {
    let documents = &*shared;
    let (weighting, groups) = (Weighting::tf_idf(documents), members.groups());
    let budget = (RUN_TOKENS / groups.len().max(1)).clamp(*CLUSTER_TOKENS.start(), *CLUSTER_TOKENS.end());
    let profiles = groups.par_iter().map(|rows| {
        if rows.is_empty() {
            return Profile::default();
        }
        // Rows stand in the order of a hash, so the first are a random sample.
        let distinct = rows.chunk_by(|&a, &b| documents.docs[a].fingerprint == documents.docs[b].fingerprint);
        let distinct: Vec<_> = distinct.take(MAX_COMPARED).collect();
        let mut tokens = 0;
        let sample = distinct.iter().take(MAX_TEXTS).take_while(|copies| {
            tokens += (2 * documents.docs[copies[0]].length as usize).min(TEXT_TOKENS);
            tokens <= budget
        });
        Profile {
            size: rows.len(),
            words: telling_words(documents, rows),
            sample: sample.map(|copies| Copies { rows: copies.to_vec() }).collect(),
            typical: typical(documents, &weighting, &distinct),
        }
    });
    Profiles { clusters: profiles.collect(), documents: shared }
}

/// A word weighs p · ln(p / q), where p and q are its shares of the documents inside and outside.
/// A little of p is added, which decides where there is no outside.
fn telling_words(documents: &Documents, rows: &[usize]) -> Vec<TellingWord> {
    let mut inside = vec![0_u32; documents.words.len()];
    for &row in rows {
        documents.counts.row(row).indices.iter().for_each(|&word| inside[word as usize] += 1);
    }
    let share = |column: usize| inside[column] as f32 / rows.len() as f32;
    let held = (0..inside.len()).filter(|&column| inside[column] > 0);
    let scored = held.filter(|&column| !documents.words[column].stem.contains(PAIR_MARK)).map(|column| {
        let outside = documents.words[column].df.saturating_sub(inside[column]) as f32;
        let (p, q) = (share(column), (outside + 0.5) / (documents.len() - rows.len() + 1) as f32);
        (column, p * ((p / q).ln().max(0.0) + 0.05))
    });
    let best = largest_first(scored.collect(), WORDS).into_iter();
    best.map(|(column, weight)| TellingWord { column, share: share(column), weight }).collect()
}

/// The documents nearest the mean of the others. That measure favours the longest and the very
/// shortest, so a document loses by how far its length is from the median.
fn typical(documents: &Documents, weighting: &Weighting, distinct: &[&[usize]]) -> Vec<(Copies, f32)> {
    let mut sum = vec![0.0; documents.words.len()];
    let weigh = |copies: &&[usize]| {
        let counts = documents.counts.row(copies[0]);
        let mut weights = vec![0.0; counts.len()];
        weighting.weigh(counts, &mut weights);
        counts
            .indices
            .iter()
            .zip(&weights)
            .for_each(|(&word, weight)| sum[word as usize] += weight * copies.len() as f32);
        (counts.indices, weights)
    };
    let vectors: Vec<_> = distinct.iter().map(weigh).collect();

    let length = |at: usize| documents.docs[distinct[at][0]].length;
    let mut lengths: Vec<_> = (0..distinct.len()).map(length).collect();
    let median = *lengths.select_nth_unstable(distinct.len() / 2).1 as f32;
    let scored = vectors.iter().enumerate().map(|(at, (words, weights))| {
        let nearness: f32 =
            words.iter().zip(weights).map(|(&word, weight)| (sum[word as usize] - weight) * weight).sum();
        let ratio = length(at) as f32 / median;
        (at, (nearness.max(0.0) + 1e-3) * ratio.min(1.0 / ratio).sqrt())
    });
    let best = largest_first(scored.collect(), TYPICAL).into_iter();
    best.map(|(at, score)| (Copies { rows: distinct[at].to_vec() }, score)).collect()
}
