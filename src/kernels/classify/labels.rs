//! Which documents teach, and which are asked about.

use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::kernels::documents::Documents;
use crate::kernels::members::{Members, SHARES, Share, Shares};

/// Each labelled `Doc` with its labels.
#[derive(Default)]
pub struct LabelList(pub HashMap<i64, Vec<String>>);

/// The labels of a matrix's rows.
pub struct Labels {
    /// Sorted. A topic is a position here.
    pub names: Vec<String>,
    /// For each row, in rising order. An unlabelled row has none.
    pub topics: Vec<Vec<usize>>,
    /// Whether any row has more than one.
    pub several: bool,
    /// The labelled rows in a seeded order, each with the fold that holds it out, if any does.
    dealt: Vec<(usize, Option<usize>)>,
}

/// The rows that teach, and those whose topics are wanted.
pub struct Split {
    pub labels: Arc<Labels>,
    pub taught: Vec<usize>,
    pub asked: Vec<usize>,
}

impl Labels {
    pub fn new(documents: &Documents, list: &LabelList, folds: usize, seed: i64) -> Self {
        let given = || documents.docs.iter().map(|document| list.0.get(&document.doc).map_or(&[][..], Vec::as_slice));
        let mut names: Vec<_> = given().flatten().cloned().collect();
        names.sort_unstable();
        names.dedup();
        let numbered = |labels: &[String]| {
            let mut topics: Vec<_> = labels.iter().filter_map(|label| names.binary_search(label).ok()).collect();
            topics.sort_unstable();
            topics.dedup();
            topics
        };
        let topics: Vec<_> = given().map(numbered).collect();
        let dealt = deal(documents, &topics, names.len(), folds, seed);
        Self { several: topics.iter().any(|topics| topics.len() > 1), names, topics, dealt }
    }

    /// Holds out one fold. With none, every labelled row teaches and the others are asked about.
    pub fn split(self: Arc<Self>, fold: Option<usize>) -> Split {
        let rows = |held: bool| {
            let dealt = self.dealt.iter().filter(move |(_, own)| (fold.is_some() && *own == fold) == held);
            dealt.map(|&(row, _)| row).collect()
        };
        let unlabelled = || (0..self.topics.len()).filter(|&row| self.topics[row].is_empty()).collect();
        Split { taught: rows(false), asked: if fold.is_some() { rows(true) } else { unlabelled() }, labels: self }
    }
}

/// Deals each topic's documents to the folds in turn. Copies share a fold, or one would give the
/// other away. A topic's only example is never held out, since nothing would be left to teach it.
fn deal(
    documents: &Documents,
    topics: &[Vec<usize>],
    topic_count: usize,
    folds: usize,
    seed: i64,
) -> Vec<(usize, Option<usize>)> {
    let draw = |row: usize| xxh3_64_with_seed(&documents.docs[row].fingerprint.to_le_bytes(), seed as u64);
    let mut rows: Vec<_> = (0..topics.len()).filter(|&row| !topics[row].is_empty()).collect();
    rows.sort_by_cached_key(|&row| (draw(row), &topics[row]));

    let mut by_topic = vec![Vec::new(); topic_count];
    for copies in rows.chunk_by(|&a, &b| draw(a) == draw(b)) {
        by_topic[topics[copies[0]][0]].push(copies);
    }
    let mut fold_of = vec![None; topics.len()];
    let testable = by_topic.iter().filter(|examples| examples.len() > 1).flatten();
    for (fold, copies) in (0..folds).cycle().zip(testable) {
        copies.iter().for_each(|&row| fold_of[row] = Some(fold));
    }
    rows.iter().map(|&row| (row, fold_of[row])).collect()
}

impl Split {
    pub fn topic_count(&self) -> usize {
        self.labels.names.len()
    }

    /// The taught rows of each topic.
    pub fn examples(&self) -> Vec<Vec<usize>> {
        let mut examples = vec![Vec::new(); self.topic_count()];
        for &row in &self.taught {
            self.labels.topics[row].iter().for_each(|&topic| examples[topic].push(row));
        }
        examples
    }

    /// The taught rows as members of their topics.
    pub fn members(&self) -> Members {
        let mut rows = vec![Shares::default(); self.labels.topics.len()];
        for &row in &self.taught {
            let topics = &self.labels.topics[row];
            for (share, &topic) in rows[row].iter_mut().zip(topics) {
                *share = Share { cluster: topic as u32, weight: 1.0 / topics.len().min(SHARES) as f32 };
            }
        }
        Members { k: self.topic_count(), rows, fit: 0.0 }
    }
}
