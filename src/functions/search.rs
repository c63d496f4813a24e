//! `docword_search`, `docword_similar`, and the functions of `sql/search/spanning_tree.sql`.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use rusqlite::{Connection, OptionalExtension};

use super::text::corpus_tokenizer;
use crate::kernels::documents::Documents;
use crate::kernels::members::Members;
use crate::search::{Cache, Collection, Hits, Scope, Snippets, full_matrix, spanning_tree};
use crate::sqlite::{Args, Registry, Rows, Value};

const COLUMNS: &str = "Doc, Name, Score DESC, Cluster, Snippet";

pub fn register(registry: Registry<'_>) -> Result<()> {
    let cache = Arc::new(Mutex::new(Cache::default()));
    let open = move |connection: &Connection, scope: &Scope| {
        cache.lock().unwrap_or_else(PoisonError::into_inner).open(connection, scope, corpus_tokenizer)
    };

    let open_for_search = open.clone();
    registry.rows("docword_search", "query, mode, run, corpus", COLUMNS, move |args| {
        args.with_connection(|connection| {
            let scope = Scope::of_search(connection, &args.value(2), args.text(3).as_deref())?;
            let (collection, query) = (open_for_search(connection, &scope)?, args.text(0).unwrap_or_default());
            let hits = collection.search(&query, args.text(1).as_deref())?;
            hit_rows(args, collection, hits, &query)
        })
    })?;
    registry.rows("docword_similar", "doc, mode, run, corpus", COLUMNS, move |args| {
        if args.value(0) == Value::Null {
            return Ok(Rows::default());
        }
        args.with_connection(|connection| {
            let (scope, doc) = Scope::of_document(connection, &args.value(0), &args.value(2), args.text(3).as_deref())?;
            let collection = open(connection, &scope)?;
            let hits = collection.similar(connection, scope.run, doc, args.text(1).as_deref())?;
            hit_rows(args, collection, hits, "")
        })
    })?;

    registry.kernel("full_matrix", 2, |args| full_matrix(&*args.object(0)?, &*args.object(1)?))?;
    registry.rows("spanning_edges", "docs, members", "Cluster, Doc, Neighbor, Divergence", spanning_edges)
}

/// Names and texts stay in the database until a query reads their cells.
fn hit_rows(args: Args<'_>, collection: Collection, hits: Hits, query: &str) -> Result<Rows> {
    let (len, hits, snippets) = (hits.len(), RefCell::new(hits), Snippets::new(&collection, query));
    Rows::reading(args, len, move |connection, position, column| {
        let hit = hits.borrow_mut().best(position + 1)[position];
        let doc = collection.doc(hit.row as usize);
        let read = |sql| -> Result<Value> {
            let cell = connection.prepare_cached(sql)?.query_row([doc], |row| row.get_ref(0).map(Value::from));
            Ok(cell.optional()?.unwrap_or_default())
        };
        Ok(match column {
            0 => doc.into(),
            1 => read("SELECT coalesce(Name, CAST(Doc AS TEXT)) FROM DocText WHERE Doc = ?1")?,
            2 => hit.score.into(),
            3 => collection.cluster(hit.row as usize).into(),
            _ => match read("SELECT CAST(Text AS TEXT) FROM DocText WHERE Doc = ?1")? {
                Value::Text(text) => snippets.of(&text).into(),
                _ => Value::Null,
            },
        })
    })
}

fn spanning_edges(args: Args<'_>) -> Result<Rows> {
    let (documents, members) = (args.object::<Documents>(0)?, args.object::<Members>(1)?);
    ensure!(documents.len() == members.rows.len(), "spanning_edges needs the memberships of these documents");
    let trees: Vec<_> =
        members.groups().par_iter().with_max_len(1).map(|rows| spanning_tree(&documents, rows)).collect();
    let doc = |row: usize| documents.docs[row].doc.into();
    let edges = trees.iter().enumerate().flat_map(|(cluster, edges)| edges.iter().map(move |edge| (cluster, edge)));
    Ok(edges
        .map(|(cluster, edge)| [cluster.into(), doc(edge.row), doc(edge.neighbor), edge.divergence.into()])
        .collect())
}
