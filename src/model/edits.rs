//! What `Split` and `Move` teach a model: rules that apply after its scorer, in the order of the edits.
//!
//! A rule changes only the predictions that its edit is about, whichever method made the model.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::scale::Scale;
use super::tree::centre;
use super::{Model, Scorer, Scratch, Vocabulary, promote};
use crate::kernels::documents::{Document, Documents};
use crate::kernels::members::Members;
use crate::kernels::simd::largest;
use crate::kernels::sparse::SparseRow;
use crate::kernels::weighting::{Local, Weighting};

/// A threshold that no cosine reaches.
const UNREACHABLE: f32 = 1.01;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Edits {
    /// Where the scorer's own words stand in the vocabulary, to which rules add.
    fitted: Vec<u32>,
    rules: Vec<Rule>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Rule {
    /// Where its words stand in the vocabulary, in rising order.
    words: Vec<u32>,
    action: Action,
}

#[derive(Clone, Serialize, Deserialize)]
enum Action {
    /// A second scorer shares out what `parents` would have taken among new components.
    Divide { parents: Vec<u32>, scorer: Arc<Scorer>, scale: Scale },
    /// A text whose cosine with `centre` reaches `threshold` goes to `component`.
    Claim { centre: Vec<f32>, threshold: f32, component: u32, target: Target },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Target {
    /// A component that a scorer scores.
    Fitted,
    /// A new one, which only claims score.
    New,
    /// One that an earlier claim made.
    Claimed,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// How many components the rules add.
    pub fn components(&self) -> usize {
        self.rules.iter().map(Rule::components).sum()
    }

    pub fn check(&self, scorer: &Scorer, words: usize) -> Result<()> {
        scorer.check(if self.is_empty() { words } else { self.fitted.len() })?;
        let mut components = scorer.components();
        for rule in &self.rules {
            let fits = match &rule.action {
                Action::Divide { parents, scorer, .. } => {
                    scorer.check(rule.words.len())?;
                    parents.iter().all(|&parent| (parent as usize) < components)
                }
                Action::Claim { centre, component, .. } => {
                    centre.len() == rule.words.len() && (*component as usize) < components + rule.components()
                }
            };
            ensure!(fits, "an edit does not fit it");
            components += rule.components();
        }
        let mut used = self.rules.iter().flat_map(|rule| &rule.words).chain(&self.fitted);
        ensure!(used.all(|&word| (word as usize) < words), "an edit has a word that it lacks");
        Ok(())
    }
}

impl Rule {
    fn components(&self) -> usize {
        match &self.action {
            Action::Divide { scorer, .. } => scorer.components(),
            Action::Claim { target, .. } => usize::from(*target == Target::New),
        }
    }
}

/// The entries of `row` that are among `words`, numbered by their places there.
fn among(words: &[u32], row: SparseRow<'_>) -> (Vec<u32>, Vec<f32>) {
    row.iter().filter_map(|(word, value)| Some((words.binary_search(&(word as u32)).ok()? as u32, value))).unzip()
}

/// A document's TF-IDF weights at unit length. Its unknown words count as the rarest.
fn unit_weights(document: &Document, counts: SparseRow<'_>, idf: impl Fn(usize) -> f32, rarest: f32) -> Vec<f32> {
    let weights: Vec<_> = counts.iter().map(|(word, count)| Local::Sublinear.of(count) * idf(word)).collect();
    let unknown = (document.length as usize).saturating_sub(counts.len()) as f32;
    let length = (weights.iter().map(|weight| weight * weight).sum::<f32>() + unknown * rarest * rarest).sqrt();
    weights.iter().map(|weight| weight / length.max(1e-20)).collect()
}

fn cosine(words: &[u32], centre: &[f32], weights: SparseRow<'_>) -> f32 {
    weights.iter().filter_map(|(word, weight)| Some(weight * centre[words.binary_search(&(word as u32)).ok()?])).sum()
}

/// The cosine that parts the moved documents from the others with the fewest mistakes.
fn best_threshold(mut cosines: Vec<(f32, bool)>) -> f32 {
    cosines.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let (mut gain, mut best) = (0, (0, UNREACHABLE));
    for (at, &(cosine, moved)) in cosines.iter().enumerate() {
        gain += if moved { 1 } else { -1 };
        let next = cosines.get(at + 1).map_or(0.0, |next| next.0);
        if gain > best.0 && next < cosine {
            // The centre is made of the moved documents, so new ones of their kind fall short of them.
            best = (gain, next + (cosine - next) / 4.0);
        }
    }
    best.1
}

impl Model {
    pub(super) fn edited_scores(&self, document: &Document, counts: SparseRow<'_>, scratch: &mut Scratch) -> Vec<f32> {
        let vocabulary = &self.vocabulary;
        let mut score_by = |scorer: &Scorer, words: &[u32]| {
            let (indices, values) = among(words, counts);
            let support = vocabulary.support(document, indices.iter().map(|&at| words[at as usize]));
            (scorer.score(document, SparseRow { indices: &indices, values: &values }, scratch).to_vec(), support)
        };
        let (mut scores, support) = score_by(&self.scorer, &self.edits.fitted);
        self.scale.apply(&mut scores, support);

        let rarest = (vocabulary.documents as f32).ln_1p();
        let idf = |word: usize| (rarest - (vocabulary.frequencies[word].max(1) as f32).ln()).max(1e-3);
        let weights = unit_weights(document, counts, idf, rarest);
        for Rule { words, action } in &self.edits.rules {
            match action {
                Action::Divide { parents, scorer, scale } => {
                    let taken = parents.iter().map(|&parent| std::mem::take(&mut scores[parent as usize]));
                    let whole = taken.fold(0.0, f32::max);
                    let (mut parts, _) = score_by(scorer, words);
                    scale.apply(&mut parts, 1.0);
                    let best = largest(&parts).1.max(1e-20);
                    scores.extend(parts.iter().map(|part| whole * (part / best)));
                }
                &Action::Claim { ref centre, threshold, component, target } => {
                    let cosine = cosine(words, centre, SparseRow { indices: counts.indices, values: &weights });
                    let (component, best) = (component as usize, largest(&scores).1);
                    if target == Target::New {
                        scores.push(0.0);
                    }
                    if target != Target::Fitted {
                        let own = if cosine < threshold { cosine.min(best * cosine / threshold) } else { cosine };
                        scores[component] = scores[component].max(own);
                    }
                    if cosine >= threshold {
                        promote(&mut scores, component);
                    }
                }
            }
        }
        scores
    }

    /// The same model, with a rule about these stems and their frequencies, which are sorted.
    fn with_rule(&self, stems: &[(&str, u32)], action: Action) -> Result<Self> {
        let old = &self.vocabulary;
        let mut joined = BTreeMap::from_iter(stems.iter().copied());
        joined.extend(old.stems.iter().map(String::as_str).zip(old.frequencies.iter().copied()));
        let vocabulary = Vocabulary {
            tokenizer: old.tokenizer.clone(),
            stems: joined.keys().map(|&stem| stem.into()).collect(),
            frequencies: joined.into_values().collect(),
            documents: old.documents,
        };

        let places: Vec<_> = old.stems.iter().filter_map(|stem| vocabulary.position(stem)).collect();
        let mut edits = self.edits.clone();
        if edits.is_empty() {
            edits.fitted = (0..old.stems.len() as u32).collect();
        }
        let used = edits.rules.iter_mut().flat_map(|rule| &mut rule.words).chain(&mut edits.fitted);
        used.for_each(|word| *word = places[*word as usize]);
        let words = stems.iter().filter_map(|(stem, _)| vocabulary.position(stem)).collect();
        edits.rules.push(Rule { words, action });

        let model = Self { vocabulary: Arc::new(vocabulary), edits, ..self.clone() };
        model.check().map(|()| model)
    }

    /// The same model, with the components of `parts` added in place of `parents`.
    pub fn divided(&self, parents: Vec<u32>, parts: &Self) -> Result<Self> {
        let Vocabulary { stems, frequencies, .. } = &*parts.vocabulary;
        let stems: Vec<_> = stems.iter().map(String::as_str).zip(frequencies.iter().copied()).collect();
        self.with_rule(&stems, Action::Divide { parents, scorer: parts.scorer.clone(), scale: parts.scale })
    }

    /// The same model, but that texts like the documents in cluster 1 of `sides`, and unlike those
    /// in its cluster 0, go to `component`; with none, to a new component.
    pub fn claiming(&self, documents: &Documents, sides: &Members, component: Option<u32>) -> Result<Self> {
        ensure!(sides.rows.len() == documents.len(), "the memberships are of other documents");
        let weighting = Weighting::tf_idf(documents);
        let moved: Vec<_> = (0..documents.len()).filter(|&row| sides.cluster(row) == Some(1)).collect();
        let (words, centre): (Vec<_>, Vec<_>) = centre(documents, &weighting, &moved).into_iter().unzip();

        let rarest = (documents.len() as f32).ln_1p();
        let cosines = documents.counts.rows().enumerate().filter_map(|(row, counts)| {
            let weights = unit_weights(&documents.docs[row], counts, |word| weighting.global[word], rarest);
            let weights = SparseRow { indices: counts.indices, values: &weights };
            Some((cosine(&words, &centre, weights), sides.cluster(row)? == 1))
        });
        let threshold = best_threshold(cosines.collect());

        let made_it = |rule: &Rule| match rule.action {
            Action::Claim { component: made, target, .. } => target == Target::New && Some(made) == component,
            Action::Divide { .. } => false,
        };
        let target = match component {
            None => Target::New,
            Some(_) if self.edits.rules.iter().any(made_it) => Target::Claimed,
            Some(_) => Target::Fitted,
        };
        let component = component.unwrap_or(self.components() as u32);
        let stems = words.iter().map(|&word| &documents.words[word as usize]).map(|word| (&*word.stem, word.df));
        self.with_rule(&stems.collect::<Vec<_>>(), Action::Claim { centre, threshold, component, target })
    }
}
