//! Finds the words and phrases of a cluster's sample that could be parts of its name.
//!
//! Wordings with the same content words, in any order, are one candidate, so "card has not arrived" adds to "card
//! hasn't arrived". A candidate scores Σ weight(w) · √(its frequency / w's frequency) over its
//! keywords w: all of a word's weight if the word never stands outside it.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Keyword;
use super::names::Part;
use super::reading::{Reading, Word};
use super::roles::{Role, listed};
use crate::text::is_han;

const MAX_WORDS: usize = 5;
const MAX_CONTENT_WORDS: usize = 3;
/// A phrase says more than its words do apart.
const PHRASE_BONUS: f32 = 1.35;
/// A word by itself that is one letter or one Chinese character says little.
const LETTER_PENALTY: f32 = 0.2;
const PARTS: usize = 16;
/// A phrase made of these first keywords is kept whatever it scores, since it may replace them.
const LEADING_KEYWORDS: usize = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Key {
    stems: [Option<u32>; MAX_CONTENT_WORDS],
    negated: bool,
    /// The form of a particle at the end.
    particle: Option<u32>,
}

impl Key {
    fn stems(&self) -> impl Iterator<Item = usize> {
        self.stems.iter().flatten().map(|&stem| stem as usize)
    }

    fn is_phrase(&self) -> bool {
        self.stems[1].is_some() || self.negated || self.particle.is_some()
    }
}

struct Use<'a> {
    passage: usize,
    words: &'a [Word<'a>],
}

/// The best parts first. Every keyword is among the candidates, so a cluster without text has some.
pub fn rank(keywords: &[Keyword], reading: &Reading<'_>) -> Vec<Part> {
    let stem_of = |keyword: &Keyword| reading.find_stem(&keyword.stem);
    let weights: HashMap<_, _> = keywords.iter().filter_map(|it| Some((stem_of(it)?, it.weight))).collect();
    let total: f32 = reading.passages.iter().map(|passage| passage.weight).sum();
    // A phrase that one or two writers in many happened to use names nothing.
    let least = if reading.passages.len() < 30 { total.min(2.0) } else { 3.0 };

    let mut scored = Vec::new();
    for (key, uses) in candidates(reading, &weights) {
        let passages = uses.chunk_by(|a, b| a.passage == b.passage);
        let frequency: f32 = passages.map(|same| reading.passages[same[0].passage].weight).sum();
        // A phrase's first use is no sign that it is one.
        let sure = if key.is_phrase() { frequency - 0.7 } else { frequency };
        let credit = |stem| weights.get(&stem).unwrap_or(&0.0) * (sure / reading.frequency(stem)).sqrt();
        let factor = match key.is_phrase() {
            true if frequency < least => continue,
            true => PHRASE_BONUS,
            false => uses.iter().map(|it| brevity_penalty(it.words[0].typed)).sum::<f32>() / uses.len() as f32,
        };
        scored.push((factor * key.stems().map(credit).sum::<f32>(), frequency / total, key, uses));
    }
    // Of equals, the fuller phrase and then the one read first.
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.2.stems().count().cmp(&a.2.stems().count())));

    let leading: Vec<_> = keywords.iter().take(LEADING_KEYWORDS).filter_map(stem_of).collect();
    let best = (0..).zip(scored).filter(|(at, it)| *at < PARTS || it.2.stems().all(|stem| leading.contains(&stem)));
    let read = best.map(|(_, (score, share, key, uses))| Part {
        text: reading.write(&usual_wording(&uses)),
        stems: key.stems().map(|stem| reading.lexicon.stem(stem).into()).collect(),
        score,
        share,
    });
    let unread = keywords.iter().filter(|keyword| stem_of(keyword).is_none_or(|stem| reading.frequency(stem) == 0.0));
    let unread = unread.map(|keyword| Part {
        text: keyword.text.clone(),
        stems: vec![keyword.stem.clone()],
        score: keyword.weight * brevity_penalty(&keyword.text),
        share: 0.0,
    });
    let mut parts: Vec<_> = read.chain(unread).collect();
    parts.sort_by(|a, b| b.score.total_cmp(&a.score));
    parts
}

fn brevity_penalty(word: &str) -> f32 {
    let is_letter = word.chars().count() == 1 && word.starts_with(|only: char| only.is_lowercase() || is_han(only));
    if is_letter { LETTER_PENALTY } else { 1.0 }
}

/// Every run of words that holds a keyword and could stand alone, in the order first read.
fn candidates<'a>(reading: &Reading<'a>, weights: &HashMap<usize, f32>) -> Vec<(Key, Vec<Use<'a>>)> {
    let (mut found, mut places) = (Vec::<(Key, Vec<Use<'a>>)>::new(), HashMap::default());
    let takes_in: Vec<_> = listed("takes-in").collect();
    let spelling = |word: &Word<'_>| reading.lexicon.spelling(word.form);
    for (passage, all) in reading.passages.iter().map(|passage| &passage.words[..]).enumerate() {
        let ends_verb = |at: usize| {
            let Some(word) = all.get(at).filter(|it| it.joint.is_some() && all[at - 1].role == Role::Content) else {
                return false;
            };
            word.role == Role::Particle || (spelling(word) == "in" && takes_in.contains(&spelling(&all[at - 1])))
        };
        for start in (0..all.len()).filter(|&start| matches!(all[start].role, Role::Content | Role::Negation)) {
            let (mut key, mut content_words, mut has_keyword) = (Key::default(), 0, false);
            for (end, word) in all.iter().enumerate().skip(start).take(MAX_WORDS) {
                if word.role == Role::Noise || (end > start && word.joint.is_none()) {
                    break;
                }
                let is_particle = end > start && ends_verb(end);
                key.negated |= word.role == Role::Negation;
                key.particle = is_particle.then_some(word.form as u32);
                match reading.lexicon.stem_of(word.form).filter(|_| word.role == Role::Content) {
                    Some(stem) if content_words == MAX_CONTENT_WORDS || key.stems().any(|other| other == stem) => break,
                    Some(stem) => {
                        key.stems[content_words] = Some(stem as u32);
                        content_words += 1;
                        key.stems[..content_words].sort_unstable();
                        has_keyword |= weights.contains_key(&stem);
                    }
                    None if is_particle => {}
                    None => continue,
                }
                // "top up" is not cut to "top".
                if has_keyword && !ends_verb(end + 1) {
                    let place = *places.entry(key).or_insert(found.len());
                    if place == found.len() {
                        found.push((key, Vec::new()));
                    }
                    found[place].1.push(Use { passage, words: &all[start..=end] });
                }
            }
        }
    }
    found
}

/// The uses of the wording that has the most for its length.
fn usual_wording<'a>(uses: &[Use<'a>]) -> Vec<&'a [Word<'a>]> {
    let forms = |words: &'a [Word<'a>]| words.iter().map(|word| word.form);
    let mut uses: Vec<_> = uses.iter().map(|it| it.words).collect();
    uses.sort_by(|a, b| forms(a).cmp(forms(b)));
    let wordings = uses.chunk_by(|a, b| forms(a).eq(forms(b)));
    wordings.min_by_key(|same| Reverse(60 * same.len() / same[0].len())).unwrap_or_default().to_vec()
}
