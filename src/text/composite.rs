//! Tokens that hold punctuation, or letters beyond ASCII: addresses, abbreviations, numbers,
//! contractions, and the words of scripts without spaces (thesis 3.3).

use std::ops::Range;

use icu_segmenter::WordSegmenter;

use super::characters::{is_invisible, is_unspaced, is_word_character};

/// A longer token is encoded data, not a word or an address that two documents would share.
const MAX_TOKEN_BYTES: usize = 255;

/// The segmenter reads a run of unspaced script in pieces of this size, which bounds its cost.
const MAX_UNSPACED_BYTES: usize = 3000;

/// What an apostrophe after a short word does.
#[derive(Clone, Copy, PartialEq)]
pub enum Apostrophe {
    /// As in `o'clock`.
    Joins,
    /// As in the French `l'eau`.
    Elides,
}

/// Calls `found` with each token in `stretch`, which has no ASCII space.
pub fn split(text: &str, stretch: Range<usize>, apostrophe: Apostrophe, found: &mut dyn FnMut(Range<usize>)) {
    let mut at = stretch.start;
    let may_hold_address = text.as_bytes()[stretch.clone()].iter().any(|byte| matches!(byte, b'.' | b':'));
    // Looking for an address reads ahead. Not looking there again keeps the scan linear.
    let mut no_address_before = if may_hold_address { at } else { stretch.end };

    while let Some(first) = text[at..stretch.end].chars().next() {
        let rest = &text[at..stretch.end];
        if !is_word_character(first) {
            at += first.len_utf8();
            continue;
        }
        if is_unspaced(first) {
            at += segment(rest, &mut |word| found(at + word.start..at + word.end));
            continue;
        }
        let mut length = None;
        if at >= no_address_before {
            length = url(rest).or_else(|| mailbox_or_host(rest));
            no_address_before = at + length.unwrap_or_else(|| span(rest, is_mailbox_byte));
        }
        let length = length.or_else(|| abbreviation(rest)).unwrap_or_else(|| word(rest, apostrophe));
        if length <= MAX_TOKEN_BYTES {
            found(at..at + length);
        }
        at += length;
    }
}

/// Whether a spelling is a URL, an e-mail address or a host's name.
pub fn is_address(spelling: &str) -> bool {
    spelling.contains(['.', ':']) && url(spelling).or_else(|| mailbox_or_host(spelling)).is_some()
}

/// Whether a spelling is such as `u.s` or `ph.d`.
pub fn is_abbreviation(spelling: &str) -> bool {
    abbreviation(spelling) == Some(spelling.len())
}

/// How many bytes at the start pass `test`.
#[inline]
fn span(text: &str, test: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| test(byte)).count()
}

#[inline]
fn is_host_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-')
}

#[inline]
fn is_mailbox_byte(byte: u8) -> bool {
    is_host_byte(byte) || matches!(byte, b'_' | b'+' | b'%')
}

// Each function below returns the length of its kind of token at the start of `text`.

fn url(text: &str) -> Option<usize> {
    let scheme = span(text, |byte| byte.is_ascii_alphanumeric());
    let starts = text[scheme..].starts_with("://") || (text.starts_with("www.") && scheme == 3);
    let url = starts.then(|| &text[..span(text, |byte| byte.is_ascii())])?;
    Some(url.trim_end_matches(|last: char| !last.is_ascii_alphanumeric()).len()).filter(|&length| length > scheme)
}

fn mailbox_or_host(text: &str) -> Option<usize> {
    let host_at = |start: usize| text[start..start + span(&text[start..], is_host_byte)].trim_end_matches(['.', '-']);
    let user = span(text, is_mailbox_byte);
    if text[user..].starts_with('@') {
        let host = host_at(user + 1);
        return host.contains('.').then_some(user + 1 + host.len());
    }
    let host = host_at(0);
    let (name, ending) = host.rsplit_once('.')?;
    (name.len() > 1 && !name.contains("..") && !name.ends_with('.') && is_domain(ending)).then_some(host.len())
}

/// A country's code counts unless it could start a sentence whose space was left out.
fn is_domain(ending: &str) -> bool {
    const GENERIC: [&str; 8] = ["com", "org", "net", "edu", "gov", "mil", "info", "biz"];
    const WORDS: &str = "am an as at be by do el en go he hi if in is it la le me my no of ok on or so to up us we";
    match ending.len() {
        2 => ending.bytes().all(|byte| byte.is_ascii_lowercase()) && !WORDS.contains(ending),
        _ => GENERIC.iter().any(|generic| generic.eq_ignore_ascii_case(ending)),
    }
}

/// One or two letters, then single letters, with full stops between them. The last stop is left out.
#[inline]
fn abbreviation(text: &str) -> Option<usize> {
    let first = span(text, |byte| byte.is_ascii_alphabetic());
    let mut length = first;
    while let (1..=2, [b'.', letter, ..]) = (first, &text.as_bytes()[length..])
        && letter.is_ascii_alphabetic()
        && !text[length + 2..].starts_with(|next| is_word_character(next) || next == '\'')
    {
        length += 2;
    }
    (length > first).then_some(length)
}

/// A word or a number, with the punctuation that belongs to it.
fn word(text: &str, apostrophe: Apostrophe) -> usize {
    let is_letter = |character| is_word_character(character) && !is_unspaced(character);
    let mut length = 0;
    loop {
        length += text[length..].find(|character| !is_letter(character)).unwrap_or(text.len() - length);
        let (before, mut after) = (&text[..length], text[length..].chars());
        match (after.next(), after.as_str()) {
            (Some(sign), after) if after.starts_with(is_letter) && joins(before, sign, after, apostrophe) => {
                length += sign.len_utf8();
            }
            _ => break,
        }
    }
    let signs = ["++", "#"].into_iter().find(|signs| text[length..].starts_with(signs)).map_or(0, str::len);
    let is_name = text.as_bytes()[length - 1].is_ascii_alphabetic() && !text[length + signs..].starts_with(is_letter);
    length + if is_name { signs } else { 0 }
}

/// Whether `sign` makes one token of the letters or digits on its two sides.
fn joins(before: &str, sign: char, after: &str, apostrophe: Apostrophe) -> bool {
    const PREFIXES: [&str; 8] = ["anti", "co", "ex", "multi", "non", "pre", "re", "semi"];
    let is_digit = |character: char| character.is_ascii_digit();
    match (sign, after.starts_with(is_digit)) {
        ('.' | ',' | ':' | '-' | '/', true) if before.ends_with(is_digit) => true,
        ('-' | '+', true) => before.strip_suffix(['e', 'E']).is_some_and(|mantissa| mantissa.ends_with(is_digit)),
        ('-', false) => {
            (before.len() == 1 && !before.ends_with(is_digit))
                || PREFIXES.iter().any(|prefix| prefix.eq_ignore_ascii_case(before))
        }
        ('\'' | '’', false) => apostrophe == Apostrophe::Joins || !is_elided(before, after),
        ('&', false) => {
            let name = &after[..span(after, |byte| byte.is_ascii_alphabetic())];
            before.len() <= 2 && matches!(name.len(), 1..=2) && !["gt", "lt"].contains(&name)
        }
        _ => is_invisible(sign),
    }
}

/// Spares the English endings, for a corpus in both languages.
fn is_elided(before: &str, after: &str) -> bool {
    let ending = after.split(|character| !is_word_character(character)).next().unwrap_or_default();
    (before.len() <= 4 || before.ends_with("qu")) && !["s", "t", "d", "m", "ll", "re", "ve"].contains(&ending)
}

/// Splits a run of unspaced script into the words of a dictionary.
fn segment(text: &str, found: &mut dyn FnMut(Range<usize>)) -> usize {
    let text = &text[..text.floor_char_boundary(MAX_UNSPACED_BYTES)];
    let run = text.split(|character| !is_unspaced(character) || !is_word_character(character)).next().unwrap_or(text);
    let mut start = 0;
    for end in WordSegmenter::new_dictionary(Default::default()).segment_str(run).skip(1) {
        found(start..end);
        start = end;
    }
    run.len()
}
