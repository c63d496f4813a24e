//! Rows with their scores, best first. Most callers read a few, so the rest are sorted on demand.

use multiversion::multiversion;

/// How many are sorted for the first reader.
const FIRST_PAGE: usize = 32;
const BLOCK: usize = u32::BITS as usize;

#[derive(Clone, Copy)]
pub struct Hit {
    pub row: u32,
    /// Never negative.
    pub score: f32,
}

impl Hit {
    /// Lower is better. A tie goes to the first row, and rows are in an order of content alone.
    fn rank(&self) -> u64 {
        u64::from(!self.score.to_bits()) << 32 | u64::from(self.row)
    }
}

#[derive(Default)]
pub struct Hits {
    hits: Vec<Hit>,
    sorted: usize,
}

impl Hits {
    /// The rows whose scores are above zero.
    pub fn from_scores(scores: &[f32]) -> Self {
        Self { hits: positive(scores), sorted: 0 }
    }

    pub fn in_order(hits: Vec<Hit>) -> Self {
        Self { sorted: hits.len(), hits }
    }

    pub fn len(&self) -> usize {
        self.hits.len()
    }

    pub fn unordered(&self) -> &[Hit] {
        &self.hits
    }

    /// The best `count`, or as many as there are.
    pub fn best(&mut self, count: usize) -> &[Hit] {
        let count = count.min(self.len());
        if count > self.sorted {
            let end = if count <= FIRST_PAGE { FIRST_PAGE.min(self.len()) } else { self.len() };
            if end < self.len() {
                self.hits.select_nth_unstable_by_key(end, Hit::rank);
            }
            self.hits[self.sorted..end].sort_unstable_by_key(Hit::rank);
            self.sorted = end;
        }
        &self.hits[..count]
    }
}

/// Most scores are zero, and a mask passes over a block of them in a few instructions.
#[multiversion(targets("x86_64+avx2+fma", "aarch64+neon"))]
fn positive(scores: &[f32]) -> Vec<Hit> {
    let mut hits = Vec::new();
    let (blocks, rest) = scores.as_chunks::<BLOCK>();
    let mut last = [0.0; BLOCK];
    last[..rest.len()].copy_from_slice(rest);
    for (first, block) in (0..).step_by(BLOCK).zip(blocks.iter().chain([&last])) {
        let mut mask = (0..BLOCK).fold(0_u32, |mask, at| mask | u32::from(block[at] > 0.0) << at);
        while mask != 0 {
            let at = mask.trailing_zeros();
            hits.push(Hit { row: first + at, score: block[at as usize] });
            mask &= mask - 1;
        }
    }
    hits
}

impl FromIterator<(usize, f32)> for Hits {
    fn from_iter<I: IntoIterator<Item = (usize, f32)>>(scores: I) -> Self {
        Self { hits: scores.into_iter().map(|(row, score)| Hit { row: row as u32, score }).collect(), sorted: 0 }
    }
}
