//! CSV and TSV.

use std::io::Read;

use anyhow::{Result, ensure};

use super::table::{Cell, Record, Table};

pub struct Delimited {
    reader: csv::Reader<Box<dyn Read + Send>>,
    columns: Vec<String>,
    row: csv::StringRecord,
}

impl Delimited {
    pub fn new(bytes: Box<dyn Read + Send>, separator: u8) -> Result<Self> {
        let mut builder = csv::ReaderBuilder::new();
        let mut reader = builder.delimiter(separator).quoting(separator != b'\t').flexible(true).from_reader(bytes);
        let columns = reader.headers()?.iter().map(|name| name.trim().into()).collect();
        Ok(Self { reader, columns, row: csv::StringRecord::new() })
    }
}

impl Table for Delimited {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        while self.reader.read_record(&mut self.row)? {
            if self.columns.len() > 1 && self.row.iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            let (line, cells, columns) =
                (self.row.position().map_or(0, csv::Position::line), self.row.len(), self.columns.len());
            ensure!(cells <= columns, "line {line}: the row has {cells} fields, and the header has {columns}");
            return Ok(Some(Record { line, cells: self.row.iter().map(|cell| Cell::Text(cell.into())).collect() }));
        }
        Ok(None)
    }
}
