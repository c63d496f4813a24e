//! Picks examples that are typical, readable, and unlike one another.

use super::names::Part;
use super::profile::Profile;
use super::prose::readability;
use super::reading::SampledTexts;
use crate::kernels::documents::Documents;

const EXAMPLES: usize = 5;

/// Each example is the best that is left, once all have lost by their overlap with those before.
pub fn choose(documents: &Documents, profile: &Profile, texts: &SampledTexts, name: Option<&Part>) -> Vec<i64> {
    let mut candidates: Vec<_> = (profile.typical.iter())
        .map(|(copies, typicality)| {
            let row = copies.rows[0];
            let text = texts.get(row).map_or("", |text| &text.opening);
            let shows_name = name.is_some_and(|name| start(text).contains(&name.text.to_lowercase()));
            (row, typicality * readability(text) * if shows_name { 1.2 } else { 1.0 }, 0.0_f32)
        })
        .collect();
    let mut examples = Vec::new();
    while examples.len() < EXAMPLES {
        let worth = |at: &usize| candidates[*at].1 * (1.0 - candidates[*at].2);
        let Some(best) = (0..candidates.len()).rev().max_by(|a, b| worth(a).total_cmp(&worth(b))) else { break };
        let (chosen, ..) = candidates.remove(best);
        examples.push(texts.get(chosen).map_or(documents.docs[chosen].doc, |text| text.doc));
        candidates.iter_mut().for_each(|(row, _, most)| *most = most.max(overlap(documents, chosen, *row)));
    }
    examples
}

/// The cosine of two documents' sets of words.
fn overlap(documents: &Documents, a: usize, b: usize) -> f32 {
    let (a, b) = (documents.counts.row(a).indices, documents.counts.row(b).indices);
    a.iter().filter(|word| b.binary_search(word).is_ok()).count() as f32 / (a.len() as f32 * b.len() as f32).sqrt()
}

/// As much of a text as a summary shows, in lower case.
fn start(text: &str) -> String {
    text[..text.floor_char_boundary(120)].to_lowercase()
}
