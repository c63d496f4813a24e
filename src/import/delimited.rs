//! Delimited text, and text with a document a line.

use std::io::{self, Read};

use anyhow::{Context, Result, ensure};

use super::bytes::{NOT_UTF8, Peeked, Stream, count_line_ends};
use super::dialect::{Dialect, UNSEPARATED, separator_named, starts_with_text_header};
use super::grid::{Grid, Shape};
use super::limits;
use super::options::Reading;
use super::table::{Cell, Input, Record, Unit};

/// What the file's name, or the user, says that it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Expected {
    Table,
    Lines,
    Either,
}

pub fn open(mut text: Peeked, expected: Expected, reading: &Reading) -> Result<Input> {
    let (options, is_whole) = (&reading.options, text.is_whole());
    let declared = take_declared_separator(&mut text.head);
    let given = options.separator.as_deref().map(separator_named).transpose()?.or(declared);
    let table = match given {
        _ if expected == Expected::Lines => None,
        Some(separator) => Some(Dialect::with_separator(separator, &text.head, is_whole)),
        None => Dialect::sniff(&text.head, is_whole),
    };
    let is_lines = table.is_none()
        && (expected == Expected::Lines || (expected == Expected::Either && !starts_with_text_header(&text.head)));
    let mut dialect = table.unwrap_or(Dialect { quotes: !is_lines, ..Dialect::new(UNSEPARATED) });
    dialect.quotes = options.quotes.unwrap_or(dialect.quotes);
    if is_lines && expected == Expected::Either {
        reading.note("Reading each line as a document. --input-format document reads a whole file as one.".into());
    }
    let filter = dialect.spaced.then(|| Box::new(dialect.space_filter()) as _);
    let reader = dialect.reader(Recorder { stream: text.stream(), filter, kept: Vec::new(), offset: 0, start: 0 });
    let rows = Rows { reader, dialect, row: csv::ByteRecord::new(), line: 1 };
    Ok(Input::new(Grid::new(rows, if is_lines { Shape::Lines } else { Shape::Delimited }, reading)?, Unit::Line))
}

/// Reads the `sep=;` line that Excel obeys, and leaves an empty line in its place.
fn take_declared_separator(head: &mut Vec<u8>) -> Option<u8> {
    let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, b'\r' | b'\n', ..] = head[..] else { return None };
    head.drain(..5);
    Some(separator)
}

type ByteFilter = Box<dyn FnMut(&u8) -> bool + Send>;

/// Keeps the bytes of the row that is being read, so that its quotation marks can be checked.
struct Recorder {
    stream: Stream,
    filter: Option<ByteFilter>,
    kept: Vec<u8>,
    /// Where `kept` starts in the stream, and where the row starts in `kept`.
    offset: u64,
    start: usize,
}

impl Read for Recorder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.kept.drain(..self.start);
        self.offset += std::mem::take(&mut self.start) as u64;
        limits::check_row(self.kept.len()).map_err(|error| io::Error::other(format!("{error}, or a quote is open")))?;
        let before = self.kept.len();
        while self.kept.len() == before {
            let read = self.stream.read(buffer)?;
            match &mut self.filter {
                _ if read == 0 => break,
                Some(keeps) => self.kept.extend(buffer[..read].iter().filter(|byte| keeps(byte))),
                None => self.kept.extend_from_slice(&buffer[..read]),
            }
        }
        let new = &self.kept[before..];
        buffer[..new.len()].copy_from_slice(new);
        Ok(new.len())
    }
}

struct Rows {
    reader: csv::Reader<Recorder>,
    dialect: Dialect,
    row: csv::ByteRecord,
    line: u64,
}

impl Rows {
    /// Reads a row's cells, and moves past the line ends before it, even if it cannot be read.
    fn advance(&mut self) -> Result<bool> {
        let has_row = self.reader.read_byte_record(&mut self.row);
        let recorder = self.reader.get_mut();
        let rest = &recorder.kept[recorder.start..];
        let gap = rest.iter().take_while(|byte| is_line_end(byte)).count();
        self.line += count_line_ends(&rest[..gap]);
        recorder.start += gap;
        Ok(has_row?)
    }

    fn read(&mut self) -> Result<Option<Record>> {
        while self.advance()? {
            let end = self.reader.position().byte();
            let recorder = self.reader.get_mut();
            let end = (end - recorder.offset) as usize;
            let raw = &recorder.kept[recorder.start..end];
            // The row's own ending is left to the next row, which so sees a CR LF whole.
            let raw = &raw[..raw.iter().rposition(|byte| !is_line_end(byte)).map_or(0, |last| last + 1)];
            recorder.start += raw.len();

            let inner_lines = count_line_ends(raw);
            let cells = if self.dialect.is_sound(raw, self.row.len()) {
                text_cells(self.row.iter())?
            } else {
                // Within one line the marks can be read as text, unless they guard a comma.
                let guards_comma = self.dialect.separator == b',' && self.row.as_slice().contains(&b',');
                ensure!(
                    inner_lines == 0 && !guards_comma,
                    "a quotation mark opens a cell and does not close it properly. Mend the line, or give \
                     --quotes off (@quotes = 0) if this file quotes nothing"
                );
                text_cells(raw.split(|&byte| byte == self.dialect.separator).map(unquoted))?
            };
            let record = Record { line: self.line, cells };
            self.line += inner_lines;

            // In a table of one column, a blank answer is written as "".
            let is_empty = record.extent() == 0 && raw != b"\"\"";
            let is_code_fence = record.cells.len() == 1 && raw.starts_with(b"```") && !raw.contains(&b' ');
            if !is_empty && !is_code_fence {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// One cell's stray mark leaves the others of its row quoted as they should be.
fn unquoted(cell: &[u8]) -> &[u8] {
    match cell {
        [b'"', inside @ .., b'"'] if !inside.contains(&b'"') => inside,
        _ => cell,
    }
}

fn text_cells<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Result<Vec<Cell>> {
    let cells = cells.take(limits::COLUMNS + 1);
    let mut texts = Vec::with_capacity(cells.size_hint().0);
    for cell in cells {
        texts.push(Cell::Text(str::from_utf8(cell).ok().context(NOT_UTF8)?.into()));
    }
    Ok(texts)
}

impl Iterator for Rows {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().with_context(|| Unit::Line.at(self.line)).transpose()
    }
}
