//! From files, folders and queries to batches of documents.
//!
//! `file` picks a reader by format, each reader gives a [`table::Table`], `columns` finds the text
//! in it, and `source` hands the documents to SQLite a batch at a time.

mod bytes;
mod columns;
mod delimited;
mod dialect;
mod documents;
mod dump;
mod dump_dialect;
mod file;
mod folder;
mod grid;
mod header;
mod json;
mod limits;
mod markup;
mod options;
mod parquet;
mod query;
mod seen;
mod source;
mod table;
mod vectors;
mod workbook;
mod xml;

pub use options::{Options, one_or_more};
pub use source::{Batch, Source};

/// Whether `word`, in any letter case, is one of the `words` that spaces separate.
fn is_among(word: impl AsRef<[u8]>, words: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|known| known.eq_ignore_ascii_case(word.as_ref()))
}
