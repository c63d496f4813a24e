//! Puts a name together from a cluster's best parts, unlike every name before it.

use foldhash::HashSet;

const MAX_PARTS: usize = 3;
const MAX_CONTENT_WORDS: usize = 4;
const MAX_CHARACTERS: usize = 44;
/// After a phrase, a part must score this share of the first one's.
const SECOND_TOPIC: f32 = 0.3;

/// A word or a phrase.
pub struct Part {
    pub text: String,
    pub stems: Vec<String>,
    pub score: f32,
    /// The share of the sample that holds it.
    pub share: f32,
}

impl Part {
    /// Its content words; "top up" and "not working" count as two.
    fn size(&self) -> usize {
        self.stems.len().max(1 + usize::from(self.text.contains(' ')))
    }

    fn unites(&self, a: &Self, b: &Self) -> bool {
        self.stems.len() == a.stems.len() + b.stems.len()
            && a.stems.iter().chain(&b.stems).all(|it| self.stems.contains(it))
    }

    /// Whether the two have a word in common, or relatives such as "Israel" and "Israeli".
    fn overlaps(&self, other: &Self) -> bool {
        let extends = |a: &str, b: &str| {
            (b.len() >= 4 || !b.is_ascii()) && a.starts_with(b) && !a.contains(|it: char| it.is_ascii_digit())
        };
        self.stems.iter().any(|a| other.stems.iter().any(|b| a == b || extends(a, b) || extends(b, a)))
    }
}

/// The names given so far.
pub struct Names(HashSet<Vec<String>>);

impl Names {
    pub fn avoiding(taken: &[String]) -> Self {
        Self(taken.iter().map(|name| essence(name)).collect())
    }

    pub fn compose(&mut self, ranked: &[Part]) -> String {
        let mut chosen: Vec<&Part> = Vec::new();
        for part in ranked {
            let is_wanted = || improves(&chosen, part) || self.0.contains(&essence(&joined(&chosen)));
            if chosen.len() <= MAX_PARTS && !chosen.iter().any(|other| other.overlaps(part)) && is_wanted() {
                chosen.push(part);
            }
        }
        // "transfer declined" reads better than "declined, transfer".
        if let [first, second, ..] = chosen[..]
            && let Some(both) = ranked.iter().find(|part| part.unites(first, second))
            && !self.0.contains(&essence(&both.text))
        {
            chosen.splice(..2, [both]);
            chosen.retain(|part| std::ptr::eq(*part, both) || part.score >= SECOND_TOPIC * first.score);
        }
        let plain = if chosen.is_empty() { "other".into() } else { joined(&chosen) };
        let mut name = plain.clone();
        for number in 2.. {
            if self.0.insert(essence(&name)) {
                break;
            }
            name = format!("{plain} ({number})");
        }
        name
    }
}

/// A phrase that many of the documents use can stand alone. Single words need company.
fn improves(chosen: &[&Part], part: &Part) -> bool {
    let Some(first) = chosen.first() else { return true };
    let words = chosen.iter().map(|part| part.size()).sum::<usize>();
    let needed = match (words, first.stems.len()) {
        (1, _) => 0.1,
        (_, 1) => 0.25,
        _ => SECOND_TOPIC + first.share,
    };
    chosen.len() < MAX_PARTS
        && words + part.size() <= MAX_CONTENT_WORDS
        && joined(chosen).chars().count() + part.text.chars().count() + 2 <= MAX_CHARACTERS
        && part.score >= needed * first.score
}

fn joined(parts: &[&Part]) -> String {
    parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(", ")
}

/// Names that differ only in case or in the order of their parts are the same.
fn essence(name: &str) -> Vec<String> {
    let mut parts: Vec<_> = name.split(", ").map(str::to_lowercase).collect();
    parts.sort();
    parts
}
