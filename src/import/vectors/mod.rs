//! Files of word counts in place of text. Each is read whole, since it may list its counts by word.

mod companions;
mod formats;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use rayon::prelude::*;

use self::companions::Companions;
pub use self::formats::VectorFormat;
use super::bytes::{Lines, Peeked};
use super::columns::named;
use super::limits;
use super::options::Reading;
use super::table::{Cell, Columns, Entry, Fixed, Input, Record, Unit, Vectors};

/// A file's counts as they are read.
#[derive(Default)]
struct Matrix {
    entries: Vec<Entry>,
    /// The sizes that the file declares, or else the largest that it uses.
    documents: u32,
    terms: u32,
    declares_sizes: bool,
    /// Whether the file numbers its first term 0.
    is_zero_based: bool,
    names: Option<Vec<String>>,
    labels: Option<Vec<Cell>>,
    vocabulary: Option<Vec<String>>,
}

impl Matrix {
    fn push(&mut self, document: u32, term: u32, weight: &str) -> Result<()> {
        let number = weight.parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
        let weight = number.with_context(|| format!("the weight {weight:.40} is not a number from 0 up"))?;
        limits::check_vectors(document.into(), self.entries.len() as u64)?;
        if weight > 0.0 {
            self.entries.push(Entry { document, term, weight });
        }
        Ok(())
    }

    fn transpose(&mut self) -> Result<()> {
        (self.documents, self.terms) = (self.terms, self.documents);
        for entry in &mut self.entries {
            (entry.document, entry.term) = (entry.term - 1, entry.document + 1);
        }
        limits::check_vectors(self.documents.into(), 0)
    }

    fn into_input(mut self, companions: Companions, reading: &Reading) -> Result<Input> {
        companions.apply(&mut self, reading)?;
        self.entries.par_sort_by_key(|entry| (entry.document, entry.term));
        self.entries.dedup_by(|later, first| {
            let is_same = (later.document, later.term) == (first.document, first.term);
            first.weight += if is_same { later.weight } else { 0.0 };
            is_same
        });
        let terms = self.used_terms();

        // Rows that have only their numbers need the file's name too, where there are several files.
        let prefix = reading.among_several.as_ref().map_or(String::new(), |name| format!("{name}:"));
        let columns = Columns::distinct(["id", "label"].into_iter().take(1 + usize::from(self.labels.is_some())))?;
        let (mut names, mut labels) = (self.names.into_iter().flatten(), self.labels.into_iter().flatten());
        let records = (1..=u64::from(self.documents)).map(move |line| {
            let name = Cell::Text(names.next().unwrap_or_else(|| format!("{prefix}{line}")));
            Ok(Record { line, cells: [name].into_iter().chain(labels.next()).collect() })
        });
        let vectors = Some(Arc::new(Vectors { terms, entries: self.entries }));
        Ok(Input { vectors, ..Input::new(Fixed(columns, records), Unit::Document) })
    }

    /// A term with no vocabulary is called by its number. One that is listed twice stays two terms.
    fn used_terms(&self) -> Vec<(u32, String)> {
        let used: foldhash::HashSet<_> = self.entries.iter().map(|entry| entry.term).collect();
        let mut used: Vec<_> = used.into_iter().collect();
        used.sort_unstable();
        let mut taken = foldhash::HashSet::default();
        let named = used.into_iter().map(|term| {
            let number = term - u32::from(self.is_zero_based);
            let text = match self.vocabulary.as_ref().and_then(|words| words.get(term as usize - 1)) {
                Some(word) if taken.insert(word) => word.clone(),
                Some(word) => format!("{word} ({number})"),
                None => number.to_string(),
            };
            (term, text)
        });
        named.collect()
    }
}

pub fn open(path: &Path, text: Peeked, format: VectorFormat, reading: &Reading) -> Result<Input> {
    let mut matrix = format.read(&mut Lines::new(text))?;
    ensure!(!matrix.entries.is_empty(), "there are no weights");
    let companions = Companions::beside(path, format, reading)?;
    let is_transposed = reading.options.transpose.unwrap_or_else(|| {
        let is_transposed = format == VectorFormat::MatrixMarket && companions.fit_transposed(&matrix);
        if format == VectorFormat::MatrixMarket {
            let side = if is_transposed { "column" } else { "row" };
            reading.note(format!("Reading each {side} of the matrix as a document. --transpose changes that."));
        }
        is_transposed
    });
    if is_transposed {
        ensure!(matrix.names.is_none() && matrix.labels.is_none(), "this format cannot be transposed");
        matrix.transpose()?;
    }
    matrix.into_input(companions, reading)
}

/// Reads a table of `Doc, Word, Weight` rows, of any format, as vectors. Any other is left as it is.
pub fn from_table(mut input: Input, reading: &Reading) -> Result<Input> {
    let columns = input.table.columns();
    let places = ["doc", "word", "weight"].map(|name| named(columns, name));
    let ([Some(doc), Some(word), Some(weight)], None) = (places, &reading.options.text) else { return Ok(input) };
    let (mut triples, unit) = (Triples::default(), input.unit);
    for record in input.records() {
        let record = record?;
        triples.push([doc, word, weight].map(|at| record.cell(at).trimmed())).with_context(|| unit.at(record.line))?;
    }
    let vectors = triples.into_matrix().into_input(Companions::given(reading)?, reading)?;
    Ok(Input { part: input.part, ..vectors })
}

/// The thesis's rows, in which a document and a word may each be a number or a name.
#[derive(Default)]
struct Triples {
    matrix: Matrix,
    documents: Numbering,
    words: Numbering,
}

#[derive(Default)]
struct Numbering(HashMap<String, u32>);

impl Numbering {
    fn number(&mut self, name: &str) -> u32 {
        let next = self.0.len() as u32;
        self.0.get(name).copied().unwrap_or_else(|| *self.0.entry(name.into()).or_insert(next))
    }

    fn into_names(self) -> Vec<String> {
        let mut names: Vec<_> = self.0.into_iter().collect();
        names.sort_unstable_by_key(|&(_, number)| number);
        names.into_iter().map(|(name, _)| name).collect()
    }
}

impl Triples {
    fn push(&mut self, [doc, word, weight]: [&str; 3]) -> Result<()> {
        ensure!(!doc.is_empty() && !word.is_empty(), "the document or the word is empty");
        self.matrix.push(self.documents.number(doc), self.words.number(word) + 1, weight)
    }

    fn into_matrix(self) -> Matrix {
        let (mut matrix, names, words) = (self.matrix, self.documents.into_names(), self.words.into_names());
        (matrix.documents, matrix.terms, matrix.names) = (names.len() as u32, words.len() as u32, Some(names));
        let as_number = |word: &String| word.parse::<u32>().ok().filter(|n| *n < u32::MAX && n.to_string() == *word);
        match words.iter().map(as_number).collect::<Option<Vec<_>>>() {
            // Words that are numbers keep them.
            Some(numbers) => {
                matrix.is_zero_based = numbers.contains(&0);
                let shift = u32::from(matrix.is_zero_based);
                matrix.entries.iter_mut().for_each(|entry| entry.term = numbers[entry.term as usize - 1] + shift);
                matrix.terms = numbers.iter().max().map_or(0, |last| last + shift);
            }
            None => matrix.vocabulary = Some(words),
        }
        matrix
    }
}
