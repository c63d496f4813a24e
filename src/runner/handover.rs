//! `@handover`: an object that one procedure leaves for a later one, in the same call or another.
//!
//! It is a copy of rows, so it reads as NULL once anything but a built-in may have written.

use anyhow::Result;
use rusqlite::Connection;

use crate::sqlite::Value;

pub const HANDOVER: &str = "@handover";

#[derive(Clone, Default)]
pub struct Handover {
    pub value: Value,
    /// As the last call left them: other connections' commits, this one's rows, and the schema.
    versions: Option<[i64; 3]>,
}

fn versions(connection: &Connection) -> Result<[i64; 3]> {
    let pragma = |sql| connection.query_one(sql, [], |row| row.get(0));
    Ok([pragma("PRAGMA main.data_version")?, own_changes(connection)?, pragma("PRAGMA main.schema_version")?])
}

fn own_changes(connection: &Connection) -> Result<i64> {
    Ok(connection.query_one("SELECT total_changes()", [], |row| row.get(0))?)
}

impl Handover {
    /// First in a call's transaction.
    pub fn check(&mut self, connection: &Connection) -> Result<()> {
        if self.value != Value::Null && self.versions != Some(versions(connection)?) {
            self.value = Value::Null;
        }
        Ok(())
    }

    /// Last in a call's transaction, while no other connection can commit unseen.
    pub fn mark(&mut self, connection: &Connection) -> Result<()> {
        self.versions = (self.value != Value::Null).then(|| versions(connection)).transpose()?;
        Ok(())
    }

    /// After the transaction, which may itself count as a change. One that the host still holds may be undone.
    pub fn settle(&mut self, connection: &Connection) {
        let Some([_, changes, _]) = &mut self.versions else { return };
        match own_changes(connection) {
            Ok(now) if connection.is_autocommit() => *changes = now,
            _ => *self = Self::default(),
        }
    }
}
