//! The functions of `sql/embedding/`.

use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::embedding::{self, Encoder, vector};
use crate::kernels::documents::Documents;
use crate::kernels::embedded::{EmbeddingList, Space};
use crate::kernels::lsa::principal_components;
use crate::kernels::vectors::Vectors;
use crate::model::Model;
use crate::sqlite::{Aggregate, Args, Registry, Value};
use crate::text::NonAnswers;
use crate::text::Texts;

pub fn register(registry: Registry<'_>) -> Result<()> {
    register_sources(registry)?;
    register_matrices(registry)?;
    registry.aggregate::<NonAnswers>("non_answer_list", 1)?;
    registry.scalar("is_non_answer", 2, |args| {
        let Some(text) = args.text(1) else { return Ok(false) };
        Ok(args.object::<NonAnswers>(0)?.contains(&text))
    })?;
    registry.scalar("is_blank", 1, |args| Ok(args.text(0).is_none_or(|text| text.trim().is_empty())))
}

fn register_sources(registry: Registry<'_>) -> Result<()> {
    fn text(args: Args<'_>) -> std::borrow::Cow<'_, str> {
        args.text(0).unwrap_or_default()
    }
    registry.scalar("text_digest", 1, |args| Ok(embedding::digest(&text(args))))?;
    registry.scalar("encoder_needs_download", 1, |args| Ok(Encoder::needs_download(&text(args))))?;
    registry.plain_scalar("encoder_open", 1, Box::new(|args| Encoder::open(&text(args), true).map(Value::object)))?;
    registry.plain_scalar("encoder_reopen", 1, Box::new(|args| embedding::reopen(&text(args)).map(Value::object)))?;
    registry.scalar("encoder_embedder", 1, |args| Ok(args.object::<Encoder>(0)?.embedder().to_owned()))?;

    registry.rows("embedded_texts", "encoder, texts", "Doc, Digest, Vector", |args| {
        let texts = args.object::<Texts>(1)?;
        let vectors = args.object::<Encoder>(0)?.embed(&texts.iter().map(|(_, text)| text).collect::<Vec<_>>())?;
        let rows = texts.iter().zip(vectors);
        Ok(rows
            .map(|((doc, text), values)| [doc.into(), embedding::digest(text).into(), vector::to_bytes(&values).into()])
            .collect())
    })?;

    // Its arguments are a cell, and what to call the document.
    let parse = |args: Args<'_>| {
        let values = given_embedding(args, 0)
            .and_then(|values| values.context("there is none. Leave such documents out with --where"));
        let values = values.with_context(|| format!("cannot read the embedding of document {}", args.value(1)))?;
        Ok(vector::to_bytes(&values).into())
    };
    registry.plain_scalar("embedding_blob", 2, Box::new(parse))
}

/// An argument that is a JSON array or a float32 blob, at unit length.
pub fn given_embedding(args: Args<'_>, index: usize) -> Result<Option<Vec<f32>>> {
    let values = match (args.raw(index).as_blob(), args.text(index)) {
        (Ok(bytes), _) => vector::from_bytes(bytes)?,
        (_, Some(text)) if !text.trim().is_empty() => vector::from_text(&text)?,
        _ => return Ok(None),
    };
    Ok(Some(vector::at_unit_length(&values)))
}

fn register_matrices(registry: Registry<'_>) -> Result<()> {
    registry.aggregate::<EmbeddingList>("embedding_list", 2)?;
    registry.kernel("matrix_embedded", 4, |args| {
        let (documents, list) = (args.object::<Documents>(0)?, args.object(1)?);
        let space = Space::fitted(&documents, &list, args.get(2)?, args.real(3)? as f32)?;
        documents.embedded(&list, &Arc::new(space), |_, _| true)
    })?;
    registry.scalar("model_embedder", 1, |args| {
        Ok(args.object::<Model>(0)?.embedded().map(|embedded| embedded.space.embedder.clone()))
    })?;
    registry.kernel("model_embedded", 3, |args| {
        let (model, documents) = (args.object::<Model>(0)?, args.object::<Documents>(1)?);
        let embedded = model.embedded().context("the model has no embeddings")?;
        let keep = |row, document: &_| embedded.recognises(document, documents.counts.row(row));
        documents.embedded(&*args.object(2)?, &embedded.space, keep)
    })?;

    registry.scalar("is_embedded", 1, |args| Ok(args.object::<Documents>(0)?.space().is_some()))?;
    // With a second argument, only that many principal components. NULL for documents without embeddings.
    registry.scalar("embedding_points", -1, |args| {
        let Some(mut points) = args.object::<Documents>(0)?.points() else { return Ok(Value::Null) };
        if args.count() > 1 {
            points = principal_components(&points, args.size(1)?, args.get(2)?);
        }
        Ok(Value::object(Vectors::Dense(points, None)))
    })?;
    registry.scalar("beside_embeddings", 5, |args| {
        let documents = args.object::<Documents>(2)?;
        match &*args.object(0)? {
            Vectors::Dense(lsa, _) if lsa.height() == documents.len() => {
                let joined = documents.points_beside(lsa, args.real(1)? as f32, args.size(3)?, args.get(4)?);
                Ok(joined.map_or_else(|| args.value(0), |points| Value::object(Vectors::Dense(points, None))))
            }
            _ => bail!("the vectors must be LSA dimensions of these documents"),
        }
    })
}

impl Aggregate for EmbeddingList {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        self.0
            .insert(args.get(0)?, vector::from_bytes(args.raw(1).as_blob()?).context("a stored embedding is damaged")?);
        Ok(())
    }

    fn finish(self) -> Result<Value> {
        Ok(Value::object(self))
    }
}

impl Aggregate for NonAnswers {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        self.insert(&args.text(0).unwrap_or_default());
        Ok(())
    }

    fn finish(self) -> Result<Value> {
        Ok(Value::object(self))
    }
}
