//! A number for each id or text that an import has met, in bounded memory.

use std::collections::hash_map::Entry;

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension};

/// About 290 MB. Later hashes go to a temporary database, which is many times slower.
const IN_MEMORY: usize = 14_000_000;

#[derive(Default)]
pub struct Seen {
    early: HashMap<u64, u64>,
    late: Option<Connection>,
}

impl Seen {
    /// Stores what `next` makes of the number that `hash` has, and gives that earlier number.
    pub fn update(&mut self, hash: u64, next: impl Fn(Option<u64>) -> u64) -> Result<Option<u64>> {
        let has_room = self.early.len() < IN_MEMORY;
        match self.early.entry(hash) {
            Entry::Occupied(mut entry) => return Ok(Some(entry.insert(next(Some(*entry.get()))))),
            Entry::Vacant(entry) if has_room => {
                entry.insert(next(None));
                return Ok(None);
            }
            Entry::Vacant(_) => {}
        }
        let late = match &mut self.late {
            Some(late) => late,
            none => {
                let late = none.insert(Connection::open("")?);
                late.execute_batch(
                    "PRAGMA cache_size = -32000; BEGIN; CREATE TABLE Seen (Hash INTEGER PRIMARY KEY, Number)",
                )?;
                late
            }
        };
        let mut select = late.prepare_cached("SELECT Number FROM Seen WHERE Hash = ?1")?;
        let earlier = select.query_row([hash as i64], |row| row.get(0)).optional()?.map(i64::cast_unsigned);
        late.prepare_cached("REPLACE INTO Seen VALUES (?1, ?2)")?.execute([hash as i64, next(earlier) as i64])?;
        Ok(earlier)
    }
}
