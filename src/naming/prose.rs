//! Tells what a writer said from what surrounds it: headers, quotations, greetings and signatures.

use std::sync::LazyLock;

use super::roles::listed;

static GREETINGS: LazyLock<Vec<&str>> = LazyLock::new(|| listed("greeting").collect());
static SIGN_OFFS: LazyLock<Vec<&str>> = LazyLock::new(|| listed("sign-off").collect());

const HEADERS: &str = "from to cc bcc sent date reply-to in-reply-to references message-id organization lines \
    newsgroups distribution nntp-posting-host mime-version content-type content-length last-modified server \
    archive-name tel phone fax mobile e-mail email";

/// A signature is no longer than this, so a sign-off further from the end starts none.
const SIGNATURE_BYTES: usize = 250;

/// The sentences that a text's writer wrote, as far as rules can tell. A line break also ends one.
pub fn sentences(text: &str) -> Vec<&str> {
    let (mut found, mut left) = (Vec::new(), text.len());
    let mut has_body = false;
    for line in text.split('\n') {
        let mut to_end = left;
        left = left.saturating_sub(line.len() + 1);
        let line = line.trim();
        if has_body && (line == "--" || starts_with(line.trim_start_matches(['-', ' ']), "original message")) {
            break;
        }
        if is_quoted(line) || is_header(line) {
            continue;
        }
        for sentence in split_sentences(line) {
            if has_body && to_end <= SIGNATURE_BYTES && is_sign_off(sentence) {
                return found;
            }
            to_end = to_end.saturating_sub(sentence.len());
            let sentence = without_greeting(sentence);
            has_body |= sentence.len() > 12;
            found.extend(Some(sentence).filter(|sentence| !sentence.is_empty()));
        }
    }
    found
}

/// From near 0 to 1: how much of a text's start is its writer's own words.
pub fn readability(text: &str) -> f32 {
    let start = &text[..text.floor_char_boundary(400)];
    let is_wordy = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b' ' || !byte.is_ascii();
    let wordy: usize = sentences(start).iter().map(|sentence| sentence.bytes().filter(is_wordy).count()).sum();
    ((wordy + 5) as f32 / (0.85 * start.len() as f32 + 5.0)).min(1.0)
}

pub fn is_reply_subject(sentence: &str) -> bool {
    ["re:", "subject: re:"].iter().any(|start| starts_with(sentence, start))
}

fn starts_with(text: &str, start: &str) -> bool {
    text.as_bytes().get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()))
}

fn split_sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let stops = memchr::memchr3_iter(b'.', b'!', b'?', bytes);
        let end = stops.map(|stop| stop + 1).find(|&end| bytes.get(end) == Some(&b' ')).unwrap_or(rest.len());
        let sentence = &rest[..end];
        rest = rest[end..].trim_start();
        (end > 0).then_some(sentence)
    })
}

/// A line of someone else's message, or the line that introduces it.
fn is_quoted(line: &str) -> bool {
    let is_marked = line.bytes().take(3).any(|byte| byte == b'>') && !line.starts_with('<');
    is_marked
        || line.starts_with(['|', ':'])
        || starts_with(line, "in article")
        || ["writes:", "wrote:", "escribió:", "écrit :", "schrieb:"].iter().any(|ending| line.ends_with(ending))
}

fn is_header(line: &str) -> bool {
    let colon = line.bytes().take(24).position(|byte| byte == b':');
    colon.map(|colon| &line[..colon]).is_some_and(|field| {
        starts_with(field, "x-") || HEADERS.split(' ').any(|header| header.eq_ignore_ascii_case(field))
    })
}

/// The words before a sentence's first punctuation, if the first of them is one of `firsts`.
fn formula<'a>(sentence: &'a str, firsts: &[&str]) -> Option<&'a str> {
    let first = sentence.split([' ', ',', '!', '.']).next()?.to_lowercase();
    sentence.split([',', '!', '.', ':']).next().filter(|_| firsts.contains(&first.as_str()))
}

/// Such as "Kind regards," or "Sent from my phone", and not "Best way to pay".
fn is_sign_off(sentence: &str) -> bool {
    let is_all_formula = |words: &str| words.to_lowercase().split_whitespace().all(|word| SIGN_OFFS.contains(&word));
    starts_with(sentence, "sent from my") || formula(sentence, &SIGN_OFFS).is_some_and(is_all_formula)
}

/// Drops such as "Dear support team,".
fn without_greeting(sentence: &str) -> &str {
    let is_greeting = |words: &&str| words.split(' ').count() <= 4 && words.len() < sentence.len();
    formula(sentence, &GREETINGS).filter(is_greeting).map_or(sentence, |words| sentence[words.len() + 1..].trim_start())
}
