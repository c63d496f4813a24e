//! Creates our tables, brings a database of an earlier release up to date, and notices what is missing.

use std::collections::BTreeMap;
use std::sync::LazyLock;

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
    check_whole(connection)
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
    if stored > 0 { check_whole(connection) } else { Ok(()) }
}

/// A table, view or trigger, as a migration makes it.
struct Part {
    version: i64,
    kind: &'static str,
    /// The migration's text, from this part's `CREATE` on.
    text: &'static str,
}

/// By name. In `migrations/`, each `CREATE` starts a line.
static PARTS: LazyLock<BTreeMap<&str, Part>> = LazyLock::new(|| {
    let mut parts = BTreeMap::new();
    for (version, sql) in migrations() {
        for text in sql.match_indices("\nCREATE ").map(|(at, _)| &sql[at + 1..]) {
            let mut words = text.split_whitespace().skip(1);
            if let (Some(kind @ ("TABLE" | "VIEW" | "TRIGGER")), Some(name)) = (words.next(), words.next()) {
                parts.insert(name, Part { version, kind, text });
            }
        }
    }
    parts
});

impl Part {
    /// A table may gain columns of the user's. A trigger must stay as it is, spaces aside.
    fn is_kept_by(&self, stored: &str) -> bool {
        let mut words = self.text.split_whitespace().map(|word| word.trim_end_matches(';'));
        self.kind != "TRIGGER"
            || self.text.starts_with(stored)
            || stored.split_whitespace().all(|word| words.next() == Some(word.trim_end_matches(';')))
    }
}

/// Without one of its triggers, a database would go on giving answers, and they would be stale.
fn check_whole(connection: &Connection) -> Result<()> {
    const REMEDY: &str = "Restore a backup, or import the rows of DocText into a new database";
    let version = stored_version(connection)?;
    let mut missing: BTreeMap<_, _> =
        PARTS.iter().filter(|(_, part)| part.version <= version).map(|(&name, part)| (name, part)).collect();
    let mut stored = connection.prepare_cached("SELECT name, sql FROM main.sqlite_master WHERE sql IS NOT NULL")?;
    let mut rows = stored.query([])?;
    while let Some(row) = rows.next()? {
        let (Ok(name), Ok(sql)) = (row.get_ref(0)?.as_str(), row.get_ref(1)?.as_str()) else { continue };
        if let Some(part) = missing.remove(name) {
            ensure!(part.is_kept_by(sql), "docword's trigger {name} has been changed. {REMEDY}");
        }
    }
    // A table takes its triggers with it, and is the one to name.
    if let Some((name, part)) = missing.iter().min_by_key(|(_, part)| part.kind == "TRIGGER") {
        bail!("docword's {} {name} is missing from this database. {REMEDY}", part.kind.to_lowercase());
    }
    let states: i64 = connection.query_one("SELECT count(*) FROM main.docword_state", [], |row| row.get(0))?;
    ensure!(states == 1, "the table docword_state is damaged: it must hold one row");
    Ok(())
}
