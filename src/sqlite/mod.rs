//! The boundary with SQLite: values, function registration and transactions.
//!
//! All the library's `unsafe` is in this folder, and no panic leaves it.

mod args;
mod registry;
mod row_function;
pub mod transaction;
mod value;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};
use rusqlite::ffi;

pub use args::Args;
pub use registry::{Aggregate, Registry};
pub use row_function::Rows;
pub use value::{Object, Value};

/// Runs `work`, turning a panic into an error.
#[inline]
pub fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(panic_error(panic)))
}

#[cold]
fn panic_error(panic: Box<dyn Any + Send>) -> anyhow::Error {
    let cause = panic.downcast_ref::<String>().map(String::as_str);
    anyhow!("internal error: {}", cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or("panic"))
}

/// Runs `work` on behalf of SQLite.
#[inline]
fn called_by_sqlite<T>(work: impl FnOnce() -> Result<T>) -> rusqlite::Result<T> {
    without_panic(work).map_err(sqlite_error)
}

/// It keeps SQLite's own code, such as `SQLITE_BUSY`.
#[cold]
fn sqlite_error(error: anyhow::Error) -> rusqlite::Error {
    let cause = error.chain().find_map(|cause| cause.downcast_ref::<ffi::Error>());
    let code = cause.map_or(ffi::SQLITE_ERROR, |cause| cause.extended_code);
    rusqlite::Error::SqliteFailure(ffi::Error::new(code), Some(describe(&error)))
}

/// An error and its causes on one line, without SQLite's numeric codes or a copy of the statement.
pub fn describe(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        parts.push(match cause.downcast_ref::<rusqlite::Error>() {
            // This variant exists only in builds with a recent SQLite.
            #[cfg(feature = "bundled")]
            Some(rusqlite::Error::SqlInputError { msg, .. }) => msg.clone(),
            _ => cause.to_string(),
        });
        if cause.is::<rusqlite::Error>() || cause.is::<crate::Failure>() {
            break;
        }
    }
    parts.join(": ").replace('\0', "")
}

/// Whether the main database has a table or view of this name.
pub fn has_table(connection: &rusqlite::Connection, name: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM main.sqlite_master WHERE name = ?1 COLLATE NOCASE";
    Ok(connection.prepare_cached(sql)?.exists([name])?)
}
