//! Scores any text with a stored model.

use anyhow::{Context, Result};

use super::clusters::{Choice, Numbering};
use super::{Model, Scratch};
use crate::kernels::documents::{Document, fingerprint, stem_hash};
use crate::kernels::sparse::SparseRow;
use crate::text::Tokenizer;

/// A model, and the tokeniser that its documents went through.
pub struct Predictor {
    pub model: Model,
    tokenizer: Tokenizer,
}

impl Predictor {
    pub fn new(model: Model) -> Result<Self> {
        let settings = model.vocabulary.tokenizer.as_deref();
        let settings = settings.context("this run was fitted to vectors without text, so it cannot read a text")?;
        Ok(Self { tokenizer: Tokenizer::from_json(settings)?, model })
    }

    /// Every cluster, best first; none if the model has nothing to place `text` by.
    pub fn predict(&self, text: &str, embedding: Option<&[f32]>, numbering: &Numbering) -> Result<Vec<Choice>> {
        let stems = self.tokenizer.stem_counts(text);
        let known = stems.iter().filter_map(|(stem, count)| Some((self.model.vocabulary.position(stem)?, *count)));
        let (indices, values): (Vec<_>, Vec<_>) = known.unzip();
        let fingerprint = fingerprint(stems.iter().map(|(stem, count)| (stem_hash(stem), *count)));
        let mut document = Document { fingerprint, length: stems.len() as u32, ..Document::default() };
        let counts = SparseRow { indices: &indices, values: &values };
        let mut is_recognised = !counts.is_empty();
        if let Some((embedded, embedding)) = self.model.embedded().zip(embedding) {
            document = embedded.space.embed(&document, embedding)?;
            is_recognised = embedded.recognises(&document, counts);
        }
        if !is_recognised {
            return Ok(Vec::new());
        }
        let mut ranked = numbering.ranked(self.model.scores(&document, counts, &mut Scratch::default()));

        // A query that sorts by score must find the text's own cluster first, even in a tie.
        if let [best, others @ ..] = &mut ranked[..] {
            others.iter_mut().for_each(|other| other.score = other.score.min(best.score.next_down()));
        }
        Ok(ranked)
    }
}
