//! A fitted model: all that is needed to score a document, with nothing else from the database.

mod blob;
pub mod clusters;
pub mod contexts;
mod edits;
pub mod embedded;
pub mod linear;
pub mod novelty;
mod placement;
pub mod predictor;
pub mod run;
mod scale;
pub mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::kernels::documents::{Document, Documents};
use crate::kernels::simd::largest;
use crate::kernels::sparse::SparseRow;
use edits::Edits;
pub use placement::Placements;
use scale::Scale;

/// How a model scores. Blobs store the variant by position, so add new ones at the end.
#[derive(Serialize, Deserialize)]
pub enum Scorer {
    Linear(linear::Linear),
    Contexts(contexts::Contexts),
    Embedded(embedded::Embedded),
}

#[derive(Serialize, Deserialize)]
pub struct Vocabulary {
    /// The tokeniser's settings as JSON; `None` for a corpus without text.
    pub tokenizer: Option<String>,
    /// Sorted.
    pub stems: Vec<String>,
    /// How many documents held each word when the model was fitted, and how many there were.
    pub frequencies: Vec<u32>,
    pub documents: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    pub vocabulary: Arc<Vocabulary>,
    pub scorer: Arc<Scorer>,
    scale: Scale,
    edits: Edits,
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

impl Scorer {
    fn components(&self) -> usize {
        match self {
            Self::Linear(linear) => linear.components(),
            Self::Contexts(contexts) => contexts.components(),
            Self::Embedded(embedded) => embedded.components(),
        }
    }

    #[inline(always)]
    fn score<'a>(&self, document: &Document, counts: SparseRow<'_>, scratch: &'a mut Scratch) -> &'a mut [f32] {
        match self {
            Self::Linear(linear) => linear.score(counts, scratch),
            Self::Contexts(contexts) => contexts.score(counts, scratch),
            Self::Embedded(embedded) => embedded.score(document, counts, scratch),
        }
        &mut scratch.scores[..self.components()]
    }
}

impl Vocabulary {
    pub fn position(&self, stem: &str) -> Option<u32> {
        self.stems.binary_search_by(|known| known.as_str().cmp(stem)).ok().map(|at| at as u32)
    }

    /// The share of a document's words that other documents vouch for. Without it, a stray would
    /// score high for matching nothing but itself.
    fn support(&self, document: &Document, words: impl Iterator<Item = u32>) -> f32 {
        let vouched = |word: u32| 1.0 - 0.9 / self.frequencies[word as usize].max(1) as f32;
        let support = words.map(vouched).sum::<f32>() / document.length.max(1) as f32;
        // An embedding ties a document to others that share none of its words.
        if document.point.is_some() { (1.0 + support) / 2.0 } else { support }
    }
}

impl Model {
    pub fn new(documents: &Documents, tokenizer: Option<String>, scorer: Arc<Scorer>) -> Self {
        let (stems, frequencies) = documents.words.iter().map(|word| (word.stem.clone(), word.df)).unzip();
        let vocabulary = Arc::new(Vocabulary { tokenizer, stems, frequencies, documents: documents.len() as u32 });
        let scale = Scale::of(&scorer, documents);
        Self { vocabulary, scorer, scale, edits: Edits::default(), anchors: BTreeMap::new() }
    }

    pub fn components(&self) -> usize {
        self.scorer.components() + self.edits.components()
    }

    /// The document's score for each component; the highest is the one that it belongs to.
    /// `counts` holds its words that are in the vocabulary.
    #[inline(always)]
    pub fn scores<'a>(&self, document: &Document, counts: SparseRow<'_>, scratch: &'a mut Scratch) -> &'a mut [f32] {
        if self.edits.is_empty() {
            let support = self.vocabulary.support(document, counts.indices.iter().copied());
            self.scale.apply(self.scorer.score(document, counts, scratch), support);
        } else {
            scratch.scores = self.edited_scores(document, counts, scratch);
        }
        let scores = &mut scratch.scores[..self.components()];
        if let Some(&component) = self.anchors.get(&document.fingerprint) {
            promote(scores, component as usize);
        }
        scores
    }
}

/// Makes a component the best by shrinking the others, so that its own score stays honest.
fn promote(scores: &mut [f32], component: usize) {
    let (best, top) = largest(scores);
    if best != component {
        let own = scores[component].max(1e-6);
        let factor = 0.9999 * own / top.max(own);
        scores.iter_mut().for_each(|score| *score *= factor);
        scores[component] = own;
    }
}
