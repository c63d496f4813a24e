//! Puts documents in a model's components, and anchors those that the scorer alone would misplace.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::{Model, Scratch};
use crate::kernels::documents::Documents;
use crate::kernels::members::Members;
use crate::kernels::simd::{largest, vectorised};

/// A document's two best components, with their scores.
#[derive(Clone, Copy)]
pub struct Placement {
    pub best: (u32, f32),
    pub second: Option<(u32, f32)>,
}

/// A placement for each row of a `Documents`.
pub struct Placements {
    pub rows: Vec<Placement>,
    pub sizes: Vec<usize>,
}

impl Placement {
    #[inline(always)]
    fn among(scores: &mut [f32]) -> Self {
        let (best, score) = largest(scores);
        scores[best] = f32::NEG_INFINITY;
        let (second, second_score) = largest(scores);
        Self { best: (best as u32, score), second: (scores.len() > 1).then_some((second as u32, second_score)) }
    }
}

impl Placements {
    /// Each document wholly in its best component.
    pub fn members(&self) -> Members {
        Members::hard(self.sizes.len(), self.rows.iter().map(|row| Some(row.best.0 as usize)), 0.0)
    }
}

impl Model {
    pub(super) fn check_words(&self, documents: &Documents) -> Result<()> {
        ensure!(
            documents.words.len() == self.vocabulary.stems.len(),
            "the documents are not in the model's vocabulary"
        );
        Ok(())
    }

    /// Maps each document's scores, in parallel.
    fn map_scores<T: Send>(&self, documents: &Documents, map: impl Fn(&mut [f32]) -> T + Sync) -> Result<Vec<T>> {
        self.check_words(documents)?;
        let rows = documents.counts.rows().zip(&documents.docs);
        let mapped = rows.map_init(Scratch::default, |scratch, (counts, document)| {
            vectorised(
                #[inline(always)]
                || map(self.scores(document, counts, scratch)),
            )
        });
        Ok(mapped.collect())
    }

    pub fn place(&self, documents: &Documents) -> Result<Placements> {
        let rows = self.map_scores(documents, Placement::among)?;
        let mut sizes = vec![0; self.components()];
        rows.iter().for_each(|row| sizes[row.best.0 as usize] += 1);
        Ok(Placements { rows, sizes })
    }

    /// The same model, anchored so that it places each document where `members` has it. Copies
    /// follow the first of them.
    pub fn following(&self, documents: &Documents, members: &Members) -> Result<Self> {
        ensure!(
            members.rows.len() == documents.len() && members.k <= self.components(),
            "the memberships do not fit the model"
        );
        let mut model = self.clone();
        let placed = self.place(documents)?;
        for row in (0..documents.len()).filter(|&row| !documents.is_copy(row)) {
            if let Some(wanted) = members.cluster(row).filter(|&wanted| wanted != placed.rows[row].best.0 as usize) {
                model.anchors.insert(documents.docs[row].fingerprint, wanted as u32);
            }
        }
        Ok(model)
    }

    /// The same model, with each empty component anchored to the document that loses least by
    /// moving there, as long as another cluster can spare one.
    pub fn filled(&self, documents: &Documents, placed: &Placements) -> Result<Self> {
        let fits = placed.rows.len() == documents.len() && placed.sizes.len() == self.components();
        ensure!(fits, "the placements do not fit the model");
        let mut model = self.clone();
        let mut movable: Vec<_> = (0..documents.len()).filter(|&row| !documents.is_copy(row)).collect();
        let home = |row: usize| placed.rows[row].best.0 as usize;
        let mut distinct = vec![0; placed.sizes.len()];
        movable.iter().for_each(|&row| distinct[home(row)] += 1);

        // A few components at a time, so that memory does not grow with documents × k.
        let empty: Vec<_> = (0..distinct.len()).filter(|&component| distinct[component] == 0).collect();
        for group in empty.chunks(16) {
            let scores = self
                .map_scores(documents, |scores| group.iter().map(|&component| scores[component]).collect::<Vec<_>>())?;
            for (column, &component) in group.iter().enumerate() {
                let loss = |row: usize| placed.rows[row].best.1 - scores[row][column];
                let spare = movable.iter().copied().enumerate().filter(|&(_, row)| distinct[home(row)] > 1);
                let Some((at, row)) = spare.min_by(|a, b| loss(a.1).total_cmp(&loss(b.1))) else { return Ok(model) };
                movable.remove(at);
                distinct[home(row)] -= 1;
                model.anchors.insert(documents.docs[row].fingerprint, component as u32);
            }
        }
        Ok(model)
    }
}
