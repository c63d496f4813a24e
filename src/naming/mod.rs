//! What tells a cluster from the others: its keywords and its typical documents.

use rayon::prelude::*;

use crate::kernels::documents::Documents;
use crate::kernels::members::Members;
use crate::kernels::weighting::Weighting;

const KEYWORDS: usize = 10;
const EXAMPLES: usize = 5;

pub struct Description {
    /// Columns of the documents' matrix with their weights, best first.
    pub keywords: Vec<(usize, f32)>,
    /// Rows, the most typical first.
    pub examples: Vec<usize>,
}

/// One for each cluster.
pub struct Descriptions(pub Vec<Description>);

pub fn describe(documents: &Documents, members: &Members) -> Descriptions {
    let weighting = Weighting::tf_idf(documents);
    let describe = |rows: &Vec<usize>| Description {
        keywords: keywords(documents, rows),
        examples: examples(documents, &weighting, rows),
    };
    Descriptions(members.groups().par_iter().map(describe).collect())
}

fn best_first(mut scored: Vec<(usize, f32)>, count: usize) -> Vec<(usize, f32)> {
    let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if scored.len() > count {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
    }
    scored.sort_by(order);
    scored
}

/// A word weighs p · ln(p / q), where p and q are its shares of the documents inside and outside.
fn keywords(documents: &Documents, rows: &[usize]) -> Vec<(usize, f32)> {
    let mut inside = vec![0_u32; documents.words.len()];
    rows.iter().flat_map(|&row| documents.counts.row(row).indices).for_each(|&word| inside[word as usize] += 1);
    let scored = inside.iter().enumerate().filter(|&(_, &count)| count > 0).map(|(word, &count)| {
        let p = count as f32 / rows.len() as f32;
        let q = ((documents.words[word].df - count) as f32 + 0.5) / (documents.len() - rows.len() + 1) as f32;
        (word, p * (p / q).ln_1p())
    });
    best_first(scored.collect(), KEYWORDS)
}

/// The documents nearest the cluster's mean, without copies.
fn examples(documents: &Documents, weighting: &Weighting, rows: &[usize]) -> Vec<usize> {
    let weighed = |row: usize| {
        let counts = documents.counts.row(row);
        let mut weights = vec![0.0; counts.len()];
        weighting.weigh(counts, &mut weights);
        counts.indices.iter().map(|&word| word as usize).zip(weights)
    };
    let mut sum = vec![0.0; documents.words.len()];
    rows.iter().flat_map(|&row| weighed(row)).for_each(|(word, weight)| sum[word] += weight);
    let distinct = rows.iter().filter(|&&row| !documents.is_copy(row) || row == rows[0]);
    let scored = distinct.map(|&row| (row, weighed(row).map(|(word, weight)| sum[word] * weight).sum()));
    best_first(scored.collect(), EXAMPLES).into_iter().map(|(row, _)| row).collect()
}
