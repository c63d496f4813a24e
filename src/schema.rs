//! Creates our tables, and brings a database of an earlier release up to date.

use anyhow::{Context, Result, bail, ensure};
use include_dir::{Dir, include_dir};
use rusqlite::Connection;

use crate::sqlite::{describe, has_table};

/// Files named `0001_what.sql`. Each runs inside the extension too, so none may drop a table.
static MIGRATIONS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/migrations");

fn migrations() -> Vec<(i64, &'static str)> {
    let mut files: Vec<_> = MIGRATIONS.files().collect();
    files.sort_by_key(|file| file.path());
    let numbered = files.into_iter().filter_map(|file| {
        let (number, _) = file.path().to_str()?.split_once('_')?;
        Some((number.parse().ok()?, file.contents_utf8()?))
    });
    numbered.collect()
}

fn latest_version() -> i64 {
    migrations().last().map_or(0, |&(version, _)| version)
}

/// The database's format version, or 0 if it has none of our tables. A newer one is an error.
pub fn stored_version(connection: &Connection) -> Result<i64> {
    if !has_table(connection, "docword_format")? {
        return Ok(0);
    }
    let stored: i64 = connection
        .query_one("SELECT Version FROM main.docword_format", [], |row| row.get(0))
        .context("the table docword_format is damaged: it must hold one version number")?;
    let latest = latest_version();
    ensure!(
        stored <= latest,
        "this database has format version {stored}, and this docword reads up to {latest}: upgrade to a newer docword"
    );
    Ok(stored)
}

/// For readers, which cannot create the tables.
pub fn require(connection: &Connection) -> Result<()> {
    ensure!(stored_version(connection)? > 0, "this database has no documents yet: import some first");
    Ok(())
}

/// Applies the migrations that the database lacks. The caller holds the transaction.
pub fn migrate(connection: &Connection) -> Result<()> {
    let stored = stored_version(connection)?;
    for (version, sql) in migrations().into_iter().filter(|&(version, _)| version > stored) {
        if let Err(error) = connection.execute_batch(sql).map_err(anyhow::Error::from) {
            let cause = describe(&error);
            if cause.contains("already") {
                bail!(
                    "a name that docword needs is taken: {cause}. Rename it, or keep the clusters in another database (--db)"
                );
            }
            return Err(error);
        }
        connection.execute("UPDATE docword_format SET Version = ?1", [version])?;
    }
    Ok(())
}
