//! What every reader gives: rows of cells under named columns.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::limits;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    /// The row does not have this column.
    #[default]
    Missing,
    Null,
    Text(String),
    /// A number, a truth value, an array or an object, as JSON. A number keeps every digit.
    Json(String),
    Blob(Vec<u8>),
}

impl Cell {
    pub fn number(number: impl Into<f64> + std::fmt::Debug + Copy) -> Self {
        match number.into() {
            real if real.is_finite() => Self::Json(format!("{number:?}")),
            real if real.is_nan() => Self::Null,
            infinite => Self::Text(infinite.to_string()),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Missing | Self::Null => None,
            Self::Text(text) | Self::Json(text) => Some(text),
            Self::Blob(bytes) => str::from_utf8(bytes).ok(),
        }
    }

    pub fn trimmed(&self) -> &str {
        self.as_text().unwrap_or_default().trim()
    }

    pub fn is_blank(&self) -> bool {
        self.trimmed().is_empty()
    }

    pub fn into_text(self) -> Option<String> {
        match self {
            Self::Text(text) | Self::Json(text) => Some(text),
            other => other.as_text().map(Into::into),
        }
    }

    pub fn write_json(&self, json: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Missing | Self::Null => json.extend(b"null"),
            Self::Text(text) => serde_json::to_writer(json, text)?,
            Self::Json(raw) => json.extend(raw.as_bytes()),
            Self::Blob(bytes) => serde_json::to_writer(json, &crate::Value::Blob(bytes.clone()).to_string())?,
        }
        Ok(())
    }
}

/// A JSON object of the cells that are not missing.
pub fn json_object<'a>(members: impl Iterator<Item = (&'a str, &'a Cell)>) -> Result<String> {
    let mut json = Vec::with_capacity(32);
    json.push(b'{');
    for (name, cell) in members.filter(|(_, cell)| **cell != Cell::Missing) {
        if json.len() > 1 {
            json.push(b',');
        }
        serde_json::to_writer(&mut json, name)?;
        json.push(b':');
        cell.write_json(&mut json)?;
    }
    json.push(b'}');
    Ok(String::from_utf8(json)?)
}

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// Where it starts in its file, or its row number.
    pub line: u64,
    /// There may be fewer cells than columns.
    pub cells: Vec<Cell>,
}

impl Record {
    pub fn cell(&self, column: usize) -> &Cell {
        self.cells.get(column).unwrap_or(&Cell::Missing)
    }

    pub fn cell_mut(&mut self, column: usize) -> &mut Cell {
        if column >= self.cells.len() {
            self.cells.resize_with(column + 1, Cell::default);
        }
        &mut self.cells[column]
    }

    /// The number of cells up to the last that is not blank.
    pub fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_blank()).map_or(0, |last| last + 1)
    }

    pub fn bytes(&self) -> usize {
        let payload = |cell: &Cell| match cell {
            Cell::Text(text) | Cell::Json(text) => text.len(),
            Cell::Blob(bytes) => bytes.len(),
            Cell::Missing | Cell::Null => 0,
        };
        self.cells.iter().map(|cell| size_of::<Cell>() + payload(cell)).sum()
    }
}

/// The first records of an input, from which its header and its text column are told.
pub fn sample(records: impl Iterator<Item = Result<Record>>) -> Result<Vec<Record>> {
    const RECORDS: usize = 500;
    const BYTES: usize = 8 << 20;
    let (mut sample, mut bytes) = (Vec::new(), 0);
    for record in records {
        let record = record?;
        bytes += record.bytes();
        sample.push(record);
        if sample.len() == RECORDS || bytes > BYTES {
            break;
        }
    }
    Ok(sample)
}

/// Column names, no two the same.
#[derive(Default)]
pub struct Columns {
    pub names: Vec<String>,
    places: HashMap<String, usize>,
}

impl Columns {
    pub fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let mut columns = Self::default();
        names.into_iter().try_for_each(|name| columns.push(name))?;
        Ok(columns)
    }

    /// The place of a column, which is added if it is new.
    pub fn place(&mut self, name: &str) -> Result<usize> {
        if let Some(&place) = self.places.get(name) {
            return Ok(place);
        }
        limits::check_columns(self.names.len() + 1)?;
        self.places.insert(name.into(), self.names.len());
        self.names.push(name.into());
        Ok(self.names.len() - 1)
    }

    /// Adds a column. A blank or repeated name gets the column's number.
    pub fn push(&mut self, name: &str) -> Result<()> {
        let number = self.names.len() + 1;
        let mut name = if name.trim().is_empty() { format!("column {number}") } else { name.trim().to_owned() };
        while self.places.contains_key(&name) {
            name += &format!(" ({number})");
        }
        self.place(&name).map(drop)
    }
}

pub trait Table: Send {
    /// The columns so far. A later record may add some at the end.
    fn columns(&self) -> &[String];

    fn next_record(&mut self) -> Result<Option<Record>>;
}

/// A table whose records come from an iterator, under columns that are known beforehand.
pub struct Fixed<I>(pub Columns, pub I);

impl<I: Iterator<Item = Result<Record>> + Send> Table for Fixed<I> {
    fn columns(&self) -> &[String] {
        &self.0.names
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        self.1.next().transpose()
    }
}

/// What an input's records are, which is also what messages call them.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Line,
    Row,
    /// A row of a query. Its id must join back to the user's table, spaces and all.
    QueryRow,
    /// A file, whose markup is gone already.
    Document,
}

impl Unit {
    pub fn at(self, number: u64) -> String {
        match self {
            Self::Line => format!("line {number}"),
            Self::Row | Self::QueryRow => format!("row {number}"),
            Self::Document => format!("document {number}"),
        }
    }
}

/// One word's weight in one document.
#[derive(Clone, Copy)]
pub struct Entry {
    /// Counts from 0.
    pub document: u32,
    /// Counts from 1, as `Word` does.
    pub term: u32,
    pub weight: f64,
}

pub struct Vectors {
    /// The number and the text of each term that is used, in order.
    pub terms: Vec<(u32, String)>,
    /// In order of document and term, each pair once.
    pub entries: Vec<Entry>,
}

/// An open file, folder or query.
pub struct Input {
    pub table: Box<dyn Table>,
    pub unit: Unit,
    /// The sheet or table that is read, unless it is the first.
    pub part: Option<String>,
    /// The word counts of the table's rows, where the input has them in place of text.
    pub vectors: Option<Arc<Vectors>>,
}

impl Input {
    pub fn new(table: impl Table + 'static, unit: Unit) -> Self {
        Self { table: Box::new(table), unit, part: None, vectors: None }
    }

    pub fn records(&mut self) -> impl Iterator<Item = Result<Record>> {
        std::iter::from_fn(|| self.table.next_record().transpose())
    }
}
