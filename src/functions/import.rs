//! The functions of `sql/corpus/import*.sql`.

use std::path::Path;

use anyhow::{Context, Result};
use foldhash::HashMap;
use rusqlite::types::ValueRef;

use crate::import::{Batch, Options, Source, one_or_more};
use crate::kernels::counts::WordList;
use crate::sqlite::{Args, Registry, Rows, Value};

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.plain_scalar("source_open", 2, Box::new(|args| open(args).map(Value::object)))?;
    let next = |args: Args<'_>| Ok(args.object::<Source>(0)?.next_batch()?.map_or(Value::Null, Value::object));
    registry.plain_scalar("source_next", 1, Box::new(next))?;
    registry.scalar("source_layout", 1, |args| Ok(serde_json::to_string(&args.object::<Source>(0)?.layout)?))?;
    registry.scalar("source_final_layout", 1, |args| {
        Ok(serde_json::to_string(&args.object::<Source>(0)?.final_layout()?)?)
    })?;
    registry.scalar("source_notes", 1, |args| {
        Ok(Some(args.object::<Source>(0)?.take_notes().join("\n")).filter(|notes| !notes.is_empty()))
    })?;
    registry.scalar("source_name", 1, |args| Ok(first_name(args, 0)))?;
    registry
        .scalar("corpus_name", 2, |args| Ok(corpus_name(args.text(0).as_deref(), first_name(args, 1).as_deref())))?;

    registry.scalar("batch_size", 1, |args| Ok(args.object::<Batch>(0)?.documents.len()))?;
    registry.scalar("batch_has_labels", 1, |args| Ok(args.object::<Batch>(0)?.has_labels))?;
    registry.rows("batch_documents", "batch", "Position, Name, Text, Label, Fields", |args| {
        let batch = args.object::<Batch>(0)?;
        Ok(Rows::borrowed(batch.documents.len(), batch, |batch, row, column| {
            let document = &batch.documents[row];
            match column {
                0 => ValueRef::Integer((batch.offset + row + 1) as i64),
                1 => document.name.as_str().into(),
                2 => document.text.as_deref().into(),
                3 => document.labels.first().map(String::as_str).into(),
                _ => document.fields.as_str().into(),
            }
        }))
    })?;
    registry.rows("batch_labels", "batch", "Name, Label", |args| {
        let batch = args.object::<Batch>(0)?;
        let several = batch.documents.iter().filter(|document| document.labels.len() > 1);
        let pairs = several.flat_map(|document| document.labels.iter().map(move |label| [&document.name, label]));
        Ok(pairs.map(|pair| pair.map(|text| text.as_str().into())).collect())
    })?;
    registry.rows("batch_terms", "batch", "Number, Stem", |args| {
        let batch = args.object::<Batch>(0)?;
        let terms = batch.vectors.iter().flat_map(|vectors| &vectors.terms);
        Ok(terms.map(|(number, stem)| [(*number).into(), stem.as_str().into()]).collect())
    })?;
    registry.rows("batch_weights", "batch, words", "Position, Word, Weight", weights)
}

/// `source_open(files, options)`. The options are a JSON object.
fn open(args: Args<'_>) -> Result<Source> {
    let files = args.text(0).map_or(Vec::new(), |files| one_or_more(&files));
    let options: Options = serde_json::from_str(&args.get::<String>(1)?)?;
    args.with_connection(|connection| Source::open(connection, files, options))
}

/// A batch's vectors, with each term as the `Word` that `words` gives its stem.
fn weights(args: Args<'_>) -> Result<Rows> {
    let (batch, words) = (args.object::<Batch>(0)?, args.object::<WordList>(1)?);
    let vectors = batch.vectors.clone().context("the batch has no vectors")?;
    let by_stem: HashMap<_, _> = words.iter().map(|(word, stem)| (stem, word)).collect();
    let known = vectors.terms.iter().filter_map(|(term, stem)| Some((*term, *by_stem.get(stem.as_str())?)));
    let by_term: HashMap<_, _> = known.collect();
    Ok(Rows::new(vectors.entries.len(), move |row, column| match (vectors.entries[row], column) {
        (entry, 0) => (batch.offset + entry.document as usize + 1).into(),
        (entry, 1) => by_term.get(&entry.term).copied().into(),
        (entry, _) => entry.weight.into(),
    }))
}

fn first_name(args: Args<'_>, index: usize) -> Option<String> {
    Some(Source::name(Path::new(one_or_more(&args.text(index)?).first()?)))
}

/// The query's first table, or the file's name without its endings.
fn corpus_name(query: Option<&str>, file: Option<&str>) -> String {
    let name = match query {
        Some(query) => {
            query.split_whitespace().skip_while(|word| !word.eq_ignore_ascii_case("FROM")).nth(1).map(Into::into)
        }
        None => file.and_then(|path| Some(Path::new(path.trim_end_matches(".gz")).file_stem()?.to_string_lossy())),
    };
    let name = name.as_deref().map(|name| name.trim_matches(|c: char| !c.is_alphanumeric()));
    name.filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("SELECT")).unwrap_or("default").into()
}
