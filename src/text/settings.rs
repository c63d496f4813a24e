//! All that a tokeniser depends on. It is stored as JSON, in the corpus and in each model.

use serde::Deserialize;

use super::language::Language;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stemming {
    Root,
    Inflectional,
    None,
}

#[derive(Deserialize)]
#[serde(default)]
pub struct Settings {
    /// One name, or several with commas between them, the main one first.
    pub language: String,
    pub stemming: Stemming,
    pub stop_words: bool,
    /// Whether numbers are counted.
    pub numbers: bool,
    /// Whether two words side by side also count as a third.
    pub pairs: bool,
    pub stop_list: Vec<String>,
    pub phrases: Vec<String>,
    /// Each is a text, and the one that it counts as.
    pub synonyms: Vec<(String, String)>,
    /// If there are any, nothing else is counted.
    pub terms: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            language: Language::english().name.into(),
            stemming: Stemming::Root,
            stop_words: true,
            numbers: true,
            pairs: false,
            stop_list: Vec::new(),
            phrases: Vec::new(),
            synonyms: Vec::new(),
            terms: Vec::new(),
        }
    }
}

impl Settings {
    /// What an English corpus starts with.
    pub fn english() -> Self {
        Self { stop_list: Language::english().stop_words().map(String::from).collect(), ..Self::default() }
    }
}
