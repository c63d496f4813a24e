//! Counts the words of many documents, and numbers the words that are new.
//!
//! One thread is enough: it keeps ahead of SQLite, which stores the counts meanwhile.

use super::interner::Strings;
use super::lexicon::Lexicon;
use super::spellings::Spellings;
use super::tokenizer::{Forms, Tokenizer};

/// A batch of documents' texts.
#[derive(Default)]
pub struct Texts {
    pub docs: Vec<i64>,
    texts: Strings,
}

impl Texts {
    pub fn push(&mut self, doc: i64, text: &str) {
        self.docs.push(doc);
        self.texts.push(text);
    }

    /// Each `Doc` with its text.
    pub fn iter(&self) -> impl Iterator<Item = (i64, &str)> {
        self.docs.iter().enumerate().map(|(position, &doc)| (doc, &self.texts[position]))
    }

    pub fn bytes(&self) -> usize {
        self.texts.bytes()
    }
}

/// `Doc, Word, Weight` rows, in the order of `DocWord`'s key.
pub struct WordCounts(pub Vec<[i64; 3]>);

pub struct WordCounter {
    tokenizer: Tokenizer,
    lexicon: Lexicon,
    /// The `Word` of each stem that the corpus had before. Later stems follow on from `next_word`.
    known: Vec<i64>,
    next_word: i64,
    /// How often each form has been met.
    uses: Vec<u32>,
    /// How often each stem is in the present text; all zero between texts.
    tallies: Vec<u32>,
}

impl WordCounter {
    /// `known` is the corpus's present words; new ones are numbered from `next_word`, as they appear.
    pub fn new<'a>(tokenizer: Tokenizer, known: impl Iterator<Item = (i64, &'a str)>, next_word: i64) -> Self {
        let mut lexicon = Lexicon::with_room_for(known.size_hint().0);
        let known = known.filter(|(_, stem)| lexicon.stem_count() == lexicon.stem_number(stem));
        Self {
            known: known.map(|(word, _)| word).collect(),
            tokenizer,
            lexicon,
            next_word,
            uses: Vec::new(),
            tallies: Vec::new(),
        }
    }

    pub fn count(&mut self, texts: &Texts) -> WordCounts {
        let mut rows = Vec::with_capacity(texts.bytes() / 10);
        let (mut forms, mut stems, mut tallies) = (Forms::default(), Vec::new(), std::mem::take(&mut self.tallies));
        for (doc, text) in texts.iter() {
            self.tokenizer.forms(text, &mut self.lexicon, &mut forms);
            self.uses.resize(self.lexicon.form_count(), 0);
            // Stems stand one place up, and dropped forms are tallied at 0. That spares the loop
            // a branch that it could not predict.
            tallies.resize(self.lexicon.stem_count() + 1, 0_u32);
            tallies[0] = 1;
            stems.resize(forms.numbers.len(), 0_u32);
            let mut distinct = 0;
            for &form in &forms.numbers {
                self.uses[form as usize] = self.uses[form as usize].saturating_add(1);
                let place = self.lexicon.stem_of(form as usize).map_or(0, |stem| stem + 1);
                stems[distinct] = place as u32;
                distinct += usize::from(tallies[place] == 0);
                tallies[place] += 1;
            }
            stems[..distinct].sort_unstable();
            for &place in &stems[..distinct] {
                rows.push([doc, self.word(place as usize - 1), std::mem::take(&mut tallies[place as usize]).into()]);
            }
        }
        self.tallies = tallies;
        WordCounts(rows)
    }

    #[inline]
    fn word(&self, stem: usize) -> i64 {
        self.known.get(stem).copied().unwrap_or_else(|| self.next_word + (stem - self.known.len()) as i64)
    }

    /// The words met so far, for `WordText`: those that the corpus had, and the new ones.
    pub fn met_words(&self) -> (MetWords, MetWords) {
        let forms = (0..self.lexicon.form_count()).filter_map(|form| Some((self.lexicon.stem_of(form)?, form)));
        let mut forms: Vec<_> = forms.collect();
        // A stable sort, since it is quick on what is nearly in order.
        forms.sort_by_key(|&(stem, _)| stem);
        let (mut old, mut new, mut spellings) = (MetWords::default(), MetWords::default(), Spellings::default());
        for same_stem in forms.chunk_by(|a, b| a.0 == b.0) {
            spellings.clear();
            same_stem.iter().for_each(|&(_, form)| spellings.add(self.lexicon.spelling(form), self.uses[form].into()));
            let met = if same_stem[0].0 < self.known.len() { &mut old } else { &mut new };
            met.words.push(self.word(same_stem[0].0));
            met.cells.push(self.lexicon.stem(same_stem[0].0));
            met.cells.push(spellings.commonest());
            met.cells.push(&spellings.encode());
        }
        (old, new)
    }
}

/// `Word, Stem, Text, Spellings` rows.
#[derive(Default)]
pub struct MetWords {
    pub words: Vec<i64>,
    /// Three for each word.
    cells: Strings,
}

impl MetWords {
    /// Each `Word` with its stem.
    pub fn stems(&self) -> impl Iterator<Item = (i64, &str)> {
        self.words.iter().enumerate().map(|(row, &word)| (word, self.stem(row)))
    }

    pub fn stem(&self, row: usize) -> &str {
        &self.cells[3 * row]
    }

    pub fn commonest(&self, row: usize) -> &str {
        &self.cells[3 * row + 1]
    }

    pub fn spellings(&self, row: usize) -> &str {
        &self.cells[3 * row + 2]
    }
}
