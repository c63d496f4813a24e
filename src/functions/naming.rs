//! The functions of `sql/runs/describe.sql`.

use anyhow::{Result, ensure};

use crate::kernels::counts::WordList;
use crate::kernels::documents::Documents;
use crate::kernels::members::Members;
use crate::naming::{Descriptions, Profiles, SampledTexts, Sources, describe, profile};
use crate::sqlite::{Aggregate, Args, Registry, Value};
use crate::text::{Settings, Tokenizer};

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.kernel("profile_clusters", 2, |args| {
        let (documents, members) = (args.object::<Documents>(0)?, args.object::<Members>(1)?);
        ensure!(documents.len() == members.rows.len(), "the memberships are of other documents");
        Ok(profile(documents, &members))
    })?;
    registry.rows("profiled_words", "profiles", "Word", |args| {
        Ok(args.object::<Profiles>(0)?.words().into_iter().map(|word| [word.into()]).collect())
    })?;
    registry.rows("profiled_sample", "profiles", "Doc, Original", |args| {
        Ok(args.object::<Profiles>(0)?.sample().into_iter().map(|(doc, row)| [doc.into(), row.into()]).collect())
    })?;
    registry.aggregate::<SampledTexts>("sampled_texts", 4)?;

    registry.kernel("describe_clusters", 5, |args| {
        let (texts, spellings) = (args.object(1)?, args.object::<WordList>(2)?);
        let tokenizer =
            args.text(3).map_or_else(|| Tokenizer::new(Settings::english()), |it| Tokenizer::from_json(&it))?;
        let taken: Vec<String> = serde_json::from_str(&args.get::<String>(4)?)?;
        Ok(describe(
            &*args.object(0)?,
            &Sources { tokenizer, texts: &texts, spellings: spellings.iter().collect() },
            &taken,
        ))
    })?;
    registry.rows("described_names", "descriptions", "Cluster, Name, Keywords", |args| {
        let descriptions = args.object::<Descriptions>(0)?;
        let named = descriptions.0.iter().enumerate().filter(|(_, description)| !description.name.is_empty());
        let rows = named.map(|(cluster, description)| {
            let keywords: Vec<_> = description.keywords.iter().map(|keyword| keyword.text.as_str()).collect();
            [cluster.into(), description.name.as_str().into(), keywords.join(", ").into()]
        });
        Ok(rows.collect())
    })?;
    registry.rows("described_keywords", "descriptions", "Cluster, Rank, Word, Text, Weight", |args| {
        let mut rows: Vec<[Value; 5]> = Vec::new();
        for (cluster, description) in args.object::<Descriptions>(0)?.0.iter().enumerate() {
            rows.extend((1_i64..).zip(&description.keywords).map(|(rank, keyword)| {
                [cluster.into(), rank.into(), keyword.word.into(), keyword.text.as_str().into(), keyword.weight.into()]
            }));
        }
        Ok(rows.into_iter().collect())
    })?;
    registry.rows("described_examples", "descriptions", "Cluster, Rank, Doc", |args| {
        let mut rows: Vec<[Value; 3]> = Vec::new();
        for (cluster, description) in args.object::<Descriptions>(0)?.0.iter().enumerate() {
            rows.extend(
                (1_i64..).zip(&description.examples).map(|(rank, &doc)| [cluster.into(), rank.into(), doc.into()]),
            );
        }
        Ok(rows.into_iter().collect())
    })
}

impl Aggregate for SampledTexts {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        self.offer(args.size(0)?, args.get(1)?, &args.text(2).unwrap_or_default(), &args.text(3).unwrap_or_default());
        Ok(())
    }

    fn finish(self) -> Result<Value> {
        Ok(Value::object(self))
    }
}
