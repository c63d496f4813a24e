//! Finds where each token starts and ends.

use std::ops::Range;

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

/// A longer run of letters is encoded data, not a word.
const MAX_TOKEN_BYTES: usize = 96;

/// The length in bytes of the letter, digit or mark at `at`, or 0 if something else is there.
#[inline]
fn word_character(text: &str, at: usize) -> usize {
    match text.as_bytes().get(at) {
        None => 0,
        Some(byte) if byte.is_ascii() => byte.is_ascii_alphanumeric().into(),
        Some(_) => wide_word_character(text, at),
    }
}

fn wide_word_character(text: &str, at: usize) -> usize {
    const WORD: GeneralCategoryGroup =
        GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Mark).union(GeneralCategoryGroup::Number);
    let is_word = |c: &char| WORD.contains(CodePointMapData::<GeneralCategory>::new().get(*c));
    text.get(at..).and_then(|rest| rest.chars().next()).filter(is_word).map_or(0, char::len_utf8)
}

/// The length of the punctuation at `at` that joins two parts of one token, as in `isn't`, `AT&T`
/// and `3.14`, or 0.
#[inline]
fn joiner(text: &str, at: usize) -> usize {
    let bytes = text.as_bytes();
    match bytes[at..] {
        [b'\'' | b'&', next, ..] if next.is_ascii_alphabetic() => 1,
        [b'.' | b',', next, ..] if next.is_ascii_digit() && bytes[at - 1].is_ascii_digit() => 1,
        [0xe2, 0x80, 0x99, next, ..] if next.is_ascii_alphabetic() => 3,
        _ => 0,
    }
}

/// The length of the signs at `at` that end a name such as `C++` or `C#`, or 0.
#[inline]
fn suffix(text: &str, at: usize) -> usize {
    let length = match text.as_bytes()[at..] {
        [b'+', b'+', ..] => 2,
        [b'#', ..] => 1,
        _ => return 0,
    };
    if text.as_bytes()[at - 1].is_ascii_alphabetic() && word_character(text, at + length) == 0 { length } else { 0 }
}

/// Calls `found` with the bytes of each token, in order.
#[inline]
pub fn scan(text: &str, mut found: impl FnMut(Range<usize>)) {
    let mut at = 0;
    while at < text.len() {
        let start = at;
        loop {
            match word_character(text, at) {
                0 if at == start => break,
                0 => match joiner(text, at) {
                    0 => break,
                    length => at += length,
                },
                length => at += length,
            }
        }
        if at > start {
            at += suffix(text, at);
            if at - start <= MAX_TOKEN_BYTES {
                found(start..at);
            }
        } else {
            at += 1;
        }
    }
}
