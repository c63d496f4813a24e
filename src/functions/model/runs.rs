//! The functions of `sql/runs/` and `sql/edit/`: from a model's components to a run's clusters.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::kernels::documents::{Documents, stem_hash};
use crate::model::Model;
use crate::model::clusters::{Assignments, Numbering};
use crate::model::run::Run;
use crate::model::tree::merge_tree;
use crate::sqlite::{Aggregate, Args, Registry, Rows, Value};
use crate::text::Tokenizer;

pub fn register(registry: Registry<'_>) -> Result<()> {
    let run_number = |args: Args<'_>| Ok(args.with_connection(|db| Run::find(db, &args.value(0)))?.number.into());
    registry.plain_scalar("run_number", 1, Box::new(run_number))?;
    registry.scalar("model_components", 1, |args| Ok(args.object::<Model>(0)?.components()))?;
    registry.scalar("model_tokenizer", 1, |args| Ok(args.object::<Model>(0)?.vocabulary.tokenizer.clone()))?;
    registry.kernel("text_reader", 1, |args| Tokenizer::from_json(&args.text(0).unwrap_or_default()))?;
    registry.rows("read_stems", "reader, text", "Word, Stem, Weight", |args| {
        let stems = args.object::<Tokenizer>(0)?.stem_counts(&args.text(1).unwrap_or_default());
        Ok(stems
            .into_iter()
            .map(|(stem, count)| [(stem_hash(&stem) as i64).into(), stem.into(), count.into()])
            .collect())
    })?;

    registry.rows("matrix_docs", "docs", "Doc", |args| {
        let documents = args.object::<Documents>(0)?;
        let rows = documents.rows_by_doc();
        Ok(Rows::new(rows.len(), move |at, _| documents.docs[rows[at]].doc.into()))
    })?;

    registry.kernel("model_divided", 3, |args| {
        let parents = serde_json::from_str(&args.text(1).unwrap_or_default())?;
        args.object::<Model>(0)?.divided(parents, &*args.object(2)?)
    })?;
    registry.kernel("model_claiming", 4, |args| {
        args.object::<Model>(0)?.claiming(&*args.object(1)?, &*args.object(2)?, args.get(3)?)
    })?;
    registry.kernel("model_keeping", 5, |args| {
        args.object::<Model>(0)?.keeping(&*args.object(1)?, &*args.object(2)?, &*args.object(3)?, &*args.object(4)?)
    })?;

    registry.aggregate::<Numbering>("component_clusters", 2)?;
    registry.kernel("model_assign", 4, |args| {
        args.object::<Model>(0)?.assign(&*args.object(1)?, &*args.object(2)?, &*args.object(3)?)
    })?;
    let columns = "Doc, Cluster, Component, Score, SecondCluster, SecondScore";
    registry.rows("assigned_rows", "docs, assigned", columns, |args| {
        let (documents, assigned) = assigned_documents(args)?;
        let rows = documents.rows_by_doc();
        Ok(Rows::new(rows.len(), move |at, column| {
            let (best, second) = assigned.0[rows[at]];
            match column {
                0 => documents.docs[rows[at]].doc.into(),
                1 => best.cluster.into(),
                2 => best.component.into(),
                3 => best.score.into(),
                4 => second.map(|second| second.cluster).into(),
                _ => second.map(|second| second.score).into(),
            }
        }))
    })?;
    registry.rows("merge_tree", "docs, assigned, numbering", "Node, Parent, Distance, Clusters", |args| {
        let (documents, assigned) = assigned_documents(args)?;
        let nodes = merge_tree(&documents, &assigned, &*args.object(2)?).into_iter().map(|node| {
            let clusters: Vec<_> = node.clusters.iter().map(u32::to_string).collect();
            [node.node.into(), node.parent.into(), node.distance.into(), clusters.join(",").into()]
        });
        Ok(nodes.collect())
    })?;

    // Whether a condition has a name in it, outside its strings.
    registry.scalar("condition_mentions", 2, |args| {
        let (condition, name) = (args.text(0).unwrap_or_default(), args.text(1).unwrap_or_default());
        let code = condition.split('\'').step_by(2);
        let mut words = code.flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && c != '_'));
        Ok(words.any(|word| word.eq_ignore_ascii_case(&name)))
    })
}

fn assigned_documents(args: Args<'_>) -> Result<(Arc<Documents>, Arc<Assignments>)> {
    let (documents, assigned) = (args.object::<Documents>(0)?, args.object::<Assignments>(1)?);
    ensure!(documents.len() == assigned.0.len(), "the assignments are of other documents");
    Ok((documents, assigned))
}

impl Aggregate for Numbering {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        self.insert(args.get(0)?, args.get(1)?)
    }

    fn finish(self) -> Result<Value> {
        Ok(Value::object(self))
    }
}
