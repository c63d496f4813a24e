//! Some documents' counts in a model's vocabulary, kept between rounds so that they are tokenised once.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::kernels::documents::{Document, Documents};
use crate::kernels::em::EmData;
use crate::kernels::sparse::Sparse;
use crate::kernels::weighting::Weighting;

#[derive(Serialize, Deserialize)]
pub struct Block {
    /// The model's, so that every block weighs words alike.
    weighting: Weighting,
    /// Each document's columns and counts.
    rows: Vec<Vec<(u32, f32)>>,
}

impl Block {
    pub fn new(documents: &Documents, weighting: Weighting) -> Self {
        let rows = documents.counts.rows().map(|row| row.iter().map(|(word, count)| (word as u32, count)).collect());
        Self { weighting, rows: rows.collect() }
    }

    pub fn weights(self) -> Result<EmData> {
        let words = self.weighting.global.len();
        let fits = |row: &Vec<(u32, f32)>| !row.is_empty() && row.iter().all(|&(word, _)| (word as usize) < words);
        ensure!(self.rows.iter().all(fits), "the documents are not in the model's vocabulary");
        let lengths: Vec<_> = self.rows.iter().map(Vec::len).collect();
        let counts = Sparse::from_rows(words, &lengths, |row, entries| entries.extend(&self.rows[row]));
        // Weighing reads the counts alone.
        let unnamed = vec![Document::default(); lengths.len()];
        Ok(EmData::weighted(&Documents::new(unnamed, Vec::new(), counts), self.weighting))
    }
}
