//! A cluster's minimum spanning tree under the Jensen–Shannon divergence, by Prim's algorithm.
//!
//! The divergence is ln 2 less an overlap to which only shared words add (CDC paper 2.3). So each
//! document that joins the tree visits just those outside it that share a word, and memory grows
//! with the cluster's words, never with its pairs.

use std::f64::consts::LN_2;
use std::ops::Range;

use foldhash::HashMap;

use crate::kernels::documents::Documents;
use crate::kernels::measures::js_overlap;
use crate::kernels::simd::{largest, ln_in_place};
use crate::kernels::sparse::SparseRow;

pub struct Edge {
    pub row: usize,
    /// The next row on the way to the root.
    pub neighbor: usize,
    pub divergence: f64,
}

/// An edge for each of `rows` but the first in the matrix.
pub fn spanning_tree(documents: &Documents, rows: &[usize]) -> Vec<Edge> {
    const JOINED: f32 = f32::NEG_INFINITY;
    let mut rows = rows.to_vec();
    rows.sort_unstable();
    let counts: Vec<_> = rows.iter().map(|&row| documents.counts.row(row)).collect();
    let mut outside = Outside::new(&counts);
    // For each member outside the tree: its largest overlap with one inside, and with which.
    let (mut closest, mut neighbors) = (vec![0.0; rows.len()], vec![0; rows.len()]);
    let (mut overlaps, mut edges, mut newest) = (vec![0.0; rows.len()], Vec::new(), 0);
    for _ in 1..rows.len() {
        closest[newest] = JOINED;
        outside.take(newest as u32, counts[newest], &mut overlaps);
        for ((closest, neighbor), overlap) in closest.iter_mut().zip(&mut neighbors).zip(&mut overlaps) {
            let is_closer = *overlap > *closest && *closest != JOINED;
            *closest = if is_closer { *overlap } else { *closest };
            *neighbor = if is_closer { newest as u32 } else { *neighbor };
            *overlap = 0.0;
        }
        newest = largest(&closest).0;
        let neighbor = neighbors[newest] as usize;
        let divergence = divergence(counts[newest], counts[neighbor]);
        edges.push(Edge { row: rows[newest], neighbor: rows[neighbor], divergence });
    }
    edges
}

fn probabilities(counts: SparseRow<'_>) -> impl Iterator<Item = (usize, f64)> {
    let total: f64 = counts.values.iter().copied().map(f64::from).sum();
    counts.iter().map(move |(word, count)| (word, f64::from(count) / total))
}

/// In 64-bit floats, to agree with `js_divergence`.
fn divergence(a: SparseRow<'_>, b: SparseRow<'_>) -> f64 {
    let b: HashMap<_, _> = probabilities(b).collect();
    (LN_2 - probabilities(a).filter_map(|(word, p)| Some(js_overlap(p, *b.get(&word)?))).sum::<f64>()).max(0.0)
}

#[derive(Clone, Copy)]
struct Posting {
    member: u32,
    p: f32,
    p_ln_p: f32,
}

/// For each word, the members that hold it and are not yet in the tree.
struct Outside {
    postings: Vec<Posting>,
    words: HashMap<usize, Range<usize>>,
    logarithms: Vec<f32>,
}

impl Outside {
    fn new(members: &[SparseRow<'_>]) -> Self {
        let mut entries = Vec::new();
        for (member, &counts) in (0..).zip(members) {
            let posting =
                |p: f64| Posting { member, p: (p as f32).max(f32::MIN_POSITIVE), p_ln_p: (p * p.ln()) as f32 };
            entries.extend(probabilities(counts).map(|(word, p)| (word, posting(p))));
        }
        entries.sort_by_key(|&(word, _)| word);
        let mut words = HashMap::default();
        for (at, &(word, _)) in entries.iter().enumerate() {
            words.entry(word).or_insert(at..at).end += 1;
        }
        Self { postings: entries.into_iter().map(|(_, posting)| posting).collect(), words, logarithms: Vec::new() }
    }

    /// Takes a member out, and adds twice its overlap with each that is left to `overlaps`.
    fn take(&mut self, member: u32, counts: SparseRow<'_>, overlaps: &mut [f32]) {
        for (word, _) in counts.iter() {
            let Some(range) = self.words.get_mut(&word) else { continue };
            let holders = &mut self.postings[range.clone()];
            let Some(at) = holders.iter().position(|posting| posting.member == member) else { continue };
            holders.swap(0, at);
            range.start += 1;
            let (own, others) = (holders[0], &holders[1..]);
            self.logarithms.clear();
            self.logarithms.extend(others.iter().map(|other| own.p + other.p));
            ln_in_place(&mut self.logarithms);
            for (other, logarithm) in others.iter().zip(&self.logarithms) {
                overlaps[other.member as usize] += (own.p + other.p) * logarithm - own.p_ln_p - other.p_ln_p;
            }
        }
    }
}
