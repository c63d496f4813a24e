//! The passage of a document that holds the most of a query's words, as one line of plain text.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem::Finder;

use super::cache::Collection;
use super::index::Index;

/// In characters.
const LENGTH: usize = 160;
/// How many characters may come before the first word of the query.
const LEAD: usize = 24;
/// Past this, more places in one document hardly make a better snippet.
const MAX_PLACES: usize = 48;
/// A long query is shown by its rarest words.
const MAX_WORDS: usize = 16;

struct Sought {
    stem: String,
    /// Finds the letters that the word's spellings start with.
    start: Finder<'static>,
}

pub struct Snippets {
    index: Arc<Index>,
    sought: Vec<Sought>,
}

impl Snippets {
    /// With an empty query, a snippet is the start of the text.
    pub fn new(collection: &Collection, query: &str) -> Self {
        let words = &collection.index.documents.words;
        let mut columns = collection.index.query_words(query);
        columns.sort_by_key(|&(column, _)| words[column].df);
        let sought = columns.iter().take(MAX_WORDS).map(|&(column, _)| {
            let stem = words[column].stem.clone();
            // A stemmer may rewrite the last letter that it keeps, as in "studi".
            let kept = stem.char_indices().skip(3).last().map_or(stem.len(), |(last, _)| last);
            Sought { start: Finder::new(&stem[..kept]).into_owned(), stem }
        });
        Self { sought: sought.collect(), index: collection.index.clone() }
    }

    pub fn of(&self, text: &str) -> String {
        let mut places = self.likely_places(text);
        // Only the tokeniser knows how other letters fold.
        if places.is_empty() && !self.sought.is_empty() && !text.is_ascii() {
            places = self.places_in(text, 0..text.len());
        }
        places.truncate(MAX_PLACES * MAX_WORDS);
        let words_after = |first: usize| {
            let near = places[first..].iter().take_while(|(at, _)| at - places[first].0 < LENGTH - 2 * LEAD);
            near.fold(0_u32, |seen, (_, word)| seen | 1 << word).count_ones()
        };
        let best = (0..places.len()).rev().max_by_key(|&first| words_after(first));
        passage(text, best.map_or(0, |first| places[first].0))
    }

    /// Stemming a whole document would cost more than the search, so only likely words are stemmed.
    fn likely_places(&self, text: &str) -> Vec<(usize, usize)> {
        let (lower, mut places) = (text.to_ascii_lowercase(), Vec::new());
        let is_gap = |byte: &u8| byte.is_ascii_whitespace();
        for sought in &self.sought {
            let (mut end, limit) = (0, places.len() + MAX_PLACES);
            let mut rejected = "";
            for at in sought.start.find_iter(lower.as_bytes()) {
                if at < end || lower.as_bytes()[..at].last().is_some_and(u8::is_ascii_alphabetic) {
                    continue;
                }
                let start = lower.as_bytes()[..at].iter().rposition(is_gap).map_or(0, |gap| gap + 1);
                end = lower.as_bytes()[at..].iter().position(is_gap).map_or(text.len(), |gap| at + gap);
                if lower[start..end] != *rejected {
                    let found = self.places_in(text, start..end);
                    rejected = if found.is_empty() { &lower[start..end] } else { rejected };
                    places.extend(found);
                }
                // One word needs no second place.
                if places.len() >= limit || (self.sought.len() == 1 && !places.is_empty()) {
                    break;
                }
            }
        }
        places.sort_unstable();
        places
    }

    /// Where each of the query's words starts within `bytes`, and which it is.
    fn places_in(&self, text: &str, bytes: Range<usize>) -> Vec<(usize, usize)> {
        let tokens = self.index.tokenizer.tokens(&text[bytes.clone()]).into_iter();
        let place = |at, stem: String| Some((at, self.sought.iter().position(|sought| sought.stem == stem)?));
        tokens.filter_map(|token| place(bytes.start + token.bytes.start, token.stem?)).collect()
    }
}

/// The text from a little before `focus`, cut between words where it has spaces.
fn passage(text: &str, focus: usize) -> String {
    let focus = text.floor_char_boundary(focus);
    let is_short = text.len() <= 4 * LENGTH && text.chars().count() <= LENGTH;
    let start = match text[..focus].char_indices().rev().nth(LEAD) {
        Some((lead, _)) if !is_short => text[lead..focus].find(char::is_whitespace).map_or(lead, |gap| lead + gap),
        _ => 0,
    };
    let (mut line, mut room) = (String::from(if start > 0 { "…" } else { "" }), LENGTH);
    for word in text[start..].split_whitespace() {
        let space = if room < LENGTH { " " } else { "" };
        let length = word.chars().take(LENGTH + 1).count() + space.len();
        if length > room {
            // A script without spaces has to be cut somewhere.
            if room > LEAD {
                line.extend(space.chars().chain(word.chars()).take(room));
            }
            return line + "…";
        }
        line.extend([space, word]);
        room -= length;
    }
    line
}
