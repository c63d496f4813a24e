//! The functions of `sql/corpus/import.sql`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use rusqlite::{Connection, OpenFlags};

use crate::import::{Batch, Choice, Source, open_file, open_query};
use crate::sqlite::{Args, Registry, Rows, Value};

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.plain_scalar("source_open", 5, Box::new(|args| open(args).map(Value::object)))?;
    let next = |args: Args<'_>| Ok(args.object::<Source>(0)?.next_batch()?.map_or(Value::Null, Value::shared));
    registry.plain_scalar("source_next", 1, Box::new(next))?;
    registry.scalar("source_layout", 1, |args| args.object::<Source>(0)?.layout())?;
    registry.scalar("source_name", 1, |args| Ok(args.text(0).map(|path| file_name(&path))))?;
    registry.scalar("corpus_name", 2, |args| Ok(corpus_name(args.text(0).as_deref(), args.text(1).as_deref())))?;
    registry.rows("batch_documents", "batch", "Position, Name, Text, Label, Fields", |args| {
        let batch = args.object::<Batch>(0)?;
        Ok(Rows::new(batch.0.len(), move |row, column| {
            let document = &batch.0[row];
            match column {
                0 => document.position.into(),
                1 => document.name.as_str().into(),
                2 => document.text.as_deref().into(),
                3 => document.labels.first().map(String::as_str).into(),
                _ => document.fields.as_str().into(),
            }
        }))
    })?;
    registry.rows("batch_labels", "batch", "Name, Label", |args| {
        let batch = args.object::<Batch>(0)?;
        let several = batch.0.iter().filter(|document| document.labels.len() > 1);
        Ok(several
            .flat_map(|document| {
                document.labels.iter().map(|label| [document.name.as_str().into(), label.as_str().into()])
            })
            .collect())
    })
}

/// `source_open(query, file, text, id, label)`. With both, the query runs in that database file.
fn open(args: Args<'_>) -> Result<Source> {
    let owned = |index| args.text(index).map(String::from);
    let text = owned(2).map(|names| serde_json::from_str(&names).unwrap_or_else(|_| vec![names]));
    let choice = Choice { text: text.unwrap_or_default(), id: owned(3), label: owned(4) };
    let (origin, table) = match (owned(0), owned(1)) {
        (Some(query), None) => ("the query".into(), args.with_connection(|connection| open_query(connection, &query))),
        (Some(query), Some(file)) => {
            let connection = Connection::open_with_flags(&file, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(Into::into);
            (format!("the query on {file}"), connection.and_then(|connection| open_query(&connection, &query)))
        }
        (None, Some(file)) => (file.clone(), open_file(Path::new(&file))),
        (None, None) => bail!("Import needs @query or @file"),
    };
    table.and_then(|table| Source::new(origin.clone(), table, &choice)).context(origin)
}

fn file_name(path: &str) -> String {
    Path::new(path).file_name().map_or(path.into(), |name| name.to_string_lossy().into())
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
