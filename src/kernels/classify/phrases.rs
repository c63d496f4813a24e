//! What counts of stems lose, and a short text cannot spare: its small words, its pairs of
//! neighbouring words, and the pieces that misspelt and related words share.

use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::features::{Entry, Features};

const PIECE_CHARACTERS: usize = 4;

/// The hashes of a text's words, pairs and pieces, in the text's order.
fn hashes(text: &str) -> Vec<u64> {
    let (mut hashes, mut previous, mut padded) = (Vec::with_capacity(text.len() * 3 / 2), 1, String::new());
    for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let hash = xxh3_64(word.as_bytes());
        hashes.extend([hash, xxh3_64_with_seed(word.as_bytes(), previous)]);
        previous = hash;

        padded.clear();
        padded.extend([" ", word, " "]);
        let bounds = padded.char_indices().map(|(at, _)| at).chain([padded.len()]);
        let pieces = bounds.clone().zip(bounds.skip(PIECE_CHARACTERS));
        hashes.extend(pieces.map(|(start, end)| xxh3_64_with_seed(&padded.as_bytes()[start..end], 2)));
    }
    hashes
}

/// Numbers the phrases as they are met, and counts the texts that hold each.
#[derive(Default)]
struct Tally {
    columns: HashMap<u64, u32>,
    frequencies: Vec<u32>,
    latest_rows: Vec<usize>,
}

impl Tally {
    /// The columns of a row's phrases, each once.
    fn add(&mut self, row: usize, hashes: &[u64]) -> Vec<u32> {
        let mut columns = Vec::with_capacity(hashes.len());
        for &hash in hashes {
            let column = *self.columns.entry(hash).or_insert_with(|| {
                self.frequencies.push(0);
                self.latest_rows.push(usize::MAX);
                self.frequencies.len() as u32 - 1
            });
            if std::mem::replace(&mut self.latest_rows[column as usize], row) != row {
                self.frequencies[column as usize] += 1;
                columns.push(column);
            }
        }
        columns
    }
}

/// For each text, the IDF of the phrases that another has too, at unit length.
pub fn phrase_features(texts: &[&str]) -> Features {
    let mut tally = Tally::default();
    let rows: Vec<_> = texts.iter().enumerate().map(|(row, text)| tally.add(row, &hashes(text))).collect();

    let idf = |&df: &u32| (df > 1).then(|| ((texts.len() + 1) as f32 / df as f32).ln());
    let weights: Vec<_> = tally.frequencies.iter().map(idf).collect();
    let weighted = |columns: Vec<u32>| {
        let mut entries: Vec<Entry> = Vec::with_capacity(columns.len());
        entries.extend(columns.iter().filter_map(|&column| Some((column, weights[column as usize]?))));
        let length = entries.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        entries.iter_mut().for_each(|(_, weight)| *weight /= length);
        entries
    };
    Features { width: weights.len(), rows: rows.into_par_iter().map(weighted).collect() }
}
