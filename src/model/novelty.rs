//! Finds a new topic: documents that are alike, of which far too many are recent for chance.
//!
//! A low score does not reveal one, since its documents fit some old cluster well enough. So the
//! search starts from the words that recent documents use unduly, and grows a group around each.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::kernels::documents::Documents;
use crate::kernels::members::Members;
use crate::kernels::ranking::largest_first;
use crate::kernels::weighting::Weighted;

const SEED_WORDS: usize = 24;
const ROUNDS: usize = 4;
const PROFILE_WORDS: usize = 250;
/// A word tells of a group once it is this many times as heavy there as in the corpus.
const TELLING_LIFT: f32 = 5.0;
/// The odds that a topic's document is recent must be this many times the corpus's. Below that, an
/// old topic has merely grown.
const LEAST_ODDS_RATIO: f64 = 5.0;

#[derive(Default)]
pub struct Topic {
    /// The log-likelihood ratio of its share of recent documents, against chance.
    pub evidence: f64,
    /// Rows, old and recent, with their scores; the most typical first.
    pub rows: Vec<(usize, f32)>,
    /// Columns, the most telling first.
    pub words: Vec<usize>,
}

struct Search<'a> {
    weights: &'a Weighted,
    /// Whether each row is recent; `None` leaves it out.
    recent: Vec<Option<bool>>,
    recent_count: usize,
    count: usize,
    /// Each word's mean weight.
    means: Vec<f32>,
}

/// The best topic, where cluster 1 of `ages` holds the recent documents and cluster 0 the old.
pub fn new_topic(documents: &Documents, weights: &Weighted, ages: &Members) -> Topic {
    // Copies count once, and as old if any is: a repeated text is no topic.
    let all: Vec<_> = (0..documents.len()).collect();
    let copies: Vec<_> = all.chunk_by(|_, &next| documents.is_copy(next)).collect();
    let mut recent = vec![None; documents.len()];
    for rows in &copies {
        recent[rows[0]] = rows.iter().filter_map(|&row| ages.cluster(row)).min().map(|age| age == 1);
    }
    let search = Search {
        weights,
        recent_count: recent.iter().filter(|&&age| age == Some(true)).count(),
        count: recent.iter().flatten().count(),
        means: weights.by_word().rows().map(|row| row.values.iter().sum::<f32>() / documents.len() as f32).collect(),
        recent,
    };

    let topics: Vec<_> = search.seed_words().into_par_iter().map(|word| search.grow(word)).collect();
    let best = topics.into_iter().reduce(|best, topic| if topic.evidence > best.evidence { topic } else { best });
    let mut topic = best.unwrap_or_default();
    let with_copies = |&(first, score): &(usize, f32)| {
        (first..documents.len())
            .take_while(move |&row| row == first || documents.is_copy(row))
            .map(move |row| (row, score))
    };
    topic.rows = topic.rows.iter().flat_map(with_copies).collect();
    topic
}

impl Search<'_> {
    /// Half the G statistic of a group of `size` documents with `recent` recent ones; 0 unless
    /// their odds are `odds_ratio` times the others'.
    fn evidence(&self, recent: usize, size: usize, odds_ratio: f64) -> f64 {
        let [recent, size, all_recent, all] = [recent, size, self.recent_count, self.count].map(|count| count as f64);
        if recent * (all - size - (all_recent - recent)) <= odds_ratio * (size - recent) * (all_recent - recent) {
            return 0.0;
        }
        let x_ln_x = |x: f64| if x > 0.0 { x * x.ln() } else { 0.0 };
        let fit = |some: f64, of: f64| x_ln_x(some) + x_ln_x(of - some) - x_ln_x(of);
        fit(recent, size) + fit(all_recent - recent, all - size) - fit(all_recent, all)
    }

    fn seed_words(&self) -> Vec<usize> {
        let undue = self.weights.by_word().rows().enumerate().map(|(word, holders)| {
            let ages = holders.iter().filter_map(|(row, _)| self.recent[row]);
            let (recent, size) = ages.fold((0, 0), |(recent, size), age| (recent + usize::from(age), size + 1));
            (word, if recent >= 2 { self.evidence(recent, size, 1.0) as f32 } else { 0.0 })
        });
        let undue = undue.filter(|&(_, evidence)| evidence > 0.0).collect();
        largest_first(undue, SEED_WORDS).into_iter().map(|(word, _)| word).collect()
    }

    /// Ranks all documents by their likeness to the recent ones of the group, takes as the next
    /// group the head of that ranking with the most evidence, and repeats.
    fn grow(&self, word: usize) -> Topic {
        let mut topic = Topic { rows: self.weights.by_word().row(word).iter().collect(), ..Topic::default() };
        for _ in 0..ROUNDS {
            let group = topic.rows.iter().map(|&(row, _)| row).filter(|&row| self.recent[row] == Some(true));
            let (words, mut rows) = self.rank(&group.collect::<Vec<_>>());
            let (mut recent, mut best) = (0, (0.0, 0));
            for (size, &(row, score)) in (1..).zip(&rows) {
                recent += usize::from(self.recent[row] == Some(true));
                let is_tied = rows.get(size).is_some_and(|next| next.1 == score);
                if self.recent[row] == Some(true) && !is_tied {
                    let evidence = self.evidence(recent, size, LEAST_ODDS_RATIO);
                    best = if evidence > best.0 { (evidence, size) } else { best };
                }
            }
            rows.truncate(best.1);
            topic = Topic { evidence: best.0, rows, words };
        }
        topic
    }

    /// A group's telling words, and the documents that have most of them. A member is left out of
    /// its own score, so that it has no edge over an old document.
    fn rank(&self, group: &[usize]) -> (Vec<usize>, Vec<(usize, f32)>) {
        if group.len() < 2 {
            return Default::default();
        }
        let (mut sums, mut is_member) = (HashMap::<usize, f32>::default(), vec![false; self.recent.len()]);
        for &row in group {
            is_member[row] = true;
            self.weights.by_doc.row(row).iter().for_each(|(word, weight)| *sums.entry(word).or_default() += weight);
        }
        let worth = |word: usize, sum: f32, size: usize| {
            let mean = sum.max(0.0) / size as f32;
            mean * (mean / (TELLING_LIFT * self.means[word]).max(1e-20)).ln_1p()
        };
        let telling = sums.iter().map(|(&word, &sum)| (word, worth(word, sum, group.len()))).collect();
        let telling = largest_first(telling, PROFILE_WORDS);

        let mut scores = vec![0.0; self.recent.len()];
        for &(word, whole) in &telling {
            for (row, weight) in self.weights.by_word().row(word).iter() {
                scores[row] +=
                    weight * if is_member[row] { worth(word, sums[&word] - weight, group.len() - 1) } else { whole };
            }
        }
        let scored = scores.into_iter().enumerate().filter(|&(row, score)| score > 1e-6 && self.recent[row].is_some());
        (telling.into_iter().map(|(word, _)| word).collect(), largest_first(scored.collect(), 3 * self.recent_count))
    }
}
