//! Finds the languages of a corpus from a sample of its texts.
//!
//! Letter statistics alone mistake short texts, so they only propose. Texts are grouped by script
//! and by whose stop words they use; a group's language is then proposed from all its texts at
//! once, and accepted if that language's stop words are common there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use foldhash::HashMap;
use rayon::prelude::*;
use whatlang::{Detector, Script};
use xxhash_rust::xxh3::xxh3_64;

use super::characters::{is_hiragana, is_unspaced};
use super::language::{LANGUAGES, Language};

const SAMPLE_SIZE: usize = 300;
const OPENING_BYTES: usize = 600;
/// More text than this tells letter statistics nothing new.
const PROPOSAL_BYTES: usize = 3000;
/// A second language must have this share of the texts.
const MIN_SHARE: f64 = 0.04;

/// For each stop word, a bit for each language that has it.
static OWNERS: LazyLock<HashMap<&str, u64>> = LazyLock::new(|| {
    let mut owners = HashMap::default();
    for (position, language) in LANGUAGES.iter().enumerate() {
        let telling = language.stop_words().filter(|word| word.len() > 1);
        telling.for_each(|word| *owners.entry(word).or_default() |= 1 << position);
    }
    owners
});

/// The openings of the distinct texts with the least hashes: a random sample that no order affects.
#[derive(Default)]
pub struct Sample(BTreeMap<u64, String>);

impl Sample {
    pub fn offer(&mut self, text: &[u8]) {
        let opening = &text[..text.len().min(OPENING_BYTES)];
        let hash = xxh3_64(opening);
        if self.0.len() < SAMPLE_SIZE || self.0.last_key_value().is_some_and(|(&last, _)| hash < last) {
            self.0.insert(hash, String::from_utf8_lossy(opening).into());
            if self.0.len() > SAMPLE_SIZE {
                self.0.pop_last();
            }
        }
    }

    /// The commonest language first. English, where nothing speaks for another.
    pub fn languages(&self) -> Vec<&'static Language> {
        let texts: Vec<_> = self.0.par_iter().filter_map(|(_, text)| Opening::read(text)).collect();
        let enough = (MIN_SHARE * texts.len() as f64).ceil() as usize;
        let mut counts = vec![0; LANGUAGES.len()];
        let mut unexplained = 0;
        for (voted, group) in groups(&texts).into_iter().filter(|(_, group)| 2 * group.len() >= enough) {
            match language_of(voted, &group) {
                Some(language) => counts[language] += group.len(),
                None if group[0].script == Script::Latin => unexplained += group.len(),
                None => {}
            }
        }
        // Titles and keywords have no stop words to tell by.
        if 2 * (counts[ENGLISH] + unexplained) > texts.len() {
            counts[ENGLISH] += unexplained;
        }
        let mut found: Vec<_> = LANGUAGES.iter().zip(counts).filter(|&(_, count)| count >= enough.max(1)).collect();
        found.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        if found.is_empty() { vec![Language::english()] } else { found.into_iter().map(|(it, _)| it).collect() }
    }
}

/// Its place in `LANGUAGES`.
const ENGLISH: usize = 0;

struct Opening {
    text: String,
    script: Script,
    /// A bit for each of the languages that have the most stop words here.
    votes: u64,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let trimmed = text.split_whitespace().map(|word| word.trim_matches(|end: char| end.is_ascii_punctuation()));
    trimmed.filter(|word| !word.is_empty())
}

/// A bit for each language, by its place in `LANGUAGES`, that has this stop word.
pub fn stop_word_owners(word: &str) -> u64 {
    OWNERS.get(word).copied().unwrap_or(0)
}

impl Opening {
    fn read(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let script = if text.is_ascii() {
            text.contains(char::is_alphabetic).then_some(Script::Latin)?
        } else {
            // One character of an unspaced script says as much as several letters.
            let unspaced: String = text.chars().filter(|&character| is_unspaced(character)).collect();
            match whatlang::detect_script(if 3 * unspaced.len() > text.len() { &unspaced } else { &text })? {
                Script::Katakana => Script::Hiragana,
                Script::Mandarin if text.contains(is_hiragana) => Script::Hiragana,
                script => script,
            }
        };
        let mut hits = [0_u32; u64::BITS as usize];
        for mut owners in words(&text).map(stop_word_owners).filter(|_| script == Script::Latin) {
            while owners != 0 {
                hits[owners.trailing_zeros() as usize] += 1;
                owners &= owners - 1;
            }
        }
        let most = hits.iter().copied().max().unwrap_or(0).max(1);
        let votes = hits.iter().rev().fold(0, |votes, &count| votes << 1 | u64::from(count == most));
        Some(Self { text, script, votes })
    }
}

/// The texts of the language with the most votes, then of the next, and then the rest by script.
fn groups(texts: &[Opening]) -> Vec<(Option<usize>, Vec<&Opening>)> {
    let (mut groups, mut rest): (Vec<_>, Vec<_>) = (Vec::new(), texts.iter().collect());
    while let Some(first) = rest.first() {
        let votes = |language: &usize| rest.iter().filter(|text| text.votes >> language & 1 == 1).count();
        let voted = (0..LANGUAGES.len()).rev().max_by_key(votes).filter(|language| votes(language) > 0);
        let script = first.script;
        let belongs = |text: &&Opening| voted.map_or(text.script == script, |language| text.votes >> language & 1 == 1);
        let group;
        (group, rest) = rest.into_iter().partition(belongs);
        groups.push((voted, group));
    }
    groups
}

fn language_of(voted: Option<usize>, group: &[&Opening]) -> Option<usize> {
    let script = group[0].script;
    let mut candidates = (0..LANGUAGES.len()).filter(|&language| LANGUAGES[language].script == script);
    if voted == Some(ENGLISH) || candidates.clone().count() <= 1 {
        return candidates.next();
    }
    let text = group.iter().map(|opening| opening.text.as_str()).collect::<Vec<_>>().join(" ");
    let text = &text[..text.floor_char_boundary(PROPOSAL_BYTES)];
    let detector = Detector::with_allowlist(candidates.clone().filter_map(|it| LANGUAGES[it].detected_as).collect());
    let proposal = detector.detect(text)?;
    let needed = if proposal.is_reliable() || script != Script::Latin { 3 } else { 5 };
    let proposed = candidates.clone().find(|&language| LANGUAGES[language].detected_as == Some(proposal.lang()))?;
    if script != Script::Latin {
        // A few words cannot tell Russian from its neighbours, and Russian is by far the likeliest.
        let russian = candidates.find(|&language| LANGUAGES[language].name == "russian");
        return russian.filter(|_| !is_borne_out(proposed, text, needed)).or(Some(proposed));
    }
    let choices = [Some(proposed), voted].into_iter().flatten().filter(|_| proposed != ENGLISH);
    choices
        .filter(|&language| is_borne_out(language, text, needed))
        .rev()
        .max_by_key(|&it| own_stop_words(it, text).count())
}

/// The uses of a language's stop words that English does not share.
fn own_stop_words(language: usize, text: &str) -> impl Iterator<Item = &str> {
    words(text).filter(move |word| stop_word_owners(word) & (1 << language | 1 << ENGLISH) == 1 << language)
}

/// Whether a tenth of the words are the language's own stop words, `needed` different ones among them.
fn is_borne_out(language: usize, text: &str, needed: usize) -> bool {
    let uses: Vec<_> = own_stop_words(language, text).collect();
    10 * uses.len() >= words(text).count() && uses.into_iter().collect::<BTreeSet<_>>().len() >= needed
}
