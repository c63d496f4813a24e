//! Clusters, searches and classifies documents inside SQLite.
//!
//! ```
//! # fn main() -> anyhow::Result<()> {
//! let database = docword::Database::open(":memory:")?;
//! database.execute(
//!     "CREATE TABLE notes (text);
//!      INSERT INTO notes VALUES ('cats purr'), ('cats nap'), ('bonds fell'), ('bonds rose');
//!      EXEC Import @query = 'SELECT text FROM notes';
//!      EXEC EM @k = ?1;",
//!     &[2.into()],
//! )?;
//! let clusters = database.query("SELECT Name, Size FROM ClusterSummary", &[])?;
//! assert_eq!(clusters.rows.len(), 2);
//! # Ok(())
//! # }
//! ```
#![warn(missing_docs)]

mod background;
mod database;
mod embedding;
mod functions;
mod import;
mod kernels;
mod model;
mod naming;
mod runner;
mod schema;
mod search;
mod sqlite;
mod text;

pub use database::{Database, Interrupter};
pub use runner::{Failure, Observer, ResultSet, Silent, Step, built_in_names, is_complete};
pub use rusqlite;
pub use sqlite::{Object, Value, describe};

/// Adds `docword()` and every other SQL function to a connection, as the loadable extension does.
pub fn register(connection: &rusqlite::Connection) -> anyhow::Result<()> {
    functions::register(connection).map(drop)
}
