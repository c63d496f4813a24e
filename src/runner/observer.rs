//! What a running script tells its caller.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use rusqlite::Connection;

use crate::sqlite::{Value, describe};

/// Receives a script's rows, notes and progress. An error from any method fails the call.
#[allow(unused_variables)]
pub trait Observer {
    /// A `SELECT` is about to give rows with these columns.
    fn columns(&mut self, names: &[&str]) -> Result<()> {
        Ok(())
    }

    /// One row of the latest `SELECT`.
    fn row(&mut self, values: &[Value]) -> Result<()> {
        Ok(())
    }

    /// An `EXEC` in the script itself gave back these values: its `OUTPUT`s, then its `RETURN`.
    fn returned(&mut self, names: &[&str], values: &[Value]) -> Result<()> {
        Ok(())
    }

    /// A `PRINT`.
    fn note(&mut self, text: &str) {}

    /// A `PROGRESS`: the stage, and how much of it is done where that is known.
    fn progress(&mut self, stage: &str, done: Option<i64>, total: Option<i64>) {}

    /// Whether to call [`step`](Self::step).
    fn wants_steps(&self) -> bool {
        false
    }

    /// A statement has run. `connection` sees what it wrote.
    fn step(&mut self, step: &Step<'_>, connection: &Connection) -> Result<()> {
        Ok(())
    }
}

/// An observer that drops everything.
pub struct Silent;

impl Observer for Silent {}

/// An observer that keeps the rows of the last `SELECT`, and all notes.
#[derive(Debug, Default)]
pub struct ResultSet {
    /// The columns' names.
    pub columns: Vec<String>,
    /// One value for each column, in each row.
    pub rows: Vec<Vec<Value>>,
    /// What the script printed.
    pub notes: Vec<String>,
}

impl Observer for ResultSet {
    fn columns(&mut self, names: &[&str]) -> Result<()> {
        self.columns = names.iter().map(|&name| name.into()).collect();
        self.rows.clear();
        Ok(())
    }

    fn row(&mut self, values: &[Value]) -> Result<()> {
        self.rows.push(values.to_vec());
        Ok(())
    }

    fn note(&mut self, text: &str) {
        self.notes.push(text.into());
    }
}

/// One statement, just after it ran. An `EXEC` is reported as its procedure starts.
pub struct Step<'a> {
    /// The procedure that holds the statement; `None` for the script itself.
    pub procedure: Option<&'a str>,
    /// How many calls deep the statement is.
    pub depth: usize,
    /// Its line: for a built-in procedure, in the text that `explain` prints.
    pub line: usize,
    /// Its source; for `IF` and `WHILE`, the condition.
    pub text: &'a str,
    /// The variables in scope.
    pub variables: Vec<(&'a str, &'a Value)>,
    /// Rows that it inserted, updated or deleted.
    pub rows_changed: u64,
    /// The time that it took.
    pub elapsed: Duration,
}

/// An error, with the procedure and line where it arose.
#[derive(Debug)]
pub struct Failure {
    pub(super) procedure: Option<String>,
    pub(super) line: usize,
    pub(super) cause: anyhow::Error,
}

impl Failure {
    /// The error alone, for a reader who has not seen the SQL.
    pub fn into_cause(self) -> anyhow::Error {
        self.cause
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cause, line) = (describe(&self.cause), self.line);
        match &self.procedure {
            Some(procedure) => write!(f, "{cause} (raised by the procedure {procedure}, at its line {line})"),
            None if line > 1 => write!(f, "{cause} (raised by the script, at its line {line})"),
            None => f.write_str(&cause),
        }
    }
}

impl std::error::Error for Failure {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.cause.as_ref())
    }
}
