//! The thesis's weightings (3.5) in 64-bit floats, for the classic editions and the measures.

use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::{Local, Scale, Weighting, inverse_document_frequencies};
use crate::kernels::documents::Documents;
use crate::kernels::sparse::Sparse;

#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    Boolean,
    Tf,
    /// TF · ln(n / df).
    TfIdf,
    /// The same, with each factor divided by its largest in the document.
    TfIdfMax,
    /// Ours: (1 + ln TF) · ln((n + 1) / df).
    LogTfIdf,
}

impl FromStr for Scheme {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "boolean" => Self::Boolean,
            "tf" => Self::Tf,
            "tfidf" => Self::TfIdf,
            "tfidf_max" => Self::TfIdfMax,
            "log_tfidf" => Self::LogTfIdf,
            _ => bail!("@weighting must be boolean, tf, tfidf, tfidf_max or log_tfidf, not {name}"),
        })
    }
}

impl Scheme {
    #[inline]
    fn local(self, count: f32) -> f64 {
        match self {
            Self::Boolean => 1.0,
            Self::LogTfIdf if count > 1.0 => 1.0 + f64::from(count).ln(),
            _ => count.into(),
        }
    }

    fn global(self, documents: &Documents) -> Vec<f64> {
        let idf = |n: usize| documents.words.iter().map(|word| (n as f64 / f64::from(word.df.max(1))).ln()).collect();
        match self {
            Self::Boolean | Self::Tf => vec![1.0; documents.words.len()],
            Self::TfIdf | Self::TfIdfMax => idf(documents.len()),
            Self::LogTfIdf => idf(documents.len() + 1),
        }
    }

    /// The 32-bit form, at unit length, that vectors and models use.
    pub fn weighting(self, documents: &Documents) -> Weighting {
        let local = match self {
            Self::Boolean => Local::Boolean,
            Self::LogTfIdf => Local::Sublinear,
            _ => Local::Count,
        };
        // A word that every document holds has no IDF, and a factor must be positive.
        let global = self.global(documents).iter().map(|&factor| (factor as f32).max(1e-9)).collect();
        Weighting { local, global, scale: Scale::UnitLength }
    }
}

/// Documents' weights, worked out from their counts as they are read.
pub struct Weights {
    pub documents: Arc<Documents>,
    pub scheme: Scheme,
    global: Vec<f64>,
    /// A factor for each document.
    factors: Vec<f64>,
}

/// A vector of zeros stays one.
fn reciprocal(size: f64) -> f64 {
    if size > 0.0 { size.recip() } else { 0.0 }
}

impl Weights {
    pub fn new(documents: Arc<Documents>, scheme: Scheme) -> Self {
        let global = scheme.global(&documents);
        let factors = match scheme {
            Scheme::TfIdfMax => (documents.counts.rows())
                .map(|row| {
                    let tf = row.values.iter().copied().fold(0.0, f32::max);
                    reciprocal(f64::from(tf) * row.iter().map(|(word, _)| global[word]).fold(0.0, f64::max))
                })
                .collect(),
            _ => vec![1.0; documents.len()],
        };
        Self { documents, scheme, global, factors }
    }

    pub fn at_unit_length(mut self) -> Self {
        let length = |row| self.row(row).map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
        let rows = self.factors.par_iter().with_min_len(256).enumerate();
        self.factors = rows.map(|(row, factor)| factor * reciprocal(length(row))).collect();
        self
    }

    #[inline]
    fn weight(&self, row: usize, word: usize, count: f32) -> f64 {
        self.scheme.local(count) * self.global[word] * self.factors[row]
    }

    /// A document's words and their weights.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.documents.counts.row(row).iter().map(move |(word, count)| (word, self.weight(row, word, count)))
    }

    /// The documents that hold a word, and its weight in each.
    pub fn column(&self, word: usize) -> impl Iterator<Item = (usize, f64)> {
        self.documents.by_word().row(word).iter().map(move |(row, count)| (row, self.weight(row, word, count)))
    }
}

/// Each document with only its `length` heaviest words, by sublinear TF-IDF. A tie goes to the
/// first stem. The words keep their document frequencies.
pub fn truncated(documents: &Documents, length: usize) -> Documents {
    let idf = inverse_document_frequencies(documents);
    let heaviness = |&(word, count): &(u32, f32)| Local::Sublinear.of(count) * idf[word as usize];
    let lengths: Vec<_> = documents.counts.rows().map(|row| row.len().min(length)).collect();
    let counts = Sparse::from_rows(documents.words.len(), &lengths, |row, entries| {
        entries.extend(documents.counts.row(row).iter().map(|(word, count)| (word as u32, count)));
        entries.sort_by(|a, b| heaviness(b).total_cmp(&heaviness(a)));
        entries.truncate(length);
    });
    Documents::new(documents.docs.clone(), documents.words.clone(), counts)
}
