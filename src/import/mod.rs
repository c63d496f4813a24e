//! From a file or a query to batches of documents.

mod columns;
mod delimited;
mod file;
mod json;
mod query;
mod source;
mod table;

pub use columns::Choice;
pub use file::open as open_file;
pub use query::open as open_query;
pub use source::{Batch, Source};
