//! How often each spelling of one word has been seen, as in `WordText.Spellings`: a JSON object
//! from spelling to count, or the count alone where `WordText.Text` is the only spelling.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Spellings<'a>(Vec<(Cow<'a, str>, u64)>);

impl<'a> Spellings<'a> {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn add(&mut self, spelling: impl Into<Cow<'a, str>>, uses: u64) {
        let spelling = spelling.into();
        match self.0.binary_search_by(|(known, _)| known.cmp(&spelling)) {
            Ok(at) => self.0[at].1 = self.0[at].1.saturating_add(uses),
            Err(at) => self.0.insert(at, (spelling, uses)),
        }
    }

    /// Adds a row's `Text` and `Spellings`. A cell that a user has spoilt adds nothing.
    pub fn add_stored(&mut self, text: Cow<'a, str>, stored: &str) {
        match stored.parse() {
            Ok(uses) => self.add(text, uses),
            Err(_) => {
                let counts: BTreeMap<String, u64> = serde_json::from_str(stored).unwrap_or_default();
                counts.into_iter().for_each(|(spelling, uses)| self.add(spelling, uses));
            }
        }
    }

    pub fn encode(&self) -> String {
        if let [(_, uses)] = self.0[..] {
            return uses.to_string();
        }
        serde_json::to_string(&self.0.iter().cloned().collect::<BTreeMap<_, _>>()).unwrap_or_default()
    }

    /// Ties go to the shorter spelling, then the earlier in the alphabet.
    pub fn commonest(&self) -> &str {
        let best = self.0.iter().min_by_key(|(spelling, uses)| (Reverse(*uses), spelling.len()));
        best.map_or("", |(spelling, _)| spelling)
    }
}
