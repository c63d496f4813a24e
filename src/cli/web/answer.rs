//! Collects what a procedure selects, with the SQL that selected it.

use anyhow::Result;
use docword::rusqlite::Connection;
use docword::{Database, Observer, Step, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use crate::cli::shared::{Script, unlocated};

#[derive(Default, Serialize)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Json>>,
    /// The statement, and the variables that it could see.
    pub sql: String,
    pub variables: Map<String, Json>,
}

impl Table {
    /// Each row as a struct with fields named like the columns.
    pub fn records<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let record = |row: &Vec<Json>| Json::Object(self.columns.iter().cloned().zip(row.iter().cloned()).collect());
        Ok(self.rows.iter().map(|row| serde_json::from_value(record(row))).collect::<Result<_, _>>()?)
    }
}

/// A table for each `SELECT`.
#[derive(Default, Serialize)]
pub struct Answer {
    pub tables: Vec<Table>,
}

impl Answer {
    pub fn of(database: &Database, script: &Script) -> Result<Self> {
        let mut answer = Self::default();
        database.run(&script.text, &script.arguments, &mut answer).map_err(unlocated)?;
        Ok(answer)
    }
}

impl Observer for Answer {
    fn columns(&mut self, names: &[&str]) -> Result<()> {
        self.tables.push(Table { columns: names.iter().map(|&name| name.into()).collect(), ..Table::default() });
        Ok(())
    }

    fn row(&mut self, values: &[Value]) -> Result<()> {
        if let Some(table) = self.tables.last_mut() {
            table.rows.push(values.iter().map(cell).collect());
        }
        Ok(())
    }

    fn wants_steps(&self) -> bool {
        true
    }

    fn step(&mut self, step: &Step<'_>, _: &Connection) -> Result<()> {
        if let Some(table) = self.tables.last_mut().filter(|table| table.sql.is_empty()) {
            (table.sql, table.variables) = (step.text.into(), variables(step));
        }
        Ok(())
    }
}

pub fn variables(step: &Step<'_>) -> Map<String, Json> {
    step.variables.iter().map(|&(name, value)| (name.into(), cell(value))).collect()
}

/// A value as JSON. What JavaScript cannot hold becomes `{"shown": text}`.
pub fn cell(value: &Value) -> Json {
    let shown = |text: String| serde_json::json!({ "shown": text });
    match value {
        Value::Blob(bytes) => shown(format!("<{} bytes>", bytes.len())),
        Value::Object(_) => shown(value.to_string()),
        Value::Integer(number) if number.unsigned_abs() >= 1 << 53 => shown(number.to_string()),
        Value::Real(number) if !number.is_finite() => shown(number.to_string()),
        _ => value.to_json(),
    }
}
