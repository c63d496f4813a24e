//! The matrix that every method works on: documents by chosen words, in an order that depends on
//! content alone. Words are in the order of their stems, and documents in that of their fingerprints.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::counts::{Counts, WordList};
use super::embedded::Point;
use super::sampled_row;
use super::sparse::Sparse;

/// Bounds on the number of documents that hold a word. Below 1, a bound is a share of them.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub min_df: Option<f64>,
    pub max_df: Option<f64>,
}

#[derive(Clone)]
pub struct Word {
    /// Its number in `DocWord`; 0 for a model's word that none of these documents holds.
    pub word: i64,
    pub stem: String,
    /// How many of these documents hold it.
    pub df: u32,
}

#[derive(Clone, Default)]
pub struct Document {
    pub doc: i64,
    /// A hash of all its stems and counts, chosen or not. Copies share one, and stand together.
    pub fingerprint: u64,
    /// How many distinct words it has, chosen or not.
    pub length: u32,
    /// Its embedding, where the run uses them.
    pub point: Option<Arc<Point>>,
}

/// Every row has at least one word, but for those that an embedding alone is to place.
pub struct Documents {
    pub docs: Vec<Document>,
    pub words: Vec<Word>,
    pub counts: Sparse,
}

pub fn stem_hash(stem: &str) -> u64 {
    xxh3_64(stem.as_bytes())
}

/// The fingerprint of stem hashes and their counts, in any order.
pub fn fingerprint(entries: impl Iterator<Item = (u64, f32)>) -> u64 {
    entries
        .fold(0, |sum, (stem, count)| sum.wrapping_add(xxh3_64_with_seed(&stem.to_le_bytes(), count.to_bits().into())))
}

/// The stem in each slot. A word that `WordText` lacks is known by its number.
fn stems<'a>(counts: &Counts, list: &'a WordList) -> Vec<Cow<'a, str>> {
    let mut stems = vec![None; counts.slots.words.len()];
    for (word, stem) in list.iter() {
        if let Some(slot) = counts.slots.find(word) {
            stems[slot] = Some(stem);
        }
    }
    let numbered = |word| format!("#{word:019}").into();
    stems
        .into_iter()
        .zip(&counts.slots.words)
        .map(|(stem, word)| stem.map_or_else(|| numbered(word), Cow::from))
        .collect()
}

/// A stem's first bytes, as one number, settle nearly every comparison.
fn sorted_by_stem(slots: impl Iterator<Item = usize>, stems: &[Cow<'_, str>], words: &[i64]) -> Vec<usize> {
    let start = |stem: &str| u64::from_be_bytes(std::array::from_fn(|at| stem.as_bytes().get(at).map_or(0, |&b| b)));
    let mut keyed: Vec<_> = slots.map(|slot| (start(&stems[slot]), slot)).collect();
    keyed.par_sort_unstable_by(|&(start, a), &(other, b)| {
        start.cmp(&other).then_with(|| (&stems[a], words[a]).cmp(&(&stems[b], words[b])))
    });
    keyed.into_iter().map(|(_, slot)| slot).collect()
}

impl Bounds {
    /// Which slots to keep.
    fn choose(self, counts: &Counts, frequencies: &[u32]) -> Vec<bool> {
        let n = counts.docs.len() as f64;
        let as_count = |bound: f64| if bound < 1.0 { bound * n } else { bound };
        // A small corpus has few words to spare, at either end.
        let (usual_min, usual_max) = match counts.docs.len() {
            ..100 => (1.0, n),
            100..2000 => (2.0, n / 2.0),
            _ => (3.0, n / 2.0),
        };
        let asked = self.min_df.map_or(0.0, as_count)..=self.max_df.map_or(n, as_count);
        let usual = self.min_df.map_or(usual_min, as_count)..=self.max_df.map_or(usual_max, as_count);
        let within_usual: Vec<_> = frequencies.iter().map(|&df| usual.contains(&df.into())).collect();

        // Our own bounds never leave a document empty; only the user's can.
        let mut kept = within_usual.clone();
        for row in (0..counts.docs.len()).map(|row| counts.row(row)) {
            if !row.iter().any(|&(slot, _)| within_usual[slot as usize]) {
                row.iter()
                    .for_each(|&(slot, _)| kept[slot as usize] = asked.contains(&frequencies[slot as usize].into()));
            }
        }
        kept
    }
}

impl Documents {
    /// Keeps the words within `bounds`.
    pub fn select(counts: &Counts, list: &WordList, bounds: Bounds) -> Result<Self> {
        for (name, bound) in [("min_df", bounds.min_df), ("max_df", bounds.max_df)] {
            ensure!(bound.is_none_or(|bound| bound >= 0.0), "{name} cannot be negative");
        }
        let (stems, frequencies) = (stems(counts, list), counts.document_frequencies());
        let kept = bounds.choose(counts, &frequencies);
        let chosen = sorted_by_stem((0..kept.len()).filter(|&slot| kept[slot]), &stems, &counts.slots.words);
        let words = chosen.iter().map(|&slot| Word {
            word: counts.slots.words[slot],
            stem: stems[slot].to_string(),
            df: frequencies[slot],
        });
        let mut columns = vec![None; kept.len()];
        (0..).zip(&chosen).for_each(|(column, &slot)| columns[slot] = Some(column));
        Ok(Self::build(counts, &stems, &columns, words.collect(), 1))
    }

    /// Keeps the words of `vocabulary`, which is sorted, and gives each its place there. A document needs
    /// `least` of them.
    pub fn in_vocabulary(counts: &Counts, list: &WordList, vocabulary: &[String], least: usize) -> Self {
        let (stems, frequencies) = (stems(counts, list), counts.document_frequencies());
        let column_of = |stem: &Cow<'_, str>| {
            vocabulary.binary_search_by(|known| known.as_str().cmp(stem)).ok().map(|at| at as u32)
        };
        let columns: Vec<_> = stems.par_iter().map(column_of).collect();
        let mut words: Vec<_> = vocabulary.iter().map(|stem| Word { word: 0, stem: stem.clone(), df: 0 }).collect();
        for (slot, column) in columns.iter().enumerate() {
            if let Some(word) = column.map(|column| &mut words[column as usize]) {
                (word.word, word.df) = (counts.slots.words[slot], frequencies[slot]);
            }
        }
        Self::build(counts, &stems, &columns, words, least)
    }

    fn build(counts: &Counts, stems: &[Cow<'_, str>], columns: &[Option<u32>], words: Vec<Word>, least: usize) -> Self {
        let hashes: Vec<_> = stems.par_iter().with_min_len(1024).map(|stem| stem_hash(stem)).collect();
        let kept = |row| counts.row(row).iter().filter_map(|&(slot, count)| Some((columns[slot as usize]?, count)));
        let rows = counts.docs.par_iter().with_min_len(256).enumerate().map(|(row, &doc)| {
            let fingerprint = fingerprint(counts.row(row).iter().map(|&(slot, count)| (hashes[slot as usize], count)));
            (Document { doc, fingerprint, length: counts.row(row).len() as u32, point: None }, row, kept(row).count())
        });
        let mut rows: Vec<_> = rows.filter(|&(_, _, length)| length >= least).collect();
        rows.par_sort_unstable_by_key(|(document, row, _)| (document.fingerprint, *row));
        let lengths: Vec<_> = rows.iter().map(|&(_, _, length)| length).collect();
        let matrix = Sparse::from_rows(words.len(), &lengths, |row, entries| entries.extend(kept(rows[row].1)));
        Self::new(rows.into_iter().map(|(document, ..)| document).collect(), words, matrix)
    }

    pub fn new(docs: Vec<Document>, words: Vec<Word>, counts: Sparse) -> Self {
        Self { docs, words, counts }
    }

    /// A sample of the rows, without the words that it holds only once and can do without.
    pub fn sample(&self, count: usize) -> Self {
        let rows: Vec<_> = (0..count).map(|at| sampled_row(at, count, self.len())).collect();
        let indices = |row: usize| self.counts.row(row).indices.iter().map(|&word| word as usize);
        let mut frequencies = vec![0; self.words.len()];
        rows.iter().flat_map(|&row| indices(row)).for_each(|word| frequencies[word] += 1);
        let mut kept: Vec<_> = frequencies.iter().map(|&df| df > 1).collect();
        for &row in &rows {
            if !indices(row).any(|word| kept[word]) {
                indices(row).for_each(|word| kept[word] = true);
            }
        }
        let (mut words, mut columns) = (Vec::new(), vec![0; kept.len()]);
        for word in (0..kept.len()).filter(|&word| kept[word]) {
            columns[word] = words.len() as u32;
            words.push(Word { df: frequencies[word], ..self.words[word].clone() });
        }
        let entries = |at: usize| self.counts.row(rows[at]).iter().filter(|&(word, _)| kept[word]);
        let lengths: Vec<_> = (0..count).into_par_iter().map(|at| entries(at).count()).collect();
        let counts = Sparse::from_rows(words.len(), &lengths, |at, out| {
            out.extend(entries(at).map(|(word, count)| (columns[word], count)))
        });
        Self::new(rows.iter().map(|&row| self.docs[row].clone()).collect(), words, counts)
    }

    pub fn len(&self) -> usize {
        self.docs.len()
    }

    /// The counts transposed: a row for each word.
    pub fn by_word(&self) -> &Sparse {
        self.counts.transposed()
    }

    /// Whether this row repeats the one before it.
    pub fn is_copy(&self, row: usize) -> bool {
        row > 0 && self.docs[row].fingerprint == self.docs[row - 1].fingerprint
    }

    pub fn distinct(&self) -> usize {
        (0..self.len()).filter(|&row| !self.is_copy(row)).count()
    }

    /// The rows in the order of `Doc`, which is the quickest to store.
    pub fn rows_by_doc(&self) -> Vec<usize> {
        let mut rows: Vec<_> = self.docs.iter().enumerate().map(|(row, document)| (document.doc, row)).collect();
        rows.par_sort_unstable();
        rows.into_iter().map(|(_, row)| row).collect()
    }
}
