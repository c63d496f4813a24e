//! The functions of `sql/runs/describe.sql`.

use anyhow::Result;

use crate::kernels::documents::Documents;
use crate::naming::{Descriptions, describe};
use crate::sqlite::{Registry, Value};

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.kernel("describe_clusters", 2, |args| Ok(describe(&*args.object(0)?, &*args.object(1)?)))?;
    registry.rows("described_keywords", "docs, descriptions", "Cluster, Rank, Word, Weight", |args| {
        let (documents, descriptions) = (args.object::<Documents>(0)?, args.object::<Descriptions>(1)?);
        let mut rows: Vec<[Value; 4]> = Vec::new();
        for (cluster, description) in descriptions.0.iter().enumerate() {
            let ranked = (1..).zip(&description.keywords);
            rows.extend(ranked.map(|(rank, &(word, weight))| {
                [cluster.into(), Value::Integer(rank), documents.words[word].word.into(), weight.into()]
            }));
        }
        Ok(rows.into_iter().collect())
    })?;
    registry.rows("described_examples", "docs, descriptions", "Cluster, Rank, Doc", |args| {
        let (documents, descriptions) = (args.object::<Documents>(0)?, args.object::<Descriptions>(1)?);
        let mut rows: Vec<[Value; 3]> = Vec::new();
        for (cluster, description) in descriptions.0.iter().enumerate() {
            let ranked = (1..).zip(&description.examples);
            rows.extend(
                ranked.map(|(rank, &row)| [cluster.into(), Value::Integer(rank), documents.docs[row].doc.into()]),
            );
        }
        Ok(rows.into_iter().collect())
    })
}
