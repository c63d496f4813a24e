//! SQL functions: thin bindings from SQL values to the kernels, the tokeniser and the readers.

mod call;
mod cdc;
mod classify;
mod counting;
mod documents;
mod em;
mod embedding;
mod evaluate;
mod explore;
mod import;
mod kmeans;
mod math;
mod measures;
mod model;
mod naming;
mod peek;
mod predict;
mod search;
mod spark;
mod text;
mod thesis;

use std::sync::Arc;

use anyhow::Result;
use rusqlite::Connection;

use crate::runner::Session;
use crate::sqlite::Registry;

/// Adds every function to `connection`, and gives the session that `docword()` runs in.
pub fn register(connection: &Connection) -> Result<Arc<Session>> {
    let registry = Registry::new(connection);
    let groups = [
        cdc::register,
        classify::register,
        counting::register,
        documents::register,
        em::register,
        embedding::register,
        evaluate::register,
        explore::register,
        import::register,
        kmeans::register,
        math::register,
        measures::register,
        model::register,
        naming::register,
        peek::register,
        predict::register,
        search::register,
        spark::register,
        text::register,
        thesis::register,
    ];
    groups.iter().try_for_each(|register| register(registry))?;
    call::register(registry)
}
