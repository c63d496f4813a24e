//! JSON Lines, and JSON arrays of objects or of strings.

mod row;
mod wrapped;

use std::io::Read;

use anyhow::{Context, Result, anyhow, bail};

use self::row::{RowParser, cause};
use super::bytes::{HEAD_BYTES, NOT_UTF8, Peeked, Stream, count_line_ends};
use super::limits;
use super::options::Reading;
use super::table::{Input, Record, Table, Unit};

/// Values one after another. Only one is in memory at a time, even of an array.
pub struct Json {
    stream: Stream,
    buffer: Vec<u8>,
    /// The first byte of `buffer` that is not yet read, and its line.
    at: usize,
    line: u64,
    in_array: bool,
    parser: RowParser,
    first: Option<Record>,
}

impl Json {
    fn new(stream: Stream) -> Self {
        Self { stream, buffer: Vec::new(), at: 0, line: 1, in_array: false, parser: RowParser::default(), first: None }
    }

    pub fn open(text: Peeked, reading: &Reading) -> Result<Input> {
        let mut json = Self::new(text.stream());
        let first = json.next_record()?.context("there are no rows")?;
        let is_one_value = !json.in_array && json.next_byte()?.is_none();
        if is_one_value && let Some(input) = wrapped::table(json.columns(), &first, reading)? {
            return Ok(input);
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
            match self.parser.parse(rest) {
                Ok((record, length)) => {
                    let line = self.line;
                    self.line += count_line_ends(&rest[..length]);
                    self.at += length;
                    return Ok(Record { line, ..record });
                }
                Err(error) => {
                    // A number that the buffer cuts short is reported as invalid, at the buffer's end.
                    let is_on_last_line = error.line() > memchr::memchr_iter(b'\n', rest).count();
                    let is_cut_short = error.is_eof() || (is_on_last_line && cause(&error) == "invalid number");
                    if !is_cut_short || !self.read_more()? {
                        return Err(self.invalid(&error));
                    }
                }
            }
        }
    }

    fn invalid(&self, error: &serde_json::Error) -> anyhow::Error {
        match (cause(error), error.line()) {
            (cause, _) if error.is_data() => anyhow!(cause),
            (cause, _) if cause.contains("unicode code point") => anyhow!(NOT_UTF8),
            (cause, ..=1) => anyhow!("this is not valid JSON: {cause}"),
            (cause, line) => anyhow!("this is not valid JSON: {cause} on line {}", self.line + line as u64 - 1),
        }
    }
}

impl Table for Json {
    fn columns(&self) -> &[String] {
        &self.parser.columns.names
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        match self.first.take() {
            Some(first) => Ok(Some(first)),
            None => self.read().with_context(|| Unit::Line.at(self.line)),
        }
    }
}
