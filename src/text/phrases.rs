//! Joins the tokens of a listed phrase into one (thesis 3.3, collocations).
//!
//! Spaces and hyphens in a phrase are alike, and its last word matches by stem. So `credit card`
//! also finds `Credit-cards`.

use std::ops::Range;

use foldhash::HashSet;

use super::characters::is_unspaced;
use super::tokenizer::{fold, spell};

#[derive(Default)]
pub struct Phrases {
    stems: HashSet<String>,
    /// Every way that a phrase can begin.
    beginnings: HashSet<String>,
}

fn is_gap(character: char) -> bool {
    character.is_whitespace() || matches!(character, '-' | '.' | '/' | '&' | '_')
}

/// The words of a folded text, with one space between each two.
fn spaced(folded: &str) -> String {
    folded.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// What a folded text counts as, if it is a phrase.
pub fn phrase_stem(folded: &str, stem_word: impl Fn(&str) -> String) -> String {
    let spaced = spaced(folded);
    let (start, last) = spaced.split_at(spaced.rfind(' ').map_or(0, |space| space + 1));
    start.to_string() + &stem_word(last)
}

impl Phrases {
    pub fn add(&mut self, stem: String) {
        let breaks = stem.char_indices().filter(|&(_, character)| character == ' ' || is_unspaced(character));
        for (at, character) in breaks {
            self.beginnings.insert(stem[..at].into());
            self.beginnings.insert(stem[..at + character.len_utf8()].into());
        }
        self.stems.insert(stem);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.stems.is_empty()
    }

    pub fn contains(&self, stem: &str) -> bool {
        self.stems.contains(stem)
    }

    /// How many of `tokens` make the longest phrase at their start; 1 if none does.
    pub fn longest(&self, text: &str, tokens: &[Range<usize>], stem_word: impl Fn(&str) -> String) -> usize {
        let (mut longest, mut spelling) = (1, String::new());
        for (count, token) in (1..).zip(tokens) {
            spell(&text[tokens[0].start..token.end], &mut spelling);
            let folded = fold(&spelling);
            if count > 1 && self.contains(&phrase_stem(&folded, &stem_word)) {
                longest = count;
            }
            let so_far = if folded.contains(is_gap) { spaced(&folded).into() } else { folded };
            // A full stop ends a sentence, unless it follows an abbreviation, as in `St. Louis`.
            let ends_sentence = token.len() > 3 && text[token.end..].starts_with(". ");
            if ends_sentence || !self.beginnings.contains(&*so_far) {
                break;
            }
        }
        longest
    }
}
