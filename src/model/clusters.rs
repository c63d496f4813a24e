//! From a model's components to a run's clusters. A merged cluster has several components, and a
//! component that is retired, or that no document chose, has no cluster.

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{Model, Placements, Scratch};
use crate::kernels::documents::Documents;
use crate::kernels::members::Members;

/// The cluster of each component.
#[derive(Default)]
pub struct Numbering(Vec<Option<u32>>);

/// A cluster, with its best component and that component's score.
#[derive(Clone, Copy)]
pub struct Choice {
    pub cluster: u32,
    pub component: u32,
    pub score: f32,
}

/// The best and second-best cluster for each row of a `Documents`.
pub struct Assignments(pub Vec<(Choice, Option<Choice>)>);

impl Numbering {
    pub fn insert(&mut self, component: u32, cluster: u32) -> Result<()> {
        const MAX_COMPONENT: u32 = 10_000_000;
        ensure!(component <= MAX_COMPONENT, "a component's number cannot pass {MAX_COMPONENT}");
        self.0.resize(self.0.len().max(component as usize + 1), None);
        self.0[component as usize] = Some(cluster);
        Ok(())
    }

    pub fn clusters(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flatten().copied()
    }

    fn of(&self, component: u32) -> Option<u32> {
        *self.0.get(component as usize)?
    }

    fn choice(&self, (component, score): (u32, f32)) -> Option<Choice> {
        Some(Choice { cluster: self.of(component)?, component, score })
    }

    fn choices(&self, scores: &[f32]) -> impl Iterator<Item = Choice> {
        (0..).zip(scores).filter_map(|(component, &score)| self.choice((component, score)))
    }

    /// The best among the clusters that are `allowed`. A tie goes to the first component.
    fn best(&self, scores: &[f32], allowed: impl Fn(u32) -> bool) -> Option<Choice> {
        let choices = self.choices(scores).filter(|choice| allowed(choice.cluster));
        choices.reduce(|best, choice| if choice.score > best.score { choice } else { best })
    }

    /// Every cluster once, best first.
    pub fn ranked(&self, scores: &[f32]) -> Vec<Choice> {
        let mut choices: Vec<_> = self.choices(scores).collect();
        // Adding zero makes −0 equal to 0, as it is in `best`.
        let better =
            |a: &Choice, b: &Choice| (b.score + 0.0).total_cmp(&(a.score + 0.0)).then(a.component.cmp(&b.component));
        choices.sort_unstable_by(|a, b| a.cluster.cmp(&b.cluster).then(better(a, b)));
        choices.dedup_by_key(|choice| choice.cluster);
        choices.sort_unstable_by(better);
        choices
    }
}

impl Model {
    /// Turns placements into clusters, and scores again only the documents whose two best
    /// components are not two clusters.
    pub fn assign(&self, documents: &Documents, placed: &Placements, numbering: &Numbering) -> Result<Assignments> {
        self.check_words(documents)?;
        ensure!(placed.rows.len() == documents.len(), "the placements are of other documents");
        let rows = documents.counts.rows().zip(&documents.docs).zip(&placed.rows);
        let assigned = rows.map_init(Scratch::default, |scratch, ((counts, document), placement)| {
            match (numbering.choice(placement.best), placement.second.and_then(|second| numbering.choice(second))) {
                (Some(best), Some(second)) if best.cluster != second.cluster => Some((best, Some(second))),
                _ => {
                    let scores = self.scores(document, counts, scratch);
                    let best = numbering.best(scores, |_| true)?;
                    Some((best, numbering.best(scores, |cluster| cluster != best.cluster)))
                }
            }
        });
        let assigned: Vec<_> = assigned.collect();
        assigned.into_iter().collect::<Option<_>>().map(Assignments).context("the run has no clusters")
    }

    /// The same model, anchored so that it gives each document its cluster in `wanted`. Where
    /// copies differ, one that is not in `pinned` decides. Other documents keep their anchors, so a
    /// large run can be taken in batches.
    pub fn keeping(
        &self,
        documents: &Documents,
        numbering: &Numbering,
        wanted: &Members,
        pinned: &Members,
    ) -> Result<Self> {
        self.check_words(documents)?;
        let is_theirs = wanted.rows.len() == documents.len() && pinned.rows.len() == documents.len();
        ensure!(is_theirs, "the memberships are of other documents");
        let wish = |copies: &[usize]| {
            let wishes = copies.iter().filter_map(|&row| Some((pinned.cluster(row).is_some(), wanted.cluster(row)?)));
            Some((copies[0], wishes.min()?.1 as u32))
        };
        let rows: Vec<_> = (0..documents.len()).collect();
        let wishes: Vec<_> = rows.chunk_by(|_, &next| documents.is_copy(next)).filter_map(wish).collect();

        let mut model = self.clone();
        model.anchors.retain(|_, &mut component| numbering.of(component).is_some());
        for &(row, _) in &wishes {
            model.anchors.remove(&documents.docs[row].fingerprint);
        }
        let anchors = wishes.par_iter().map_init(Scratch::default, |scratch, &(row, cluster)| {
            let document = &documents.docs[row];
            let scores = model.scores(document, documents.counts.row(row), scratch);
            let own = numbering.best(scores, |other| other == cluster)?;
            (numbering.best(scores, |_| true)?.cluster != cluster).then_some((document.fingerprint, own.component))
        });
        let anchors: Vec<_> = anchors.flatten().collect();
        model.anchors.extend(anchors);
        Ok(model)
    }
}
