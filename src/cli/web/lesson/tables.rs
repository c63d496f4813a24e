//! What each statement does to a method's working tables.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use docword::rusqlite::Connection;
use serde::Serialize;
use serde_json::Value as Json;

use crate::cli::web::answer::cell;

/// How many rows of a table are compared, and how many go to the page.
const ROWS_READ: usize = 100_000;
const ROWS_SHOWN: usize = 150;

type Cells = Vec<Json>;

/// A row after the statement and before it. An added row has no `old`, and a removed one no `new`.
#[derive(Serialize)]
pub struct Row {
    new: Option<Cells>,
    old: Option<Cells>,
}

#[derive(Serialize)]
pub struct Change {
    columns: Vec<String>,
    /// In the table's order; in a long table, the changed rows first.
    pub rows: Vec<Row>,
    size: usize,
    changed: usize,
}

/// The tables whose names start with a method's, as they last were.
pub struct WorkingTables {
    pattern: String,
    contents: BTreeMap<String, Vec<Cells>>,
}

impl WorkingTables {
    pub fn new(method: &str) -> Self {
        Self { pattern: format!("{method}_*"), contents: BTreeMap::new() }
    }

    /// The tables that differ from the last time.
    pub fn changes(&mut self, connection: &Connection) -> Result<Vec<(String, Change)>> {
        let sql = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name GLOB ?1";
        let mut names = connection.prepare_cached(sql)?;
        let mut changes = Vec::new();
        for name in names.query_map([&self.pattern], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()? {
            let (columns, new) = read(connection, &name)?;
            let old = self.contents.entry(name.clone()).or_default();
            if *old != new {
                let key = key_columns(connection, &name)?;
                changes.push((name, compare(columns, &key, &std::mem::replace(old, new.clone()), new)));
            }
        }
        Ok(changes)
    }
}

fn read(connection: &Connection, table: &str) -> Result<(Vec<String>, Vec<Cells>)> {
    let sql = format!("SELECT * FROM \"{}\" LIMIT {ROWS_READ}", table.replace('"', "\"\""));
    let mut statement = connection.prepare_cached(&sql)?;
    let columns: Vec<_> = statement.column_names().into_iter().map(String::from).collect();
    let rows = statement.query_map([], |row| (0..columns.len()).map(|at| Ok(cell(&row.get_ref(at)?.into()))).collect());
    let rows = rows?.collect::<Result<_, _>>()?;
    Ok((columns, rows))
}

/// The places of the primary key's columns, or else of all.
fn key_columns(connection: &Connection, table: &str) -> Result<Vec<usize>> {
    let sql = "SELECT cid FROM pragma_table_info(?1) WHERE pk OR NOT (SELECT max(pk) FROM pragma_table_info(?1))";
    let mut statement = connection.prepare_cached(sql)?;
    let places = statement.query_map([table], |row| row.get::<_, u32>(0).map(|place| place as usize))?;
    Ok(places.collect::<Result<_, _>>()?)
}

fn compare(columns: Vec<String>, key: &[usize], old: &[Cells], new: Vec<Cells>) -> Change {
    let key_of = |cells: &Cells| key.iter().map(|&at| cells.get(at).cloned()).collect::<Vec<_>>();
    let mut unmatched: HashMap<_, _> = old.iter().map(|cells| (key_of(cells), cells)).collect();
    let size = new.len();
    let kept = new.into_iter().map(|cells| Row { old: unmatched.remove(&key_of(&cells)).cloned(), new: Some(cells) });
    let mut rows: Vec<_> = kept.collect();
    let removed = old.iter().filter(|cells| unmatched.contains_key(&key_of(cells)));
    rows.extend(removed.map(|cells| Row { new: None, old: Some(cells.clone()) }));

    let changed = rows.iter().filter(|row| row.new != row.old).count();
    if rows.len() > ROWS_SHOWN {
        rows.sort_by_key(|row| row.new == row.old);
        rows.truncate(ROWS_SHOWN);
    }
    Change { columns, rows, size, changed }
}
