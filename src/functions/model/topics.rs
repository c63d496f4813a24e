//! The functions of `sql/assign/topics.sql`.

use anyhow::{Context, Result, bail, ensure};

use crate::kernels::documents::Documents;
use crate::kernels::members::Members;
use crate::kernels::vectors::Vectors;
use crate::model::novelty::{Topic, new_topic};
use crate::sqlite::Registry;

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.kernel("new_topic", 3, |args| {
        let (documents, ages) = (args.object::<Documents>(0)?, args.object::<Members>(2)?);
        let vectors = args.object::<Vectors>(1)?;
        ensure!(ages.rows.len() == documents.len() && vectors.len() == documents.len(), "the documents differ");
        let Vectors::Sparse(weights) = &*vectors else { bail!("the vectors must be of words") };
        Ok(new_topic(&documents, weights, &ages))
    })?;
    registry.scalar("topic_evidence", 1, |args| Ok(args.object::<Topic>(0)?.evidence))?;
    registry.rows("topic_words", "docs, topic", "Rank, Word", |args| {
        let (documents, topic) = (args.object::<Documents>(0)?, args.object::<Topic>(1)?);
        let ranked = (1_i64..).zip(&topic.words);
        let rows = ranked.map(|(rank, &word)| Some([rank.into(), documents.words.get(word)?.word.into()]));
        rows.collect::<Option<_>>().context("the topic is of other documents")
    })?;
    registry.rows("topic_rows", "docs, topic", "Doc, Score", |args| {
        let (documents, topic) = (args.object::<Documents>(0)?, args.object::<Topic>(1)?);
        let rows = topic.rows.iter().map(|&(row, score)| Some([documents.docs.get(row)?.doc.into(), score.into()]));
        rows.collect::<Option<_>>().context("the topic is of other documents")
    })
}
