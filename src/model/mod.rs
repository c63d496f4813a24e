//! A fitted model: all that is needed to score a document, with nothing else from the database.

mod blob;
pub mod contexts;
pub mod linear;
mod placement;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::kernels::documents::{Document, Documents};
use crate::kernels::sparse::SparseRow;
pub use placement::Placements;

/// How a model scores. Blobs store the variant by position, so add new ones at the end.
#[derive(Serialize, Deserialize)]
pub enum Scorer {
    Linear(linear::Linear),
    Contexts(contexts::Contexts),
}

#[derive(Serialize, Deserialize)]
pub struct Vocabulary {
    /// The tokeniser's settings as JSON; `None` for a corpus without text.
    pub tokenizer: Option<String>,
    /// Sorted.
    pub stems: Vec<String>,
    /// How many documents held each word when the model was fitted.
    pub frequencies: Vec<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    pub vocabulary: Arc<Vocabulary>,
    pub scorer: Arc<Scorer>,
    /// By fingerprint, documents that belong to a component whatever the scorer says. They fill
    /// clusters that would be empty, and keep predictions equal to stored clusters.
    pub anchors: BTreeMap<u64, u32>,
}

/// Room for scoring, reused from one document to the next.
#[derive(Default)]
pub struct Scratch {
    pub weights: Vec<f32>,
    pub scores: Vec<f32>,
}

impl Model {
    pub fn new(documents: &Documents, tokenizer: Option<String>, scorer: Arc<Scorer>) -> Self {
        let (stems, frequencies) = documents.words.iter().map(|word| (word.stem.clone(), word.df)).unzip();
        Self { vocabulary: Arc::new(Vocabulary { tokenizer, stems, frequencies }), scorer, anchors: BTreeMap::new() }
    }

    pub fn components(&self) -> usize {
        match &*self.scorer {
            Scorer::Linear(linear) => linear.components(),
            Scorer::Contexts(contexts) => contexts.components(),
        }
    }

    /// The document's score for each component; the highest is the one that it belongs to.
    /// `counts` holds its words that are in the vocabulary.
    pub fn scores<'a>(&self, document: &Document, counts: SparseRow<'_>, scratch: &'a mut Scratch) -> &'a mut [f32] {
        match &*self.scorer {
            Scorer::Linear(linear) => linear.score(counts, scratch),
            Scorer::Contexts(contexts) => contexts.score(counts, scratch),
        }
        let scores = &mut scratch.scores[..self.components()];
        let support = self.support(document, counts);
        scores.iter_mut().for_each(|score| *score *= support);
        if let Some(&component) = self.anchors.get(&document.fingerprint) {
            let best = crate::kernels::simd::largest(scores).1;
            scores[component as usize] = best + 1e-6 * best.abs().max(1e-3);
        }
        scores
    }

    /// The share of a document's words that other documents vouch for. Without it, a stray would
    /// score high for matching nothing but itself.
    fn support(&self, document: &Document, counts: SparseRow<'_>) -> f32 {
        let vouched = |(word, _): (usize, f32)| 1.0 - 0.9 / self.vocabulary.frequencies[word].max(1) as f32;
        counts.iter().map(vouched).sum::<f32>() / document.length.max(1) as f32
    }
}
