//! From counts to weights: a function of the count, times a factor for the word, scaled by row.

mod scheme;

use serde::{Deserialize, Serialize};

use super::documents::Documents;
use super::simd::{ln_in_place, vectorised};
use super::sparse::{Sparse, SparseRow};
pub use scheme::{Scheme, Weights, truncated};

// Models store these two by position, so add variants at the end.

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Local {
    /// 1 + ln count.
    Sublinear,
    Count,
    Boolean,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Scale {
    UnitLength,
    UnitSum,
    None,
    /// By the largest count, and by the largest factor of any of its words (thesis 3.5.3).
    ByLargest,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Weighting {
    pub local: Local,
    /// A positive factor for each word.
    pub global: Vec<f32>,
    pub scale: Scale,
}

/// Documents' weights.
pub struct Weighted {
    pub weighting: Weighting,
    pub by_doc: Sparse,
}

impl Weighted {
    pub fn by_word(&self) -> &Sparse {
        self.by_doc.transposed()
    }
}

impl Local {
    fn of_all(self, counts: &[f32], weights: &mut [f32]) {
        vectorised(
            #[inline(always)]
            || weights.iter_mut().zip(counts).for_each(|(weight, &count)| *weight = self.of(count)),
        );
    }

    #[inline(always)]
    pub fn of(self, count: f32) -> f32 {
        match self {
            Self::Sublinear => sublinear(count),
            Self::Count => count,
            Self::Boolean => 1.0,
        }
    }
}

/// 1 + ln count; below 1, where that would turn negative, the count itself.
#[inline(always)]
fn sublinear(count: f32) -> f32 {
    let mut logarithm = [count];
    ln_in_place(&mut logarithm);
    if count <= 1.0 { count } else { 1.0 + logarithm[0] }
}

/// ln((n + 1) / df): the added 1 leaves some weight on a word that every document holds.
pub fn inverse_document_frequencies(documents: &Documents) -> Vec<f32> {
    documents.words.iter().map(|word| ((documents.len() + 1) as f64 / f64::from(word.df.max(1))).ln() as f32).collect()
}

impl Weighting {
    /// Sublinear TF-IDF at unit length.
    pub fn tf_idf(documents: &Documents) -> Self {
        Self { local: Local::Sublinear, global: inverse_document_frequencies(documents), scale: Scale::UnitLength }
    }

    /// Writes one document's weights.
    pub fn weigh(&self, counts: SparseRow<'_>, weights: &mut [f32]) {
        self.local.of_all(counts.values, weights);
        weights.iter_mut().zip(counts.indices).for_each(|(weight, &word)| *weight *= self.global[word as usize]);
        let wide = weights.iter().map(|&weight| f64::from(weight));
        let size = match self.scale {
            Scale::UnitLength => wide.map(|weight| weight * weight).sum::<f64>().sqrt(),
            Scale::UnitSum => wide.sum(),
            Scale::None => 1.0,
            Scale::ByLargest => {
                let factor = counts.iter().map(|(word, _)| self.global[word]).fold(0.0, f32::max);
                f64::from(factor * counts.values.iter().copied().fold(0.0, f32::max))
            }
        };
        let factor = if size > 1e-36 { (1.0 / size) as f32 } else { 0.0 };
        weights.iter_mut().for_each(|weight| *weight *= factor);
    }

    pub fn apply(self, documents: &Documents) -> Weighted {
        let by_doc = documents.counts.map_rows(|_, counts, weights| self.weigh(counts, weights));
        Weighted { weighting: self, by_doc }
    }
}
