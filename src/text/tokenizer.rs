//! Turns each token into a spelling and a stem.

use std::ops::Range;

use anyhow::{Context, Result};
use foldhash::HashSet;
use frostem::Stemmer;
use icu_casemap::CaseMapper;
use icu_normalizer::ComposingNormalizer;

use super::scan::scan;
use super::settings::{Settings, Stemming, language_named};

pub struct Token {
    /// Where it stands in the text.
    pub bytes: Range<usize>,
    pub spelling: String,
    /// `None` for a stop word.
    pub stem: Option<String>,
}

pub struct Tokenizer {
    stemmer: Option<Stemmer>,
    stop_words: HashSet<String>,
}

impl Tokenizer {
    pub fn new(settings: &Settings) -> Result<Self> {
        let language = language_named(&settings.language)?;
        let stemmer = Stemmer::try_from_name(language.name).ok().filter(|_| settings.stemming == Stemming::Root);
        let listed = settings.stop_list.iter().filter(|_| settings.stop_words);
        Ok(Self { stemmer, stop_words: listed.map(|word| fold(&Self::spelling(word.trim())).into_owned()).collect() })
    }

    pub fn from_json(settings: &str) -> Result<Self> {
        Self::new(&serde_json::from_str(settings).context("the tokeniser's settings")?)
    }

    /// A token as people would write it in a name: in lower case, with accents composed.
    pub fn spelling(token: &str) -> String {
        if token.is_ascii() {
            return token.to_ascii_lowercase();
        }
        ComposingNormalizer::new_nfkc().normalize(token).to_lowercase().replace('’', "'")
    }

    /// `None` for a stop word.
    pub fn stem(&self, spelling: &str) -> Option<String> {
        let folded = fold(spelling);
        match &self.stemmer {
            _ if self.stop_words.contains(&*folded) => None,
            Some(stemmer) if !folded.bytes().any(|byte| byte.is_ascii_digit()) => {
                Some(stemmer.stem(&folded).into_owned())
            }
            _ => Some(folded.into_owned()),
        }
    }

    /// Every token of `text`, stop words included.
    pub fn tokens(&self, text: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        scan(text, |bytes| {
            let spelling = Self::spelling(&text[bytes.clone()]);
            tokens.push(Token { bytes, stem: self.stem(&spelling), spelling });
        });
        tokens
    }

    /// Each stem of `text` with its count, sorted by stem.
    pub fn stem_counts(&self, text: &str) -> Vec<(String, f32)> {
        let mut stems: Vec<_> = self.tokens(text).into_iter().filter_map(|token| token.stem).collect();
        stems.sort_unstable();
        stems.chunk_by(|a, b| a == b).map(|run| (run[0].clone(), run.len() as f32)).collect()
    }
}

fn fold(spelling: &str) -> std::borrow::Cow<'_, str> {
    if spelling.is_ascii() { spelling.into() } else { CaseMapper::new().fold_string(spelling) }
}
