//! JSON Lines, and JSON arrays of objects or of strings.

use std::borrow::Cow;
use std::fmt;
use std::io::{Cursor, Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::bytes::{HEAD_BYTES, NOT_UTF8, Peeked, Stream, count_line_ends};
use super::limits;
use super::options::{Reading, listed, pick};
use super::table::{Cell, Columns, Fixed, Input, Record, Table, Unit};

/// Values one after another. Only one is in memory at a time, even of an array.
pub struct Json {
    stream: Stream,
    buffer: Vec<u8>,
    /// The first byte of `buffer` that is not yet read, and its line.
    at: usize,
    line: u64,
    in_array: bool,
    columns: Columns,
    first: Option<Record>,
}

impl Json {
    fn new(stream: Stream) -> Self {
        Self { stream, buffer: Vec::new(), at: 0, line: 1, in_array: false, columns: Columns::default(), first: None }
    }

    pub fn open(text: Peeked, reading: &Reading) -> Result<Input> {
        let mut json = Self::new(text.stream());
        let first = json.next_record()?.context("there are no rows")?;
        if !json.in_array && json.next_byte()?.is_none() {
            let holds_table = unwrapped(&json.columns.names, &first, reading)?;
            if let Some(input) = holds_table {
                return Ok(input);
            }
        }
        json.first = Some(first);
        Ok(Input::new(json, Unit::Line))
    }

    /// At least doubles what is buffered, so a long value is parsed only a few times.
    fn read_more(&mut self) -> Result<bool> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        limits::check_row(self.buffer.len())?;
        let wanted = self.buffer.len().max(2 * HEAD_BYTES);
        self.buffer.reserve(wanted);
        Ok(self.stream.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)? > 0)
    }

    /// The first byte past any white space and commas.
    fn next_byte(&mut self) -> Result<Option<u8>> {
        while self.at < self.buffer.len() || self.read_more()? {
            match self.buffer[self.at] {
                b'\n' => self.line += 1,
                b' ' | b'\t' | b'\r' | b',' => {}
                byte => return Ok(Some(byte)),
            }
            self.at += 1;
        }
        Ok(None)
    }

    fn read(&mut self) -> Result<Option<Record>> {
        loop {
            match (self.next_byte()?, self.in_array) {
                (None, false) => return Ok(None),
                (None, true) => bail!("the file ends inside an array"),
                (Some(b'['), false) | (Some(b']'), true) => (self.at, self.in_array) = (self.at + 1, !self.in_array),
                (Some(b'{' | b'"'), _) => return self.value().map(Some),
                (Some(byte), _) => bail!("a JSON object or string must start here, and not '{}'", byte.escape_ascii()),
            }
        }
    }

    fn value(&mut self) -> Result<Record> {
        loop {
            let rest = &self.buffer[self.at..];
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<Members<'_>>();
            match values.next().context("a value is missing")? {
                Ok(Members(members)) => {
                    let mut record = Record { line: self.line, cells: Vec::with_capacity(self.columns.names.len()) };
                    for (name, raw) in members {
                        let cell = record.cell_mut(self.columns.place(&name)?);
                        ensure!(*cell == Cell::Missing, "the object has two members named {name}");
                        *cell = raw.cell()?;
                    }
                    self.line += memchr::memchr_iter(b'\n', &rest[..values.byte_offset()]).count() as u64;
                    self.at += values.byte_offset();
                    return Ok(record);
                }
                Err(error) => {
                    // A number that the buffer cuts short is reported as invalid, at the buffer's end.
                    let is_on_last_line = error.line() as u64 > count_line_ends(rest);
                    if !(error.is_eof() || is_on_last_line && error.to_string().contains("number"))
                        || !self.read_more()?
                    {
                        return Err(self.invalid(&error));
                    }
                }
            }
        }
    }

    fn invalid(&self, error: &serde_json::Error) -> anyhow::Error {
        match (cause(error), error.line()) {
            (cause, _) if cause.contains("unicode code point") => anyhow!(NOT_UTF8),
            (cause, ..=1) => anyhow!("this is not valid JSON: {cause}"),
            (cause, line) => anyhow!("this is not valid JSON: {cause} on line {}", self.line + line as u64 - 1),
        }
    }
}

/// The message without its place, which counts from the value and not from the file.
fn cause(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().into()
}

impl Table for Json {
    fn columns(&self) -> &[String] {
        &self.columns.names
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        match self.first.take() {
            Some(first) => Ok(Some(first)),
            None => self.read().with_context(|| Unit::Line.at(self.line)),
        }
    }
}

/// The table inside a file of one object: `{"data": [{...}, ...]}`, or a member for each column, as
/// pandas writes.
fn unwrapped(names: &[String], object: &Record, reading: &Reading) -> Result<Option<Input>> {
    if names
        .iter()
        .zip(&object.cells)
        .any(|(name, cell)| name.eq_ignore_ascii_case("text") && matches!(cell, Cell::Text(_)))
    {
        return Ok(None);
    }
    let nested = |at: usize| match object.cell(at) {
        Cell::Json(json) => json.as_str(),
        _ => "",
    };
    let holds_objects =
        |&at: &usize| nested(at).strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'));
    let arrays: Vec<_> = (0..names.len()).filter(holds_objects).collect();
    let chosen = match (&reading.options.sheet, &arrays[..]) {
        (Some(name), _) => pick("member", name, names)?,
        (None, [only]) => *only,
        (None, []) => return by_columns(names, (0..names.len()).map(nested)),
        (None, _) => bail!("several members hold rows. Choose one with --sheet (@sheet):{}", listed(names, arrays)),
    };
    reading.note(format!("Reading the rows in the member {}.", names[chosen]));
    let input = Input::new(Json::new(Box::new(Cursor::new(nested(chosen).to_owned()))), Unit::Line);
    Ok(Some(Input { part: (arrays.first() != Some(&chosen)).then(|| names[chosen].clone()), ..input }))
}

fn by_columns<'a>(names: &[String], columns: impl Iterator<Item = &'a str>) -> Result<Option<Input>> {
    let (mut records, mut first_keys) = (Vec::<Record>::new(), None);
    for column in columns {
        let numbered =
            |cells: Vec<&'a RawValue>| cells.into_iter().map(|raw| (Cow::default(), Raw::Json(raw))).collect();
        let members =
            serde_json::from_str(column).map(numbered).or_else(|_| serde_json::from_str(column).map(|Members(m)| m));
        let Ok(members): Result<Vec<_>, _> = members else { return Ok(None) };
        let keys: Vec<_> = members.iter().map(|(key, _)| key.clone()).collect();
        ensure!(*first_keys.get_or_insert(keys.clone()) == keys, "the members are not columns of the same rows");
        records.resize_with(members.len(), Record::default);
        for ((record, (_, raw)), line) in records.iter_mut().zip(members).zip(1..) {
            record.line = line;
            record.cells.push(raw.cell()?);
        }
    }
    let columns = Columns::distinct(names.iter().map(String::as_str))?;
    Ok(Some(Input::new(Fixed(columns, records.into_iter().map(Ok)), Unit::Row)))
}

/// An object's members, in their order. A bare string is a member named `text`.
struct Members<'a>(Vec<(Cow<'a, str>, Raw<'a>)>);

enum Raw<'a> {
    Json(&'a RawValue),
    Text(String),
}

impl Raw<'_> {
    fn cell(self) -> Result<Cell> {
        /// serde_json's own limit, and well within SQLite's.
        const NESTING: usize = 128;
        let json = match self {
            Self::Text(text) => return Ok(Cell::Text(text)),
            Self::Json(raw) => raw.get(),
        };
        if json.starts_with('"') {
            return serde_json::from_str(json)
                .map(Cell::Text)
                .map_err(|error| anyhow!("in a string: {}", cause(&error)));
        }
        if memchr::memchr2_iter(b'[', b'{', json.as_bytes()).nth(NESTING).is_some() {
            let error = serde_json::from_str::<serde_json::Value>(json).err();
            let is_too_deep = error.is_some_and(|error| cause(&error).contains("recursion"));
            ensure!(!is_too_deep, "a value is nested deeper than the limit of {NESTING} levels");
        }
        Ok(if json == "null" { Cell::Null } else { Cell::Json(json.into()) })
    }
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Members(Vec::with_capacity(8)))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a string")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self(vec![("text".into(), Raw::Text(text.into()))]))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((Name(name), raw)) = members.next_entry()? {
            self.0.push((name, Raw::Json(raw)));
        }
        Ok(self)
    }
}
