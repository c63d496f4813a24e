//! Measures on single sparse vectors, in 64-bit floats and natural logarithms.

use anyhow::{Result, ensure};

/// Words and their weights, in the order of the words, each word once.
#[derive(Default)]
pub struct WordVector(Vec<(i64, f64)>);

impl WordVector {
    /// The weights of a repeated word add up.
    pub fn new(mut entries: Vec<(i64, f64)>) -> Result<Self> {
        entries.sort_by_key(|&(word, _)| word);
        entries.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
            next.0 == kept.0
        });
        ensure!(entries.iter().all(|(_, weight)| weight.is_finite()), "a vector's weights must be finite");
        entries.retain(|&(_, weight)| weight != 0.0);
        Ok(Self(entries))
    }

    pub fn entries(&self) -> &[(i64, f64)] {
        &self.0
    }

    fn weights(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|&(_, weight)| weight)
    }

    pub fn weight(&self, word: i64) -> Option<f64> {
        self.0.binary_search_by_key(&word, |&(word, _)| word).ok().map(|at| self.0[at].1)
    }

    /// The two weights of each word that both hold. It costs little more than the shorter vector.
    fn shared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (f64, f64)> {
        let swapped = self.0.len() > other.0.len();
        let (short, long) = if swapped { (other, self) } else { (self, other) };
        short.0.iter().filter_map(move |&(word, a)| long.weight(word).map(|b| if swapped { (b, a) } else { (a, b) }))
    }

    /// The sum that makes it a distribution; `None` if it is empty.
    fn total(&self) -> Result<Option<f64>> {
        ensure!(self.weights().all(|weight| weight > 0.0), "a distribution cannot have a negative weight");
        Ok((!self.0.is_empty()).then(|| self.weights().sum()))
    }
}

/// 0 if either vector is empty.
pub fn cosine(a: &WordVector, b: &WordVector) -> f64 {
    let length = |vector: &WordVector| vector.weights().map(|weight| weight * weight).sum::<f64>().sqrt();
    let lengths = length(a) * length(b);
    if lengths > 0.0 { (a.shared(b).fold(0.0, |sum, (a, b)| sum + a * b) / lengths).clamp(-1.0, 1.0) } else { 0.0 }
}

pub fn entropy(a: &WordVector) -> Result<Option<f64>> {
    Ok(a.total()?.map(|total| a.weights().map(|weight| weight / total).fold(0.0, |sum, p| sum - p * p.ln())))
}

/// What a word with probabilities p and q takes from the largest divergence, ln 2.
#[inline]
pub fn js_overlap(p: f64, q: f64) -> f64 {
    ((p + q) * (p + q).ln() - p * p.ln() - q * q.ln()) / 2.0
}

/// By the theorem in section 2.3 of the CDC paper, only the shared words count.
pub fn js_divergence(a: &WordVector, b: &WordVector) -> Result<Option<f64>> {
    Ok(a.total()?.zip(b.total()?).map(|(a_total, b_total)| {
        let overlap: f64 = a.shared(b).map(|(p, q)| js_overlap(p / a_total, q / b_total)).sum();
        (std::f64::consts::LN_2 - overlap).max(0.0)
    }))
}

/// Σ count · ln probability: −∞ if a counted word has no probability.
pub fn log_prob(counts: &WordVector, probability_of: impl Fn(i64) -> Option<f64>) -> Result<f64> {
    counts.0.iter().try_fold(0.0, |sum, &(word, count)| {
        let probability = probability_of(word).unwrap_or(0.0);
        ensure!(count > 0.0 && probability >= 0.0, "counts and probabilities cannot be negative");
        Ok(sum + count * probability.ln())
    })
}

/// ln Σ exp(x), without overflow.
#[derive(Default)]
pub struct LogSumExp(Option<f64>);

impl LogSumExp {
    pub fn add(&mut self, x: f64) {
        self.0 = Some(self.0.map_or(x, |sum| {
            let (high, low) = (sum.max(x), sum.min(x));
            if high.is_infinite() { high } else { high + (low - high).exp().ln_1p() }
        }));
    }

    pub fn value(&self) -> Option<f64> {
        self.0
    }
}
