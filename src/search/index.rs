//! One corpus in memory: every word of every document, by document and by word.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};
use foldhash::HashMap;
use rayon::prelude::*;
use rusqlite::Connection;

use crate::kernels::counts::{Counts, WordList};
use crate::kernels::documents::{Bounds, Documents};
use crate::kernels::weighting::{Weighted, Weighting};
use crate::sqlite::Value;
use crate::text::Tokenizer;

pub struct Index {
    pub documents: Documents,
    pub tokenizer: Tokenizer,
    /// The sum of each document's counts.
    pub lengths: Vec<f32>,
    pub mean_length: f32,
    has_text: bool,
    rows_by_doc: Vec<usize>,
    weighted: OnceLock<Weighted>,
}

/// The matrix of all the words, however rare or common.
pub fn full_matrix(counts: &Counts, words: &WordList) -> Result<Documents> {
    Documents::select(counts, words, Bounds { min_df: Some(1.0), max_df: Some(f64::INFINITY) })
}

impl Index {
    pub fn read(connection: &Connection, corpus: &str, has_text: bool, tokenizer: Tokenizer) -> Result<Self> {
        let mut words = read_words(connection, corpus, has_text)?;
        let changed = count_changed(connection, corpus, &tokenizer, &mut words)?;
        let mut counts = read_counts(connection, corpus)?;
        if !changed.is_empty() {
            counts = Arc::new(with_changes(&counts, changed)?);
        }
        let documents = full_matrix(&counts, &words)?;
        let lengths: Vec<f32> = documents.counts.rows().map(|row| row.values.iter().sum()).collect();
        let mean_length = (lengths.iter().copied().map(f64::from).sum::<f64>() / lengths.len() as f64) as f32;
        let rows_by_doc = documents.rows_by_doc();
        Ok(Self { documents, tokenizer, lengths, mean_length, has_text, rows_by_doc, weighted: OnceLock::new() })
    }

    pub fn len(&self) -> usize {
        self.documents.len()
    }

    pub fn row_of(&self, doc: i64) -> Option<usize> {
        let found = self.rows_by_doc.binary_search_by_key(&doc, |&row| self.documents.docs[row].doc);
        found.ok().map(|at| self.rows_by_doc[at])
    }

    /// TF-IDF at unit length.
    pub fn weighted(&self) -> &Weighted {
        self.weighted.get_or_init(|| Weighting::tf_idf(&self.documents).apply(&self.documents))
    }

    /// The columns of the query's known words, with their counts.
    pub fn query_words(&self, query: &str) -> Vec<(usize, f32)> {
        let column = |stem: &str| self.documents.words.binary_search_by(|word| word.stem.as_str().cmp(stem)).ok();
        if self.has_text {
            let stems = self.tokenizer.stem_counts(query).into_iter();
            return stems.filter_map(|(stem, count)| Some((column(&stem)?, count))).collect();
        }
        // Words that came with their vectors may or may not be stems.
        let tokens = self.tokenizer.tokens(query).into_iter();
        tokens.filter_map(|token| Some((column(&token.spelling).or_else(|| column(&token.stem?))?, 1.0))).collect()
    }
}

fn read_words(connection: &Connection, corpus: &str, has_text: bool) -> Result<WordList> {
    let sql = "SELECT Word, coalesce(Stem, Text) FROM WordText WHERE Corpus = ?1 OR (Corpus IS NULL AND NOT ?2)";
    let (mut statement, mut words) = (connection.prepare(sql)?, WordList::default());
    let mut rows = statement.query((corpus, has_text))?;
    while let Some(row) = rows.next()? {
        if let Ok(stem) = row.get_ref(1)?.as_str() {
            words.push(row.get(0)?, stem);
        }
    }
    Ok(words)
}

/// A document's words and counts.
type Counted = (i64, Vec<(i64, f32)>);

/// Counts the documents that were written since the last procedure call, in the order of `Doc`.
/// New stems join `words` under numbers that no stored word has.
fn count_changed(
    connection: &Connection,
    corpus: &str,
    tokenizer: &Tokenizer,
    words: &mut WordList,
) -> Result<Vec<Counted>> {
    let sql = "SELECT Doc, coalesce(CAST(Text AS TEXT), '') FROM DocText WHERE Corpus = ?1 AND Doc IN (
                   SELECT Doc FROM docword_change CROSS JOIN DocText USING (Doc)
                   WHERE Kind = 1 OR (Kind = 0 AND Text IS NOT NULL)) ORDER BY Doc";
    let mut statement = connection.prepare(sql)?;
    let texts = statement.query_map([corpus], |row| Ok((row.get(0)?, Value::from(row.get_ref(1)?).to_string())))?;
    let texts: Vec<(i64, String)> = texts.collect::<Result<_, _>>()?;
    if texts.is_empty() {
        return Ok(Vec::new());
    }
    let stemmed: Vec<_> = texts.into_par_iter().map(|(doc, text)| (doc, tokenizer.stem_counts(&text))).collect();
    let mut numbers: HashMap<String, i64> = words.iter().map(|(word, stem)| (stem.into(), word)).collect();
    let mut number = |stem: String| {
        let unused = i64::MIN + numbers.len() as i64;
        *numbers.entry(stem).or_insert_with_key(|stem| {
            words.push(unused, stem);
            unused
        })
    };
    let numbered = |(doc, stems): (i64, Vec<(String, f32)>)| {
        (doc, stems.into_iter().map(|(stem, count)| (number(stem), count)).collect())
    };
    Ok(stemmed.into_iter().map(numbered).collect())
}

/// An aggregate takes the rows in half the time that stepping through them does.
fn read_counts(connection: &Connection, corpus: &str) -> Result<Arc<Counts>> {
    let sql = "SELECT doc_counts(d.Doc, w.Word, w.Weight)
               FROM DocText d NOT INDEXED CROSS JOIN DocWord w ON w.Doc = d.Doc WHERE d.Corpus = ?1";
    match connection.query_row_and_then(sql, [corpus], |row| Value::from_row(row, 0))? {
        Value::Object(counts) => counts.downcast(),
        _ => bail!("doc_counts is not docword's own function"),
    }
}

/// The stored vectors, with those of `changed` in their places.
fn with_changes(stored: &Counts, changed: Vec<Counted>) -> Result<Counts> {
    let (mut counts, mut changed) = (Counts::default(), changed.into_iter().peekable());
    let mut push =
        |(doc, words): Counted| words.into_iter().try_for_each(|(word, count)| counts.push(doc, word, count.into()));
    for (row, &doc) in stored.docs.iter().enumerate() {
        std::iter::from_fn(|| changed.next_if(|counted| counted.0 < doc)).try_for_each(&mut push)?;
        let words =
            || stored.row(row).iter().map(|&(slot, count)| (stored.slots.words[slot as usize], count)).collect();
        push(changed.next_if(|counted| counted.0 == doc).unwrap_or_else(|| (doc, words())))?;
    }
    changed.try_for_each(push)?;
    Ok(counts)
}
