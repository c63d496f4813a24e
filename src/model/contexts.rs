//! Scores by Jensen–Shannon divergence from each context.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Scratch;
use crate::kernels::sparse::SparseRow;

#[derive(Serialize, Deserialize)]
pub enum Contexts {}

impl Contexts {
    pub fn components(&self) -> usize {
        match *self {}
    }

    pub fn score(&self, _: SparseRow<'_>, _: &mut Scratch) {
        match *self {}
    }

    pub fn check(&self, _: usize) -> Result<()> {
        match *self {}
    }
}
