//! A SQL query's rows. They are copied aside first, so the query sees none of the import's writes
//! and holds its database for the shortest time.

use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use tempfile::SpooledTempFile;

use super::options::Reading;
use super::table::{Cell, Columns, Fixed, Input, Record, Unit};

/// More than this goes to a temporary file.
const IN_MEMORY_BYTES: usize = 32 << 20;

pub fn open_database(path: &Path, reading: &Reading) -> Result<Input> {
    let query =
        reading.options.query.as_ref().context("this is a database: choose its documents with --query (@query)")?;
    open(&Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?, query)
}

pub fn open(connection: &Connection, query: &str) -> Result<Input> {
    let mut statement = connection.prepare(query)?;
    ensure!(statement.readonly() && statement.column_count() > 0, "the query must be a SELECT");
    let columns = Columns::distinct(statement.column_names())?;
    let mut file = BufWriter::new(SpooledTempFile::new(IN_MEMORY_BYTES));
    let (mut rows, mut line, mut buffer) = (statement.query([])?, 0, Vec::new());
    while let Some(row) = rows.next()? {
        line += 1;
        let cells = (0..columns.names.len()).map(|column| row.get_ref(column).map(cell)).collect::<Result<_, _>>()?;
        buffer.clear();
        buffer = postcard::to_extend(&Record { line, cells }, buffer)?;
        file.write_all(&buffer.len().to_ne_bytes())?;
        file.write_all(&buffer)?;
    }
    let mut file = BufReader::new(file.into_inner().map_err(std::io::IntoInnerError::into_error)?);
    file.rewind()?;
    let records = (0..line).map(move |_| {
        let mut length = [0; size_of::<usize>()];
        file.read_exact(&mut length)?;
        buffer.resize(usize::from_ne_bytes(length), 0);
        file.read_exact(&mut buffer)?;
        Ok(postcard::from_bytes(&buffer)?)
    });
    Ok(Input::new(Fixed(columns, records), Unit::QueryRow))
}

fn cell(value: ValueRef<'_>) -> Cell {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Json(number.to_string()),
        ValueRef::Real(number) => Cell::number(number),
        ValueRef::Text(bytes) => {
            Cell::Text(String::from_utf8(bytes.into()).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into()))
        }
        ValueRef::Blob(bytes) => Cell::Blob(bytes.into()),
    }
}
