//! Counts the words of many documents in parallel, and numbers the words that are new.
//!
//! A *form* is a token exactly as it was typed. Each form is normalised and stemmed once, so the
//! cost of a token is one lookup.

use rayon::prelude::*;

use super::interner::Interner;
use super::scan::scan;
use super::spellings::Spellings;
use super::tokenizer::Tokenizer;

/// A batch of documents' texts.
#[derive(Default)]
pub struct Texts {
    pub docs: Vec<i64>,
    ends: Vec<usize>,
    joined: String,
}

impl Texts {
    pub fn push(&mut self, doc: i64, text: &str) {
        self.docs.push(doc);
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    pub fn bytes(&self) -> usize {
        self.joined.len()
    }

    pub fn text(&self, position: usize) -> &str {
        &self.joined[position.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[position]]
    }
}

/// `Doc, Word, Weight` rows, in the order of `DocWord`'s key.
pub struct WordCounts(pub Vec<[i64; 3]>);

/// A word that the counter met, for `WordText`.
pub struct MetWord {
    pub word: i64,
    pub stem: String,
    pub text: String,
    pub spellings: String,
}

struct Form {
    spelling: String,
    /// The stem's place in `WordCounter::words`; `None` for a stop word.
    stem: Option<u32>,
}

pub struct WordCounter {
    tokenizer: Tokenizer,
    form_numbers: Interner,
    forms: Vec<Form>,
    /// For each form, its word's number (0 for a stop word) and its uses.
    form_words: Vec<i64>,
    form_uses: Vec<u64>,
    stem_numbers: Interner,
    words: Vec<(i64, String)>,
    next_word: i64,
}

/// The tokens of some consecutive documents, as numbers of forms. Numbers past the known forms
/// count into `unseen`.
struct Scanned<'a> {
    docs: &'a [i64],
    tokens: Vec<u32>,
    ends: Vec<usize>,
    unseen: Vec<&'a str>,
}

impl WordCounter {
    /// `known` is the corpus's present words; new ones are numbered from `next_word`.
    pub fn new<'a>(tokenizer: Tokenizer, known: impl Iterator<Item = (i64, &'a str)>, next_word: i64) -> Self {
        let mut stem_numbers = Interner::default();
        let words =
            known.filter(|(_, stem)| stem_numbers.intern(stem).1).map(|(word, stem)| (word, stem.into())).collect();
        Self {
            tokenizer,
            form_numbers: Interner::default(),
            forms: Vec::new(),
            form_words: Vec::new(),
            form_uses: Vec::new(),
            stem_numbers,
            words,
            next_word,
        }
    }

    /// New words are numbered in the order that they appear, whatever the number of threads.
    pub fn count(&mut self, texts: &Texts) -> WordCounts {
        let share = texts.docs.len().div_ceil(2 * rayon::current_num_threads()).max(1);
        let pieces = texts.docs.par_chunks(share).enumerate();
        let mut pieces: Vec<_> = pieces.map(|(piece, docs)| self.scan(texts, piece * share, docs)).collect();
        self.learn_forms(&mut pieces);
        let rows: Vec<_> = pieces.par_iter().map(|piece| self.rows(piece)).collect();
        WordCounts(rows.concat())
    }

    fn scan<'a>(&self, texts: &'a Texts, first: usize, docs: &'a [i64]) -> Scanned<'a> {
        let mut piece = Scanned { docs, tokens: Vec::new(), ends: Vec::new(), unseen: Vec::new() };
        let mut unseen_numbers = Interner::default();
        for text in (first..first + docs.len()).map(|position| texts.text(position)) {
            scan(text, |bytes| {
                let token = &text[bytes];
                piece.tokens.push(self.form_numbers.get(token).unwrap_or_else(|| {
                    let (number, is_new) = unseen_numbers.intern(token);
                    piece.unseen.extend(is_new.then_some(token));
                    self.forms.len() as u32 + number
                }));
            });
            piece.ends.push(piece.tokens.len());
        }
        piece
    }

    /// Gives the unseen forms their lasting numbers, and their words.
    fn learn_forms(&mut self, pieces: &mut [Scanned<'_>]) {
        let known = self.forms.len();
        let mut new_forms = Vec::new();
        for piece in pieces {
            let lasting = piece.unseen.iter().map(|&token| {
                let (number, is_new) = self.form_numbers.intern(token);
                new_forms.extend(is_new.then_some(token));
                number
            });
            let lasting: Vec<_> = lasting.collect();
            self.form_uses.resize(self.form_numbers.len(), 0);
            for token in &mut piece.tokens {
                if let Some(unseen) = (*token as usize).checked_sub(known) {
                    *token = lasting[unseen];
                }
                self.form_uses[*token as usize] += 1;
            }
        }
        let spellings = new_forms.par_iter().map(|token| Tokenizer::spelling(token));
        let stemmed: Vec<_> = spellings.map(|spelling| (self.tokenizer.stem(&spelling), spelling)).collect();
        for (stem, spelling) in stemmed {
            let stem = stem.map(|stem| self.stem_number(stem));
            self.form_words.push(stem.map_or(0, |stem| self.words[stem as usize].0));
            self.forms.push(Form { spelling, stem });
        }
    }

    fn stem_number(&mut self, stem: String) -> u32 {
        let (number, is_new) = self.stem_numbers.intern(&stem);
        if is_new {
            self.words.push((self.next_word, stem));
            self.next_word += 1;
        }
        number
    }

    fn rows(&self, piece: &Scanned<'_>) -> Vec<[i64; 3]> {
        let (mut rows, mut words, mut start) = (Vec::with_capacity(piece.tokens.len() / 2), Vec::new(), 0);
        for (&doc, &end) in piece.docs.iter().zip(&piece.ends) {
            words.clear();
            words.extend(piece.tokens[start..end].iter().map(|&form| self.form_words[form as usize]));
            words.retain(|&word| word != 0);
            words.sort_unstable();
            rows.extend(words.chunk_by(|a, b| a == b).map(|run| [doc, run[0], run.len() as i64]));
            start = end;
        }
        rows
    }

    /// Every word met so far, with the spellings that it was met in.
    pub fn met_words(&self) -> Vec<MetWord> {
        let forms = self.forms.iter().enumerate();
        let mut forms: Vec<_> = forms.filter_map(|(number, form)| Some((form.stem? as usize, number))).collect();
        forms.par_sort_unstable();
        let words = forms.par_chunk_by(|a, b| a.0 == b.0).map(|same_stem| {
            let mut spellings = Spellings::default();
            same_stem.iter().for_each(|&(_, form)| spellings.add(&self.forms[form].spelling, self.form_uses[form]));
            let (word, stem) = self.words[same_stem[0].0].clone();
            let text = spellings.commonest().unwrap_or_default().into();
            MetWord { word, stem, text, spellings: serde_json::to_string(&spellings).unwrap_or_default() }
        });
        words.collect()
    }
}
