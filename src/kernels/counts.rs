//! `DocWord` and `WordText` rows as they are read, before any word is chosen.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use foldhash::HashMap;

/// Word numbers below this are looked up in an array, which is the usual case and much quicker.
const DIRECT_WORDS: usize = 1 << 25;

/// Numbers the distinct `Word`s from 0, in the order that they are met.
#[derive(Default)]
pub struct WordSlots {
    /// A slot plus one, or zero.
    direct: Vec<u32>,
    hashed: HashMap<i64, u32>,
    pub words: Vec<i64>,
}

impl WordSlots {
    #[inline]
    fn slot(&mut self, word: i64) -> u32 {
        let entry = match usize::try_from(word) {
            Ok(word) if word < DIRECT_WORDS => {
                if word >= self.direct.len() {
                    self.direct.resize((word + 1).next_power_of_two(), 0);
                }
                &mut self.direct[word]
            }
            _ => self.hashed.entry(word).or_default(),
        };
        if *entry == 0 {
            self.words.push(word);
            *entry = self.words.len() as u32;
        }
        *entry - 1
    }

    pub fn find(&self, word: i64) -> Option<usize> {
        let direct = usize::try_from(word).ok().and_then(|word| self.direct.get(word));
        (*direct.or_else(|| self.hashed.get(&word))? as usize).checked_sub(1)
    }
}

/// Each document's words and their counts.
#[derive(Default)]
pub struct Counts {
    pub docs: Vec<i64>,
    starts: Vec<usize>,
    /// A word's slot, and its count.
    entries: Vec<(u32, f32)>,
    pub slots: WordSlots,
}

impl Counts {
    /// Rows must come in the order of `Doc`.
    #[inline]
    pub fn push(&mut self, doc: i64, word: i64, weight: f64) -> Result<()> {
        let count = weight as f32;
        ensure!(
            (0.0..=1e15).contains(&count),
            "document {doc} gives word {word} the weight {weight}; weights run from 0 to 1e15"
        );
        if count < f32::MIN_POSITIVE {
            return Ok(());
        }
        if self.docs.last() != Some(&doc) {
            ensure!(self.docs.last() < Some(&doc), "the rows must be in the order of Doc");
            self.docs.push(doc);
            self.starts.push(self.entries.len());
        }
        self.entries.push((self.slots.slot(word), count));
        Ok(())
    }

    pub fn row(&self, row: usize) -> &[(u32, f32)] {
        &self.entries[self.starts[row]..self.starts.get(row + 1).copied().unwrap_or(self.entries.len())]
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    /// The rows of `docs`, which are sorted.
    pub fn of_docs(&self, docs: &[i64]) -> Result<Self> {
        let mut chosen = Self::default();
        for (row, &doc) in self.docs.iter().enumerate().filter(|(_, doc)| docs.binary_search(doc).is_ok()) {
            for &(slot, count) in self.row(row) {
                chosen.push(doc, self.slots.words[slot as usize], count.into())?;
            }
        }
        Ok(chosen)
    }

    /// How many documents hold the word in each slot.
    pub fn document_frequencies(&self) -> Vec<u32> {
        let mut frequencies = vec![0; self.slots.words.len()];
        self.entries.iter().for_each(|&(slot, _)| frequencies[slot as usize] += 1);
        frequencies
    }
}

/// Words and their stems.
#[derive(Default)]
pub struct WordList {
    words: Vec<(i64, Range<usize>)>,
    stems: String,
}

impl WordList {
    pub fn push(&mut self, word: i64, stem: &str) {
        self.words.push((word, self.stems.len()..self.stems.len() + stem.len()));
        self.stems.push_str(stem);
    }

    pub fn iter(&self) -> impl Iterator<Item = (i64, &str)> {
        self.words.iter().map(|(word, stem)| (*word, &self.stems[stem.clone()]))
    }
}

/// Gathers a copy of the counts that an import is storing.
#[derive(Default)]
pub struct CountsCopy {
    docs: Vec<i64>,
    counts: Counts,
    is_too_large: bool,
}

impl CountsCopy {
    /// Past this the copy is dropped, so that an import's memory stays bounded.
    const MAX_ENTRIES: usize = 12_000_000;

    /// `rows` are the `Doc, Word, Weight` rows of `docs`. Those of `left_out`, which is sorted, are not kept.
    pub fn extend(&mut self, docs: &[i64], rows: &[[i64; 3]], left_out: &[i64]) -> Result<()> {
        if docs.is_empty() {
            return Ok(());
        }
        if self.is_too_large || self.counts.entries() + self.docs.len() > Self::MAX_ENTRIES {
            *self = Self { is_too_large: true, ..Self::default() };
            return Ok(());
        }
        self.docs.extend(docs);
        let mut kept = rows.iter().filter(|[doc, ..]| left_out.binary_search(doc).is_err());
        kept.try_for_each(|&[doc, word, weight]| self.counts.push(doc, word, weight as f64))
    }

    /// Gives the words their stems, once all are counted.
    pub fn named<'a>(self, stems: impl Iterator<Item = (i64, &'a str)>) -> Counted {
        let mut words = WordList::default();
        stems.take_while(|_| !self.is_too_large).for_each(|(word, stem)| words.push(word, stem));
        Counted { docs: self.docs, counts: Arc::new(self.counts), words: Arc::new(words) }
    }
}

/// The finished copy, which spares a method reading the rows back.
pub struct Counted {
    /// Sorted; those with no word are among them.
    docs: Vec<i64>,
    counts: Arc<Counts>,
    pub words: Arc<WordList>,
}

impl Counted {
    /// The counts of `docs`, which are sorted, if it has them all.
    pub fn counts_of(&self, docs: &[i64]) -> Result<Option<Arc<Counts>>> {
        if docs == self.docs {
            return Ok(Some(self.counts.clone()));
        }
        let has_all = docs.iter().all(|doc| self.docs.binary_search(doc).is_ok());
        has_all.then(|| self.counts.of_docs(docs).map(Arc::new)).transpose()
    }
}
