//! What each word of each document weighs in the default EM.

use rayon::prelude::*;

use crate::kernels::dense::BLOCK_ROWS;
use crate::kernels::documents::{Documents, Word};
use crate::kernels::embedded::EmPoints;
use crate::kernels::members::Members;
use crate::kernels::simd::{dot, ln_in_place};
use crate::kernels::sparse::Sparse;
use crate::kernels::weighting::{Local, Scale, Weighted, Weighting, inverse_document_frequencies};

/// x and b: every document weighs 1, and `background` is the corpus's own distribution of words.
pub struct EmData {
    pub weights: Weighted,
    pub background: Vec<f32>,
    pub points: Option<EmPoints>,
}

/// g. Common words say more about a document's topic than their log-lift alone gives them credit
/// for, and in a small corpus two documents share a rare word mostly by chance.
fn word_factors(documents: &Documents) -> Vec<f32> {
    let doubt = (3500.0 / documents.len() as f32).min(5.0);
    let factor = |(idf, word): (f32, &Word)| idf.max(0.7).powf(-0.2) * word.df as f32 / (word.df as f32 + doubt);
    inverse_document_frequencies(documents).into_iter().zip(&documents.words).map(factor).collect()
}

/// I: how far each word's spread over the clusters is from the documents' own, as a Kullback–Leibler
/// divergence. A rare word is shrunk toward telling nothing.
fn word_information(documents: &Documents, weights: &Sparse, members: &Members) -> Vec<f32> {
    const DOUBT: f32 = 10.0;
    let (sums, sizes) = (members.word_sums(weights), members.sizes());
    let total: f64 = sizes.iter().sum();
    let priors: Vec<_> = sizes.iter().map(|size| ((size / total) as f32).max(1e-9)).collect();
    let words = documents.words.par_iter().with_min_len(BLOCK_ROWS).enumerate();
    let information = words.map_init(Default::default, |(spread, lifts): &mut (Vec<_>, Vec<_>), (row, word)| {
        let trust = word.df as f32 / (word.df as f32 + DOUBT);
        let scale = trust / sums.row(row).iter().sum::<f32>().max(1e-20);
        spread.clear();
        spread.extend(sums.row(row).iter().zip(&priors).map(|(sum, prior)| scale * sum + (1.0 - trust) * prior));
        lifts.clear();
        lifts.extend(spread.iter().zip(&priors).map(|(share, prior)| share / prior));
        ln_in_place(lifts);
        dot(spread, lifts).max(0.0)
    });
    information.collect()
}

impl EmData {
    pub fn new(documents: &Documents) -> Self {
        Self::with_factors(documents, word_factors(documents))
    }

    /// The same documents, with more weight on the words that tell the clusters of `members` apart.
    pub fn focused(&self, documents: &Documents, members: &Members) -> Self {
        let information = word_information(documents, &self.weights.by_doc, members);
        let factors = word_factors(documents).into_iter().zip(information);
        Self::with_factors(documents, factors.map(|(factor, told)| factor * (0.65 + told).powi(2)).collect())
    }

    fn with_factors(documents: &Documents, global: Vec<f32>) -> Self {
        Self::weighted(documents, Weighting { local: Local::Sublinear, global, scale: Scale::UnitSum })
    }

    pub fn weighted(documents: &Documents, weighting: Weighting) -> Self {
        let (weights, n) = (weighting.apply(documents), documents.len() as f32);
        let background = weights.by_doc.column_sums().iter().map(|sum| (sum / n).max(1e-20)).collect();
        Self { weights, background, points: EmPoints::of(documents) }
    }
}
