//! Clusters a file of documents in memory, prints the clusters, and lists the strays.
//!
//! `cargo run --release --example cluster -- examples/tickets.csv`

use anyhow::{Context, Result};
use docword::Database;

fn main() -> Result<()> {
    let file = std::env::args().nth(1).context("give a file of documents, such as examples/tickets.csv")?;
    let database = Database::open(":memory:")?;

    // A script is all or nothing. Values are bound to ?1, ?2 and so on.
    let run = database.execute("EXEC Import @file = ?1; EXEC EM @k = ?2", &[file.into(), 6.into()])?;

    let clusters = database.query("SELECT Size, Name FROM RunClusterSummary WHERE Run = ?1", &[run])?;
    for row in &clusters.rows {
        println!("{} documents: {}", row[0], row[1]);
    }

    // The connection is rusqlite's, for typed rows and everything else.
    let mut strays = database.connection().prepare("SELECT Text FROM DocCluster ORDER BY Score LIMIT 3")?;
    for text in strays.query_map([], |row| row.get::<_, String>(0))? {
        println!("stray: {}", text?);
    }
    Ok(())
}
