//! A SQL query's rows. They are copied aside first, so the query sees none of the import's writes
//! and holds its database for the shortest time.

use std::io::{BufReader, BufWriter, Read, Seek, Write};

use anyhow::{Result, ensure};
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use tempfile::SpooledTempFile;

use super::table::{Cell, Record, Table};

/// More than this goes to a temporary file.
const IN_MEMORY_BYTES: usize = 64 << 20;

struct Spool {
    columns: Vec<String>,
    file: BufReader<SpooledTempFile>,
    remaining: u64,
    buffer: Vec<u8>,
}

pub fn open(connection: &Connection, query: &str) -> Result<Box<dyn Table>> {
    let mut statement = connection.prepare(query)?;
    ensure!(statement.readonly() && statement.column_count() > 0, "the query must be a SELECT");
    let columns: Vec<String> = statement.column_names().into_iter().map(Into::into).collect();
    let mut file = BufWriter::new(SpooledTempFile::new(IN_MEMORY_BYTES));
    let (mut rows, mut line, mut buffer) = (statement.query([])?, 0, Vec::new());
    while let Some(row) = rows.next()? {
        line += 1;
        let cells = (0..columns.len()).map(|column| row.get_ref(column).map(cell)).collect::<Result<_, _>>()?;
        buffer.clear();
        buffer = postcard::to_extend(&Record { line, cells }, buffer)?;
        file.write_all(&buffer.len().to_ne_bytes())?;
        file.write_all(&buffer)?;
    }
    let mut file = file.into_inner().map_err(std::io::IntoInnerError::into_error)?;
    file.rewind()?;
    Ok(Box::new(Spool { columns, file: BufReader::new(file), remaining: line, buffer }))
}

fn cell(value: ValueRef<'_>) -> Cell {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Json(number.to_string()),
        ValueRef::Real(number) if number.is_finite() => Cell::Json(format!("{number:?}")),
        ValueRef::Real(infinite) => Cell::Text(infinite.to_string()),
        ValueRef::Text(bytes) => {
            Cell::Text(String::from_utf8(bytes.into()).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into()))
        }
        ValueRef::Blob(bytes) => Cell::Blob(bytes.into()),
    }
}

impl Table for Spool {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        let Some(remaining) = self.remaining.checked_sub(1) else { return Ok(None) };
        self.remaining = remaining;
        let mut length = [0; size_of::<usize>()];
        self.file.read_exact(&mut length)?;
        self.buffer.resize(usize::from_ne_bytes(length), 0);
        self.file.read_exact(&mut self.buffer)?;
        Ok(Some(postcard::from_bytes(&self.buffer)?))
    }
}
