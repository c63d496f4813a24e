//! How often each spelling of one word has been seen, as in `WordText.Spellings`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Spellings(BTreeMap<String, u64>);

impl Spellings {
    pub fn add(&mut self, spelling: &str, uses: u64) {
        let total = self.0.entry(spelling.into()).or_default();
        *total = total.saturating_add(uses);
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(spelling, &uses)| self.add(spelling, uses));
    }

    /// Ties go to the shorter spelling, then the earlier.
    pub fn commonest(&self) -> Option<&str> {
        let best = self.0.iter().min_by_key(|&(spelling, &uses)| (std::cmp::Reverse(uses), spelling.len()));
        best.map(|(spelling, _)| spelling.as_str())
    }
}
