//! Finds a stored run by its name or number.

use anyhow::{Result, bail};
use rusqlite::{Connection, OptionalExtension};

use crate::sqlite::Value;

pub const NO_RUN_YET: &str = "there is no run yet: cluster first, with docword cluster or EXEC EM";

pub struct Run {
    pub number: i64,
    pub corpus: String,
}

impl Run {
    /// NULL means the current run. Digits always mean a number, since no name may be all digits.
    pub fn find(connection: &Connection, wanted: &Value) -> Result<Self> {
        let sql = "SELECT Run, Corpus FROM ClusterRun
                   WHERE Run = coalesce((SELECT Run FROM ClusterRun WHERE Name = ?1 AND ?1 GLOB '*[^0-9]*'),
                                        ?1, (SELECT CurrentRun FROM docword_state))";
        let found = connection.query_one(sql, [wanted], |row| Ok(Self { number: row.get(0)?, corpus: row.get(1)? }));
        if let Some(run) = found.optional()? {
            return Ok(run);
        }
        let sql = "SELECT group_concat(coalesce(Name, Run), ', ')
                   FROM (SELECT Name, Run FROM ClusterRun ORDER BY Run DESC LIMIT 20)";
        match connection.query_one(sql, [], |row| row.get::<_, Option<String>>(0))? {
            Some(latest) if *wanted != Value::Null => bail!("there is no run {wanted}. The latest are {latest}"),
            _ => bail!(NO_RUN_YET),
        }
    }
}
