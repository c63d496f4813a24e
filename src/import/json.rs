//! JSON Lines: one object a line.

use std::borrow::Cow;
use std::fmt;
use std::io::BufRead;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::table::{Cell, Record, Table};

pub struct JsonLines<R> {
    reader: R,
    columns: Vec<String>,
    line: u64,
    buffer: String,
}

impl<R> JsonLines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, columns: Vec::new(), line: 0, buffer: String::new() }
    }
}

impl<R: BufRead + Send> Table for JsonLines<R> {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        loop {
            self.buffer.clear();
            self.line += 1;
            let line = self.line;
            if self.reader.read_line(&mut self.buffer).with_context(|| format!("line {line}"))? == 0 {
                return Ok(None);
            }
            let text = self.buffer.trim_start_matches('\u{feff}').trim();
            if !text.is_empty() {
                let mut json = serde_json::Deserializer::from_str(text);
                let cells =
                    json.deserialize_map(Members(&mut self.columns)).and_then(|cells| json.end().map(|()| cells));
                return Ok(Some(Record { line, cells: cells.with_context(|| format!("line {line}"))? }));
            }
        }
    }
}

/// Reads an object's members into cells, and adds a column for each new name.
struct Members<'a>(&'a mut Vec<String>);

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for Members<'_> {
    type Value = Vec<Cell>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Vec<Cell>, A::Error> {
        let mut cells = vec![Cell::Null; self.0.len()];
        while let Some((Name(name), raw)) = members.next_entry::<Name<'_>, &RawValue>()? {
            let column = self.0.iter().position(|column| *column == name).unwrap_or_else(|| {
                self.0.push(name.into());
                cells.push(Cell::Null);
                cells.len() - 1
            });
            cells[column] = match raw.get() {
                "null" => Cell::Null,
                text if text.starts_with('"') => {
                    Cell::Text(serde_json::from_str(text).map_err(serde::de::Error::custom)?)
                }
                other => Cell::Json(other.into()),
            };
        }
        Ok(cells)
    }
}
