//! Remembers each token's spelling and stem, so that meeting it again costs one lookup.

use std::ops::Range;

use super::interner::{Interner, Strings};
use super::tokenizer::{Tokenizer, spell};

/// A *form* is a distinct token. Forms and stems are numbered from 0, as they are met.
#[derive(Default)]
pub struct Lexicon {
    form_numbers: Interner,
    spellings: Strings,
    form_stems: Vec<u32>,
    stem_numbers: Interner,
    stems: Strings,
    buffer: String,
}

/// Stands between the two stems of a pair.
pub const PAIR_MARK: &str = " + ";

/// In place of the stem of a form that is not counted.
const DROPPED: u32 = u32::MAX;

impl Lexicon {
    pub fn with_room_for(stems: usize) -> Self {
        Self { stem_numbers: Interner::with_capacity(stems), ..Self::default() }
    }

    /// The number of the form at `token`. Every call must give the same tokeniser.
    #[inline(always)]
    pub fn form(&mut self, tokenizer: &Tokenizer, text: &str, token: Range<usize>) -> usize {
        match self.form_numbers.get(text, token.clone()) {
            Some(form) => form as usize,
            None => self.learn(tokenizer, &text[token]),
        }
    }

    #[cold]
    fn learn(&mut self, tokenizer: &Tokenizer, token: &str) -> usize {
        let mut spelling = std::mem::take(&mut self.buffer);
        spell(token, &mut spelling);
        let form = self.add(token, &spelling, tokenizer.stem(&spelling).as_deref());
        self.buffer = spelling;
        form
    }

    /// The form of two counted forms that stand side by side.
    pub fn pair(&mut self, first: usize, gap: &str, second: usize) -> usize {
        let spelling = [self.spelling(first), self.spelling(second)].join(gap);
        // No token starts with a space, so this key is not a phrase's.
        let key = format!(" {spelling}");
        self.form_numbers.get(&key, 0..key.len()).map(|form| form as usize).unwrap_or_else(|| {
            let stem = |form| self.stem_of(form).map_or("", |stem| self.stem(stem));
            let stem = [stem(first), stem(second)].join(PAIR_MARK);
            self.add(&key, &spelling, Some(&stem))
        })
    }

    fn add(&mut self, key: &str, spelling: &str, stem: Option<&str>) -> usize {
        let stem = stem.map_or(DROPPED, |stem| self.stem_number(stem) as u32);
        self.form_stems.push(stem);
        self.spellings.push(spelling);
        self.form_numbers.intern(key).0 as usize
    }

    #[inline]
    pub fn stem_number(&mut self, stem: &str) -> usize {
        let (number, is_new) = self.stem_numbers.intern(stem);
        if is_new {
            self.stems.push(stem);
        }
        number as usize
    }

    pub fn find_stem(&self, stem: &str) -> Option<usize> {
        self.stem_numbers.get(stem, 0..stem.len()).map(|number| number as usize)
    }

    /// `None` for a form that is not counted, such as a stop word.
    #[inline]
    pub fn stem_of(&self, form: usize) -> Option<usize> {
        Some(self.form_stems[form]).filter(|&stem| stem != DROPPED).map(|stem| stem as usize)
    }

    #[inline]
    pub fn spelling(&self, form: usize) -> &str {
        &self.spellings[form]
    }

    #[inline]
    pub fn stem(&self, stem: usize) -> &str {
        &self.stems[stem]
    }

    #[inline]
    pub fn form_count(&self) -> usize {
        self.form_stems.len()
    }

    #[inline]
    pub fn stem_count(&self) -> usize {
        self.stem_numbers.count()
    }
}
