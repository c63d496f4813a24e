//! What counts of stems lose, and a short text cannot spare: its small words, its pairs of
//! neighbouring words, and the pieces that misspelt and related words share.

use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::kernels::documents::{Documents, Word};
use crate::kernels::sparse::Sparse;
use crate::kernels::vectors::Vectors;
use crate::kernels::weighting::Weighting;

/// Only the start of a text is read, so that one long document among short ones costs little.
const MAX_CHARACTERS: usize = 1000;
const PIECE_CHARACTERS: usize = 4;

/// The start of each `Doc`'s text, in lower case.
#[derive(Default)]
pub struct Texts(HashMap<i64, String>);

impl Texts {
    pub fn push(&mut self, doc: i64, text: &str) {
        self.0.insert(doc, text.chars().take(MAX_CHARACTERS).flat_map(char::to_lowercase).collect());
    }
}

/// The hashes of a text's words, pairs and pieces, each once. All texts have 0, so none is empty.
fn hashes(text: &str) -> Vec<u64> {
    let (mut hashes, mut previous, mut padded) = (vec![0], 1, String::new());
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let hash = xxh3_64(word.as_bytes());
        hashes.extend([hash, xxh3_64_with_seed(word.as_bytes(), std::mem::replace(&mut previous, hash))]);

        padded.clear();
        padded.extend([" ", word, " "]);
        let bounds = padded.char_indices().map(|(at, _)| at).chain([padded.len()]);
        let pieces = bounds.clone().zip(bounds.skip(PIECE_CHARACTERS));
        hashes.extend(pieces.map(|(start, end)| xxh3_64_with_seed(&padded.as_bytes()[start..end], 2)));
    }
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// TF-IDF over the features that at least two of the documents have.
pub fn phrase_vectors(documents: &Documents, texts: &Texts) -> Vectors {
    let texts = documents.docs.par_iter().map(|document| texts.0.get(&document.doc).map_or("", String::as_str));
    let rows: Vec<_> = texts.map(hashes).collect();

    let mut frequencies = HashMap::<u64, u32>::default();
    rows.iter().flatten().for_each(|&hash| *frequencies.entry(hash).or_default() += 1);
    let mut shared: Vec<_> = frequencies.into_iter().filter(|&(hash, df)| df > 1 || hash == 0).collect();
    shared.sort_unstable();
    let columns: HashMap<_, _> = shared.iter().map(|&(hash, _)| hash).zip(0_u32..).collect();

    let kept = |row: usize| rows[row].iter().filter_map(|hash| Some((*columns.get(hash)?, 1.0)));
    let lengths: Vec<_> = (0..rows.len()).into_par_iter().map(|row| kept(row).count()).collect();
    let counts = Sparse::from_rows(shared.len(), &lengths, |row, entries| entries.extend(kept(row)));
    let words = shared.iter().map(|&(_, df)| Word { word: 0, stem: String::new(), df }).collect();
    let phrases = Documents::new(documents.docs.clone(), words, counts);
    Vectors::Sparse(Weighting::tf_idf(&phrases).apply(&phrases))
}
