//! The cells of one JSON object. A bare string is an object with the one member `text`.

use std::borrow::Cow;
use std::fmt;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::import::limits;
use crate::import::table::{Cell, Columns, Record};

#[derive(Default)]
pub struct RowParser {
    pub columns: Columns,
    /// Which columns last held a string. Any other value is first set aside as it is written, so that a
    /// number keeps its digits. That would read each string twice.
    holds_strings: Vec<bool>,
}

impl RowParser {
    /// The value at the start of `json`, and its length.
    pub fn parse(&mut self, json: &[u8]) -> serde_json::Result<(Record, usize)> {
        match self.parse_once(json) {
            Err(error) if error.is_data() => {
                self.holds_strings.fill(false);
                self.parse_once(json)
            }
            parsed => parsed,
        }
    }

    fn parse_once(&mut self, json: &[u8]) -> serde_json::Result<(Record, usize)> {
        let mut parser = serde_json::Deserializer::from_slice(json);
        let record = parser.deserialize_any(self)?;
        Ok((record, parser.into_iter::<IgnoredAny>().byte_offset()))
    }
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for &mut RowParser {
    type Value = Record;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a string")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Record, E> {
        let mut record = Record::default();
        *record.cell_mut(self.columns.place("text").map_err(E::custom)?) = Cell::Text(text.into());
        Ok(record)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Record, A::Error> {
        let mut record = Record { line: 0, cells: Vec::with_capacity(self.columns.names.len().min(64)) };
        while let Some(Name(name)) = members.next_key()? {
            let column = self.columns.place(&name).map_err(Error::custom)?;
            self.holds_strings.resize(self.columns.names.len(), false);
            let place = record.cell_mut(column);
            if *place != Cell::Missing {
                return Err(Error::custom(format!("the object has two members named {name}")));
            }
            if self.holds_strings[column] {
                *place = members.next_value::<Option<String>>()?.map_or(Cell::Null, Cell::Text);
            } else {
                *place = cell(members.next_value()?).map_err(Error::custom)?;
                self.holds_strings[column] = matches!(place, Cell::Text(_));
            }
        }
        Ok(record)
    }
}

pub fn cell(raw: &RawValue) -> Result<Cell> {
    let json = raw.get();
    if json.starts_with('"') {
        return serde_json::from_str(json).map(Cell::Text).map_err(|error| anyhow!("in a string: {}", cause(&error)));
    }
    if memchr::memchr2_iter(b'[', b'{', json.as_bytes()).nth(limits::JSON_NESTING).is_some() {
        let error = serde_json::from_str::<serde_json::Value>(json).err();
        let is_too_deep = error.is_some_and(|error| cause(&error).contains("recursion"));
        ensure!(!is_too_deep, "a value is nested deeper than the limit of {} levels", limits::JSON_NESTING);
    }
    Ok(if json == "null" { Cell::Null } else { Cell::Json(json.into()) })
}

/// The message without its place, which counts from the value and not from the file.
pub fn cause(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().into()
}
