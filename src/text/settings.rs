//! A corpus's tokeniser settings. They are stored as JSON, in the corpus and in each model.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stemming {
    #[default]
    Root,
    None,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub language: String,
    pub stemming: Stemming,
    pub stop_words: bool,
    /// The corpus's `StopWord` rows, sorted.
    pub stop_list: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { language: "english".into(), stemming: Stemming::Root, stop_words: true, stop_list: Vec::new() }
    }
}

pub struct Language {
    pub name: &'static str,
    code: &'static str,
}

const LANGUAGES: &[Language] = &[
    Language { name: "english", code: "en" },
    Language { name: "french", code: "fr" },
    Language { name: "german", code: "de" },
    Language { name: "russian", code: "ru" },
    Language { name: "spanish", code: "es" },
];

pub fn language_named(name: &str) -> Result<&'static Language> {
    let matches = |language: &&Language| [language.name, language.code].iter().any(|n| n.eq_ignore_ascii_case(name));
    LANGUAGES.iter().find(matches).with_context(|| {
        let names: Vec<_> = LANGUAGES.iter().map(|language| language.name).collect();
        format!("there is no language named {name}. The languages are {}", names.join(", "))
    })
}

impl Language {
    pub fn stop_words(&self) -> &'static [&'static str] {
        stop_words::lookup(self.code).unwrap_or_default()
    }
}
