//! The functions of `sql/classify/`.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use rayon::prelude::*;

use crate::kernels::cdc::restricted;
use crate::kernels::classify::by_cluster::{nearest_topics, popular_topics};
use crate::kernels::classify::features::Features;
use crate::kernels::classify::labels::{LabelList, Labels, Split};
use crate::kernels::classify::phrases::phrase_features;
use crate::kernels::classify::scores::Scores;
use crate::kernels::classify::svm::Svm;
use crate::kernels::documents::{Document, Documents};
use crate::sqlite::{Aggregate, Args, Registry, Rows, Value};
use crate::text::Texts;

pub fn register(registry: Registry<'_>) -> Result<()> {
    register_labels(registry)?;
    register_classifiers(registry)?;
    register_scores(registry)
}

fn register_labels(registry: Registry<'_>) -> Result<()> {
    registry.aggregate::<LabelList>("label_list", 2)?;
    registry.kernel("doc_labels", 4, |args| {
        Ok(Labels::new(&*args.object(0)?, &*args.object(1)?, args.size(2)?, args.get(3)?))
    })?;
    registry.scalar("labels_topics", 1, |args| Ok(args.object::<Labels>(0)?.names.len()))?;
    registry.scalar("labels_several", 1, |args| Ok(args.object::<Labels>(0)?.several))?;
    registry.kernel("labels_split", 2, |args| {
        Ok(args.object::<Labels>(0)?.split(args.get::<Option<u32>>(1)?.map(|fold| fold as usize)))
    })?;
    registry.scalar("split_asked", 1, |args| Ok(args.object::<Split>(0)?.asked.len()))?;
    registry.kernel("split_members", 1, |args| Ok(args.object::<Split>(0)?.members()))?;
    registry.kernel("split_untaught", 2, |args| {
        let (documents, members) = (args.object::<Documents>(0)?, args.object::<Split>(1)?.members());
        Ok(restricted(&documents, |row| members.cluster(row).is_none(), |_| true))
    })
}

fn register_classifiers(registry: Registry<'_>) -> Result<()> {
    registry.kernel("phrase_features", 2, |args| {
        let (documents, texts) = (args.object::<Documents>(0)?, args.object::<Texts>(1)?);
        let by_doc: HashMap<_, _> = texts.iter().collect();
        let text_of = |document: &Document| by_doc.get(&document.doc).copied().unwrap_or_default();
        Ok(phrase_features(&documents.docs.iter().map(text_of).collect::<Vec<_>>()))
    })?;
    registry.kernel("svm_features", -1, svm_features)?;
    registry.kernel("svm_new", 2, |args| Ok(Svm::new(&*args.object(0)?, &*args.object(1)?)))?;
    registry.kernel("svm_pass", 2, |args| Ok(args.object::<Svm>(0)?.pass(args.real(1)? as f32)))?;
    registry.scalar("svm_violation", 1, |args| Ok(args.object::<Svm>(0)?.violation))?;
    registry
        .kernel("svm_margins", 3, |args| Ok(args.object::<Svm>(0)?.margins(&*args.object(1)?, &*args.object(2)?)))?;

    registry.kernel("nearest_topics", 3, |args| {
        Ok(nearest_topics(&*args.object(0)?, &*args.object(1)?, &*args.object(2)?))
    })?;
    registry.kernel("popular_topics", 2, |args| Ok(popular_topics(&*args.object(0)?, &*args.object(1)?)))?;
    registry.kernel("member_topics", 2, |args| Ok(Scores::from_members(&*args.object(0)?, &*args.object(1)?)))
}

/// `svm_features(part, weight, part, weight, ...)`. A part is vectors or features, and is left out if it is NULL.
fn svm_features(args: Args<'_>) -> Result<Features> {
    let mut parts = Vec::new();
    for at in (0..args.count()).step_by(2).filter(|&at| args.value(at) != Value::Null) {
        let part = match args.object::<Features>(at) {
            Ok(features) => features,
            Err(_) => Arc::new(Features::of(&*args.object(at)?)),
        };
        parts.push((part, args.real(at + 1)? as f32));
    }
    let documents = parts.first().context("there are no vectors")?.0.rows.len();
    ensure!(parts.iter().all(|(part, _)| part.rows.len() == documents), "the vectors are of different documents");
    Ok(Features::joined(documents, &parts.iter().map(|(part, weight)| (&**part, *weight)).collect::<Vec<_>>()))
}

fn register_scores(registry: Registry<'_>) -> Result<()> {
    registry.scalar("scores_append", 2, |args| match args.optional_object::<Scores>(0)? {
        Some(first) => first.followed_by(&*args.object(1)?).map(Value::object),
        None => Ok(args.value(1)),
    })?;
    registry.scalar("scores_blend", 3, |args| match args.optional_object::<Scores>(1)? {
        Some(other) => args.object::<Scores>(0)?.blended(&other, args.real(2)? as f32).map(Value::object),
        None => Ok(args.value(0)),
    })?;
    registry.kernel("scores_probabilities", 3, |args| {
        Ok(args.object::<Scores>(0)?.probabilities(args.object::<Labels>(1)?.several, args.real(2)? as f32))
    })?;
    registry.scalar("scores_loss", 2, |args| Ok(args.object::<Scores>(0)?.loss(&*args.object(1)?)))?;
    registry.rows("scored_documents", "docs, scores", "Doc", |args| {
        let documents = args.object::<Documents>(0)?;
        Ok(args.object::<Scores>(1)?.rows.iter().map(|&row| [documents.docs[row].doc.into()]).collect())
    })?;
    registry.rows("ranked_topics", "docs, labels, scores, top", "Doc, Topic, Rank, Score", ranked_topics)
}

/// In the order of `Doc`, which is the quickest to store.
fn ranked_topics(args: Args<'_>) -> Result<Rows> {
    let (documents, labels) = (args.object::<Documents>(0)?, args.object::<Labels>(1)?);
    let (scores, top) = (args.object::<Scores>(2)?, args.size(3)?);
    let ranked = scores.rows.par_iter().enumerate().flat_map_iter(|(at, &row)| {
        let doc = documents.docs[row].doc;
        (1_i64..).zip(scores.best(at, top)).map(move |(rank, (topic, score))| (doc, rank, topic, score))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.par_sort_unstable_by_key(|&(doc, rank, ..)| (doc, rank));
    Ok(Rows::new(ranked.len(), move |at, column| {
        let (doc, rank, topic, score) = ranked[at];
        match column {
            0 => doc.into(),
            1 => labels.names[topic].as_str().into(),
            2 => rank.into(),
            _ => score.into(),
        }
    }))
}

impl Aggregate for LabelList {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        self.0.entry(args.get(0)?).or_default().extend(args.text(1).map(String::from));
        Ok(())
    }

    fn finish(self) -> Result<Value> {
        Ok(Value::object(self))
    }
}
