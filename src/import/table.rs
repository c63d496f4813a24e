//! What every reader gives: rows of cells under named columns.

use anyhow::Result;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub enum Cell {
    #[default]
    Null,
    Text(String),
    /// A number, a truth value, an array or an object, as JSON. A number keeps every digit.
    Json(String),
    Blob(Vec<u8>),
}

impl Cell {
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Null => None,
            Self::Text(text) | Self::Json(text) => Some(text),
            Self::Blob(bytes) => str::from_utf8(bytes).ok(),
        }
    }

    pub fn into_text(self) -> Option<String> {
        match self {
            Self::Text(text) | Self::Json(text) => Some(text),
            other => other.as_text().map(Into::into),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// Where it starts in its file, or its row number.
    pub line: u64,
    /// There may be fewer cells than columns.
    pub cells: Vec<Cell>,
}

pub trait Table: Send {
    /// The columns so far. A later record may add some at the end.
    fn columns(&self) -> &[String];

    fn next_record(&mut self) -> Result<Option<Record>>;
}
